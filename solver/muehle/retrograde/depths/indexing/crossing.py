"""The crossing: the same position, indexed with the two sides exchanged. Only here is symmetry paid for."""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import at, compress
from muehle.native.jit import inline
from muehle.retrograde.depths.indexing.ranking import Columns, Orbits, rank
from muehle.support.arrays import Array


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
def far_place(crossing: Crossing, row: int, near_image: int) -> tuple[int, int]:
    """Where far `row` starts, and the column in which its mover has the stones `near_image`."""
    packed = at(crossing.far_rows, 0)[row]
    return packed >> 24, rank(crossing.far, compress(near_image, packed))
