"""How fast each solver is, stage by stage, on a small part of nine."""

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
from muehle.support.workers import Workers
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, after_placing, after_sliding, has_cycles, reachable

_log = logging.getLogger("muehle")
_WORKLOAD = [Sector(4, 6), Sector(4, 5, 1, 0), Sector(4, 4, 1, 1)]
"""Endgames of nine, drawn ones and decided ones, and the placements that lead to them."""
_NINE = built_in_variant("nine")


def workload() -> dict[Sector, int]:
    """Return the number of entries of each table that the benchmark solves."""
    return {sector: FullFolder(_NINE).entries(sector) for sector in reachable(_NINE, _WORKLOAD)}


def measure_full(root: Path, threads: int) -> dict[str, Any]:
    """Measure the entries a second of each stage of the full solver, counting only the tables that pass through it."""
    entries = Counter[str]()
    for sector, size in workload().items():
        passes = {"captures": True, "placements": after_placing(_NINE, sector)}
        passes |= {"slides": after_sliding(_NINE, sector), "depths": has_cycles(_NINE, sector)}
        passes |= dict.fromkeys(("packing", "writing", "all"), True)
        entries.update({stage: size * bool(does) for stage, does in passes.items()})
    seconds, shares = _solve(FullSolver(FullFolder(_NINE, root)), threads)
    return {"threads": threads, "stages": {stage: count / seconds[stage] for stage, count in entries.items()}, **shares}


def measure_compact(root: Path, threads: int) -> dict[str, Any]:
    """Measure the entries a second of each stage of the compact solver, counting all tables for every stage."""
    seconds, shares = _solve(CompactSolver(CompactFolder(_NINE, root)), threads)
    stages = "steps", "sweeps", "positions", "sets", "handover", "packing", "compressing", "writing", "all"
    entries = sum(workload().values())
    return {"threads": threads, "stages": {stage: entries / seconds[stage] for stage in stages}, **shares}


def _solve(solver: Solver, threads: int) -> tuple[dict[str, float], dict[str, float]]:
    """Solve one unit at a time. Return the seconds by stage, and the shares of the threads' time that are lost."""
    _log.info("Solving %s tables of nine on %d of the threads.", solver.folder.kind, threads)
    solver.folder.path.mkdir(parents=True, exist_ok=True)
    units = make_plan(solver, Goal(list(workload())), {}).units
    solver.prepare(units, Space(memory=1 << 30, disk=0))
    memory, tasks = np.ones(max(map(solver.block_size, units)), np.uint8), list[tuple[float, float]]()
    started = time.perf_counter()
    with Workers(threads) as workers:
        job = Job(workers, Block(memory), tasks=tasks)
        for unit in units:
            with job.memory.briefly():
                solver.solve_unit(job, unit)
            solver.finished(unit)
    seconds = time.perf_counter() - started
    in_tasks, working = np.sum(tasks, axis=0) / (threads * seconds)
    return job.seconds | {"all": seconds}, {"waiting": max(0.0, in_tasks - working), "idle": 1 - in_tasks}
