"""The compiled core, through which all values are read. docs/reading.md explains its design.

Each file builds on those before it:

    interface.py      what Python and the compiled code share
    paging.py         reading a word of a dataset from the cache, and asking Python for a page that is not there
    scores.py         the score of a position from one kind of table, under the move limit
    valuing.py        the value of a position or a move
    waiting.py        letting the positions of an array wait, so that their pages are fetched together
    ends.py           the search for a near end of the game
    move_order.py     the one order of moves
    main_line.py      the line that follows the first move at each ply
    entry_points.py   the C functions that Python, and users' own code, call
    library.py        those functions as Python sees them

A query imports only the first and the last, and so does not need Numba.
"""
