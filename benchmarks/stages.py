"""Each stage of the two solvers on the workload of `muehle bench`, and two yardsticks of the machine's memory."""

import tempfile
import time
import timeit
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np

import muehle
from muehle.bench import solving
from muehle.cli.terminal import print_table
from muehle.solving.planning.job import Job
from muehle.support.machine import usable_cores
from muehle.tables.entries import entries
from muehle.tables.sector import after_placing, after_sliding, has_cycles
from muehle.tables.stats import Kind

_NINE = muehle.load_variant("nine")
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


@dataclass
class _TimedJob(Job):
    tasks: list[tuple[float, float]] = field(default_factory=list)
    """Each task's wall time and CPU time. Their difference was spent waiting."""

    def map(self, stage, task, total, step, threads=None):
        def timed(start, stop):
            wall, cpu = time.perf_counter(), time.thread_time()
            result = task(start, stop)
            self.tasks.append((time.perf_counter() - wall, time.thread_time() - cpu))
            return result

        return super().map(stage, timed, total, step, threads)


def _entries_by_stage(kind: Kind) -> Counter[str]:
    """Count the entries that each stage handles. Those of the compact solver all count every table."""
    found = Counter[str]()
    for sector in solving.WORKLOADS[kind]:
        size = entries(_NINE, sector)
        passes = {
            "placements": after_placing(_NINE, sector),
            "slides": after_sliding(_NINE, sector),
            "depths": has_cycles(_NINE, sector),
        }
        found.update({stage: size * bool(passes.get(stage, True)) for stage in STAGES[kind]})
    return found


def _column(kind: Kind, run: solving.Run) -> list[str]:
    in_tasks, working = np.sum(run.job.tasks, axis=0) / (run.job.workers.threads * run.seconds)
    rates = [f"{size / run.job.seconds[stage] / 1e6:.1f}" for stage, size in _entries_by_stage(kind).items()]
    return [*rates, f"{max(0.0, in_tasks - working):.0%}", f"{1 - in_tasks:.0%}"]


@click.command()
@click.option("--threads", default=usable_cores())
def stages(threads: int) -> None:
    """Give the rate of each stage, in millions of entries a second, and the time that the threads lose."""
    lost = {"threads waiting": "for Python's lock or the disk, inside a task", "threads idle": "between tasks"}
    with tempfile.TemporaryDirectory() as root:
        for kind in ("compact", "full"):
            muehle.solve("six", root, compact=kind == "compact")  # it loads the kernels
            runs = list(solving.runs(kind, Path(root), threads, _TimedJob))
            rows = zip(
                *zip(*(STAGES[kind] | lost).items(), strict=True), *(_column(kind, run) for run in runs), strict=True
            )
            print_table((f"{kind.title()} tables", "", *(f"on {run.job.workers.threads}" for run in runs)), rows, 2)

    memory = np.ones(512 << 20, np.uint8)
    places = np.random.default_rng(0).integers(len(memory), size=4 << 20)
    scattered = min(timeit.repeat(lambda: memory.take(places), number=1, repeat=3)) / len(places)
    streamed = len(memory) / min(timeit.repeat(memory.view(np.int64).sum, number=1, repeat=3))
    print(f"One random read in 512 MiB, which full tables wait for: {scattered * 1e9:.1f} ns")
    print(f"Reading 512 MiB in order, as compact tables do: {streamed / 1e9:.1f} GB/s")
