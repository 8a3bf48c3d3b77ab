"""Stage 3: decide the entries of a sliding unit depth by depth, until no frontier and no deeper exit is left."""

from functools import partial

import numpy as np

from muehle.retrograde.kernels.depths import NEVER, Side, advance, new_depth_room, settle_draws
from muehle.retrograde.kernels.frontier import BAND, Frontier, row_starts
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
        far.mirror: shop.crossing(far, row_starts(len(shop.stones(far)), frontiers[far, 0].words)) for far in values
    }
    room = per_thread(partial(new_depth_room, max(map(shop.layout.columns, values))))

    def run(sector: Sector, depth: int) -> int:
        if values[sector].itemsize < width_for(depth):
            values[sector] = _widened(shop, values[sector])
        flying = rules.flies(sector.mover_on_board, sector.mover_in_hand)
        side = Side(shop.stones(sector), flying, values[sector], counts[sector], due[sector])
        # A unit that keeps to one thread marks without atomics, and waits for no other thread between depths.
        threads = shop.workers.share
        replies = frontiers[sector, depth & 1]
        mirror = frontiers[sector.mirror, ~depth & 1]._replace(shared=threads > 1)
        busy = max(BAND * int(replies.marked.sum()), int((side.due[depth & 1] <= depth).sum()))
        if not busy:
            return 0

        def task(first: int, last: int) -> int:
            return advance(shop.board, side, replies, mirror, crossings[sector], depth, (first, last), room())

        entries = min(4 * TASK_ENTRIES * len(side.stones) // busy, 16 * TASK_ENTRIES)
        bands = shop.rows_per_task(sector, BAND, entries) // BAND
        return sum(shop.map("depths", task, len(replies.marked), bands, threads))

    depth, decided = 0, 0
    while decided or any(rows.min() < NEVER for rows in due.values()):
        decided = sum(run(sector, depth) for sector in due)
        shop.report("depths", decided)
        depth += 1
    for sector in values:
        _settle(shop, values[sector], counts[sector])


def _new_frontier(shop: Workshop, sector: Sector) -> Frontier:
    bands, words = -(-len(shop.stones(sector)) // BAND), -(-shop.layout.columns(sector) // 64)
    bits = shop.memory.take(bands * BAND * words, np.int64)
    shop.map("depths", lambda start, stop: bits[start:stop].fill(0), len(bits), TASK_ENTRIES)
    return Frontier(words, bits, np.zeros(bands, np.uint8), shared=False)


def _widened(shop: Workshop, narrow: Array) -> Array:
    wide = shop.memory.take(len(narrow), dtype_of(2))
    shop.map(
        "depths", lambda start, stop: np.copyto(wide[start:stop], recode(narrow[start:stop], 2)), len(wide), 1 << 18
    )
    return wide


def _settle(shop: Workshop, values: Array, counts: Array) -> None:
    shop.map("depths", lambda start, stop: settle_draws(values[start:stop], counts[start:stop]), len(values), 1 << 24)
