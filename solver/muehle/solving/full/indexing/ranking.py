"""Ranking: finding the column of a pattern, and the row of a set of stones.

The rank of a pattern is its place, in numeric order, among the patterns with as many stones. For two stones:

    pattern   0011  0101  0110  1001  1010  1100
    rank         0     1     2     3     4     5

A further slot only adds patterns at the end, so a rank does not depend on the number of slots. The same tables
therefore rank a pattern on a row's slots, which gives its column, and a set of stones on the whole board.

One table for all 24 bits would not stay in the cache. Two tables for 12 bits each take 24 KiB, and do stay there:

    rank = the patterns with a smaller high half + the rank of the low half

An orbit is all the sets of stones that the board's symmetries make of one set. Only its least set has a row.
"""

from functools import cache, lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.native.bits import signed
from muehle.native.jit import inline, kernel
from muehle.support.arrays import Array
from muehle.tables.bit_tables import patterns
from muehle.tables.full.layout import Layout

# An item of `Orbits.by_rank` is `row << ROW_SHIFT | SYMMETRIC_ROW or 0 | symmetry`.
SYMMETRY_BITS = 6
MAX_SYMMETRIES = 1 << SYMMETRY_BITS
SYMMETRY_MASK = MAX_SYMMETRIES - 1
SYMMETRIC_ROW = 1 << SYMMETRY_BITS
ROW_SHIFT = SYMMETRY_BITS + 1


class Columns(NamedTuple):
    """The patterns of a number of stones on a row's free points, which are its slots."""

    size: int
    """The number of columns."""
    slots: int
    patterns: Array
    """Each column's pattern. All tables with as many stones share the array, so it may go on past `size`."""
    low_rank: Array
    high_rank: Array


@cache
def low_ranks() -> Array:
    """Return the rank of each pattern of 12 bits among the patterns with as many stones."""
    ranks = np.zeros(1 << 12, np.uint16)
    for stones in range(13):
        ranks[patterns(12, stones)] = np.arange(comb(12, stones))
    return ranks


@cache
def _high_ranks(stones: int) -> Array:
    """Return, for each high half, the number of patterns of `stones` stones whose high half is smaller."""
    sizes = [comb(12, left) if (left := stones - high.bit_count()) >= 0 else 0 for high in range(1 << 12)]
    return np.cumsum([0, *sizes[:-1]]).astype(np.uint32)


def columns_of(layout: Layout, stones: int, taken: int) -> Columns:
    """Return the columns for so many `stones` of the mover, in a row whose own stones take up `taken` points."""
    points = len(layout.points)
    slots = points - taken
    return Columns(comb(slots, stones), slots, patterns(points, stones), low_ranks(), _high_ranks(stones))


@inline
def rank(columns: Columns, pattern: int) -> int:
    """Return the column that has this `pattern`. This is the inverse of `columns.patterns`."""
    return signed(columns.high_rank[np.uint32(pattern) >> np.uint32(12)] + columns.low_rank[pattern & 4095])


class Orbits(NamedTuple):
    """The tables that lead from any set of a given number of stones to its row."""

    by_rank: Array
    """An item for each set, by rank: its row, whether that is symmetric, and a symmetry that maps the set onto it."""
    stabilisers: Array
    """For each row, a bit for each symmetry that maps it onto itself. Bit 0, the identity, is always set."""
    symmetries: int
    """The number of symmetries that the board has."""
    images_by_byte: Array
    products: Array
    """`products[a, b]` is the symmetry b, followed by a."""


@inline
def image(orbits: Orbits, symmetry: int, points: int) -> int:
    """Return the set that `symmetry` makes of `points`."""
    table = orbits.images_by_byte[symmetry]
    return signed(table[0, points & 255] | table[1, points >> 8 & 255] | table[2, points >> 16 & 255])


@kernel
def _fill_orbits(orbits: Orbits, sets: Columns, rows: Array, inverses: Array) -> None:
    """Fill `by_rank` from the rows: if a symmetry leads from a row to a set, its inverse leads back."""
    for row in range(len(rows)):
        packed = row << ROW_SHIFT | (SYMMETRIC_ROW if orbits.stabilisers[row] != 1 else 0)
        for symmetry in range(orbits.symmetries):
            orbits.by_rank[rank(sets, image(orbits, symmetry, signed(rows[row])))] = packed | inverses[symmetry]


@lru_cache(maxsize=32)
def orbits_of(layout: Layout, stones: int) -> Orbits:
    group = layout.symmetries
    index = {symmetry: number for number, symmetry in enumerate(group)}
    products = np.array([[index[tuple(a[point] for point in b)] for b in group] for a in group], np.uint8)
    sets = columns_of(layout, stones, 0)
    stabilisers = layout.stabilisers(stones).view(np.int64)
    orbits = Orbits(np.empty(sets.size, np.uint32), stabilisers, len(group), layout.image_tables, products)
    # The identity is symmetry 0, so a symmetry's least product is the one with its inverse.
    _fill_orbits(orbits, sets, layout.rows(stones), products.argmin(axis=1))
    return orbits
