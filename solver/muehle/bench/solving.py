"""How fast each solver is on some middling tables of nine, and what follows from that for whole games."""

import logging
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from muehle.game.variant_file import built_in_variant
from muehle.native.arena import Block
from muehle.solving.compact.solver import CompactSolver
from muehle.solving.full.solver import FullSolver
from muehle.solving.planning.job import Job
from muehle.solving.planning.plan import Goal, make_plan
from muehle.solving.planning.solver import Solver, Space
from muehle.solving.planning.unit import Unit
from muehle.support import machine
from muehle.support.arrays import Array
from muehle.support.workers import Workers
from muehle.tables import costs
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, after_placing, after_sliding, has_cycles, reachable, whole_game
from muehle.tables.stats import Kind

GAMES = "nine", "morabaraba", "lasker"
"""The games whose times are predicted."""
STAGES = {
    "full": {
        "captures": "finding the best capture after each mill",
        "placements": "valuing the moves that place a stone",
        "slides": "valuing the slides that capture",
        "depths": "working backwards from the decided positions, ply by ply",
        "packing": "counting and compressing the values",
        "writing": "writing the files",
    },
    "compact": {
        "steps": "placements and captures, on whole sets",
        "sweeps": "the plies that decide many positions, on whole sets",
        "positions": "the plies that decide few, one position at a time",
        "sets": "copying, combining and counting sets",
        "handover": "keeping sets for later tables",
        "packing": "putting the bits into the order of the file",
        "compressing": "compressing them",
        "writing": "writing the files",
    },
}
_WORKLOADS = {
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
    return sum(map(FullFolder(_NINE).entries, _WORKLOADS[kind]))


def measure(kind: Kind, root: Path, threads: int) -> list[dict[str, Any]]:
    """Solve the workload on one thread and on all `threads`. The tables that it rests on are solved once, untimed."""
    solver = CompactSolver(CompactFolder(_NINE, root)) if kind == "compact" else FullSolver(FullFolder(_NINE, root))
    solver.folder.path.mkdir(parents=True, exist_ok=True)
    units = make_plan(solver, Goal(reachable(_NINE, _WORKLOADS[kind])), {}).units
    timed, counts = [unit for unit in units if unit[0] in _WORKLOADS[kind]], sorted({1, threads})
    inputs = [unit for unit in units if unit not in timed]
    solver.prepare(inputs + timed * len(counts), Space(memory=1 << 30, disk=0))
    memory = np.ones(max(map(solver.block_size, units)), np.uint8)
    _log.info("Solving %s tables of nine.", kind)
    _solve(solver, inputs, memory, threads)
    runs = []
    for count in counts:
        started, cpu = time.perf_counter(), time.process_time()
        job = _solve(solver, timed, memory, count)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        in_tasks, working = np.sum(job.tasks or (), axis=0) / (count * seconds)
        stages = {stage: size / job.seconds[stage] for stage, size in _entries_by_stage(kind).items()}
        shares = {"waiting": max(0.0, in_tasks - working), "idle": 1 - in_tasks}
        runs.append(
            {"threads": count, "stages": stages | {"all": entries(kind) / seconds}, "cpu_seconds": cpu, **shares}
        )
    return runs


def _solve(solver: Solver, units: list[Unit], memory: Array, threads: int) -> Job:
    """Solve one unit at a time, so that each second belongs to one stage."""
    with Workers(threads) as workers:
        job = Job(workers, Block(memory), tasks=[])
        for unit in units:
            with job.memory.briefly():
                solver.solve_unit(job, unit)
            solver.finished(unit)
    return job


def _entries_by_stage(kind: Kind) -> Counter[str]:
    """Count the entries that each stage handles. Those of the compact solver all count every table."""
    found = Counter[str]()
    for sector in _WORKLOADS[kind]:
        size = FullFolder(_NINE).entries(sector)
        passes = {
            "placements": after_placing(_NINE, sector),
            "slides": after_sliding(_NINE, sector),
            "depths": has_cycles(_NINE, sector),
        }
        found.update({stage: size * bool(passes.get(stage, True)) for stage in STAGES[kind]})
    return found


def predicted_seconds(kind: Kind, run: dict[str, Any]) -> dict[str, float]:
    """Scale the CPU time of a run up to each whole game, by the estimate of work that a dry run uses too.

    CPU time shows how much the threads slow each other down. The run's wall time would not do, because the tables of a
    whole game are larger and several are solved at once, which keeps more threads busy.
    """
    folder_of = CompactFolder if kind == "compact" else FullFolder
    gain = machine.gain(min(run["threads"], machine.usable_cores()))
    seconds_for_work = _LARGE_TABLES[kind] * run["cpu_seconds"] / gain / costs.work(folder_of(_NINE), _WORKLOADS[kind])
    variants = map(built_in_variant, GAMES)
    return {each.name: seconds_for_work * costs.work(folder_of(each), whole_game(each)) for each in variants}
