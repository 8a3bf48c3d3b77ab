"""Stage 2: cross the outcomes, panel by panel, and fold them into each entry's best exit."""

import numpy as np

from muehle.game.variant_schema import MAX_POINTS
from muehle.native.lanes import LANES
from muehle.retrograde.kernels.crossing import AHEAD, gather, new_gather_room
from muehle.retrograde.kernels.exits import Slots, describe_slots, fold_placements, fold_slides
from muehle.retrograde.kernels.panel import aligned, load_panel, new_panel, new_slot_lines, store_panel
from muehle.retrograde.outcomes import Outcomes
from muehle.retrograde.workshop import Workshop
from muehle.tables.codes import Array
from muehle.tables.sector import Sector
from muehle.workers import per_thread


class _Panels:
    """One thread's panels for one sector."""

    def __init__(self, shop: Workshop, sector: Sector, outcomes: Outcomes, values: Array) -> None:
        self.board, self.stones, self.shape = shop.board, shop.stones(sector), shop.columns(sector)
        self.flying = shop.folder.variant.rules.flies(sector.mover_on_board, sector.mover_in_hand)
        self.outcomes, self.values = outcomes, values
        self.best, self.quiet = new_panel(self.shape.size, values.dtype), new_panel(self.shape.size, np.uint8)
        self.arrivals = aligned(AHEAD + outcomes.crossing.near.size * LANES, outcomes.pairs.dtype)
        self.room = new_gather_room()
        placeable, joined = (aligned(MAX_POINTS**n * LANES, values.dtype) for n in (1, 2))
        self.slots = Slots(new_slot_lines(), placeable, joined, np.zeros(MAX_POINTS, np.int64))

    def place(self, rows: Array) -> None:
        self.best.values.fill(0)
        fold_placements(self.slots, self.outcomes.crossing.near, self.shape, self._cross(rows), self.best.values)
        store_panel(self.best, self.values, self.shape.size, rows)

    def slide(self, rows: Array, counts: Array | None) -> None:
        load_panel(self.best, self.values, self.shape.size, rows)
        self.quiet.values.fill(0)
        fold_slides(self.slots, self.shape, self._cross(rows), self.best.values, self.quiet.values)
        store_panel(self.best, self.values, self.shape.size, rows)
        if counts is not None:
            store_panel(self.quiet, counts, self.shape.size, rows)

    def _cross(self, rows: Array) -> Array:
        stones = self.stones[rows]
        describe_slots(self.board, stones, self.flying, self.slots)
        gather(self.outcomes.crossing, self.board.everywhere, stones, self.outcomes.pairs, self.arrivals, self.room)
        return self.arrivals[AHEAD:]


def fold(shop: Workshop, stage: str, sector: Sector, outcomes: Outcomes, values: Array, counts: Array | None) -> None:
    """Set `values` by the "placements", or raise them by the "slides" and count the quiet ones."""
    panels = per_thread(lambda: _Panels(shop, sector, outcomes, values))

    def task(first: int, last: int) -> None:
        for start in range(first, last, LANES):
            rows = np.arange(start, min(start + LANES, last))
            if stage == "placements":
                panels().place(rows)
            else:
                panels().slide(rows, counts)
        shop.report(stage, (last - first) * shop.layout.columns(sector))

    shop.map(stage, task, len(shop.stones(sector)), shop.rows_per_task(sector, LANES))
