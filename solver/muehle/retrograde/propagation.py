"""Stage 3: decide the entries of a sliding unit depth by depth, until no frontier and no deeper exit is left."""

from functools import partial

import numpy as np

from muehle.game.variant_schema import MAX_EDGES
from muehle.retrograde.kernels.depths import MARKS, NEVER, DepthRoom, Frontier, Side, advance, settle_draws
from muehle.retrograde.kernels.panel import aligned
from muehle.retrograde.kernels.ranking import SYMMETRIC_ROW
from muehle.retrograde.workshop import TASK_ENTRIES, Workshop
from muehle.tables.codes import Array, dtype_of, recode, width_for
from muehle.tables.sector import Sector
from muehle.workers import per_thread


def propagate(shop: Workshop, values: dict[Sector, Array], counts: dict[Sector, Array]) -> None:
    """Turn the best exits in `values` into the sectors' values. An array is replaced if it has to be widened."""
    rules = shop.folder.variant.rules
    # Rows start out due at once: each visit finds out when the row is due next.
    due = {sector: np.zeros((2, len(shop.stones(sector))), np.int32) for sector in values}
    frontiers = {(sector, parity): _new_frontier(shop, sector) for sector in values for parity in (0, 1)}
    crossings = {
        sector: shop.crossing(sector.mirror, np.arange(len(mirror.marked)) * mirror.words * 64)
        for sector in values
        for mirror in [frontiers[sector.mirror, 0]]
    }
    room = per_thread(partial(_new_room, max(map(shop.layout.columns, values))))

    def run(sector: Sector, depth: int) -> int:
        if values[sector].itemsize < width_for(depth):
            values[sector] = _widened(shop, values[sector])
        flying = rules.flies(sector.mover_on_board, sector.mover_in_hand)
        side = Side(shop.stones(sector), flying, values[sector], counts[sector], due[sector])
        replies, mirror = frontiers[sector, depth & 1], frontiers[sector.mirror, ~depth & 1]
        busy = np.count_nonzero(replies.marked | (side.due[depth & 1] <= depth))
        if not busy:
            return 0

        def task(first: int, last: int) -> int:
            return advance(shop.board, side, replies, mirror, crossings[sector], depth, first, last, room())

        step = shop.rows_per_task(sector, entries=min(2 * TASK_ENTRIES * len(side.stones) // busy, 16 * TASK_ENTRIES))
        return sum(shop.map("depths", task, len(side.stones), step))

    depth, decided = 0, 0
    while decided or any(rows.min() < NEVER for rows in due.values()):
        decided = sum(run(sector, depth) for sector in due)
        shop.report("depths", decided)
        depth += 1
    for sector in values:
        _settle(shop, values[sector], counts[sector])


def _new_frontier(shop: Workshop, sector: Sector) -> Frontier:
    rows, words = len(shop.stones(sector)), -(-shop.layout.columns(sector) // 64)
    return Frontier(words, aligned(rows * words, np.int64), np.zeros(rows, np.uint8))


def _new_room(columns: int) -> DepthRoom:
    return DepthRoom(
        columns=aligned(columns, np.uint32),
        bits=aligned(columns // 64 + 1, np.int64),
        ends=np.zeros(MAX_EDGES, np.uint32),
        images=np.zeros(SYMMETRIC_ROW, np.uint32),
        marks=np.zeros(MARKS + SYMMETRIC_ROW, np.int64),
    )


def _widened(shop: Workshop, narrow: Array) -> Array:
    wide = aligned(len(narrow), dtype_of(2))
    shop.map("depths", lambda start, stop: np.copyto(wide[start:stop], recode(narrow[start:stop], 2)), len(wide), 1 << 18)
    return wide


def _settle(shop: Workshop, values: Array, counts: Array) -> None:
    shop.map("depths", lambda start, stop: settle_draws(values[start:stop], counts[start:stop]), len(values), 1 << 24)
