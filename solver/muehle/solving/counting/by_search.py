"""Reaching positions one by one, which works on any board but only for small games."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from muehle.arrays.generator import successors
from muehle.arrays.images import least_images
from muehle.arrays.packed import pack_all, unpack_all
from muehle.game.variant import Variant
from muehle.solving.counting.units import WHITE, Reached, Turn, most_waiting, turns_of, units_in_order
from muehle.support.arrays import Array, distinct
from muehle.tables.entries import arrangements
from muehle.tables.sector import Sector, arrivals, first_sector

_LEAST_STEP, _MOST_STEPS = 1 << 16, 32
"""The fewest positions whose moves are listed at a time, and the most steps that a set is followed in."""
_COPIES = 12
"""The memory that is set aside for the work on one unit, in arrays of all its positions."""


class Search:
    """The reachable positions of a game, kept as sorted arrays of packed positions."""

    def __init__(self, variant: Variant, threads: int) -> None:
        self._variant, self._threads = variant, threads
        self._reached: dict[Turn, Array] = defaultdict(lambda: np.zeros(0, np.int64))
        self._reached[Turn(WHITE, first_sector(variant))] = pack_all([0], [0], *first_sector(variant)[2:])

    def size_of(self, sector: Sector) -> int:
        return 8 * arrangements(self._variant, sector)

    def memory(self) -> int:
        largest = max(map(self.size_of, units_in_order(self._variant)))
        return most_waiting(self._variant, self.size_of) + _COPIES * largest

    def count(self, unit: Sector) -> Iterator[tuple[Turn, Reached]]:
        """Complete a unit, count its positions, and hand on those that they lead to."""
        new = {turn: self._reached[turn] for turn in turns_of(unit)}
        while any(map(len, new.values())):
            new = {turn.other: self._follow(turn, positions) for turn, positions in new.items()}
        for turn in turns_of(unit):
            if len(positions := self._reached.pop(turn)):
                classes = distinct(least_images(self._variant, positions, self._threads))
                yield turn, Reached(len(positions), len(classes))

    def _follow(self, turn: Turn, positions: Array) -> Array:
        """Add all that one move leads to, and return the positions that are new in the unit's other turn."""
        before, step = self._reached[turn.other], max(_LEAST_STEP, len(positions) // _MOST_STEPS)
        for start in range(0, len(positions), step):
            after = distinct(successors(self._variant, positions[start : start + step], self._threads).after)
            if not len(after):
                continue
            mover, other, *hands = unpack_all(after)
            counts = np.column_stack([np.bitwise_count(mover), np.bitwise_count(other), *hands])
            for sector in arrivals(self._variant, turn.sector):
                later = Turn(1 - turn.colour, sector)
                self._reached[later] = distinct(self._reached[later], after[(counts == sector).all(axis=1)])
        return np.setdiff1d(self._reached[turn.other], before, assume_unique=True)
