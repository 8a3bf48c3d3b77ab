"""The layout's indexing, for whole arrays of positions."""

import threading
from functools import lru_cache
from math import comb

import numpy as np

from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables, look_up
from muehle.tables.full.layout import Layout
from muehle.tables.sector import Sector

SYMMETRY_BITS = 6
_BINOMIALS = np.array([[comb(n, k) for n in range(25)] for k in range(25)], np.uint32)


class ArrayIndex:
    """The index of full tables, for whole arrays of positions.

    The bitboards that go in and come out are public ones.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout, self._lock = layout, threading.Lock()
        self.to_public = np.array(byte_tables([1 << bit for bit in layout.order]), np.uint32)
        places = np.argsort(layout.order)
        self.images = np.array([byte_tables([1 << to[p] for p in places]) for to in layout.symmetries], np.uint32)
        """The byte tables of each symmetry, which take a public bitboard to its image in the tables' point order."""
        self._orbits = np.zeros(1 << len(layout.points), np.uint32)
        self._filled: set[int] = set()

    def orbits(self, stones: int) -> Array:
        """Return an array that gives the row of a set of the other side's stones, indexed by its public bitboard.

        An item is `row << SYMMETRY_BITS | symmetry`, where the symmetry takes the set to that row. Only the items for
        sets of `stones` stones are sure to be filled in.
        """
        with self._lock:
            if stones not in self._filled:
                rows = self._layout.rows(stones)
                numbers = np.arange(len(rows), dtype=np.uint32) << SYMMETRY_BITS
                for number, symmetry in enumerate(self._layout.symmetries):
                    sources = [1 << self._layout.order[bit] for bit in np.argsort(symmetry)]
                    self._orbits[look_up(np.array(byte_tables(sources), np.uint32), rows)] = numbers | number
                self._filled.add(stones)
        return self._orbits

    def stones(self, sector: Sector, entries: Array) -> tuple[Array, Array]:
        """Return the mover's and the other side's stones at these entries."""
        row, column = np.divmod(entries, self._layout.columns(sector))
        other = self._layout.rows(sector.other_on_board)[row]
        mover, left = np.zeros_like(other), np.full(len(other), sector.mover_on_board)
        for point in reversed(range(len(self._layout.points))):
            skipped = _BINOMIALS[left, np.bitwise_count(~other & (1 << point) - 1)]
            here = (other >> point & 1 == 0) & (left > 0) & (skipped <= column)
            mover |= here.astype(np.uint32) << point
            column, left = column - here * skipped, left - here
        return look_up(self.to_public, mover), look_up(self.to_public, other)


@lru_cache(maxsize=4)
def array_index_of(layout: Layout) -> ArrayIndex:
    return ArrayIndex(layout)
