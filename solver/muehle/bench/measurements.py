"""The measurements behind `muehle bench`."""

import io
import logging
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from muehle.bench import solving
from muehle.database.answer import position_json
from muehle.database.batch import answer_batch
from muehle.database.database import Database
from muehle.game.position import Position
from muehle.game.variant_file import built_in_variant
from muehle.native.target import code_path, target_cpu
from muehle.sampling.sample import sample
from muehle.solving.solve import solve
from muehle.support.errors import MissingTableError
from muehle.support.formatting import counted
from muehle.tables.both_kinds import Folders
from muehle.tables.sector import whole_game
from muehle.tables.stats import Kind

_log = logging.getLogger("muehle")
_SAMPLE = 1_000_000


def run(threads: int, db: Path | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="muehle-bench-") as scratch:
        root = Path(scratch)
        _log.info("Solving five and six, which loads the kernels.")
        solve("six", root)
        solve("five", root / "compact", compact=True)
        started, others = time.perf_counter(), _cpu_seconds_of_others()
        full, compact = solving.measure("full", root, threads), solving.measure("compact", root / "compact", threads)
        other_load = (_cpu_seconds_of_others() - others) / (time.perf_counter() - started) / (os.cpu_count() or 1)
        _log.info("Reading.")
        probing = _probing(root) | _ranking(root, db, "full")
        compact_probing = _ranking(root / "compact", db, "compact")
    return {
        "machine": f"{target_cpu()[0]}, {counted(threads, 'thread')}",
        "code_path": code_path(),
        "other_load": max(0.0, other_load),
        "entries": solving.entries("full"),
        "compact_entries": solving.entries("compact"),
        "solving": full,
        "compact_solving": compact,
        "predicted_seconds": {
            "full": solving.predicted_seconds("full", full[-1]),
            "compact": solving.predicted_seconds("compact", compact[-1]),
        },
        "probing": probing,
        "compact_probing": compact_probing,
    }


def _cpu_seconds_of_others() -> float:
    """Return the CPU time that all other programs have taken, including what a hypervisor has given to others."""
    times = psutil.cpu_times()
    return times.user + times.system + getattr(times, "nice", 0.0) + getattr(times, "steal", 0.0) - time.process_time()


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _probing(root: Path) -> dict[str, Any]:
    with Database("six", root) as six:
        drawn = sample(six, _SAMPLE, seed=0)
        sides = drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand
        positions = list(sample(six, _SAMPLE // 32, seed=1).positions())
        arrays = min(_timed(lambda: six.probe_many(*sides)) for _ in range(3))
        single = min(_timed(lambda: list(map(six.probe, positions))) for _ in range(3))
        lines = "".join(f"{position}\n" for position in positions).encode()

        def answer_all() -> None:
            answer_batch(six.variant, io.BytesIO(lines), io.StringIO(), lambda p: position_json(p, six.probe(p)))

        batch = min(_timed(answer_all) for _ in range(2))
    return {
        "warm_probe_us": single / len(positions) * 1e6,
        "array_positions_per_second": len(drawn) / arrays,
        "batch_lines_per_second": len(positions) / batch,
    }


def _ranking(root: Path, db: Path | None, kind: Kind) -> dict[str, Any]:
    """Time queries from a cold cache: in the user's tables if they hold all of nine, and else in those at `root`."""
    users = Folders(nine := built_in_variant("nine"), db, kind)
    if set(whole_game(nine)) <= set(users.sectors()):
        with suppress(MissingTableError):
            return _from_disk(users.root, kind) | {"ranked_from": "all of nine"}
    return _from_disk(root, kind) | {"ranked_from": "part of nine"}


def _from_disk(root: Path, kind: Kind) -> dict[str, Any]:
    with Database("nine", root, tables=kind) as database:
        positions = list(sample(database, _SAMPLE // 25_000 + 1, seed=0).positions())

    def median(work: Callable[[Database, Position], object]) -> float:
        times = []
        for position in positions:
            with Database("nine", root, tables=kind) as database:
                times.append(_timed(partial(work, database, position)))
        return statistics.median(times) * 1e3

    return {
        "value_from_disk_ms": median(Database.moves_by_outcome),
        "rank_from_disk_ms": median(Database.rank_moves),
        "query_from_disk_ms": median(Database.query),
    }
