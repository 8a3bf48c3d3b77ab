"""A thread pool for kernels, which release the GIL.

Work is cut into short ranges, which balances the threads, lets progress be shown, and makes a stop prompt.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from functools import cache
from typing import Self, TypeVar

from muehle.support.machine import usable_cores
from muehle.support.stopping import check_stop, stop_when

T = TypeVar("T")
_cores = cache(usable_cores)


@dataclass(eq=False)
class _Job:
    """The state of one call of `Workers.map`."""

    run: Callable[[int], None]
    starts: deque[int]
    most_threads: int
    context: Context = field(default_factory=copy_context)
    """The context of the caller, in a copy of which each range runs."""
    threads: int = 0
    error: BaseException | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class Workers:
    """A pool of threads that several callers may share. A free thread helps the caller that has the fewest threads.

    So each caller fills the gaps that the others leave. Were they served in turn, they would fall into step, and all
    wait for the disk or the GIL at once.
    """

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.callers = 1
        """The number of callers that use the pool at present. The pool's owner keeps it up to date."""
        self._pool = ThreadPoolExecutor(threads, "muehle-worker")
        self._stopped = threading.Event()
        self._jobs: list[_Job] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.stop()

    def stop(self, wait: bool = False) -> None:
        """Make every running or later `map` raise CancelledError at its next range. `wait` waits for the threads."""
        with self._lock:
            self._stopped.set()
        self._pool.shutdown(wait=wait)

    def stopping_with_it(self) -> AbstractContextManager[None]:
        """Return a block whose work stops once the pool is stopped. The pool's own tasks run inside such a block."""
        return stop_when(self._stopped.is_set)

    @property
    def share(self) -> int:
        """The number of threads that each caller would get if they were divided evenly, rounded up."""
        return -(-self.threads // max(1, self.callers))

    def map(self, task: Callable[[int, int], T], total: int, step: int, threads: int | None = None) -> list[T]:
        """Cut `total` items into ranges of `step`, run `task(start, stop)` on each, and return the results in order.

        The call uses all of the pool's threads, or at most `threads` of them.
        """
        starts, results = range(0, total, step), dict[int, T]()

        def run(start: int) -> None:
            check_stop()
            results[start] = task(start, min(start + step, total))

        with self.stopping_with_it():
            if self.threads == 1 or len(starts) <= 1:
                for start in starts:
                    run(start)
            else:
                self._wait_for(_Job(run, deque(starts), min(threads or self.threads, len(starts))))
        return [results[start] for start in starts]

    def _wait_for(self, job: _Job) -> None:
        with self._lock:
            check_stop()
            self._jobs.append(job)
            for _ in range(job.most_threads):
                self._pool.submit(self._work)
        while not job.ended.wait(0.2):  # on Windows before Python 3.14, an endless wait ignores Ctrl-C
            pass
        if job.error:
            raise job.error

    def _work(self) -> None:
        while taken := self._take():
            job, start = taken
            try:
                job.context.copy().run(job.run, start)
            except BaseException as error:
                job.error = job.error or error
            with self._lock:
                job.threads -= 1
                if not job.threads and (job.error or not job.starts):
                    self._jobs.remove(job)
                    job.ended.set()

    def _take(self) -> tuple[_Job, int] | None:
        with self._lock:
            wanting = [job for job in self._jobs if job.starts and not job.error and job.threads < job.most_threads]
            if not wanting:
                return None
            job = min(wanting, key=lambda job: job.threads)
            job.threads += 1
            return job, job.starts.popleft()


def spread(task: Callable[[int, int], object], total: int, step: int, threads: int | None) -> None:
    """Run `Workers.map` on a pool of its own, by default with a thread for each core. A small job is simply run.

    No thread outlives the call, even after an error or Ctrl-C. So the caller may free what the task reads, or fork.
    """
    if total <= 2 * step:
        task(0, total)
        return
    workers = Workers(threads or _cores())
    try:
        workers.map(task, total, step)
    finally:
        workers.stop(wait=True)


def per_thread(make: Callable[[], T]) -> Callable[[], T]:
    """Return a function that calls `make` once in each thread, and from then on gives that thread the same result."""
    made: dict[int, T] = {}

    def get() -> T:
        if (thread := threading.get_ident()) not in made:
            made[thread] = make()
        return made[thread]

    return get
