"""Where a position stands in its table.

A row is a set of the other side's stones that is the least of its symmetry orbit. A column is a way to put the
mover's stones on the points left free, ranked in numeric order. Both use the table's own point order, not the
sorted order of the public bitboards.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import comb

import numpy as np

from muehle.game.symmetry import Permutation, symmetries
from muehle.game.variant import Variant
from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables, look_up, patterns
from muehle.tables.entries import entries, orbit_counts
from muehle.tables.sector import Sector


def _point_order(variant: Variant, group: list[Permutation]) -> list[int]:
    """Order the points orbit by orbit, with the small orbits in the top bits.

    Rows that lie together then cross into the same region of the table with the sides exchanged.
    """

    def key(point: int) -> tuple[int, ...]:
        orbit = {symmetry[point] for symmetry in group}
        return -len(orbit), variant.board.neighbours[point].bit_count(), min(orbit), point

    return sorted(range(len(variant.board.points)), key=key)


class Layout:
    """The point order, symmetries and rows that all tables of a variant share."""

    def __init__(self, variant: Variant) -> None:
        group = symmetries(variant)
        self.variant = variant
        self.order = _point_order(variant, group)
        """The tables' point order: item i is the bit that their bit i has in a public bitboard."""
        self.points = tuple(variant.board.points[point] for point in self.order)
        bit = {point: index for index, point in enumerate(self.order)}
        self.symmetries = sorted(tuple(bit[symmetry[point]] for point in self.order) for symmetry in group)
        self._rows: dict[int, Array] = {}
        self._stabilisers: dict[int, Array] = {}

    def bitboard(self, names: Iterable[str]) -> int:
        """Make a bitboard of the named points, in the tables' point order."""
        return sum(1 << self.points.index(name) for name in names)

    @cached_property
    def image_tables(self) -> Array:
        """The `byte_tables` of each symmetry, which apply it to a bitboard in the tables' point order."""
        return np.array([byte_tables([1 << to for to in symmetry]) for symmetry in self.symmetries], np.uint32)

    def rows(self, stones: int) -> Array:
        """List the rows for `stones` stones of the other side: the least set of each orbit, ascending."""
        if stones not in self._rows:
            sets = patterns(len(self.points), stones)
            for tables in self.image_tables[1:]:
                sets = sets[sets <= look_up(tables, sets)]
            self._rows[stones] = sets
        return self._rows[stones]

    def stabilisers(self, stones: int) -> Array:
        """Return for each row a bit mask of the symmetries that map it onto itself."""
        if stones not in self._stabilisers:
            rows = self.rows(stones)
            masks = np.zeros(len(rows), np.uint64)
            for index, tables in enumerate(self.image_tables):
                masks[look_up(tables, rows) == rows] |= np.uint64(1 << index)
            self._stabilisers[stones] = masks
        return self._stabilisers[stones]

    def weights(self, stones: int) -> Array:
        """Return the size of each row's orbit, which is how many sets of stones the row stands for."""
        return len(self.symmetries) // np.bitwise_count(self.stabilisers(stones)).astype(np.int64)

    def row_count(self, stones: int) -> int:
        return orbit_counts(self.variant)[stones]

    def columns(self, sector: Sector) -> int:
        return comb(len(self.points) - sector.other_on_board, sector.mover_on_board)

    def entries(self, sector: Sector) -> int:
        return entries(self.variant, sector)


@lru_cache(maxsize=16)
def layout_of(variant: Variant) -> Layout:
    return Layout(variant)
