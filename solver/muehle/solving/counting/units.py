"""The order in which positions are reached. A *unit* has all with the same numbers of stones, whoever is to move."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from muehle.game.variant import Variant
from muehle.solving.planning.unit import most_at_once
from muehle.tables.sector import Sector, arrivals, first_sector, solving_order

WHITE, BLACK = 0, 1


class Turn(NamedTuple):
    """The positions of a sector in which this colour is the mover."""

    colour: int
    sector: Sector

    @property
    def unit(self) -> Sector:
        """The numbers of stones, with White's first."""
        return self.sector if self.colour == WHITE else self.sector.mirror

    @property
    def other(self) -> "Turn":
        """The unit's other turn, to which a quiet move leads."""
        return Turn(1 - self.colour, self.sector.mirror)


class Reached(NamedTuple):
    """The numbers of reachable positions of a turn."""

    positions: int
    up_to_symmetry: int


def turns_of(unit: Sector) -> tuple[Turn, Turn]:
    return Turn(WHITE, unit), Turn(BLACK, unit.mirror)


@lru_cache(maxsize=4)
def _next_turns(variant: Variant) -> dict[Turn, list[Turn]]:
    """Map each turn that a game may have, judged by the numbers of stones, to those that can follow it."""
    found, waiting = dict[Turn, list[Turn]](), [Turn(WHITE, first_sector(variant))]
    while waiting:
        if (turn := waiting.pop()) not in found:
            following = () if turn.sector.is_lost else arrivals(variant, turn.sector)
            found[turn] = [Turn(1 - turn.colour, sector) for sector in following]
            waiting += found[turn]
    return found


def units_in_order(variant: Variant) -> list[Sector]:
    """List the units so that every move stays in its unit or leads to a later one."""
    return sorted({turn.unit for turn in _next_turns(variant)}, key=solving_order, reverse=True)


def most_waiting(variant: Variant, size_of: Callable[[Sector], int]) -> int:
    """Return the most bytes that wait for their unit at one time, if what one turn hands to another has this size."""
    numbers = {unit: number for number, unit in enumerate(units_in_order(variant))}
    return most_at_once(
        (numbers[turn.unit], numbers[later.unit], size_of(later.sector))
        for turn, following in _next_turns(variant).items()
        for later in following
    )
