"""Solving one unit, from its inputs on disk to its tables on disk.

Each sector has two arrays, both indexed like its table:

    values    stages 1 and 2 fill it with each entry's best exit, and stage 3 turns that into the entry's value
    counts    stage 2 fills it with each entry's number of quiet moves, and stage 3 counts them down

In a unit without cycles every move is an exit. It has no counts, and its values are final after stage 2.
"""

import time
from contextlib import ExitStack

import numpy as np

from muehle.solving.full.captures.stage import find_captures
from muehle.solving.full.context import DepthContext
from muehle.solving.full.depth_loop.stage import run_depth_loop
from muehle.solving.full.exits.stage import find_exits
from muehle.solving.full.packing.stage import pack
from muehle.solving.planning.unit import Unit, inputs_of
from muehle.support.arrays import Array
from muehle.support.stopping import check_stop
from muehle.tables.full.codes import draw_code, dtype_of, width_for
from muehle.tables.full.table import FullTable
from muehle.tables.sector import Sector, after_placing, after_sliding, has_cycles

_READ_BYTES = 8 << 20


def solve_unit(context: DepthContext, unit: Unit) -> None:
    """Solve and store the unit's tables. Solving a unit twice, even at the same time, does no harm."""
    variant, entries = context.folder.variant, context.layout.entries
    cyclic = has_cycles(variant, unit[0])
    counts = {sector: context.memory.take(entries(sector), np.uint8) for sector in unit if cyclic}
    with ExitStack() as stack:
        inputs = {
            sector: stack.enter_context(context.folder.open_values(sector)) for sector in inputs_of(variant, unit)
        }
        for table in inputs.values():
            _read_ahead(context, table)
        # An exit is one ply deeper than the position that it leads to. The depth loop may widen the values later.
        width = width_for(1 + max((table.stats.deepest for table in inputs.values()), default=0))
        values = {sector: _best_exits(context, sector, inputs, width, counts.get(sector)) for sector in unit}
    if cyclic:
        run_depth_loop(context, values, counts)
    for sector in unit:
        # Chunks are compressed while the file is written, so the time of writing is what packing leaves over.
        started, packing = time.perf_counter(), context.seconds["packing"]
        with context.memory.briefly():
            context.folder.write(pack(context, sector, values[sector]))
        context.seconds["writing"] += time.perf_counter() - started - (context.seconds["packing"] - packing)


def _read_ahead(context: DepthContext, table: FullTable) -> None:
    """Read a table's file ahead of its use, so that the workers do not have to wait for the disk later.

    The unit's own thread does the waiting, while the workers compute for other units. If the unit's share is more than
    two threads, they read together.
    """
    if context.workers.share > 2:
        context.map("reading", table.read_ahead, table.full_size, _READ_BYTES)
        return
    for start in range(0, table.full_size, _READ_BYTES):
        check_stop()
        table.read_ahead(start, start + _READ_BYTES)


def _best_exits(
    context: DepthContext, sector: Sector, inputs: dict[Sector, FullTable], width: int, counts: Array | None
) -> Array:
    """Run stages 1 and 2: return each entry's best exit, and fill `counts`, if given, with its number of quiet moves.

    An entry without an exit holds 0, a loss in 0. That is right if it has no move at all, and any move is worth more.
    """
    variant = context.folder.variant
    values = context.memory.take(context.layout.entries(sector), dtype_of(width))
    moves = {"placements": after_placing(variant, sector), "slides": after_sliding(variant, sector)}
    if not any(moves.values()):  # the board is full
        values.fill(draw_code(width) if variant.rules.full_board == "draw" else 0)
    for stage, arrival in moves.items():
        if arrival:
            with context.memory.briefly():  # the move values of placements and of slides take the same memory in turn
                find_exits(context, stage, sector, find_captures(context, arrival, inputs, width), values, counts)
    return values
