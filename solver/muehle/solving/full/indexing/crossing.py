"""The crossing: finding the same position in the table that has the two sides exchanged.

A move changes only the mover's stones, so it stays in its row. But then it is the other side's turn, and the
position's value stands in a table whose rows are the stones of the side that has just moved. We call the table that
a crossing starts from near, and the one that it ends in far:

            row           column
    near    stones B      stones A, on the points that B leaves free
    far     s(A)          s(B), on the points that s(A) leaves free

The exits cross to read: near is an arrival, and far holds its value. The depth loop crosses to write: near is an entry
that has just been decided, and far is the frontier.

Only the least image of a set of stones has a row, so the crossing looks up a symmetry s that makes A least, and
applies it to both sides. No other step of the solver applies a symmetry.

Neighbours in a near row land in many far rows, so a crossing mostly waits for memory. `exits.tiles` crosses whole
panels and `depth_loop.frontier` single entries, and each has its own way to hide that wait.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import at, compress
from muehle.native.jit import inline
from muehle.solving.full.indexing.ranking import Columns, Orbits, rank
from muehle.support.arrays import Array


class Crossing(NamedTuple):
    """The look-up tables for crossing from one near table into one far table."""

    near: Columns
    """The near table's columns."""
    far: Columns
    """The far table's columns."""
    orbits: Orbits
    """The tables that lead from the stones of a near column to their far row, and to the symmetry that leads there."""
    far_rows: Array
    """For each far row, `start << 24 | free points`. A crossing needs both, and so gets them for one cache miss."""


def far_rows(starts: Array, free: Array) -> Array:
    """Pack each row's start and free points into one item of `Crossing.far_rows`. A board has at most 24 points."""
    packed: Array = starts.astype(np.int64) << 24 | free
    return packed


@inline
def far_place(crossing: Crossing, row: int, near_image: int) -> tuple[int, int]:
    """Return where the far `row` starts, and the position's column in it.

    `near_image` is the near row's stones under the crossing's symmetry: s(B) above.
    """
    packed = at(crossing.far_rows, 0)[row]
    # `packed` serves as the mask of free points: its higher bits select nothing, as no stone stands there.
    return packed >> 24, rank(crossing.far, compress(near_image, packed))
