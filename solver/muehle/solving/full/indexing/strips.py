"""Strips: the layout of an array that is read by crossing into it, tile by tile.

The point order begins with whole orbits, so every symmetry maps these low points (at most eight) among themselves, and
the high points likewise. Rows ascend, so those that agree on the high points are neighbours. They form a strip, which
is stored column after column, like a panel that has just as many lanes as it needs:

    | column 0 | column 1 | column 2 | ...  | gap | column 0    | column 1    | ...
    | a  b  c  | a  b  c  | a  b  c  |      |     | d  e  f  g  | d  e  f  g  |
    |<------------ the rows a to c -------->|     |<---------- the rows d to g --

A tile is a run of a strip's columns, and so lies in one piece. The gap lets a vector be written past a strip's end.
"""

from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.native.lanes import LANES
from muehle.support.arrays import Array
from muehle.tables.full.layout import Layout

MOST_LOW_POINTS = 8
START, WIDTH, WHOLE_FROM = range(3)
"""The columns of `Strips.by_row`."""


@lru_cache(maxsize=4)
def low_points(layout: Layout) -> int:
    """Return the number of low points: the most first points, up to eight, that every symmetry maps among themselves.

    If there are none, each strip is one row.
    """
    sizes = range(min(MOST_LOW_POINTS, len(layout.points)) + 1)
    return max(n for n in sizes if all(to < n for symmetry in layout.symmetries for to in symmetry[:n]))


class Strips(NamedTuple):
    size: int
    """The number of items in the array."""
    starts: Array
    """The index in the array of each row's column 0."""
    by_row: Array
    """The strip of each row: its first item, its number of lanes, and its first row if it is whole, or else -1.

    A whole strip has a row for each way to put its stones on the low points.
    """


def strips_of(layout: Layout, stones: Array, kept: Array, columns: int) -> Strips:
    """Lay out the strips for the rows with these `stones`, of which only the `kept` ones get a lane.

    Any other row shares the first lane of its strip, or if the strip has no lanes, the array's first item.
    """
    points = low_points(layout)
    _, first, strip, rows = np.unique(stones >> points, return_index=True, return_inverse=True, return_counts=True)
    ways = np.array([comb(points, count) for count in range(points + 1)])
    is_whole = rows == ways[np.bitwise_count(stones[first] & (1 << points) - 1)]
    widths, kept_before = np.add.reduceat(kept, first, dtype=np.int64), np.cumsum(kept) - kept
    sizes = (widths * columns + LANES) * (widths > 0)
    starts = (np.cumsum(sizes) - sizes) * (widths > 0)
    lanes = (kept_before - kept_before[first][strip]) * kept
    by_row = np.column_stack([starts, widths, np.where(is_whole, first, -1)])[strip]
    return Strips(int(sizes.sum()), starts[strip] + lanes, by_row)
