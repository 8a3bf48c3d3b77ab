"""Text in and out: positions, moves, game records and diagrams.

A game is read in steps:

    tokens.py    cuts the text into tags, numbers, moves and results; prose.py tells it which text is a remark
    records.py   gathers the tokens into one `Record` for each game, still without any rules
    games.py     chooses a record's rules and start, and has replay.py play its moves as far as they are legal

`foreign/` has a file for each form of another program. What a reader skips, or could have read otherwise, it says in
a notice.
"""
