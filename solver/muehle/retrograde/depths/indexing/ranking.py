"""Sets of points to their ranks and orbits, and back, for kernels."""

from functools import cache, lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.native.bits import signed
from muehle.native.jit import inline, kernel
from muehle.support.arrays import Array
from muehle.tables.bit_tables import patterns
from muehle.tables.full.layout import Layout

SYMMETRY_BITS = 6
SYMMETRIC_ROW = 1 << SYMMETRY_BITS
ROW_SHIFT = SYMMETRY_BITS + 1


class Columns(NamedTuple):
    """The patterns of a number of stones on a row's free points, which are its slots."""

    size: int
    slots: int
    patterns: Array
    low_rank: Array
    high_rank: Array


@cache
def low_ranks() -> Array:
    ranks = np.zeros(1 << 12, np.uint16)
    for stones in range(13):
        ranks[patterns(12, stones)] = np.arange(comb(12, stones))
    return ranks


@cache
def _high_ranks(stones: int) -> Array:
    sizes = [comb(12, left) if (left := stones - high.bit_count()) >= 0 else 0 for high in range(1 << 12)]
    return np.cumsum([0, *sizes[:-1]]).astype(np.uint32)


def columns_of(layout: Layout, stones: int, taken: int) -> Columns:
    """The columns of `stones` stones in a row that takes up `taken` points."""
    points = len(layout.points)
    slots = points - taken
    return Columns(comb(slots, stones), slots, patterns(points, stones), low_ranks(), _high_ranks(stones))


@inline
def rank(columns: Columns, pattern: int) -> int:
    return signed(columns.high_rank[np.uint32(pattern) >> np.uint32(12)] + columns.low_rank[pattern & 4095])


class Orbits(NamedTuple):
    """The way from any set of a number of stones to its row."""

    by_rank: Array
    """The row, whether it has a symmetry of its own, and a symmetry that maps the set onto it."""
    stabilisers: Array
    symmetries: int
    images_by_byte: Array
    products: Array
    """`products[a, b]` is the symmetry b, followed by a."""


@inline
def image(orbits: Orbits, symmetry: int, points: int) -> int:
    table = orbits.images_by_byte[symmetry]
    return signed(table[0, points & 255] | table[1, points >> 8 & 255] | table[2, points >> 16 & 255])


@kernel
def _fill_orbits(orbits: Orbits, sets: Columns, rows: Array, inverses: Array) -> None:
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
    _fill_orbits(orbits, sets, layout.rows(stones), products.argmin(axis=1))
    return orbits
