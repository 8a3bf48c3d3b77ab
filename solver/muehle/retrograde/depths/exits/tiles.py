"""The dense crossing, which fills a panel from a far table, tile by tile.

The lowest bits of the point order are whole orbits, so every symmetry maps these low points among themselves. A tile
is all positions that agree on the other points. Within one, where an entry lies in its far row depends only on the
symmetry and the stones on the low points, and that is tabulated once: a cell for each way to fill the low points.
"""

from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.native.bits import Pointer, at, compress, expand, popcount, prefetch, signed
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES
from muehle.retrograde.depths.indexing.crossing import Crossing
from muehle.retrograde.depths.indexing.ranking import (
    ROW_SHIFT,
    SYMMETRIC_ROW,
    SYMMETRY_BITS,
    Orbits,
    image,
    low_ranks,
    orbits_of,
    rank,
)
from muehle.support.arrays import Array
from muehle.tables.full.layout import Layout

_MOST_LOW_POINTS = 8


class Tiling(NamedTuple):
    low: int
    """The low points."""
    first_cell: Array
    """By the other side's low stones. Adding the mover's low pattern gives the cell."""
    far_offsets: Array
    """By cell and symmetry, how far the column lies behind the tile's first."""
    binomials: Array


@kernel
def _fill_tiling(tiling: Tiling, orbits: Orbits, low_rank: Array) -> None:
    for other in range(tiling.low + 1):
        free = tiling.low & ~other
        for pattern in range(1 << popcount(free)):
            for symmetry in range(orbits.symmetries):
                far_free = tiling.low & ~image(orbits, symmetry, expand(pattern, free))
                offset = low_rank[compress(image(orbits, symmetry, other), far_free)]
                tiling.far_offsets[tiling.first_cell[other] + pattern, symmetry] = offset


@lru_cache(maxsize=4)
def tiling_of(layout: Layout) -> Tiling:
    sizes = range(min(_MOST_LOW_POINTS, len(layout.points)) + 1)
    points = max(n for n in sizes if all(to < n for symmetry in layout.symmetries for to in symmetry[:n]))
    cells = np.cumsum([0] + [1 << points - other.bit_count() for other in range(1 << points)])
    offsets = np.empty((cells[-1], len(layout.symmetries)), np.uint8)
    tiling = Tiling((1 << points) - 1, cells, offsets, np.array([[comb(n, k) for k in sizes] for n in sizes]))
    _fill_tiling(tiling, orbits_of(layout, 0), low_ranks())
    return tiling


class TileScratch(NamedTuple):
    """One thread's scratch."""

    firsts: Array
    """For each number of the mover's low stones, where a tile's entries start in the next three lists."""
    movers: Array
    """The rank of the mover's low stones."""
    cells: Array
    targets: Array
    images: Array
    sources: Array
    """By that rank, where the tile starts in its far row, and the symmetry that leads there."""


def new_tile_scratch() -> TileScratch:
    movers, cells, targets = np.zeros((3, LANES << _MOST_LOW_POINTS), np.uint32)
    firsts, images, sources = np.zeros((3, 2 << _MOST_LOW_POINTS), np.int64)
    return TileScratch(firsts, movers, cells, targets, images, sources)


@inline
def _list_tile(tiling: Tiling, low_rank: Array, stones: Array, scratch: TileScratch) -> None:
    """List the entries of a tile in the rows with these `stones`, which differ only on the low points."""
    slots, listed = popcount(tiling.low & ~signed(stones[0])), 0
    for count in range(slots + 1):
        scratch.firsts[count] = listed
        for pattern in range(1 << slots):
            if popcount(pattern) == count:
                for lane in range(len(stones)):
                    other = tiling.low & stones[lane]
                    scratch.movers[listed] = low_rank[expand(pattern, tiling.low & ~other)]
                    scratch.cells[listed] = (tiling.first_cell[other] + pattern) * tiling.far_offsets.shape[1]
                    scratch.targets[listed] = low_rank[pattern] * LANES + lane
                    listed += 1
    scratch.firsts[slots + 1] = listed


@inline
def _find_sources(
    crossing: Crossing, tiling: Tiling, mover: int, other: int, far: Array, images: Array, sources: Pointer
) -> None:
    """Fill `sources` for the tile whose first entry has the stones `mover`, and start to fetch what they point to."""
    points, ours, theirs = popcount(tiling.low), popcount(mover & tiling.low), popcount(other & tiling.low)
    orbits, width = at(crossing.orbits.by_rank, rank(crossing.near, mover)), tiling.binomials[points - ours, theirs]
    known, column, fetched = -1, 0, -1
    for index in range(tiling.binomials[points, ours]):
        orbit = signed(orbits[index])
        packed, symmetry = at(crossing.far_rows, 0)[orbit >> ROW_SHIFT], orbit & SYMMETRIC_ROW - 1
        if symmetry != known:  # it changes only where the mover's high stones have a symmetry of their own
            known, column = symmetry, rank(crossing.far, compress(images[symmetry], packed) | (1 << theirs) - 1)
        source = (packed >> 24) + column * LANES
        sources[index] = source << SYMMETRY_BITS | symmetry
        if source // LANES != fetched:
            fetched = source // LANES
            for offset in range(width):
                prefetch(far, source + offset * LANES)


@inline
def _copy_tile(tiling: Tiling, count: int, sources: Pointer, far: Pointer, tile: Pointer, scratch: TileScratch) -> None:
    offsets, movers, cells, targets = (
        at(tiling.far_offsets, 0),
        at(scratch.movers, 0),
        at(scratch.cells, 0),
        at(scratch.targets, 0),
    )
    for index in range(scratch.firsts[count], scratch.firsts[count + 1]):
        source = sources[movers[index]]
        offset = offsets[cells[index] + (source & SYMMETRIC_ROW - 1)]
        tile[targets[index]] = far[(source >> SYMMETRY_BITS) + offset * LANES]


@inline
def _cross_rows(
    crossing: Crossing, tiling: Tiling, free: int, stones: Array, far: Array, panel: Array, scratch: TileScratch
) -> None:
    near, other, low_slots = crossing.near, signed(stones[0]), popcount(free & tiling.low)
    _list_tile(tiling, near.low_rank, stones, scratch)
    for symmetry in range(crossing.orbits.symmetries):
        scratch.images[symmetry] = image(crossing.orbits, symmetry, other & ~tiling.low)
    # A tile is copied only after the next has been found, by when its own prefetches have landed.
    sources, next_sources = at(scratch.sources, 0), at(scratch.sources, 1 << _MOST_LOW_POINTS)
    column, next_column, count, next_count = -1, 0, 0, 0
    while column < near.size:
        if next_column < near.size:
            mover = expand(near.patterns[next_column], free)
            next_count = popcount(mover & tiling.low)
            first = mover & ~tiling.low | (1 << next_count) - 1
            _find_sources(crossing, tiling, first, other, far, scratch.images, next_sources)
        if column >= 0:
            _copy_tile(tiling, count, sources, at(far, 0), at(panel, column * LANES), scratch)
        column, count, sources, next_sources = next_column, next_count, next_sources, sources
        next_column += tiling.binomials[low_slots, count]


@kernel
def cross_panel(
    crossing: Crossing, tiling: Tiling, everywhere: int, stones: Array, far: Array, panel: Array, scratch: TileScratch
) -> None:
    """Fill `panel`, for the near rows with these `stones`, from `far`, which is laid out in panels too."""
    first = 0
    for lane in range(1, len(stones) + 1):
        if lane == len(stones) or stones[lane] ^ stones[first] > tiling.low:
            free = everywhere & ~signed(stones[first])
            _cross_rows(crossing, tiling, free, stones[first:lane], far, panel[first:], scratch)
            first = lane
