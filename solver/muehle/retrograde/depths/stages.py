"""Solving one unit, from its inputs on disk to its tables on disk."""

import time
from contextlib import ExitStack

import numpy as np

from muehle.retrograde.depths.captures.stage import find_captures
from muehle.retrograde.depths.context import DepthContext
from muehle.retrograde.depths.depth_loop.stage import run_depth_loop
from muehle.retrograde.depths.exits.stage import find_exits
from muehle.retrograde.depths.packing.stage import pack
from muehle.retrograde.planning.unit import Unit, has_cycles, inputs_of
from muehle.support.arrays import Array
from muehle.tables.full.codes import draw_code, dtype_of, width_for
from muehle.tables.full.table import FullTable
from muehle.tables.sector import Sector, after_placing, after_sliding


def solve_unit(context: DepthContext, unit: Unit) -> None:
    """Solve and store the unit's tables. Running it twice, even at the same time, does no harm."""
    variant, entries = context.folder.variant, context.layout.entries
    cyclic = has_cycles(variant, unit[0])
    counts = {sector: context.memory.take(entries(sector), np.uint8) for sector in unit if cyclic}
    with ExitStack() as stack:
        inputs = {
            sector: stack.enter_context(context.folder.open_values(sector)) for sector in inputs_of(variant, unit)
        }
        for table in inputs.values():
            table.read_ahead(context.workers.check_stopped)
        width = width_for(1 + max((table.stats.deepest for table in inputs.values()), default=0))
        values = {sector: _best_exits(context, sector, inputs, width, counts.get(sector)) for sector in unit}
    if cyclic:
        run_depth_loop(context, values, counts)
    for sector in unit:
        started, packing = time.perf_counter(), context.seconds["packing"]
        context.folder.write(pack(context, sector, values[sector]))
        context.seconds["writing"] += time.perf_counter() - started - (context.seconds["packing"] - packing)


def _best_exits(
    context: DepthContext, sector: Sector, inputs: dict[Sector, FullTable], width: int, counts: Array | None
) -> Array:
    """Each entry's best move out of the unit. An entry that has none keeps 0, a loss in 0."""
    variant = context.folder.variant
    values = context.memory.take(context.layout.entries(sector), dtype_of(width))
    moves = {"placements": after_placing(variant, sector), "slides": after_sliding(variant, sector)}
    if not any(moves.values()):  # the board is full
        values.fill(draw_code(width) if variant.rules.full_board == "draw" else 0)
    for stage, arrival in moves.items():
        if arrival:
            with context.memory.briefly():
                find_exits(context, stage, sector, find_captures(context, arrival, inputs, width), values, counts)
    return values
