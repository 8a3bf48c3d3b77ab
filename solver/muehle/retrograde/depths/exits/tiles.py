"""The crossing of a whole panel: fetch the move values of all its entries from the far table, tile by tile.

Entry by entry, each would cost a look-up of its orbit, a symmetry, a rank and a cache miss. Tiles share those costs.

The point order begins with whole orbits, so every symmetry maps these low points (at most eight) among themselves, and
the high points likewise. A tile is all positions of a table that agree on the high points. They cross into positions
that agree on the high points too. (Only if the mover's high stones are symmetric do the low ones choose the symmetry.
That costs locality, not correctness.) Since those are the leading bits of rows and patterns alike, a tile's entries lie
close together in both tables:

    near panel                                   far table
                   lanes with the same                  a run of columns
                   high stones                          |<------->|
                   |<--->|                       . . . . x x x x x . . .    a row for each way to put the
    a run of     . x x x x . . .      <----      . . . . x x x x x . . .    mover's stones on the low points
    columns      . x x x x . . .                 . . . . . . . . . . . .
                 . x x x x . . .                 . . . . x x x x x . . .

So an entry's far place splits into two parts:

    source    its far row, and the tile's first column in that row. This depends on the mover's stones, but not on
              where the other side's low stones stand, so `_find_sources` works it out once for many entries.
    offset    how far its column lies beyond that first one. This depends only on the symmetry and on the cell, which
              is the way that both sides fill the low points. There are at most 3^8 cells, so `Tiling` tabulates it.

What is left for each entry is a few look-ups in small tables and a copy, from memory that has been prefetched.
"Mover" and "other" are meant as in the near table throughout.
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
    SYMMETRY_BITS,
    SYMMETRY_MASK,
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
    """What all tiles of a board have in common."""

    low: int
    """The set of the low points."""
    first_cell: Array
    """Numbers the cells: `first_cell[the other side's low stones] + the mover's pattern on the low slots`."""
    far_offsets: Array
    """For each cell and symmetry, the entry's far column less the tile's first column in that far row."""
    binomials: Array
    """`binomials[n, k]` is the number of ways to put k stones on n points."""


@kernel
def _fill_tiling(tiling: Tiling, orbits: Orbits, low_rank: Array) -> None:
    """Fill `far_offsets`: cross each cell under each symmetry, as if the board had only its low points."""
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
    # As many of the first points as every symmetry maps among themselves. With none, each tile is one entry.
    points = max(n for n in sizes if all(to < n for symmetry in layout.symmetries for to in symmetry[:n]))
    cells = np.cumsum([0] + [1 << points - other.bit_count() for other in range(1 << points)])
    offsets = np.empty((cells[-1], len(layout.symmetries)), np.uint8)
    tiling = Tiling((1 << points) - 1, cells, offsets, np.array([[comb(n, k) for k in sizes] for n in sizes]))
    _fill_tiling(tiling, orbits_of(layout, 0), low_ranks())
    return tiling


class TileScratch(NamedTuple):
    """One thread's scratch.

    `mover_ranks`, `cells` and `targets` are parallel lists, with an item for each entry of a tile. Within a group of
    lanes, all tiles in which the mover has as many low stones look alike, so one stretch of the lists serves them all.
    """

    list_starts: Array
    """For each number of the mover's low stones, where its stretch of the three lists starts."""
    mover_ranks: Array
    """The rank of the mover's stones on the low points, which picks the entry's item of `sources`."""
    cells: Array
    """Where the entry's cell starts in `far_offsets`, taken as a flat array."""
    targets: Array
    """The entry's place in the panel, counted from the tile's first entry."""
    images: Array
    """For each symmetry, the image of the other side's high stones."""
    sources: Array
    """For each rank of the mover's low stones, `source << SYMMETRY_BITS | the symmetry that leads there`.

    It has two halves: one for the tile that is being copied, and one for the next.
    """


def new_tile_scratch() -> TileScratch:
    mover_ranks, cells, targets = np.zeros((3, LANES << _MOST_LOW_POINTS), np.uint32)
    list_starts, images, sources = np.zeros((3, 2 << _MOST_LOW_POINTS), np.int64)
    return TileScratch(list_starts, mover_ranks, cells, targets, images, sources)


@inline
def _list_entries(tiling: Tiling, low_rank: Array, stones: Array, scratch: TileScratch) -> None:
    """Fill the scratch's three lists for a group of lanes, whose `stones` differ only on the low points."""
    slots, listed = popcount(tiling.low & ~signed(stones[0])), 0
    for count in range(slots + 1):
        scratch.list_starts[count] = listed
        for pattern in range(1 << slots):
            if popcount(pattern) == count:
                for lane in range(len(stones)):
                    other = tiling.low & stones[lane]
                    scratch.mover_ranks[listed] = low_rank[expand(pattern, tiling.low & ~other)]
                    scratch.cells[listed] = (tiling.first_cell[other] + pattern) * tiling.far_offsets.shape[1]
                    scratch.targets[listed] = low_rank[pattern] * LANES + lane
                    listed += 1
    scratch.list_starts[slots + 1] = listed


@inline
def _find_sources(
    crossing: Crossing, tiling: Tiling, mover: int, other: int, far: Array, images: Array, sources: Pointer
) -> None:
    """Fill `sources` for one tile, and prefetch the far entries that it will need.

    `mover` has the tile's high stones, and its low stones on the lowest points. The other ways to put those low stones
    have the ranks that follow, so their orbits are read in one run.
    """
    low_points = popcount(tiling.low)
    mover_low, other_low = popcount(mover & tiling.low), popcount(other & tiling.low)
    orbits = at(crossing.orbits.by_rank, rank(crossing.near, mover))
    far_columns = tiling.binomials[low_points - mover_low, other_low]
    last_symmetry, column, prefetched = -1, 0, -1
    for index in range(tiling.binomials[low_points, mover_low]):
        orbit = signed(orbits[index])
        far_row = at(crossing.far_rows, 0)[orbit >> ROW_SHIFT]
        symmetry = orbit & SYMMETRY_MASK
        # The high stones decide which image is least, so the symmetry changes only if they have one of their own.
        if symmetry != last_symmetry:
            last_symmetry = symmetry
            # The tile's first far column has the other side's low stones on the lowest slots.
            column = rank(crossing.far, compress(images[symmetry], far_row) | (1 << other_low) - 1)
        source = (far_row >> 24) + column * LANES
        sources[index] = source << SYMMETRY_BITS | symmetry
        if source // LANES != prefetched:  # far rows in one panel are lanes of the same vectors
            prefetched = source // LANES
            for offset in range(far_columns):
                prefetch(far, source + offset * LANES)


@inline
def _copy_tile(tiling: Tiling, count: int, sources: Pointer, far: Pointer, tile: Pointer, scratch: TileScratch) -> None:
    """Copy the entries of one tile, in which the mover has `count` low stones, from `far` to the panel."""
    offsets = at(tiling.far_offsets, 0)
    mover_ranks = at(scratch.mover_ranks, 0)
    cells = at(scratch.cells, 0)
    targets = at(scratch.targets, 0)
    for index in range(scratch.list_starts[count], scratch.list_starts[count + 1]):
        source = sources[mover_ranks[index]]
        offset = offsets[cells[index] + (source & SYMMETRY_MASK)]
        tile[targets[index]] = far[(source >> SYMMETRY_BITS) + offset * LANES]


@inline
def _cross_rows(
    crossing: Crossing, tiling: Tiling, free: int, stones: Array, far: Array, panel: Array, scratch: TileScratch
) -> None:
    """Cross a group of lanes whose `stones` agree on the high points. `free` is what the first one leaves free."""
    near, other, low_slots = crossing.near, signed(stones[0]), popcount(free & tiling.low)
    _list_entries(tiling, near.low_rank, stones, scratch)
    for symmetry in range(crossing.orbits.symmetries):
        scratch.images[symmetry] = image(crossing.orbits, symmetry, other & ~tiling.low)
    # Each round finds the sources of the next tile, and then copies the tile before it, whose prefetches have had time
    # to land. So the first round copies nothing, and the last finds nothing. A tile is given by its first column and
    # by the count of the mover's low stones.
    sources, next_sources = at(scratch.sources, 0), at(scratch.sources, 1 << _MOST_LOW_POINTS)
    column, count = -1, 0
    next_column, next_count = 0, 0
    while column < near.size:
        if next_column < near.size:
            mover = expand(near.patterns[next_column], free)
            next_count = popcount(mover & tiling.low)
            first = mover & ~tiling.low | (1 << next_count) - 1
            _find_sources(crossing, tiling, first, other, far, scratch.images, next_sources)
        if column >= 0:
            _copy_tile(tiling, count, sources, at(far, 0), at(panel, column * LANES), scratch)
        column, count = next_column, next_count
        sources, next_sources = next_sources, sources
        next_column += tiling.binomials[low_slots, count]


@kernel
def cross_panel(
    crossing: Crossing, tiling: Tiling, everywhere: int, stones: Array, far: Array, panel: Array, scratch: TileScratch
) -> None:
    """Fill `panel`, for the near rows with these `stones`, from `far`, which is laid out in panels too."""
    # Rows ascend, so those that agree on the high points are neighbouring lanes. Each such group is crossed as one.
    first = 0
    for lane in range(1, len(stones) + 1):
        if lane == len(stones) or stones[lane] ^ stones[first] > tiling.low:
            free = everywhere & ~signed(stones[first])
            _cross_rows(crossing, tiling, free, stones[first:lane], far, panel[first:], scratch)
            first = lane
