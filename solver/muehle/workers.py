"""A thread pool for kernels, which release the GIL. Short ranges give balance, progress and a prompt stop at once."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import Self, TypeVar

T = TypeVar("T")


class Workers:
    """Several callers may share one pool: each fills the gaps that the others leave."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.callers = 1
        """How many use the pool at present. Its owner keeps this up to date."""
        self._pool = ThreadPoolExecutor(threads, "muehle-worker")
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Make every `map`, running or later, raise CancelledError at its next range."""
        self._stopped.set()
        self._pool.shutdown(wait=False)

    def check_stopped(self) -> None:
        """For a task that is long, to call now and then."""
        if self._stopped.is_set():
            raise CancelledError

    @property
    def share(self) -> int:
        """The threads for one caller, if each kept to its own."""
        return -(-self.threads // max(1, self.callers))

    def map(self, task: Callable[[int, int], T], total: int, step: int, threads: int | None = None) -> list[T]:
        """The results of `task(start, stop)` for the ranges of `step` items that make up `total`, in order.

        It takes all threads, or as many as `threads`.
        """
        ranges = iter(range(0, total, step))
        results: dict[int, T] = {}
        taking, failed = threading.Lock(), threading.Event()

        def work() -> None:
            while not failed.is_set():
                with taking:
                    start = next(ranges, None)
                self.check_stopped()
                if start is None:
                    return
                try:
                    results[start] = task(start, min(start + step, total))
                except BaseException:
                    failed.set()
                    raise

        if self.threads == 1 or total <= step:
            work()
        else:
            jobs = [self._pool.submit(work) for _ in range(min(threads or self.threads, -(-total // step)))]
            wait(jobs)
            for job in jobs:
                job.result()
        return [results[start] for start in sorted(results)]


def per_thread(make: Callable[[], T]) -> Callable[[], T]:
    """A function that gives each thread its own result of `make`, made once."""
    made: dict[int, T] = {}

    def get() -> T:
        if (thread := threading.get_ident()) not in made:
            made[thread] = make()
        return made[thread]

    return get
