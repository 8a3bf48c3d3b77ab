"""Checking the variations of a record against the rules, and writing them out again."""

from dataclasses import replace

from muehle.game.position import Position
from muehle.notation.games import Game, game_of
from muehle.notation.pgn import numbered
from muehle.notation.records import Record, split_records
from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message
from muehle.support.stopping import check_stop


def variation_notes(record: Record, game: Game) -> tuple[list[str], list[str]]:
    """Write the variations of each move of a record's `game` as a note for `write_pgn`.

    Return the notes, and a message for each fault in a variation. A variation is kept as far as it is legal.
    """
    faults: list[str] = []

    def notes(line: Record, played: Game, plies_before: int) -> list[str]:
        places = zip(line.moves[: len(played.moves)], played.positions(), strict=False)
        return [
            "".join(variation(text, position, ply) for text in word.variations)
            for ply, (word, position) in enumerate(places, plies_before)
        ]

    def variation(text: str, position: Position, plies_before: int) -> str:
        check_stop()
        try:
            line, played = read_line(position, text)
        except InputError as error:
            line, played = Record(), Game(position, error=error)
        if played.error:
            beginning = quoted(" ".join(text.split()), 30)
            faults.append(Message("in the variation {text}: {error}", text=beginning, error=played.error))
        moves = [f"{move}{note}" for move, note in zip(played.moves, notes(line, played, plies_before), strict=True)]
        return f" ({numbered(game.start, moves, after=plies_before)})" if moves else ""

    return notes(record, game, 0), faults


def read_line(start: Position, text: str) -> tuple[Record, Game]:
    """Read the moves in `text` and play them from `start`, as far as they are legal. Return their record and game."""
    records = split_records(text, first_line=0)
    record = replace(next(records, Record()), position=str(start))
    game = game_of(record, start.variant)
    if not game.error and next(records, None):
        game = replace(game, error=InputError("the moves go on after the result."))
    return record, game
