"""Stage 1: read the finished tables that a kind of move leads to, and pair each position with its best capture."""

from functools import partial
from typing import NamedTuple

import numpy as np

from muehle.native.arena import aligned
from muehle.native.lanes import LANES
from muehle.retrograde.depths.captures.kernels import best_captures, find_mills, pair_move_values
from muehle.retrograde.depths.captures.reading import PanelReader
from muehle.retrograde.depths.context import TASK_ENTRIES, DepthContext
from muehle.retrograde.depths.indexing.crossing import Crossing
from muehle.retrograde.depths.indexing.panel import new_slot_lines
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.full.codes import code_of, dtype_of
from muehle.tables.full.table import FullTable
from muehle.tables.sector import Sector, with_capture


class MoveValues(NamedTuple):
    pairs: Array
    """In panels."""
    crossing: Crossing
    """From the positions just after the move, still seen by the mover, into `pairs`."""


def find_captures(context: DepthContext, arrival: Sector, inputs: dict[Sector, FullTable], width: int) -> MoveValues:
    """The move_values of moves that lead to `arrival` unless they capture.

    If `arrival` is not among the `inputs` it is still being solved. Then only rows with a mill have move_values, and the
    plain value is 0, which no move is worth.
    """
    stones, shape, dtype = context.stones(arrival), context.columns(arrival), dtype_of(width)
    captured, panel_size = with_capture(context.folder.variant, arrival), shape.size * LANES
    has_mill = np.empty(len(stones), bool)
    find_mills(context.board, stones, has_mill)
    kept = np.arange(len(stones)) if arrival in inputs else np.flatnonzero(has_mill)
    if not len(kept):
        kept = np.arange(1)
    # A row that is not kept shares the first, where it finds a plain value of 0 and a capture that it never uses.
    starts = np.zeros(len(stones), np.int64)
    starts[kept] = np.arange(len(kept)) // LANES * panel_size + np.arange(len(kept)) % LANES
    pairs = context.memory.take(-(-len(kept) // LANES) * panel_size, dtype_of(2 * width))

    readers = {sector: per_thread(partial(PanelReader, table, width)) for sector, table in inputs.items()}
    nothing, slot_lines = aligned(panel_size, dtype), per_thread(new_slot_lines)
    # Without a table to look in, the mill ends the game or cannot happen.
    best = per_thread(lambda: np.full(panel_size, code_of(1, width), dtype))

    def task(first: int, last: int) -> None:
        for start in range(first, last, LANES):
            rows = kept[start : start + LANES]
            if captured in inputs and has_mill[rows].any():
                taken = readers[captured]().read(rows)
                best_captures(
                    context.board, shape, context.columns(captured), stones[rows], taken, best(), slot_lines()
                )
            plain = readers[arrival]().read(rows) if arrival in inputs else nothing
            pair_move_values(plain, best(), pairs[start * shape.size :][:panel_size])

    context.map("captures", task, len(kept), context.rows_per_task(arrival, LANES, 4 * TASK_ENTRIES))
    return MoveValues(pairs, context.crossing(arrival, starts))
