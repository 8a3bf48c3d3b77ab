"""Lines that show why a move is right or wrong. They stop once the point is made, long before the end of the game."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from muehle.database.answer import RankedMove
from muehle.database.database import Database
from muehle.game.position import Colour, Move, Position
from muehle.support.errors import MissingTableError

_DRAWING_PLIES = 5
"""The length of a drawn line. A draw has no end to play towards, so its line only shows how the defence begins."""


def continuation(
    database: Database, position: Position, played: RankedMove, most: int | None = None
) -> tuple[Move, ...]:
    """Return best play after the move `played` in `position`, until the winner has gained a stone or the game is over.

    After a drawing move, the line is only a few plies long. `most` limits its plies, and a missing table cuts it short.
    """
    line = list[Move]()
    with suppress(MissingTableError):
        play = best_play(database, played.position)
        shown = islice(play, _DRAWING_PLIES) if played.value.outcome == "draw" else _until_gain(position, played, play)
        for entry in islice(shown, most):
            line.append(entry.move)
    return tuple(line)


def best_play(database: Database, position: Position) -> Iterator[RankedMove]:
    """Yield the first of the ranked moves, ply after ply. Unlike a main line, this goes on in a draw too."""
    while moves := database.rank_moves(position):
        yield moves[0]
        position = moves[0].position


def _until_gain(position: Position, played: RankedMove, play: Iterator[RankedMove]) -> Iterator[RankedMove]:
    """Yield the moves of `play` until the winner has gained a stone that the loser's answer does not win back."""
    mover_wins = played.value.outcome == "win"
    winner = position.turn if mover_wins else played.position.turn
    # If the move itself took a stone, the loser's has to be made up for, and the winner's does not count.
    before = max(lead(position, winner), lead(played.position, winner))
    for entry in play:
        if entry.value.outcome == "loss" and lead(entry.position, winner) > before:
            return
        yield entry


def lead(position: Position, colour: Colour) -> int:
    """Count how many stones this side is ahead, on the board and in hand together."""
    mover, other, in_hand, other_in_hand = position.sides
    lead = mover.bit_count() + in_hand - other.bit_count() - other_in_hand
    return lead if position.turn == colour else -lead
