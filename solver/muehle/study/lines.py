"""Lines that show why a move is right or wrong. They stop once the point is made, long before the end of the game."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from muehle.game.position import Move, Position
from muehle.probing.answer import RankedMove
from muehle.probing.ranking import valued_moves
from muehle.probing.tables import Tables
from muehle.study.lookahead import foresee
from muehle.support.errors import MissingTableError

_DRAWING_PLIES = 5
"""A draw has no end to play towards, so its line only shows how the defence begins."""


def continuation(tables: Tables, position: Position, played: RankedMove) -> tuple[Move, ...]:
    """Best play after a move in `position`, until the winner has gained a stone or the game is over.

    A missing table cuts it short.
    """
    line = list[Move]()
    with suppress(MissingTableError):
        play = _natural_play(tables, played.position)
        shown = islice(play, _DRAWING_PLIES) if played.value.outcome == "draw" else _until_gain(position, played, play)
        for entry in shown:
            line.append(entry.move)
    return tuple(line)


def _natural_play(tables: Tables, position: Position) -> Iterator[RankedMove]:
    """Perfect play that looks sensible too. To compact tables all losing placements are alike, even the silly ones."""
    while moves := valued_moves(tables, position):
        best = [entry for entry in moves if entry.value == moves[0].value]
        yield (chosen := max(best, key=lambda entry: foresee(entry.position, 3)) if best[1:] else best[0])
        position = chosen.position


def _until_gain(position: Position, played: RankedMove, play: Iterator[RankedMove]) -> Iterator[RankedMove]:
    """A gain counts once the loser's answer does not take it back."""

    def gain(now: Position) -> int:
        return played.value.sign * (_lead(now, position) - _lead(position, position))

    for entry in play:
        if entry.value.outcome == "loss" and gain(entry.position) > 0:
            return
        yield entry


def _lead(position: Position, seen_from: Position) -> int:
    """How many stones the side is ahead that is to move in `seen_from`."""
    mover, other, in_hand, other_in_hand = position.sides
    lead = mover.bit_count() + in_hand - other.bit_count() - other_in_hand
    return lead if position.turn == seen_from.turn else -lead
