"""How fast each solver is on some middling tables of nine, and what follows from that for whole games."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from muehle.game.variant_file import built_in_variant
from muehle.native.arena import Block
from muehle.solving.compact.solver import CompactSolver
from muehle.solving.full.solver import FullSolver
from muehle.solving.planning.job import Job
from muehle.solving.planning.plan import Goal, make_plan
from muehle.solving.planning.solver import Space
from muehle.solving.planning.unit import Unit
from muehle.support import machine
from muehle.support.workers import Workers
from muehle.tables import costs
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, reachable, whole_game
from muehle.tables.stats import Kind

GAMES = "nine", "morabaraba", "lasker"
"""The games whose times are predicted."""
WORKLOADS = {
    "full": [Sector(5, 6), Sector(6, 5), Sector(5, 5, 1, 0), Sector(4, 6, 1, 0)],
    "compact": [
        *(Sector(6, 6), Sector(5, 6), Sector(6, 5)),
        *(Sector(5, 6, 1, 0), Sector(5, 5, 1, 0), Sector(4, 6, 1, 0), Sector(5, 5, 1, 1), Sector(5, 4, 1, 1)),
    ],
}
"""The tables that are timed. Like most of a large game, they are too large for a CPU's caches, and no side flies."""
_LARGE_TABLES = {"full": 0.72, "compact": 0.93}
"""The time that the same work takes in a whole game, against the workload. It was measured on all of nine."""
_NINE = built_in_variant("nine")
_log = logging.getLogger("muehle")


def entries(kind: Kind) -> int:
    return sum(map(FullFolder(_NINE).entries, WORKLOADS[kind]))


class Run(NamedTuple):
    """One timed solve of a workload."""

    job: Job
    seconds: float
    cpu_seconds: float


def measure(kind: Kind, root: Path, threads: int) -> list[dict[str, Any]]:
    """Solve the workload on one thread and on all `threads`, and give the entries a second of all stages together."""
    return [
        {"threads": job.workers.threads, "stages": {"all": entries(kind) / seconds}, "cpu_seconds": cpu_seconds}
        for job, seconds, cpu_seconds in runs(kind, root, threads, Job)
    ]


def runs(kind: Kind, root: Path, threads: int, job_type: type[Job]) -> Iterator[Run]:
    """Solve the workload on one thread and on all `threads`. The tables that it rests on are solved once, untimed."""
    solver = CompactSolver(CompactFolder(_NINE, root)) if kind == "compact" else FullSolver(FullFolder(_NINE, root))
    solver.folder.path.mkdir(parents=True, exist_ok=True)
    units = make_plan(solver, Goal(reachable(_NINE, WORKLOADS[kind])), {}).units
    timed, counts = [unit for unit in units if unit[0] in WORKLOADS[kind]], sorted({1, threads})
    inputs = [unit for unit in units if unit not in timed]
    solver.prepare(inputs + timed * len(counts), Space(memory=1 << 30, disk=0))
    memory = np.ones(max(map(solver.block_size, units)), np.uint8)
    _log.info("Solving %s tables of nine.", kind)

    def solve(some: list[Unit], count: int) -> Run:
        """Solve one unit at a time, so that each second belongs to one stage."""
        started, cpu = time.perf_counter(), time.process_time()
        with Workers(count) as workers:
            job = job_type(workers, Block(memory))
            for unit in some:
                with job.memory.briefly():
                    solver.solve_unit(job, unit)
                solver.finished(unit)
        return Run(job, time.perf_counter() - started, time.process_time() - cpu)

    solve(inputs, threads)
    return (solve(timed, count) for count in counts)


def predicted_seconds(kind: Kind, run: dict[str, Any]) -> dict[str, float]:
    """Scale the CPU time of a run up to each whole game, by the estimate of work that a dry run uses too.

    CPU time shows how much the threads slow each other down. The run's wall time would not do, because the tables of a
    whole game are larger and several are solved at once, which keeps more threads busy.
    """
    folder_of = CompactFolder if kind == "compact" else FullFolder
    gain = machine.gain(min(run["threads"], machine.usable_cores()))
    seconds_for_work = _LARGE_TABLES[kind] * run["cpu_seconds"] / gain / costs.work(folder_of(_NINE), WORKLOADS[kind])
    variants = map(built_in_variant, GAMES)
    return {each.name: seconds_for_work * costs.work(folder_of(each), whole_game(each)) for each in variants}
