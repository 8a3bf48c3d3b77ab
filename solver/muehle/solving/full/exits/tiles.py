"""The crossing of a whole panel: fetch the move values of all its entries from the far table, tile by tile.

Entry by entry, each would cost a look-up of its orbit, a symmetry, a rank and a cache miss. Tiles share those costs.

Every symmetry maps the low points among themselves, and the high points likewise (see `indexing.strips`). A tile is all
positions of a table that agree on the high points. They cross into positions that agree on the high points too. Since
those are the leading bits of rows and patterns alike, a tile's entries lie close together in both tables:

    near panel                                   a far strip
                   lanes with the same                  a run of columns
                   high stones                          |<------->|
                   |<--->|                       . . . . x x x x x . . .    a lane for each way to put the
    a run of     . x x x x . . .      <----      . . . . x x x x x . . .    mover's stones on the low points
    columns      . x x x x . . .                 . . . . x x x x x . . .
                 . x x x x . . .

The way that both sides fill the low points is a cell. There are at most 3^8, so `Tiling` tabulates where each goes
under each symmetry: how many rows and columns beyond the far tile's first entry. One look-up of an orbit then serves a
whole tile, and what is left for each entry is a copy, from memory that has been prefetched.

That needs the far tile to be whole, with a row for each way to put the mover's low stones. It is not if the mover's
high stones are symmetric, for then the low ones choose among the symmetries. In such a tile, each way is looked up by
itself.

"Mover" and "other" are meant as in the near table throughout.
"""

from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.native.bits import Pointer, at, compress, expand, opaque, popcount, prefetch, signed
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES
from muehle.solving.full.indexing.crossing import Crossing
from muehle.solving.full.indexing.ranking import (
    ROW_SHIFT,
    SYMMETRY_MASK,
    Orbits,
    image,
    low_ranks,
    orbits_of,
    rank,
)
from muehle.solving.full.indexing.strips import MOST_LOW_POINTS, START, WHOLE_FROM, WIDTH, low_points
from muehle.support.arrays import Array
from muehle.tables.full.layout import Layout

_AHEAD = 4
"""The number of tiles by which the prefetches run ahead of the copying."""


class Tiling(NamedTuple):
    """What all tiles of a board have in common."""

    low: int
    """The set of the low points."""
    first_cell: Array
    """A cell's number is `first_cell[the other side's low stones] + the mover's pattern on the low slots`."""
    far_cells: Array
    """For each symmetry and cell, `row << 8 | column` within a whole far tile. Under the identity, which is symmetry 0,
    the row is the rank of the mover's low stones."""
    binomials: Array
    """`binomials[n, k]` is the number of ways to put k stones on n points."""


@kernel
def _fill_tiling(tiling: Tiling, orbits: Orbits, low_rank: Array) -> None:
    """Fill `far_cells`: cross each cell under each symmetry, as if the board had only its low points."""
    for other in range(tiling.low + 1):
        free = tiling.low & ~other
        for pattern in range(1 << popcount(free)):
            for symmetry in range(orbits.symmetries):
                far_row = image(orbits, symmetry, expand(pattern, free))
                column = low_rank[compress(image(orbits, symmetry, other), tiling.low & ~far_row)]
                tiling.far_cells[symmetry, tiling.first_cell[other] + pattern] = low_rank[far_row] << 8 | column


@lru_cache(maxsize=4)
def tiling_of(layout: Layout) -> Tiling:
    sizes, points = range(MOST_LOW_POINTS + 1), low_points(layout)
    cells = np.cumsum([0] + [1 << points - other.bit_count() for other in range(1 << points)])
    far_cells = np.empty((len(layout.symmetries), cells[-1]), np.uint16)
    tiling = Tiling((1 << points) - 1, cells, far_cells, np.array([[comb(n, k) for k in sizes] for n in sizes]))
    _fill_tiling(tiling, orbits_of(layout, 0), low_ranks())
    return tiling


class Far(NamedTuple):
    """The far array that a crossing reads, with the tables that locate its items."""

    items: Array
    crossing: Crossing
    strips: Array
    """The strip of each far row, as in `Strips.by_row`."""


class TileScratch(NamedTuple):
    """The arrays that one thread works in while it crosses a panel.

    `cells` and `targets` are parallel lists, with an item for each entry of a tile. Within a group of lanes, all tiles
    in which the mover has as many low stones look alike, so one stretch of the lists serves them all.
    """

    list_starts: Array
    """For each number of the mover's low stones, where its stretch of the two lists starts."""
    cells: Array
    targets: Array
    """Each entry's place in the panel, counted from the tile's first entry."""
    images: Array
    """For each symmetry, the image of the other side's high stones."""
    tiles: Array
    """A row for each tile of the group, with the items of a `_Tile`."""
    sources: Array
    """The sources of a tile that is not whole, indexed by the rank of the mover's low stones.

    An item is `source << 20 | cells`: where the far tile starts in the row of those stones, and where their symmetry
    starts in `far_cells`.
    """


class _Tile(NamedTuple):
    column: int
    """The tile's first column in the near table."""
    low_stones: int
    """The number of stones that the mover has on the low points."""
    orbits: int
    """The rank of the mover's stones in the first column. The other ways to put the low stones have the next ranks."""
    symmetry: int
    far_row: int
    """The first row of the far tile, or -1 if that tile is not whole."""
    far_column: int
    far_width: int
    """The number of lanes in the far strip."""
    far_start: int
    """The far tile's first item."""


def new_tile_scratch(columns: int) -> TileScratch:
    cells, targets = np.zeros((2, LANES << MOST_LOW_POINTS), np.uint16)
    list_starts, images, sources = np.zeros((3, 2 << MOST_LOW_POINTS), np.int64)
    return TileScratch(list_starts, cells, targets, images, np.empty((columns, len(_Tile._fields)), np.int64), sources)


@inline
def _list_entries(tiling: Tiling, low_rank: Array, stones: Array, scratch: TileScratch) -> None:
    """Fill the scratch's two lists for a group of lanes, whose `stones` differ only on the low points."""
    slots, listed = popcount(tiling.low & ~signed(stones[0])), 0
    for count in range(slots + 1):
        scratch.list_starts[count] = listed
        for pattern in range(1 << slots):
            if popcount(pattern) == count:
                for lane in range(len(stones)):
                    scratch.cells[listed] = tiling.first_cell[tiling.low & stones[lane]] + pattern
                    scratch.targets[listed] = low_rank[pattern] * LANES + lane
                    listed += 1
    scratch.list_starts[slots + 1] = listed


@inline
def _far_column(crossing: Crossing, far_row: int, high_image: int, low_stones: int) -> int:
    """Return a tile's first column in a far row, which has the other side's low stones on the lowest slots."""
    return rank(crossing.far, compress(high_image, at(crossing.far_rows, 0)[far_row]) | (1 << low_stones) - 1)


@inline
def _list_tiles(far: Far, tiling: Tiling, free: int, scratch: TileScratch) -> int:
    """Fill `tiles`, and return how many there are. In a loop of their own, the look-ups' cache misses overlap."""
    crossing, other_low, column, listed = far.crossing, popcount(tiling.low & ~free), 0, 0
    widths = at(tiling.binomials[popcount(free & tiling.low)], 0)
    while column < crossing.near.size:
        mover = expand(at(crossing.near.patterns, 0)[column], free)
        count = popcount(mover & tiling.low)
        orbits = rank(crossing.near, mover & ~tiling.low | (1 << count) - 1)
        orbit = signed(at(crossing.orbits.by_rank, 0)[orbits])
        symmetry, strip = orbit & SYMMETRY_MASK, at(far.strips, (orbit >> ROW_SHIFT) * 3)
        far_column = _far_column(crossing, orbit >> ROW_SHIFT, at(scratch.images, 0)[symmetry], other_low)
        start = strip[START] + far_column * strip[WIDTH]
        tile = _Tile(column, count, orbits, symmetry, strip[WHOLE_FROM], far_column, strip[WIDTH], start)
        for field in range(len(tile)):
            at(scratch.tiles, listed * len(tile))[field] = tile[field]
        column, listed = column + widths[count], listed + 1
    return listed


@inline
def _listed_tile(scratch: TileScratch, index: int) -> _Tile:
    items = at(scratch.tiles, 8 * index)
    return _Tile(items[0], items[1], items[2], items[3], items[4], items[5], items[6], items[7])


@inline
def _prefetch_tile(far: Far, tiling: Tiling, other_low: int, tile: _Tile) -> None:
    size = tile.far_width * at(tiling.binomials[popcount(tiling.low) - tile.low_stones], 0)[other_low]
    item = tile.far_start & -LANES
    while item < tile.far_start + size:
        prefetch(far.items, item)
        item = opaque(item + LANES)


@inline
def _copy_whole(far: Far, tiling: Tiling, tile: _Tile, panel: Pointer, scratch: TileScratch) -> None:
    """Copy a tile whose entries all cross by the same symmetry."""
    far_cells, far_rows = at(tiling.far_cells[tile.symmetry], 0), at(far.crossing.far_rows, tile.far_row)
    source, cells, targets = (
        at(far.items, tile.far_column * tile.far_width),
        at(scratch.cells, 0),
        at(scratch.targets, 0),
    )
    for index in range(scratch.list_starts[tile.low_stones], scratch.list_starts[tile.low_stones + 1]):
        cell = signed(far_cells[cells[index]])
        panel[targets[index]] = source[(far_rows[cell >> 8] >> 24) + (cell & 255) * tile.far_width]


@inline
def _copy_symmetric(
    far: Far, tiling: Tiling, other_low: int, tile: _Tile, panel: Pointer, scratch: TileScratch
) -> None:
    """Copy a tile in which each way to put the mover's low stones has a symmetry of its own."""
    crossing, sources, far_cells = far.crossing, at(scratch.sources, 0), at(tiling.far_cells, 0)
    orbits = at(crossing.orbits.by_rank, tile.orbits)
    for index in range(tiling.binomials[popcount(tiling.low), tile.low_stones]):
        row, symmetry = signed(orbits[index]) >> ROW_SHIFT, signed(orbits[index]) & SYMMETRY_MASK
        column = _far_column(crossing, row, at(scratch.images, 0)[symmetry], other_low)
        start = (at(crossing.far_rows, 0)[row] >> 24) + column * tile.far_width
        prefetch(far.items, start)
        sources[index] = start << 20 | symmetry * tiling.far_cells.shape[1]
    source, cells, targets = at(far.items, 0), at(scratch.cells, 0), at(scratch.targets, 0)
    for index in range(scratch.list_starts[tile.low_stones], scratch.list_starts[tile.low_stones + 1]):
        found = sources[far_cells[cells[index]] >> 8]
        column = far_cells[(found & 0xFFFFF) + cells[index]] & 255
        panel[targets[index]] = source[(found >> 20) + column * tile.far_width]


@inline
def _cross_rows(far: Far, tiling: Tiling, free: int, stones: Array, panel: Array, scratch: TileScratch) -> None:
    """Cross a group of lanes whose `stones` agree on the high points. `free` is what the first one leaves free."""
    orbits, other_low = far.crossing.orbits, popcount(tiling.low & ~free)
    _list_entries(tiling, far.crossing.near.low_rank, stones, scratch)
    for symmetry in range(orbits.symmetries):
        scratch.images[symmetry] = image(orbits, symmetry, signed(stones[0]) & ~tiling.low)
    tiles = _list_tiles(far, tiling, free, scratch)
    for index in range(tiles):
        _prefetch_tile(far, tiling, other_low, _listed_tile(scratch, min(index + _AHEAD, tiles - 1)))
        tile = _listed_tile(scratch, index)
        if tile.far_row >= 0:
            _copy_whole(far, tiling, tile, at(panel, tile.column * LANES), scratch)
        else:
            _copy_symmetric(far, tiling, other_low, tile, at(panel, tile.column * LANES), scratch)


@kernel
def cross_panel(far: Far, tiling: Tiling, everywhere: int, stones: Array, panel: Array, scratch: TileScratch) -> None:
    """Fill `panel` with the items of `far` that the near rows with these `stones` cross into."""
    # Rows ascend, so those that agree on the high points are neighbouring lanes. Each such group is crossed as one.
    first = 0
    for lane in range(1, len(stones) + 1):
        if lane == len(stones) or stones[lane] ^ stones[first] > tiling.low:
            free = everywhere & ~signed(stones[first])
            _cross_rows(far, tiling, free, stones[first:lane], panel[first:], scratch)
            first = lane
