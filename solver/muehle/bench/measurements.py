"""The measurements behind `muehle bench`."""

import io
import logging
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from muehle.game.variant_file import built_in_variant
from muehle.native.arena import Block
from muehle.native.target import code_path
from muehle.probing.answer import position_json
from muehle.probing.batch import answer_batch
from muehle.probing.database import Database
from muehle.retrograde.depths.solver import DepthSolver
from muehle.retrograde.planning.job import Job
from muehle.retrograde.planning.plan import Goal, make_plan
from muehle.retrograde.planning.unit import has_cycles
from muehle.retrograde.solve import solve
from muehle.sampling.sample import sample
from muehle.support.errors import MissingTableError
from muehle.support.workers import Workers
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, after_placing, after_sliding, reachable, whole_game

_log = logging.getLogger("muehle")
_WORKLOAD = [Sector(4, 6), Sector(4, 5, 1, 0), Sector(4, 4, 1, 1)]
"""Endgames of nine, drawn ones and decided ones, and the placements that lead to them."""
_SAMPLE = 1_000_000


def run(threads: int, db: Path | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="muehle-bench-") as scratch:
        root = Path(scratch)
        _log.info("Solving six, which loads the kernels.")
        solve("six", root)
        runs = [_solving(root, count) for count in sorted({1, threads})]
        _log.info("Probing.")
        probing = _probing(root) | _ranking(root, db)
    nine = FullFolder(built_in_variant("nine"))
    entries = sum(map(nine.layout.entries, reachable(nine.variant, _WORKLOAD)))
    facts = {"code_path": code_path(), "entries": entries, "solving": runs, "probing": probing}
    return facts | {"random_read_ns": _random_read()}


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _solving(root: Path, threads: int) -> dict[str, Any]:
    """Each stage's entries a second, counting the tables that pass through it."""
    _log.info("Solving part of nine on %d of the threads.", threads)
    folder = FullFolder(variant := built_in_variant("nine"), root)
    folder.path.mkdir(exist_ok=True)
    solver = DepthSolver(folder)
    units = make_plan(solver, Goal(reachable(variant, _WORKLOAD)), {}).units
    memory = np.ones(max(map(solver.block_size, units)), np.uint8)
    entries, started = Counter[str](), time.perf_counter()
    with Workers(threads) as workers:
        job = Job(workers, Block(memory))
        for unit in units:
            with job.memory.briefly():
                solver.solve_unit(job, unit)
            for sector in unit:
                passes = {"captures": True, "placements": after_placing(variant, sector)}
                passes |= {"slides": after_sliding(variant, sector), "depths": has_cycles(variant, sector)}
                passes |= dict.fromkeys(("packing", "writing", "all"), True)
                entries.update({stage: folder.layout.entries(sector) * bool(does) for stage, does in passes.items()})
    seconds = job.seconds | {"all": time.perf_counter() - started}
    return {"threads": threads, "stages": {stage: count / seconds[stage] for stage, count in entries.items()}}


def _probing(root: Path) -> dict[str, Any]:
    with Database("six", root) as six:
        drawn = sample(six, _SAMPLE, seed=0)
        sides = drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand
        positions = list(sample(six, _SAMPLE // 32, seed=1).positions())
        arrays = min(_timed(lambda: six.probe_many(*sides)) for _ in range(3))
        single = min(_timed(lambda: list(map(six.probe, positions))) for _ in range(3))
        lines = io.BytesIO("".join(f"{position}\n" for position in positions).encode())
        batch = _timed(
            lambda: answer_batch(six.variant, lines, io.StringIO(), lambda p: position_json(p, six.probe(p)))
        )
    return {
        "warm_probe_us": single / len(positions) * 1e6,
        "array_positions_per_second": len(drawn) / arrays,
        "batch_lines_per_second": len(positions) / batch,
    }


def _ranking(root: Path, db: Path | None) -> dict[str, Any]:
    """The median time to rank all moves with no file open and nothing inflated."""
    nine = built_in_variant("nine")
    if set(whole_game(nine)) <= set(FullFolder(nine, db).sectors()):
        with suppress(MissingTableError):
            return {"rank_from_disk_ms": _rank_cold(FullFolder(nine, db).root), "ranked_from": "all of nine"}
    return {"rank_from_disk_ms": _rank_cold(root), "ranked_from": "part of nine"}


def _rank_cold(root: Path) -> float:
    with Database("nine", root) as database:
        positions = list(sample(database, 100, seed=0).positions())
    times = []
    for position in positions:
        with Database("nine", root) as database:
            times.append(_timed(partial(database.rank_moves, position)))
    return statistics.median(times) * 1e3


def _random_read() -> float:
    memory = np.ones(512 << 20, np.uint8)
    places = np.random.default_rng(0).integers(len(memory), size=4 << 20)
    return min(_timed(lambda: memory.take(places)) for _ in range(3)) / len(places) * 1e9
