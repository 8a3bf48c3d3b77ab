"""Solving one unit, from its inputs on disk to its tables on disk."""

import time
from contextlib import ExitStack

import numpy as np

from muehle.retrograde.folding import fold
from muehle.retrograde.outcomes import find_outcomes
from muehle.retrograde.packing import pack
from muehle.retrograde.propagation import propagate
from muehle.retrograde.unit import Unit, has_cycles, inputs_of
from muehle.retrograde.workshop import Workshop
from muehle.tables.codes import Array, draw_code, dtype_of, width_for
from muehle.tables.reader import Table
from muehle.tables.sector import Sector, after_placing, after_sliding


def solve_unit(shop: Workshop, unit: Unit) -> None:
    """Solve and store the unit's tables. Running it twice, even at the same time, does no harm."""
    variant, entries = shop.folder.variant, shop.layout.entries
    cyclic = has_cycles(variant, unit[0])
    counts = {sector: shop.memory.take(entries(sector), np.uint8) for sector in unit if cyclic}
    with ExitStack() as stack:
        inputs = {sector: stack.enter_context(shop.folder.open_values(sector)) for sector in inputs_of(variant, unit)}
        for table in inputs.values():
            table.read_ahead(shop.workers.check_stopped)
        width = width_for(1 + max((table.stats.deepest for table in inputs.values()), default=0))
        values = {sector: _best_exits(shop, sector, inputs, width, counts.get(sector)) for sector in unit}
    if cyclic:
        propagate(shop, values, counts)
    for sector in unit:
        started, packing = time.perf_counter(), shop.seconds["packing"]
        shop.folder.write(pack(shop, sector, values[sector]))
        shop.seconds["writing"] += time.perf_counter() - started - (shop.seconds["packing"] - packing)


def _best_exits(shop: Workshop, sector: Sector, inputs: dict[Sector, Table], width: int, counts: Array | None) -> Array:
    """Each entry's best move out of the unit. An entry that has none keeps 0, a loss in 0."""
    variant = shop.folder.variant
    values = shop.memory.take(shop.layout.entries(sector), dtype_of(width))
    moves = {"placements": after_placing(variant, sector), "slides": after_sliding(variant, sector)}
    if not any(moves.values()):  # the board is full
        values.fill(draw_code(width) if variant.rules.full_board == "draw" else 0)
    for stage, arrival in moves.items():
        if arrival:
            with shop.memory.briefly():
                fold(shop, stage, sector, find_outcomes(shop, arrival, inputs, width), values, counts)
    return values
