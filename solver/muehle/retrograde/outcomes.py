"""Stage 1: read the finished tables that a kind of move leads to, and pair each position with its best capture."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from muehle.retrograde.kernels.captures import CaptureRoom, best_captures, find_mills, pair_up
from muehle.retrograde.kernels.crossing import Crossing
from muehle.retrograde.kernels.panel import aligned, new_panel, new_slot_lines
from muehle.retrograde.workshop import Workshop
from muehle.tables.codes import Array, code_of, dtype_of, recode
from muehle.tables.reader import Table
from muehle.tables.sector import Sector, with_capture
from muehle.workers import per_thread


class Outcomes(NamedTuple):
    pairs: Array
    crossing: Crossing
    """From the positions just after the move, still seen by the mover, into `pairs`."""


def find_outcomes(shop: Workshop, arrival: Sector, inputs: dict[Sector, Table], width: int) -> Outcomes:
    """The outcomes of moves that lead to `arrival` unless they capture.

    If `arrival` is not among the `inputs` it is still being solved, and only rows with a mill have outcomes.
    """
    stones, shape, dtype = shop.stones(arrival), shop.columns(arrival), dtype_of(width)
    captured = with_capture(shop.folder.variant, arrival)
    has_mill = np.empty(len(stones), bool)
    find_mills(shop.board, stones, has_mill)
    kept = np.ones_like(has_mill) if arrival in inputs else has_mill
    # A row that is not kept shares the first, where it finds a plain value of 0 and a capture that it never uses.
    starts = np.where(kept, np.cumsum(kept) - 1, 0) * shape.size
    pairs = np.zeros(max(1, np.count_nonzero(kept)) * shape.size, dtype_of(2 * width))

    step = min(shop.rows_per_task(arrival), len(stones))
    read_plain = _row_reader(inputs[arrival], step, width) if arrival in inputs else None
    # Without a table to look in, the mill ends the game or cannot happen.
    best_buffer = per_thread(lambda: np.full(step * shape.size, code_of(1, width), dtype))
    if captured in inputs:
        fewer, read_captured = shop.columns(captured), _row_reader(inputs[captured], step, width)
        room = per_thread(
            lambda: CaptureRoom(new_panel(fewer.size, dtype), new_panel(shape.size, dtype), new_slot_lines())
        )

    def task(first: int, last: int) -> None:
        best, rows, mills = best_buffer(), np.flatnonzero(kept[first:last]), np.flatnonzero(has_mill[first:last])
        if len(mills) and captured in inputs:
            successor = read_captured(first, mills)
            best_captures(shop.board, shape, fewer, stones[first:last], mills, successor, best, room())
        if len(rows):
            plain = read_plain(first, rows) if read_plain else None
            pair_up(plain, best, shape.size, rows, pairs[starts[first + rows[0]] :])

    shop.map("captures", task, len(stones), step)
    return Outcomes(pairs, shop.crossing(arrival, starts))


def _row_reader(table: Table, most_rows: int, width: int) -> Callable[[int, Array], Array]:
    """A function that reads the given rows, counted from a first one, to their places in the thread's buffer."""
    buffer = per_thread(lambda: aligned(most_rows * table.columns, dtype_of(width)))
    stored = buffer if table.width == width else per_thread(lambda: np.empty(len(buffer()), dtype_of(table.width)))

    def read(first: int, rows: Array) -> Array:
        # Rows that lie less than a chunk apart are read in one go.
        breaks = np.flatnonzero((np.diff(rows) - 1) * table.columns > table.chunk_length) + 1
        for run in np.split(rows, breaks):
            span = slice(int(run[0]) * table.columns, (int(run[-1]) + 1) * table.columns)
            table.read(first * table.columns + span.start, stored()[span])
            if table.width != width:
                buffer()[span] = recode(stored()[span], width)
        return buffer()

    return read
