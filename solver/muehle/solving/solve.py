"""The function `solve`, which plans the tables that a goal needs, checks that they fit, and solves them."""

import logging
import os
import time
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from muehle.game.position import Position
from muehle.game.variant import Variant, needs_compact_tables
from muehle.game.variant_file import VariantLike
from muehle.notation.position_text import as_position
from muehle.solving.compact.solver import CompactSolver
from muehle.solving.full.solver import FullSolver
from muehle.solving.planning.estimate import Estimate, estimate, freed_disk, make_budget, making_room
from muehle.solving.planning.plan import Goal, Plan, make_plan, survey
from muehle.solving.planning.solver import Solver
from muehle.solving.planning.unit import unit_of
from muehle.solving.running.progress_by_work import SolveProgress
from muehle.solving.running.schedule import Runner, run_plan
from muehle.support import machine
from muehle.support.arguments import as_integer
from muehle.support.errors import DamagedTableError, InputError, ResourceError
from muehle.support.formatting import counted, disk_size, memory_size
from muehle.support.messages import Message, joined
from muehle.support.workers import Workers
from muehle.tables.advice import folder_to_solve, missing_bytes
from muehle.tables.both_kinds import Folders
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.rings import has_rings
from muehle.tables.folder import Folder, PathLike
from muehle.tables.full.folder import FullFolder
from muehle.tables.lock import leftovers, locked
from muehle.tables.sector import Sector, endgames, reachable
from muehle.tables.solved_variants import find_variant
from muehle.tables.stats import Kind
from muehle.tables.table import Table

_log = logging.getLogger("muehle")
_MANY_TABLES = 5000
_NOTHING_FITS = Message("Nothing smaller that is left to solve would fit.")


@dataclass(frozen=True)
class SolveReport:
    estimate: Estimate
    """The estimate of what the solve had to do when it started."""
    seconds: float
    kind: Kind
    folder: Path
    """The folder that holds the tables of this kind."""
    refusal: str | None = None
    """The reason why a real solve would be refused. Only a dry run sets it."""


@dataclass(frozen=True)
class _Resources:
    """The threads and memory that the solve may use. On a cluster, None leaves the choice to each worker."""

    threads: int | None
    memory: int | None
    scheduler: str | None

    def local(self) -> tuple[int, int]:
        """Return the threads, and the bytes of memory, that a solve on this machine aims to use."""
        return self.threads or machine.usable_cores(), machine.usable_memory() if self.memory is None else self.memory

    @property
    def most_memory(self) -> int:
        """The bytes beyond which a solve is refused.

        Other programs' memory may be freed or swapped out to make room.
        """
        return machine.total_memory() if self.memory is None else self.memory

    def estimate(self, plan: Plan) -> Estimate:
        return estimate(plan, *self.local())


def solve(
    variant: VariantLike,
    db: PathLike | None = None,
    *,
    up_to: int | None = None,
    position: Position | str | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    discard: bool = False,
    repair: bool = False,
    scheduler: str | None = None,
    dry_run: bool = False,
    progress: bool = False,
    compact: bool | None = None,
) -> SolveReport:
    """Solve the tables that the empty board needs, or `position`, or the endgames of `up_to` stones a side.

    `compact` insists on one kind of table. Without it, the tables are full ones if those take under 1 GB.
    Tables that exist are skipped. The arguments are those of `muehle solve`. Notices go to the logger "muehle".
    """
    started, variant = time.perf_counter(), find_variant(variant, db)
    folders = Folders(variant, db, None if compact is None else "compact" if compact else "full")
    memory = None if memory is None else machine.parse_size(memory)
    resources = _Resources(machine.as_threads(threads), memory, scheduler)
    root, sectors = _wanted(variant, up_to, position)
    stored = [folder for folder in folders.possible if repair and folder.sectors()]
    folder = stored[0] if len(stored) == 1 else folder_to_solve(folders, sectors)
    solver = CompactSolver(folder) if isinstance(folder, CompactFolder) else FullSolver(cast(FullFolder, folder))
    goal = _goal(solver, root, sectors, discard)
    if len(goal.sectors) > _MANY_TABLES:
        _log.info(Message("Planning {tables}. That takes a while.", tables=counted(len(goal.sectors), "table")))
    before = folder.state()
    plan = making_room(make_plan(solver, goal, survey(folder, goal, repair)))
    if compact is None and not plan.is_empty and len(stored) != 1:
        _log.info(_on_the_choice(folders, folder, sectors))
    cost = resources.estimate(plan)
    refusal = _refusal(plan, cost, resources)
    if refusal and not dry_run:
        raise ResourceError(refusal)
    if not dry_run and (not plan.is_empty or (leftovers(folder) and os.access(folder.path, os.W_OK))):
        with locked(folder):
            if folder.state() != before:  # another solve has been at work
                plan = making_room(make_plan(solver, goal, survey(folder, goal, repair)))
                cost = resources.estimate(plan)
            _carry_out(plan, resources, progress)
    return SolveReport(cost, time.perf_counter() - started, folder.kind, folder.path, refusal)


def _wanted(variant: Variant, up_to: int | None, position: Position | str | None) -> tuple[Sector | None, list[Sector]]:
    """Return the sector of the position to solve, or None for endgames, and all sectors that are needed."""
    if up_to is None:
        root = Sector.of((Position.start(variant) if position is None else as_position(variant, position)).sides)
        return root, reachable(variant, [root])
    if position is not None:
        raise InputError("give --up-to or --position, not both.")
    if (up_to := as_integer("up_to", up_to)) < 3:
        raise InputError("--up-to must be at least 3, not {up_to}: a side with fewer stones has lost.", up_to=up_to)
    return None, endgames(variant, up_to)


def _goal(solver: Solver, root: Sector | None, sectors: list[Sector], discard: bool) -> Goal:
    """Make the goal, which never discards what was asked for: the endgames, or what a query of the position needs."""
    if root:
        unit = unit_of(solver.folder.variant, root)
        return Goal(sectors, discard, frozenset([*unit, *solver.inputs(unit)]))
    if discard:
        _log.info(Message("Nothing is discarded: --up-to asks for every table that it solves."))
    return Goal(sectors, discard, frozenset(sectors))


def _on_the_choice(folders: Folders, chosen: Folder[Table], sectors: list[Sector]) -> Message:
    """Say which kind of table a solve has chosen, and how to get the other."""
    if needs_compact_tables(folders.variant.rules):
        name = folders.variant.name
        return Message("Only compact tables know a move limit or a house rule, so {variant} gets those.", variant=name)
    size = disk_size(missing_bytes(folders.by_kind["full"], sectors))
    if chosen.kind == "compact":
        return Message(
            "Choosing compact tables. Full ones also give the fastest win, but take {size}: add --full.", size=size
        )
    if not has_rings(folders.variant):
        return Message("Choosing full tables ({size}), the only kind that this board can have.", size=size)
    return Message("Choosing full tables ({size}). For smaller ones without the fastest win, add --compact.", size=size)


def _shortage(plan: Plan, cost: Estimate, resources: _Resources) -> str | None:
    if not (plan.units or plan.borrowed):
        return None
    if not resources.scheduler and cost.least_memory > (memory := resources.most_memory):
        needed, usable = memory_size(cost.least_memory), memory_size(memory)
        return Message("this needs {needed} of memory, and {usable} may be used.", needed=needed, usable=usable)
    if cost.disk > (free := machine.free_disk(plan.folder.path)):
        needed, path = disk_size(cost.disk), plan.folder.path
        return Message(
            "this needs {needed} of disk in {path}, and {size} is free.", needed=needed, path=path, size=disk_size(free)
        )
    return None


def _refusal(plan: Plan, cost: Estimate, resources: _Resources) -> str | None:
    """Say why the plan does not fit this machine, and which option would make it fit. Return None if it fits."""
    shortage = _shortage(plan, cost, resources)
    if not shortage:
        return None
    variant = plan.folder.variant

    def advice(option: str, goal: Goal) -> str | None:
        present = {sector: plan.present[sector] for sector in goal.sectors if sector in plan.present}
        other = making_room(make_plan(plan.solver, goal, present))
        if _shortage(other, other_cost := resources.estimate(other), resources):
            return None
        if not other.units:
            return _NOTHING_FITS
        memory, disk = memory_size(other_cost.least_memory), disk_size(other_cost.disk)
        return Message(
            "With {option} it would fit ({memory} of memory, {disk} of disk).", option=option, memory=memory, disk=disk
        )

    lacks_only_disk = resources.scheduler or cost.least_memory <= resources.most_memory
    if lacks_only_disk and (found := advice("--discard", replace(plan.goal, discard=True))):
        return joined(" ", [shortage, found])
    largest: str = _NOTHING_FITS
    wanted = set(plan.goal.sectors)
    for stones in range(3, variant.rules.stones + 1):
        goal = Goal(endgames(variant, stones))
        if not wanted.issuperset(goal.sectors) or not (found := advice(f"--up-to {stones}", goal)):
            break
        largest = found
    return joined(" ", [shortage, largest])


def _carry_out(plan: Plan, resources: _Resources, visible: bool) -> None:
    if plan.expendable:
        tables, size = counted(len(plan.expendable), "table"), disk_size(freed_disk(plan))
        _log.info(
            Message(
                "The disk is short, so the values of {tables} from earlier runs are discarded. That frees {size}.",
                tables=tables,
                size=size,
            )
        )
    spare = plan.spare()
    for sector in spare:
        plan.folder.discard(sector)
    try:
        _borrow(plan, resources)
    except DamagedTableError as error:
        _log.info(joined("\n", [error, Message("What is left is solved instead of copied.")]))
        copied = survey(plan.folder, replace(plan.goal, sectors=list(plan.borrowed)), repair=True)
        present = plan.present | dict.fromkeys(spare, False) | copied
        plan = making_room(make_plan(plan.solver, plan.goal, present, borrow=False))
    if plan.units:
        with (
            closing(plan.solver),
            closing(SolveProgress(plan, visible)) as progress,
            closing(_runner(plan, resources, progress)) as runner,
        ):
            run_plan(plan, runner, progress.finish)


def _borrow(plan: Plan, resources: _Resources) -> None:
    if plan.borrowed:
        lenders = ", ".join(sorted({lender.variant.name for lender, _ in plan.borrowed.values()}))
        tables = counted(len(plan.borrowed), "table")
        _log.info(Message("Copying {tables} from {lenders}, where they are the same.", tables=tables, lenders=lenders))
    sectors = list(plan.borrowed)

    def copy(index: int, _: int) -> None:
        lender, values = plan.borrowed[sectors[index]]
        with lender.open(sectors[index]) as table:
            if values:
                table.copy_to(plan.folder.file(table.sector), plan.folder.variant)
            else:
                plan.folder.write(table.without_values())

    with Workers(resources.local()[0] + 1) as workers:  # one of them is usually waiting for the disk
        workers.map(copy, len(sectors), 1)


def _runner(plan: Plan, resources: _Resources, progress: SolveProgress) -> Runner:
    # Imported here: a solve that has nothing to do, or only estimates, needs neither Numba nor Dask.
    if resources.scheduler:
        from muehle.solving.running.cluster import ClusterRunner

        return ClusterRunner(plan, resources.scheduler, resources.threads, resources.memory)
    from muehle.solving.running.local import LocalRunner

    threads, memory = resources.local()
    budget = make_budget(plan, threads, memory)
    plan.solver.prepare(plan.units, budget.extra)
    return LocalRunner(
        plan.solver, threads, budget.arena, max(budget.arena, resources.most_memory - budget.beside), progress.report
    )
