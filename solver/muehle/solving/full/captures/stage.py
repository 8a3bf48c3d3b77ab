"""Stage 1, captures: read the finished tables that placements or slides lead to, and make their move values."""

from functools import partial
from typing import NamedTuple

import numpy as np

from muehle.native.arena import aligned
from muehle.native.lanes import LANES
from muehle.solving.full.captures.kernels import best_captures, find_mills, pair_move_values
from muehle.solving.full.captures.reading import PanelReader
from muehle.solving.full.context import TASK_ENTRIES, DepthContext
from muehle.solving.full.indexing.crossing import Crossing
from muehle.solving.full.indexing.panel import new_slot_lines
from muehle.solving.full.indexing.strips import START, WIDTH, strips_of
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.full.codes import code_of, dtype_of
from muehle.tables.full.table import FullTable
from muehle.tables.sector import Sector, with_capture


class MoveValues(NamedTuple):
    """What a move is worth to its mover, without a capture and with the best one, for each arrival in a sector."""

    pairs: Array
    """Each arrival's move values, in strips. An item's low half is the plain value, and its high half the capturing."""
    crossing: Crossing
    """The crossing from an arrival, still in the row where the move was made, to its item of `pairs`."""
    strips: Array
    """The strip of each row of `pairs`, as in `Strips.by_row`."""


def find_captures(context: DepthContext, arrival: Sector, inputs: dict[Sector, FullTable], width: int) -> MoveValues:
    """Compute the move values of the moves that lead to the sector `arrival` unless they capture.

    If `arrival` is not among the `inputs`, it belongs to the unit and is still unsolved. A move that captures nothing
    is then quiet, and left to the depth loop: its plain value is 0, which is less than any exit. Only the rows with a
    mill have anything else to say in that case, so only they are kept.
    """
    stones, columns = context.stones(arrival), context.columns(arrival)
    captured = with_capture(context.folder.variant, arrival)
    dtype, panel_size = dtype_of(width), columns.size * LANES
    has_mill = np.empty(len(stones), bool)
    find_mills(context.board, stones, has_mill)
    # The rows that are not kept stand in for kept ones, so that the crossing needs no test: they find their plain value
    # of 0 there, and have no mill to use the capturing one.
    is_kept = has_mill | (arrival in inputs)
    is_kept[0] = True
    kept, strips = np.flatnonzero(is_kept), strips_of(context.layout, stones, is_kept, columns.size)
    pairs = context.memory.take(strips.size, dtype_of(2 * width))

    readers = {sector: per_thread(partial(PanelReader, table, width)) for sector, table in inputs.items()}
    nothing, slot_lines = aligned(panel_size, dtype), per_thread(new_slot_lines)
    # If a capture leads to no table, a mill either ends the game or cannot be closed. So the default is a win in 1.
    best = per_thread(lambda: np.full(panel_size + LANES, code_of(1, width), dtype))

    strip_starts = strips.by_row[kept, START]

    def task(first: int, last: int) -> None:
        # Vectors are written past a column's end, so a strip must not be shared among threads.
        first, last = (
            int(np.searchsorted(strip_starts, strip_starts[n])) if n < len(kept) else n for n in (first, last)
        )
        for start in range(first, last, LANES):
            rows = kept[start : min(start + LANES, last)]
            if captured in inputs and has_mill[rows].any():
                taken = readers[captured]().read(rows)
                best_captures(
                    context.board, columns, context.columns(captured), stones[rows], taken, best(), slot_lines()
                )
            plain = readers[arrival]().read(rows) if arrival in inputs else nothing
            pair_move_values(plain, best(), columns.size, strips.starts[rows], strips.by_row[rows, WIDTH], pairs)

    context.map("captures", task, len(kept), context.rows_per_task(arrival, LANES, 4 * TASK_ENTRIES))
    return MoveValues(pairs, context.crossing(arrival, strips.starts), strips.by_row)
