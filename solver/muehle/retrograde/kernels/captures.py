"""Outcomes: what a move is worth if it arrives at a position, both without a capture and with the best one.

They are laid out like the successor's table, where the row is the stones of the side that has just moved and the
column those of its victim. So the best capture needs only the same row of the table with one stone fewer.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import at, lowest
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, Lanes, filled, load, maximum, store, where
from muehle.retrograde.kernels.geometry import Geometry, complete_lines, unblocked_lines
from muehle.retrograde.kernels.panel import (
    Panel,
    broken_lines,
    load_panel,
    outside_mills,
    set_slot_lines,
    store_panel,
)
from muehle.retrograde.kernels.ranking import Columns, rank
from muehle.tables.codes import Array


class CaptureRoom(NamedTuple):
    """One thread's scratch."""

    fewer: Panel
    best: Panel
    slot_lines: Array


@kernel
def find_mills(board: Geometry, rows: Array, has_mill: Array) -> None:
    for row in range(len(rows)):
        has_mill[row] = complete_lines(board, np.int64(rows[row]), board.all_lines) != 0


@inline
def _one_ply_earlier(values: Lanes, draw: int) -> Lanes:
    return where(values < draw, ~values, ~values + 1)


@inline
def _take_one(room: CaptureRoom, victim: Columns, fewer: Columns) -> None:
    for column in range(victim.size):
        pattern = stones = np.int64(victim.patterns[column])
        broken = broken_lines(room.slot_lines, ~pattern & (1 << victim.slots) - 1)
        best_exposed = best_of_all = filled(room.best.values, 0)
        while stones:
            slot = lowest(stones)
            value = load(room.fewer.values, rank(fewer, pattern ^ 1 << slot) * LANES)
            best_of_all = maximum(best_of_all, value)
            best_exposed = maximum(best_exposed, where(outside_mills(room.slot_lines, broken, slot), value, 0))
            stones &= stones - 1
        # No move is worth 0, a loss in 0: that is left only where all stones stand in mills.
        store(room.best.values, column * LANES, where(best_exposed == 0, best_of_all, best_exposed))


@kernel
def best_captures(
    board: Geometry,
    victim: Columns,
    fewer: Columns,
    stones: Array,
    rows: Array,
    successor: Array,
    best: Array,
    room: CaptureRoom,
) -> None:
    """Fill these `rows` of `best` from the same rows of `successor`. `stones` are the capturer's in each row."""
    draw = 1 << 8 * best.itemsize - 1
    for first in range(0, len(rows), LANES):
        panel_rows = rows[first : first + LANES]
        for lane, row in enumerate(panel_rows):
            capturer = np.int64(stones[row])
            protecting = unblocked_lines(board, capturer) if board.mills_protect else 0
            set_slot_lines(room.slot_lines, lane, board, board.everywhere & ~capturer, protecting)
        load_panel(room.fewer, successor, fewer.size, panel_rows)
        for index in range(0, fewer.size * LANES, LANES):
            store(room.fewer.values, index, _one_ply_earlier(load(room.fewer.values, index), draw))
        _take_one(room, victim, fewer)
        store_panel(room.best, best, victim.size, panel_rows)


@kernel
def pair_up(successor: Array | None, capturing: Array, columns: int, rows: Array, outcomes: Array) -> None:
    """Write the outcomes of these `rows`, one row after another: the plain value low, the capturing one high.

    Without a `successor` the plain value is 0, which no move is worth.
    """
    bits = 8 * capturing.itemsize
    top = (1 << bits) - 1
    for index, row in enumerate(rows):
        high, target = at(capturing, row * columns), at(outcomes, index * columns)
        if successor is None:
            for column in range(columns):
                target[column] = high[column] << bits
        else:
            low = at(successor, row * columns)
            for column in range(columns):
                target[column] = high[column] << bits | top - low[column] + (low[column] >> bits - 1)
