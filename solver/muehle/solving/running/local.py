"""Running units in this process. Several run at once, so that one computes while another waits for the disk."""

import logging
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache, partial

from muehle.native.arena import Arena, Block
from muehle.native.jit import on_compiling
from muehle.solving.planning.estimate import units_at_once
from muehle.solving.planning.job import Job
from muehle.solving.planning.solver import Solver
from muehle.solving.planning.unit import Unit
from muehle.solving.running.schedule import News
from muehle.support.errors import ResourceError
from muehle.support.formatting import memory_size
from muehle.support.messages import Message
from muehle.support.workers import Workers

_log = logging.getLogger("muehle")


class LocalRunner:
    """A runner that solves units on the threads of this process, and gives them their memory from one arena.

    The arena starts with `size` bytes, and grows up to `limit` if a unit needs more than was expected.
    """

    def __init__(
        self, solver: Solver, threads: int, size: int, limit: int, report: Callable[[Unit, float], object]
    ) -> None:
        self._solver, self._limit, self._report = solver, limit, report
        self._arena, self._workers = Arena(size), Workers(threads)
        self._most = units_at_once(threads)
        self._pool = ThreadPoolExecutor(2 * self._most, "muehle-unit")
        self._running: dict[Future[None], Unit] = {}
        self._computing: dict[Future[None], tuple[Unit, Block]] = {}
        """The units that compute, with the memory that each holds. A future completes when its unit starts to write."""
        self._stack = ExitStack()
        self._stack.enter_context(
            on_compiling(lambda: _log.info(Message("Compiling kernels for this CPU; they are then kept.")))
        )

    def start(self, unit: Unit, block: int) -> bool:
        if block > self._limit:
            raise ResourceError(
                "the table for {sector} is deeper than expected, and so needs {size} more memory than there is. "
                "Finished tables are kept.",
                sector=unit[0],
                size=memory_size(block - self._limit),
            )
        if block > self._arena.size and not self._computing:
            self._arena = Arena(block)
        has_room = len(self._computing) < self._most and len(self._running) < 2 * self._most
        if not has_room or not (memory := self._arena.reserve(block)):
            return False
        inputs, computed = set(self._solver.inputs(unit)), Future[None]()
        unwritten = [future for future, other in self._running.items() if inputs.intersection(other)]
        job = Job(
            self._workers,
            memory,
            partial(self._report, unit),
            only_writing=cache(partial(computed.set_result, None)),
            wait_for_inputs=lambda: [future.result() for future in unwritten],
        )
        self._computing[computed] = unit, memory
        self._running[self._pool.submit(self._solve, job, unit)] = unit
        return True

    def _solve(self, job: Job, unit: Unit) -> None:
        with self._workers.stopping_with_it():
            self._solver.solve_unit(job, unit)
        job.only_writing()

    def collect(self) -> News:
        computed, stored, self._workers.callers = [], [], len(self._computing)
        for future in wait([*self._running, *self._computing], timeout=0.25, return_when=FIRST_COMPLETED).done:
            if future in self._computing:
                unit, memory = self._computing.pop(future)
                self._arena.release(memory)
                computed.append(unit)
            else:
                future.result()
                stored.append(self._running.pop(future))
        return News(computed if self._solver.hands_on else stored, stored, [])

    def close(self) -> None:
        self._workers.stop()
        wait(self._running, timeout=1)  # a compilation cannot be stopped, and is not waited for
        self._pool.shutdown(wait=False)
        self._stack.close()
