"""Lines that show why a move is right or wrong. They stop once the point is made, long before the end of the game."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, islice

from muehle.database.answer import RankedMove
from muehle.database.database import Database, valued_moves
from muehle.game.board import members
from muehle.game.position import Colour, Move, Position, mills_through
from muehle.play.lookahead import foresee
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
        play = _natural_play(database, played.position)
        shown = islice(play, _DRAWING_PLIES) if played.value.outcome == "draw" else _until_gain(position, played, play)
        for entry in islice(shown, most):
            line.append(entry.move)
    return tuple(line)


def _natural_play(database: Database, position: Position) -> Iterator[RankedMove]:
    """Yield perfect play from a position, choosing the most sensible-looking among equally good moves.

    To compact tables all losing placements are alike, even the silly ones.
    """
    while moves := valued_moves(database, position):
        best = [entry for entry in moves if entry.value == moves[0].value]
        yield (chosen := max(best, key=lambda entry: foresee(entry.position, 3)) if best[1:] else best[0])
        position = chosen.position


def _until_gain(position: Position, played: RankedMove, play: Iterator[RankedMove]) -> Iterator[RankedMove]:
    """Yield the moves of `play` until the winner has gained a stone that the loser's answer does not win back."""
    mover_wins = played.value.outcome == "win"
    winner = position.turn if mover_wins else played.position.turn
    # If the move itself took a stone, the loser's has to be made up for, and the winner's does not count.
    before = max(_lead(position, winner), _lead(played.position, winner))
    for entry in play:
        if entry.value.outcome == "loss" and _lead(entry.position, winner) > before:
            return
        yield entry


def _lead(position: Position, colour: Colour) -> int:
    """Count how many stones this side is ahead, on the board and in hand together."""
    mover, other, in_hand, other_in_hand = position.sides
    lead = mover.bit_count() + in_hand - other.bit_count() - other_in_hand
    return lead if position.turn == colour else -lead


def gains_running_mill(position: Position, line: Iterable[Move]) -> bool:
    """Tell whether the side that is not to move lacks a running mill in `position`, but gets one along the `line`."""
    opponent: Colour = "black" if position.turn == "white" else "white"
    positions = accumulate(line, Position.play, initial=position)
    before, *later = (_has_running_mill(each, opponent) for each in positions)
    return not before and any(later)


def _has_running_mill(position: Position, colour: Colour) -> bool:
    """Tell whether this side can slide a stone out of one mill into another, so that each move to and fro captures."""
    board, stones = position.variant.board, position.white if colour == "white" else position.black
    return any(
        mills_through(position.variant, stones ^ 1 << source | 1 << target, target)
        for source in members(board.in_mills(stones) if position.variant.rules.mill == "captures" else 0)
        for target in members(board.neighbours[source] & ~position.white & ~position.black)
    )
