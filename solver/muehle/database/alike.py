"""Positions and moves that are images of each other under the board's symmetries."""

from collections.abc import Iterable

from muehle.database.answer import RankedMove
from muehle.game.board import members
from muehle.game.position import Position, Sides
from muehle.game.symmetry import symmetries


def normal_form(position: Position) -> Sides:
    """Return a form that is the same for all symmetric images of a position, whichever colour is to move."""
    mover, other, in_hand, other_in_hand = position.sides
    movers, others = list(members(mover)), list(members(other))
    return min(
        (sum([1 << image[p] for p in movers]), sum([1 << image[p] for p in others]), in_hand, other_in_hand)
        for image in symmetries(position.variant)
    )


def alike_moves(moves: Iterable[RankedMove]) -> list[list[RankedMove]]:
    """Group the moves of one position that lead to symmetric images of each other. The order is kept."""
    groups: dict[Sides, list[RankedMove]] = {}
    for entry in moves:
        groups.setdefault(normal_form(entry.position), []).append(entry)
    return list(groups.values())
