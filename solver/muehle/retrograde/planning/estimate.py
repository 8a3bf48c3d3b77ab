"""What a plan will cost in memory, disk and time. None of it needs Numba."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from muehle.retrograde.planning.plan import Plan
from muehle.support import machine
from muehle.tables.chunks import deflate
from muehle.tables.sector import Sector

PROCESS_MEMORY = 330 << 20
"""The interpreter, Numba's compiler and the look-up tables."""
_YARDSTICK = 4.5
"""What `_yardstick` gives on the machine on which all costs in nanoseconds were measured."""
_COPY_COST = 8.0
"""Nanoseconds for each byte of a file that is checked and copied."""
_START_SECONDS = 1.5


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
    temporary_disk: int = 0
    """Further bytes that speed the solve up while it runs. It takes less, or none, where the disk is short."""


def freed_disk(plan: Plan) -> int:
    return sum(plan.folder.file(sector).stat().st_size for sector in plan.discarded_from_earlier())


def _peak_disk(plan: Plan) -> int:
    """The most that the folder grows by while the plan runs, with two units under way."""
    readers = plan.readers()

    def size(sectors: Iterable[Sector]) -> int:
        return sum(map(plan.folder.expected_size, sectors))

    used = size(sector for sector, (_, values) in plan.borrowed.items() if values) - size(plan.spare())
    peak, freed = max(0, used), 0
    for unit in plan.units:
        used += size(unit)
        peak, used = max(peak, used), used - freed
        inputs = plan.solver.inputs(unit)
        readers.subtract(inputs)
        freed = size(sector for sector in (*unit, *inputs) if plan.is_disposable(sector) and not readers[sector])
    return peak


def prepare(plan: Plan) -> int:
    """Tell the solver what is to come, and return the bytes of temporary files that it means to keep."""
    return plan.solver.prepare(plan.units, max(0, machine.free_disk(plan.folder.path) - _peak_disk(plan)))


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
    scratch = max((plan.solver.scratch_size(unit, threads) for unit in plan.units), default=0)
    largest = max(map(plan.solver.block_size, plan.units), default=0)
    return PROCESS_MEMORY + scratch, largest


def arena_size(plan: Plan, largest: int, threads: int, room: int) -> int:
    """Scratch for a second unit beside the largest, as far as memory allows and the solver finds it worth while."""
    return max(largest, min(room, largest + min(largest, plan.solver.spare_memory) * (threads > 1)))


def estimate(plan: Plan, threads: int, cores: int, memory: int) -> Estimate:
    folder = plan.folder
    beside, largest = memory_needs(plan, threads)
    copied = sum(folder.expected_size(sector) for sector, (_, values) in plan.borrowed.items() if values)
    nanoseconds = sum(map(plan.solver.work, plan.units)) + _COPY_COST * copied
    return Estimate(
        tables=len(plan.solved) + len(plan.borrowed),
        entries=sum(map(folder.entries, (*plan.solved, *plan.borrowed))),
        existing_tables=len(plan.goal.sectors) - len(plan.solved) - len(plan.borrowed),
        discarded_tables=sum(plan.is_disposable(s) for s in {*plan.solved, *filter(plan.present.get, plan.present)}),
        memory=beside + arena_size(plan, largest, threads, memory - beside),
        least_memory=beside + largest,
        disk=_peak_disk(plan),
        seconds=nanoseconds and _START_SECONDS + nanoseconds * _yardstick() / _YARDSTICK / min(threads, cores) / 1e9,
        threads=threads,
        freed_disk=freed_disk(plan),
        temporary_disk=prepare(plan),
    )
