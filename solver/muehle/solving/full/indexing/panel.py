"""Panels: 32 rows side by side, one to a vector lane.

A table lies row after row. A panel holds 32 of its rows transposed, so that one vector is one column of them all:

                  lane 0   lane 1   ...   lane 31
    column 0    [ row a    row b    ...   row z  ]    values[0:32]
    column 1    [ row a    row b    ...   row z  ]    values[32:64]
    ...

All rows of a table have the same columns, as patterns on their slots. So a kernel takes a stone on or off a pattern,
and ranks the result, once for 32 entries.

What differs between the rows is which point each slot stands for, and so which slots make a mill. `slot_lines` holds
that as one vector for each slot: in each lane, the set of lines through the slot's point.
"""

from typing import NamedTuple

import numpy as np

from muehle.game.variant_schema import MAX_POINTS
from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, lowest
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, Lanes, filled, interleave, load, store
from muehle.solving.full.indexing.geometry import Geometry, of_points
from muehle.support.arrays import Array

_BLOCK = LANES * LANES


class Panel(NamedTuple):
    """The values of 32 rows: the entry of a column and a lane is `values[column * LANES + lane]`."""

    values: Array
    block: Array
    """Space for two blocks of 32 by 32 entries, between which a block is transposed."""


def new_panel(columns: int, dtype: np.typing.DTypeLike) -> Panel:
    return Panel(aligned((columns + LANES) * LANES, dtype), aligned(2 * _BLOCK, dtype))


def new_slot_lines() -> Array:
    return aligned(MAX_POINTS * LANES, np.uint32)


@inline
def set_slot_lines(slot_lines: Array, lane: int, board: Geometry, free: int, lines: int) -> None:
    """Fill one lane of `slot_lines`, for a row that leaves the points `free`.

    Only the given `lines` will count as mills. They must lie wholly on free points.
    """
    slot = 0
    while free:
        slot_lines[slot * LANES + lane] = of_points(board.lines_by_byte, 1 << lowest(free)) & lines
        free &= free - 1
        slot += 1


@inline
def broken_lines(slot_lines: Array, empty: int) -> Lanes:
    """Return, in each lane, the lines that pass through one of the `empty` slots. The lane's other lines are mills."""
    broken = filled(slot_lines, 0)
    while empty:
        broken |= load(slot_lines, lowest(empty) * LANES)
        empty &= empty - 1
    return broken


@inline
def outside_mills(slot_lines: Array, broken: Lanes, slot: int) -> Lanes:
    """Return the lanes in which the stone on `slot` stands in no mill, because every line through it is `broken`."""
    return load(slot_lines, slot * LANES) & ~broken == 0


@inline
def _shuffle(source: Pointer, target: Pointer) -> None:
    """Interleave the two halves of a 32 by 32 block, like a perfect shuffle of cards.

    That rotates the ten bits of each item's index by one. Five shuffles exchange the upper five bits with the lower
    five, which is to transpose the block.
    """
    for vector in range(LANES // 2):
        low, high = interleave(load(source, vector * LANES), load(source, vector * LANES + _BLOCK // 2))
        store(target, 2 * vector * LANES, low)
        store(target, (2 * vector + 1) * LANES, high)


@inline
def _transpose(source: Pointer, spare: Pointer, target: Pointer) -> None:
    """Write the transpose of the block `source` to `target`. It overwrites `source` and `spare` on the way."""
    for _ in range(2):
        _shuffle(source, spare)
        _shuffle(spare, source)
    _shuffle(source, target)


@kernel
def load_panel(panel: Panel, table: Array, columns: int, rows: int) -> None:
    """Fill the panel's first lanes from the first `rows` of `table`. It reads up to a vector past their ends."""
    block, spare = at(panel.block, 0), at(panel.block, _BLOCK)
    for column in range(0, columns, LANES):
        for lane in range(rows):
            store(block, lane * LANES, load(table, lane * columns + column))
        _transpose(block, spare, at(panel.values, column * LANES))


@kernel
def store_panel(panel: Panel, table: Array, columns: int, rows: int) -> None:
    """Write the panel's first lanes to the first `rows` of `table`. That leaves the panel scrambled."""
    block, spare = at(panel.block, 0), at(panel.block, _BLOCK)
    for column in range(0, columns, LANES):
        _transpose(at(panel.values, column * LANES), spare, block)
        for lane in range(rows):
            target = at(table, lane * columns + column)
            if column + LANES <= columns:
                store(target, 0, load(block, lane * LANES))
            else:  # a whole vector would run into the next row
                for offset in range(columns - column):
                    target[offset] = block[lane * LANES + offset]
