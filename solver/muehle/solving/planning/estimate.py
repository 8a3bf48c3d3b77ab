"""What a plan will cost in memory, disk and time. None of it needs Numba."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from muehle.solving.planning.plan import Plan
from muehle.solving.planning.solver import Space
from muehle.support import machine
from muehle.tables import costs
from muehle.tables.sector import Sector

PROCESS_MEMORY = 330 << 20
"""The interpreter, Numba's compiler and the look-up tables."""
_EXTRA_MEMORY = 128 << 20
"""What the solver may take for each thread, to be faster."""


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
        return costs.disk(plan.folder, sectors)

    used = size(sector for sector, (_, values) in plan.borrowed.items() if values) - size(plan.spare())
    peak, freed = max(0, used), 0
    for unit in plan.units:
        used += size(unit)
        peak, used = max(peak, used), used - freed
        inputs = plan.solver.inputs(unit)
        readers.subtract(inputs)
        freed = size(sector for sector in (*unit, *inputs) if plan.is_disposable(sector) and not readers[sector])
    return peak


def units_at_once(threads: int) -> int:
    """The most that run side by side, so that some compute while others wait for the disk or do serial work."""
    return 1 if threads == 1 else 2 + threads // 4


class Budget(NamedTuple):
    """How a solve on this machine shares out its memory and disk, in bytes."""

    beside: int
    """The interpreter and the threads' scratch."""
    largest: int
    """The largest block that a unit takes from the arena."""
    arena: int
    """Room for other units beside the largest, as far as memory allows."""
    tables: int
    """The most that the folder grows by."""
    extra: Space
    """What the solver takes, to be faster, of what is left."""


def make_budget(plan: Plan, threads: int, memory: int) -> Budget:
    solver, tables = plan.solver, _peak_disk(plan)
    beside = PROCESS_MEMORY + max((solver.scratch_size(unit, threads) for unit in plan.units), default=0)
    largest = max(map(solver.block_size, plan.units), default=0)
    arena = max(largest, min(memory - beside, largest + min(largest, solver.spare_memory) * (threads > 1)))
    # Many threads need further units to keep them busy. For that it takes no more than half of the memory.
    arena = max(arena, min(memory // 2 - beside, arena + largest * (units_at_once(threads) - 2)))
    spare_memory = max(0, min(memory - beside - arena, _EXTRA_MEMORY * max(2, threads)))
    spare = Space(spare_memory, max(0, machine.free_disk(plan.folder.path) - tables))
    return Budget(beside, largest, arena, tables, solver.extra_space(plan.units, spare))


def estimate(plan: Plan, threads: int, memory: int) -> Estimate:
    folder = plan.folder
    budget = make_budget(plan, threads, memory)
    copied = [sector for sector, (_, values) in plan.borrowed.items() if values]
    return Estimate(
        tables=len(plan.solved) + len(plan.borrowed),
        entries=sum(map(folder.entries, (*plan.solved, *plan.borrowed))),
        existing_tables=len(plan.goal.sectors) - len(plan.solved) - len(plan.borrowed),
        discarded_tables=sum(plan.is_disposable(s) for s in {*plan.solved, *filter(plan.present.get, plan.present)}),
        memory=budget.beside + budget.arena + budget.extra.memory,
        least_memory=budget.beside + budget.largest,
        disk=budget.tables,
        seconds=costs.seconds(costs.work(folder, plan.solved, copied), threads),
        threads=threads,
        freed_disk=freed_disk(plan),
        temporary_disk=budget.extra.disk,
    )
