"""What many cores would gain: a solve is recorded on one thread, and its tasks are replayed for more.

This is a simulation. It keeps the order of units, their dependencies and memory, every barrier, and all serial work.
It leaves out memory bandwidth above all, and also the GIL within tasks, shared caches, and a disk that is slower when
several threads use it. So it gives an upper bound.
"""

import heapq
import tempfile
import time
from collections import deque
from itertools import count

import click
import numpy as np

import muehle
from muehle.native.arena import Block
from muehle.solving.compact.solver import CompactSolver
from muehle.solving.full.solver import FullSolver
from muehle.solving.planning.estimate import make_budget, units_at_once
from muehle.solving.planning.job import Job
from muehle.solving.planning.plan import Goal, Plan, make_plan
from muehle.solving.planning.unit import Unit
from muehle.solving.running.schedule import dependencies
from muehle.support.workers import Workers
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import endgames, whole_game

Phase = list[float]
"""The seconds of tasks that may run at once. Serial work is a phase of one task."""
_MEMORY = 512 << 30
_ONLY_WRITING: Phase = []
"""It marks where a unit gives up its memory."""


class _OneAfterAnother(Workers):
    """Work is cut up as for many threads, and done on one."""

    def map(self, task, total, step, threads=None):
        return [task(start, min(start + step, total)) for start in range(0, total, step)]


class _Recorder(Job):
    def begin(self) -> None:
        self.phases, self._since = list[Phase](), time.perf_counter()
        self.only_writing = lambda: (self.end_serial_work(), self.phases.append(_ONLY_WRITING))

    def end_serial_work(self) -> None:
        self.phases.append([time.perf_counter() - self._since])
        self._since = time.perf_counter()

    def map(self, stage, task, total, step, threads=None):
        self.end_serial_work()
        self.tasks = []
        results = super().map(stage, task, total, step, threads)
        self.phases.append([wall for wall, _ in self.tasks] or [0.0])
        self._since = time.perf_counter()
        return results


def record(plan: Plan) -> dict[Unit, list[Phase]]:
    plan.folder.path.mkdir(parents=True, exist_ok=True)
    budget = make_budget(plan, 16, 8 << 30)
    plan.solver.prepare(plan.units, budget.extra)
    memory, trace = np.ones(budget.largest, np.uint8), {}
    with _OneAfterAnother(16) as workers:
        for unit in plan.units:
            job = _Recorder(workers, Block(memory))
            job.begin()
            plan.solver.solve_unit(job, unit)
            job.end_serial_work()
            plan.solver.finished(unit)
            trace[unit] = job.phases
    return trace


def replay(plan: Plan, trace: dict[Unit, list[Phase]], threads: int) -> float:
    """The seconds that the solve would take. Units start as in `run_plan`, and share threads as in `Workers`."""
    free_memory, needs = make_budget(plan, threads, _MEMORY).arena, dependencies(plan)
    waiting, usable, behind = list(plan.units), set[Unit](), set[Unit]()
    """The units `behind` are computed, and wait with their own writing until their inputs are stored."""
    phases: dict[Unit, deque[deque[float]]] = {}
    working, computing = dict[Unit, int](), set[Unit]()
    events, now, serial_number = list[tuple[float, int, Unit]](), 0.0, count()

    def start_units() -> None:
        nonlocal free_memory
        for unit in [unit for unit in waiting if needs[unit] <= usable]:
            is_full = len(computing) == units_at_once(threads) or len(phases) == 2 * units_at_once(threads)
            if is_full or plan.solver.block_size(unit) > free_memory:
                break
            waiting.remove(unit)
            computing.add(unit)
            free_memory -= plan.solver.block_size(unit)
            phases[unit], working[unit] = deque(map(deque, trace[unit])), 0

    start_units()
    while phases:
        behind = {unit for unit in behind if needs[unit] & phases.keys()}
        while len(events) < threads and (
            wanting := [unit for unit in phases if phases[unit][0] and unit not in behind]
        ):
            unit = min(wanting, key=working.__getitem__)
            working[unit] += 1
            heapq.heappush(events, (now + phases[unit][0].popleft(), next(serial_number), unit))
        now, _, unit = heapq.heappop(events)
        working[unit] -= 1
        if not working[unit] and not phases[unit][0]:
            phases[unit].popleft()
            if phases[unit] and phases[unit][0]:
                continue
            free_memory += plan.solver.block_size(unit) * (unit in computing)
            computing.discard(unit)
            if phases[unit]:
                phases[unit].popleft()
                behind.add(unit)
            else:
                del phases[unit]
            if plan.solver.hands_on or unit not in phases:
                usable.add(unit)
            start_units()
    return now


@click.command()
@click.argument("name", default="nine")
@click.option("--compact", is_flag=True)
@click.option("--up-to", type=int)
def many_cores(name: str, compact: bool, up_to: int | None) -> None:
    """Record a solve of NAME on one thread, and simulate it on 2, 8, 16 and 64."""
    variant = muehle.load_variant(name)
    with tempfile.TemporaryDirectory() as scratch:
        muehle.solve("five", scratch, compact=compact)  # compiles the kernels
        solver = CompactSolver(CompactFolder(variant, scratch)) if compact else FullSolver(FullFolder(variant, scratch))
        plan = make_plan(solver, Goal(endgames(variant, up_to) if up_to else whole_game(variant)), {}, borrow=False)
        trace = record(plan)
    total = sum(sum(phase) for phases in trace.values() for phase in phases)
    serial = sum(phase[0] for phases in trace.values() for phase in phases if len(phase) == 1)
    print(f"{total:.0f} s on one thread, {serial / total:.1%} of it serial within its unit. Simulated gain:")
    for threads in (2, 8, 16, 64):
        print(f"{threads} threads: {total / replay(plan, trace, threads):.1f}x")
