"""What a runner gives a solver for one unit: threads, memory, and a way to report."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from muehle.native.arena import Block
from muehle.support.workers import Workers

T = TypeVar("T")


@dataclass
class Job:
    workers: Workers
    memory: Block
    report: Callable[[float], object] = lambda work: None
    """Told, from any thread, of work that is done, in the nanoseconds of tables/costs.py."""
    only_writing: Callable[[], object] = lambda: None
    """To be told if all that is left is to write files. The unit then gives up its memory and its share of the
    threads."""
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Wall time by stage."""
    tasks: list[tuple[float, float]] | None = None
    """If it is a list, it gets each task's wall time and CPU time. The difference is spent waiting."""

    def map(
        self, stage: str, task: Callable[[int, int], T], total: int, step: int, threads: int | None = None
    ) -> list[T]:
        """`Workers.map`, timed."""
        started = time.perf_counter()
        results = self.workers.map(
            task if self.tasks is None else partial(_timed, task, self.tasks), total, step, threads
        )
        self.seconds[stage] += time.perf_counter() - started
        return results


def _timed(task: Callable[[int, int], T], times: list[tuple[float, float]], start: int, stop: int) -> T:
    wall, cpu = time.perf_counter(), time.thread_time()
    result = task(start, stop)
    times.append((time.perf_counter() - wall, time.thread_time() - cpu))
    return result
