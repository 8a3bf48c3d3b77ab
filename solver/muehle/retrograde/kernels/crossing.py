"""The crossing: the same position, indexed with the two sides exchanged. It is the only place that pays for symmetry."""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import at, compress, expand, prefetch
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES
from muehle.retrograde.kernels.ranking import ROW_SHIFT, SYMMETRIC_ROW, Columns, Orbits, image, rank
from muehle.tables.codes import Array

AHEAD = 256
"""How many entries lie between a prefetch and its use."""


class Crossing(NamedTuple):
    """From the table whose columns are `near` to the one whose rows are the sets of those stones."""

    near: Columns
    far: Columns
    orbits: Orbits
    far_rows: Array
    """For each far row, where it starts (above bit 24) and its free points (below)."""


def far_rows(starts: Array, free: Array) -> Array:
    packed: Array = starts.astype(np.int64) << 24 | free
    return packed


@inline
def far_entry(crossing: Crossing, row: int, near_image: int) -> int:
    """The index of the entry in far `row` whose mover has the stones `near_image`."""
    packed = at(crossing.far_rows, 0)[row]
    return int((packed >> 24) + rank(crossing.far, compress(near_image, packed)))


class GatherRoom(NamedTuple):
    """One thread's scratch."""

    free: Array
    images: Array
    ring: Array


def new_gather_room() -> GatherRoom:
    return GatherRoom(np.zeros(LANES, np.uint32), np.zeros((LANES, SYMMETRIC_ROW), np.uint32), np.zeros(AHEAD, int))


@kernel
def gather(crossing: Crossing, everywhere: int, stones: Array, far: Array, panel: Array, room: GatherRoom) -> None:
    """Fill `panel`, for the near rows with these `stones`, from the table `far`. It starts AHEAD items in."""
    near, orbits, lanes = crossing.near, crossing.orbits, len(stones)
    images, ring, out = at(room.images, 0), at(room.ring, 0), at(panel, 0)
    for lane in range(lanes):
        room.free[lane] = everywhere & ~np.int64(stones[lane])
        for symmetry in range(orbits.symmetries):
            room.images[lane, symmetry] = image(orbits, symmetry, np.int64(stones[lane]))
    for index in range(AHEAD):
        ring[index] = 0
    for column in range(near.size):
        pattern = np.int64(near.patterns[column])
        waiting, arrived = at(ring, column * LANES & AHEAD - 1), at(out, column * LANES)
        for lane in range(lanes):
            orbit = np.int64(orbits.by_rank[rank(near, expand(pattern, room.free[lane]))])
            entry = far_entry(crossing, orbit >> ROW_SHIFT, images[lane * SYMMETRIC_ROW + (orbit & SYMMETRIC_ROW - 1)])
            prefetch(far, entry)
            arrived[lane] = at(far, 0)[waiting[lane]]
            waiting[lane] = entry
    for index in range(near.size * LANES, near.size * LANES + AHEAD):
        out[index] = at(far, 0)[ring[index & AHEAD - 1]]
