"""The job that a runner gives a solver with each unit: threads, memory, and a way to report progress."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from muehle.native.arena import Block
from muehle.support.workers import Workers

T = TypeVar("T")


@dataclass
class Job:
    workers: Workers
    memory: Block
    report: Callable[[float], object] = lambda work: None
    """A callback that any thread may call with work that it has done, in the nanoseconds of `tables.costs`."""
    only_writing: Callable[[], object] = lambda: None
    """A callback for when the unit has only files left to write, and so gives up its memory and share of threads."""
    wait_for_inputs: Callable[[], object] = lambda: None
    """A callback that returns once the unit's inputs are stored. A solver that `hands_on` may start before that."""
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The wall time that each stage has taken so far."""

    def map(
        self, stage: str, task: Callable[[int, int], T], total: int, step: int, threads: int | None = None
    ) -> list[T]:
        """Run `task` as `Workers.map` does, and add the wall time to the `seconds` of `stage`."""
        started = time.perf_counter()
        results = self.workers.map(task, total, step, threads)
        self.seconds[stage] += time.perf_counter() - started
        return results
