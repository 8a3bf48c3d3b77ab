"""What a plan will cost in memory, disk and time. None of it needs Numba."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from muehle.retrograde.plan import Plan
from muehle.retrograde.unit import Unit, has_cycles, inputs_of
from muehle.tables.catalogue import catalogue_of
from muehle.tables.chunks import deflate
from muehle.tables.codes import width_for
from muehle.tables.layout import Layout
from muehle.tables.sector import Sector, after_placing, after_sliding

PROCESS_MEMORY = 330 << 20
"""The interpreter, Numba's compiler and the look-up tables."""
_LANES = 32

# Nanoseconds on one core of the machine on which `_yardstick` takes _YARDSTICK.
STAGE_COSTS = {"placements": 14.0, "slides": 9.0, "depths": 62.0, "packing": 3.5}
"""For each entry; in the depth loop, for each that is won or lost."""
_TABLE_COST = 15e6
_COPY_COST = 3.0
_YARDSTICK = 4.5
_START_SECONDS = 1.5
# For a table that the catalogue does not list.
_USUAL_DECIDED = 0.7
_USUAL_BYTES = 0.35


@dataclass(frozen=True)
class Estimate:
    """What a solve has left to do."""

    tables: int
    """To be solved or copied."""
    entries: int
    existing_tables: int
    discarded_tables: int
    """Those, existing or new, whose values are dropped."""
    memory: int
    """The peak, in bytes."""
    least_memory: int
    """The least that will do."""
    disk: int
    """The most that the folder grows by, in bytes."""
    seconds: float
    """Once the kernels are compiled."""
    threads: int
    freed_disk: int = 0
    """The bytes that discarding takes from tables of earlier runs."""


def block_size(layout: Layout, unit: Unit, width: int) -> int:
    """The bytes of the unit's large arrays, if its values have this `width`."""
    variant, entries = layout.variant, sum(map(layout.entries, unit))
    cyclic = has_cycles(variant, unit[0])
    passing = [0]
    for sector in unit:
        for arrival in filter(None, (after_placing(variant, sector), after_sliding(variant, sector))):
            rows = layout.row_count(arrival.other_on_board)
            kept = int(rows * _share_with_mill(layout, arrival.other_on_board)) if arrival in unit else rows
            passing.append((kept + _LANES) * layout.columns(arrival) * 2 * width)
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
    listings = catalogue_of(layout.variant)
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
            listing = catalogue_of(variant).get(sector)
            decided = 1 - listing.counts[1] / max(1, sum(listing.counts)) if listing else _USUAL_DECIDED
            cost += STAGE_COSTS["depths"] * decided
        total += cost * layout.entries(sector) + _TABLE_COST
    return total


def file_size(layout: Layout, sector: Sector) -> int:
    listing = catalogue_of(layout.variant).get(sector)
    return listing.file_size if listing else int(6000 + _USUAL_BYTES * layout.entries(sector))


def freed_disk(plan: Plan) -> int:
    return sum(plan.folder.file(sector).stat().st_size for sector in plan.discarded_from_earlier())


def _peak_disk(plan: Plan) -> int:
    """The most that the folder grows by while the plan runs, with two units under way."""
    layout, readers = plan.folder.layout, plan.readers()

    def size(sectors: Iterable[Sector]) -> int:
        return sum(file_size(layout, sector) for sector in sectors)

    used = size(sector for sector, (_, values) in plan.borrowed.items() if values) - size(plan.spare())
    peak, freed = max(0, used), 0
    for unit in plan.units:
        used += size(unit)
        peak, used = max(peak, used), used - freed
        inputs = inputs_of(layout.variant, unit)
        readers.subtract(inputs)
        freed = size(sector for sector in (*unit, *inputs) if plan.is_disposable(sector) and not readers[sector])
    return peak


@cache
def _yardstick() -> float:
    """Nanoseconds a byte that this machine takes to compress noise like a table's."""
    noise, times = np.random.default_rng(0).geometric(0.2, 1 << 20).astype(np.uint8), []
    for _ in range(7):
        started = time.perf_counter_ns()
        deflate(noise)
        times.append((time.perf_counter_ns() - started) / len(noise))
    return float(np.median(times))


def memory_needs(plan: Plan, threads: int) -> tuple[int, int]:
    """The bytes that the solve needs beside its arena, and the largest block that it takes from there."""
    layout = plan.folder.layout
    scratch = max((scratch_size(layout, unit, threads) for unit in plan.units), default=0)
    largest = max((block_size(layout, unit, expected_width(layout, unit)) for unit in plan.units), default=0)
    return PROCESS_MEMORY + scratch, largest


def arena_size(largest: int, threads: int, room: int) -> int:
    """Room for a second unit beside the largest, as far as memory allows and up to 3 GiB."""
    return max(largest, min(room, largest + min(largest, 3 << 30) * (threads > 1)))


def estimate(plan: Plan, threads: int, cores: int, memory: int) -> Estimate:
    layout = plan.folder.layout
    beside, largest = memory_needs(plan, threads)
    copied = sum(layout.entries(sector) for sector, (_, values) in plan.borrowed.items() if values)
    nanoseconds = sum(work(layout, unit) for unit in plan.units) + _COPY_COST * copied
    return Estimate(
        tables=len(plan.solved) + len(plan.borrowed),
        entries=sum(map(layout.entries, (*plan.solved, *plan.borrowed))),
        existing_tables=len(plan.goal.sectors) - len(plan.solved) - len(plan.borrowed),
        discarded_tables=sum(plan.is_disposable(s) for s in {*plan.solved, *filter(plan.present.get, plan.present)}),
        memory=beside + arena_size(largest, threads, memory - beside),
        least_memory=beside + largest,
        disk=_peak_disk(plan),
        seconds=nanoseconds and _START_SECONDS + nanoseconds * _yardstick() / _YARDSTICK / min(threads, cores) / 1e9,
        threads=threads,
        freed_disk=freed_disk(plan),
    )
