"""Estimates of what a plan will cost in memory, disk and time. The rates behind them are in `tables.costs`."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from muehle.solving.planning.plan import Plan
from muehle.solving.planning.solver import Space
from muehle.support import machine
from muehle.tables import costs
from muehle.tables.sector import Sector

PROCESS_MEMORY = 330 << 20
"""The bytes that the interpreter, Numba's compiler and the look-up tables take."""
_EXTRA_MEMORY = 128 << 20
"""The bytes for each thread that a solver may take beyond its needs, to be faster, even where memory is short."""


@dataclass(frozen=True)
class Estimate:
    """The work that a solve has left to do, and the memory, disk and time that it will take."""

    tables: int
    """The number of tables that have to be solved or copied."""
    entries: int
    existing_tables: int
    discarded_tables: int
    """The number of tables, existing or new, whose values are discarded."""
    memory: int
    """The most memory that the solve will use, in bytes."""
    least_memory: int
    """The least memory in which the solve can run, in bytes."""
    disk: int
    """The most that the folder grows by, in bytes."""
    seconds: float
    """The expected time of the solve, not counting the time to compile its kernels."""
    threads: int
    freed_disk: int = 0
    """The bytes of disk that are freed by discarding the values of tables from earlier runs."""
    temporary_disk: int = 0
    """The bytes of temporary files that speed the solve up. Where the disk is short, it writes fewer or none."""


def freed_disk(plan: Plan) -> int:
    return sum(plan.folder.file(sector).stat().st_size for sector in plan.expendable)


def _peak_disk(plan: Plan) -> int:
    """Estimate the most bytes that the folder grows by while the plan runs, with two units under way."""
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


def making_room(plan: Plan) -> Plan:
    """Return the plan with as few tables of earlier runs discarded as let it fit the disk, or with all that may be.

    Those that it does not read go first, since they free their room at once, and among them the largest.
    """
    readers, free = plan.readers(), machine.free_disk(plan.folder.path)
    earlier = [sector for sector, has_values in plan.present.items() if has_values and plan.may_discard(sector)]
    earlier.sort(key=lambda sector: (readers[sector] > 0, -costs.disk(plan.folder, [sector])))

    def fits(count: int) -> bool:
        return _peak_disk(replace(plan, expendable=earlier[:count])) <= free

    return replace(plan, expendable=earlier[: bisect_left(range(len(earlier)), True, key=fits)])


def units_at_once(threads: int) -> int:
    """Return how many units may run at once, so that some compute while others wait for the disk or do serial work."""
    return 1 if threads == 1 else 2 + threads // 4


class Budget(NamedTuple):
    """How a solve on this machine shares out its memory and disk, in bytes."""

    beside: int
    """The memory outside the arena, for the interpreter and the threads' scratch."""
    largest: int
    """The largest block that a unit takes from the arena."""
    arena: int
    """The size of the arena: the largest block, and room for other units beside it as far as memory allows."""
    tables: int
    """The most disk that the new tables add to the folder at any one time."""
    extra: Space
    """The part of the remaining memory and disk that the solver takes to be faster."""


def make_budget(plan: Plan, threads: int, memory: int) -> Budget:
    solver, tables = plan.solver, _peak_disk(plan)
    beside = PROCESS_MEMORY + max((solver.scratch_size(unit, threads) for unit in plan.units), default=0)
    largest = max(map(solver.block_size, plan.units), default=0)
    arena = max(largest, min(memory - beside, largest + min(largest, solver.spare_memory) * (threads > 1)))
    # Many threads need further units to keep them busy. For that it takes no more than half of the memory.
    arena = max(arena, min(memory // 2 - beside, arena + largest * (units_at_once(threads) - 2)))
    wanted = max(machine.usable_memory() // 2 - beside - arena, _EXTRA_MEMORY * max(2, threads))
    spare_memory = max(0, min(memory - beside - arena, wanted))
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
