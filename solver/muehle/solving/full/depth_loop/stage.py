"""Stage 3, the depth loop: decide the entries of a unit with cycles, depth by depth.

At each depth a sector reads its own frontier, and writes its mirror's frontier for the next depth. So each sector has
two, one for even depths and one for odd ones, and none is read and written at once, even where a sector is its own
mirror. The loop ends when a depth decides nothing and no exit is still due. What is left then is drawn.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from muehle.native.arena import padding_behind
from muehle.solving.full.context import TASK_ENTRIES, DepthContext
from muehle.solving.full.depth_loop.frontier import BAND, Frontier, row_starts
from muehle.solving.full.depth_loop.kernels import (
    NEVER,
    SectorState,
    decide_depth,
    new_depth_scratch,
    settle_draws,
)
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.full.codes import draw_code, dtype_of, recode, width_for
from muehle.tables.sector import Sector


def run_depth_loop(context: DepthContext, values: dict[Sector, Array], counts: dict[Sector, Array]) -> None:
    """Turn the best exits in `values` into the sectors' values. An array is replaced if it has to be widened."""
    rules = context.folder.variant.rules
    for array in values.values():
        _pad_with_draws(array)
    # Rows start out due at once: each visit finds out when the row is due next.
    due = {sector: np.zeros((2, len(context.stones(sector))), np.int32) for sector in values}
    frontiers = {(sector, parity): _new_frontier(context, sector) for sector in values for parity in (0, 1)}
    crossings = {
        far.mirror: context.crossing(far, row_starts(len(context.stones(far)), frontiers[far, 0].words))
        for far in values
    }
    scratch = per_thread(partial(new_depth_scratch, max(map(context.layout.columns, values))))

    def tasks_of(sector: Sector, depth: int, threads: int) -> list[Callable[[], int]]:
        """Return the tasks that decide one depth of a sector. Each takes some rows, and counts what it decides."""
        if values[sector].itemsize < width_for(depth):
            values[sector] = _widened(context, values[sector])
        flying = rules.flies(sector.mover_on_board, sector.mover_in_hand)
        state = SectorState(context.stones(sector), flying, values[sector], counts[sector], due[sector])
        frontier = frontiers[sector, depth & 1]
        mirror = frontiers[sector.mirror, ~depth & 1]._replace(shared=threads > 1)
        # Estimate how many rows have work to do.
        busy = max(BAND * int(frontier.marked.sum()), int((state.due[depth & 1] <= depth).sum()))
        if not busy:
            return []

        def task(bands: tuple[int, int]) -> int:
            return decide_depth(context.board, state, frontier, mirror, crossings[sector], depth, bands, scratch())

        # The fewer rows are busy, the more a task takes, so that handing it out does not cost more than doing it.
        entries = min(4 * TASK_ENTRIES * len(state.stones) // busy, 16 * TASK_ENTRIES)
        step, total = context.rows_per_task(sector, BAND, entries) // BAND, len(frontier.marked)
        return [partial(task, (first, min(first + step, total))) for first in range(0, total, step)]

    def decide(depth: int) -> int:
        # A unit that keeps to one thread marks without atomics, and waits for no other thread between depths.
        threads = context.workers.share
        # The two sectors do not depend on each other within a depth, so the threads wait for each other only once.
        tasks = [task for sector in values for task in tasks_of(sector, depth, threads)]
        return sum(context.map("depths", lambda index, _: tasks[index](), len(tasks), 1, threads))

    depth, decided = 0, 0
    while decided or any(rows.min() < NEVER for rows in due.values()):
        decided = decide(depth)
        context.report("depths", decided)
        depth += 1
    for sector in values:
        _settle(context, values[sector], counts[sector])


def _new_frontier(context: DepthContext, sector: Sector) -> Frontier:
    bands, words = -(-len(context.stones(sector)) // BAND), -(-context.layout.columns(sector) // 64)
    bits = context.memory.take(bands * BAND * words, np.int64)
    context.map("depths", lambda start, stop: bits[start:stop].fill(0), len(bits), TASK_ENTRIES)
    return Frontier(words, bits, np.zeros(bands, np.uint8), shared=False)


def _widened(context: DepthContext, narrow: Array) -> Array:
    """Return a copy of the values in two bytes each, for depths that one byte cannot hold."""
    wide = context.memory.take(len(narrow), dtype_of(2))
    context.map(
        "depths", lambda start, stop: np.copyto(wide[start:stop], recode(narrow[start:stop], 2)), len(wide), 1 << 18
    )
    _pad_with_draws(wide)
    return wide


def _pad_with_draws(values: Array) -> None:
    """Fill the padding behind the values with draws.

    A scan reads up to 63 entries past the last row, and leftovers there could make that row due for ever.
    """
    padding_behind(values, 64).fill(draw_code(values.itemsize))


def _settle(context: DepthContext, values: Array, counts: Array) -> None:
    context.map(
        "depths", lambda start, stop: settle_draws(values[start:stop], counts[start:stop]), len(values), 1 << 24
    )
