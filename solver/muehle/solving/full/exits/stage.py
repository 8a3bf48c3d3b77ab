"""Stage 2, exits: find each entry's best exit, and count its quiet moves.

For each 32 rows, a thread crosses the move values of stage 1 into a panel (`tiles`), takes back the moves that arrive
there (`kernels`), and stores the resulting panel as rows of the sector's arrays.
"""

from collections.abc import Callable

import numpy as np

from muehle.game.variant_schema import MAX_POINTS
from muehle.native.arena import aligned
from muehle.native.lanes import LANES
from muehle.solving.full.captures.stage import MoveValues
from muehle.solving.full.context import DepthContext
from muehle.solving.full.exits.kernels import Slots, describe_slots, placement_exits, slide_exits
from muehle.solving.full.exits.tiles import Far, cross_panel, new_tile_scratch, tiling_of
from muehle.solving.full.indexing.panel import Panel, load_panel, new_panel, new_slot_lines, store_panel
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.sector import Sector


class _Panels:
    """One thread's panels for one sector."""

    def __init__(self, context: DepthContext, sector: Sector, move_values: MoveValues, values: Array) -> None:
        self.board, self.stones, self.columns = context.board, context.stones(sector), context.columns(sector)
        self.flying = context.folder.variant.rules.flies(sector.mover_on_board, sector.mover_in_hand)
        self.has_placements = sector.mover_in_hand > 0
        self.values, self.arrival_columns = values, move_values.crossing.near
        self.far = Far(*move_values)
        self.best, self.counts = new_panel(self.columns.size, values.dtype), new_panel(self.columns.size, np.uint8)
        self.arrivals = aligned(move_values.crossing.near.size * LANES, move_values.pairs.dtype)
        self.tiling, self.scratch = tiling_of(context.layout), new_tile_scratch(self.arrival_columns.size)
        placeable, joined = (aligned(MAX_POINTS**n * LANES, values.dtype) for n in (1, 2))
        self.slots = Slots(new_slot_lines(), placeable, joined, np.zeros(MAX_POINTS, np.int64))

    def place(self, rows: slice) -> None:
        """Set the values of these `rows` to their best placements."""
        self.best.values.fill(0)
        placement_exits(self.slots, self.arrival_columns, self.columns, self._cross(rows), self.best.values)
        self._copy(store_panel, self.best, self.values, rows)

    def slide(self, rows: slice, counts: Array | None) -> None:
        """Raise the values of these `rows` by their slides, and set their `counts`, if the unit has any."""
        if self.has_placements:  # the placements came first, and a slide has to beat them
            self._copy(load_panel, self.best, self.values, rows)
        else:
            self.best.values.fill(0)
        self.counts.values.fill(0)
        slide_exits(self.slots, self.columns, self._cross(rows), self.best.values, self.counts.values)
        self._copy(store_panel, self.best, self.values, rows)
        if counts is not None:
            self._copy(store_panel, self.counts, counts, rows)

    def _copy(self, copy: Callable[[Panel, Array, int, int], None], panel: Panel, table: Array, rows: slice) -> None:
        """Apply `load_panel` or `store_panel` to these `rows` of `table`."""
        copy(panel, table[rows.start * self.columns.size :], self.columns.size, rows.stop - rows.start)

    def _cross(self, rows: slice) -> Array:
        """Describe the slots of these `rows`, and return the panel of their move values."""
        stones = self.stones[rows]
        describe_slots(self.board, stones, self.flying, self.slots)
        cross_panel(self.far, self.tiling, self.board.everywhere, stones, self.arrivals, self.scratch)
        return self.arrivals


def find_exits(
    context: DepthContext, stage: str, sector: Sector, move_values: MoveValues, values: Array, counts: Array | None
) -> None:
    """Enter one kind of move into `values`. `stage` names the kind, and placements must come first.

    "placements" sets each entry to its best placement. "slides" raises it to its best exit by a slide, and sets
    `counts`.
    """
    panels = per_thread(lambda: _Panels(context, sector, move_values, values))

    def task(first: int, last: int) -> None:
        for start in range(first, last, LANES):
            rows = slice(start, min(start + LANES, last))
            if stage == "placements":
                panels().place(rows)
            else:
                panels().slide(rows, counts)
        context.report(stage, (last - first) * context.layout.columns(sector))

    context.map(stage, task, len(context.stones(sector)), context.rows_per_task(sector, LANES))
