"""The memory that a unit of full tables needs."""

from functools import cache

import numpy as np

from muehle.solving.planning.unit import Unit, inputs_of
from muehle.tables.catalogue import catalogue_of
from muehle.tables.full.codes import width_for
from muehle.tables.full.layout import Layout
from muehle.tables.sector import Sector, after_placing, after_sliding, has_cycles

_LANES = 32
"""The number of lanes in a vector. It repeats `native.lanes.LANES`, because importing that would load Numba."""


def block_size(layout: Layout, unit: Unit, width: int) -> int:
    """Return the bytes of the unit's large arrays, if each of its values takes `width` bytes."""
    variant, entries = layout.variant, sum(map(layout.entries, unit))
    cyclic = has_cycles(variant, unit[0])
    passing = [0]
    for sector in unit:
        for arrival in filter(None, (after_placing(variant, sector), after_sliding(variant, sector))):
            rows = layout.row_count(arrival.other_on_board)
            kept = int(rows * _share_with_mill(layout, arrival.other_on_board)) if arrival in unit else rows
            passing.append((kept + 1) * (layout.columns(arrival) + _LANES) * 2 * width)
    if cyclic:
        passing.append(sum((layout.row_count(s.other_on_board) + 8) * (layout.columns(s) + 64) // 4 for s in unit))
    return entries * (width + cyclic) + max(passing) + (1 << 16)


@cache
def _share_with_mill(layout: Layout, stones: int) -> float:
    rows, lines = layout.rows(stones), map(layout.bitboard, layout.variant.board.lines)
    return float(np.any([rows & line == line for line in lines], axis=0).mean())


def scratch_size(layout: Layout, unit: Unit, threads: int) -> int:
    """Return the bytes that all threads need for their panels and compressed chunks."""
    tables = (*unit, *(sector.mirror for sector in inputs_of(layout.variant, unit)))

    def panels(sector: Sector) -> int:
        rows = layout.row_count(sector.other_on_board)
        return min(threads, -(-rows // _LANES)) * layout.columns(sector) * _LANES * 4

    return max(map(panels, tables)) + min(threads * (24 << 20), layout.entries(unit[0]))


def expected_width(layout: Layout, unit: Unit) -> int:
    listings = catalogue_of(layout.variant, "full")
    tables = (*unit, *inputs_of(layout.variant, unit))
    return width_for(1 + max((listings[sector].deepest for sector in tables if sector in listings), default=0))
