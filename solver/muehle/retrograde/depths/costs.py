"""What a unit of full tables costs in memory and time."""

from functools import cache

import numpy as np

from muehle.retrograde.planning.unit import Unit, has_cycles, inputs_of
from muehle.tables.catalogue import catalogue_of
from muehle.tables.full.codes import width_for
from muehle.tables.full.layout import Layout
from muehle.tables.sector import Sector, after_placing, after_sliding

STAGE_COSTS = {"placements": 14.0, "slides": 9.0, "depths": 62.0, "packing": 3.5}
"""Nanoseconds for each entry; in the depth loop, for each that is won or lost."""
_TABLE_COST = 15e6
_USUAL_DECIDED = 0.7
"""The share of wins and losses in a table that the catalogue does not list."""
_LANES = 32
"""That of `native.lanes`, which would load Numba."""


def block_size(layout: Layout, unit: Unit, width: int) -> int:
    """The bytes of the unit's large arrays, if its values have this `width`."""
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
    """The bytes of all threads' panels and compressed chunks."""
    tables = (*unit, *(sector.mirror for sector in inputs_of(layout.variant, unit)))

    def panels(sector: Sector) -> int:
        rows = layout.row_count(sector.other_on_board)
        return min(threads, -(-rows // _LANES)) * layout.columns(sector) * _LANES * 4

    return max(map(panels, tables)) + min(threads * (24 << 20), layout.entries(unit[0]))


def expected_width(layout: Layout, unit: Unit) -> int:
    listings = catalogue_of(layout.variant, "full")
    tables = (*unit, *inputs_of(layout.variant, unit))
    return width_for(1 + max((listings[sector].deepest for sector in tables if sector in listings), default=0))


def work(layout: Layout, unit: Unit) -> float:
    """The unit's cost, in the nanoseconds of STAGE_COSTS."""
    variant, total = layout.variant, 0.0
    for sector in unit:
        cost = STAGE_COSTS["packing"]
        cost += STAGE_COSTS["placements"] * bool(after_placing(variant, sector))
        cost += STAGE_COSTS["slides"] * bool(after_sliding(variant, sector))
        if has_cycles(variant, sector):
            listing = catalogue_of(variant, "full").get(sector)
            decided = 1 - listing.counts[1] / max(1, sum(listing.counts)) if listing else _USUAL_DECIDED
            cost += STAGE_COSTS["depths"] * decided
        total += cost * layout.entries(sector) + _TABLE_COST
    return total
