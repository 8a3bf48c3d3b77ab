"""Running units on a Dask cluster whose workers share the folder.

Dask knows nothing of a task's memory unless workers declare resources. So the client picks the worker itself: one
unit to a worker at a time, on all of that worker's threads, and only where its memory limit has room.
"""

import logging
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from muehle.native.arena import Block
from muehle.solving.planning.estimate import PROCESS_MEMORY
from muehle.solving.planning.job import Job
from muehle.solving.planning.plan import Plan
from muehle.solving.planning.solver import Solver
from muehle.solving.planning.unit import Unit
from muehle.solving.running.schedule import News
from muehle.support.errors import InputError, ResourceError, needs_extra, quoted
from muehle.support.formatting import memory_size
from muehle.support.messages import Message
from muehle.support.output import write_file
from muehle.support.workers import Workers
from muehle.tables.writing import TEMPORARY

with needs_extra("dask", "--scheduler"):
    import distributed

_log = logging.getLogger("muehle")
_USABLE = 0.8
"""The share of its memory limit at which Dask pauses a worker."""
_TRIES = 3
_PATIENCE = 10
"""The seconds to wait for a scheduler, or for a large enough worker to come back."""
_SCHEDULER_GONE = Message("the Dask scheduler is gone. Finished tables are kept, and the same command resumes.")


def _solve_on_worker(solver: Solver, marker: Path, unit: Unit, block: int, threads: int) -> None:
    if not marker.exists():
        raise ResourceError(
            "a worker cannot see {folder}. All workers must share that folder, by that path.", folder=marker.parent
        )
    with Workers(threads) as workers:
        solver.solve_unit(Job(workers, Block(np.empty(block, np.uint8))), unit)


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Silence one of Dask's loggers.

    Dask logs a traceback if the scheduler goes away while a message is sent, or if a client is closed while it looks
    for the scheduler.
    """
    log = logging.getLogger(name)
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


class ClusterRunner:
    def __init__(self, plan: Plan, address: str, threads: int | None, memory: int | None) -> None:
        self._solver, self._threads, self._memory = plan.solver, threads, memory
        # A worker that sees this file shares the folder, rather than having one of its own by the same name.
        self._marker = plan.folder.path.resolve() / f"shared.h5.{uuid.uuid4().hex}{TEMPORARY}"
        try:
            self._client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                "no Dask scheduler answers at {address}: {error}", address=quoted(address), error=error
            ) from None
        self._quiet = ExitStack()
        self._quiet.enter_context(_silenced("distributed.batched"))
        self._running: dict[str, tuple[Unit, Any]] = {}
        self._losses: Counter[Unit] = Counter()
        self._last_fit = time.monotonic()
        try:
            write_file(self._marker, b"")
            self._look()
            if not self._workers:
                _log.info(Message("Waiting for a worker to join {address}.", address=address))
            for unit in plan.units:
                self._check(unit, plan.solver.block_size(unit))
        except ResourceError:
            self.close()
            raise

    @contextmanager
    def _asking_scheduler(self) -> Iterator[None]:
        """Wrap a call into Dask, to turn the many kinds of error that a lost scheduler causes into one."""
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError):
                raise
            raise ResourceError(_SCHEDULER_GONE) from None
        if self._client.status != "running":
            raise ResourceError(_SCHEDULER_GONE)

    def _look(self) -> None:
        with self._asking_scheduler():
            self._workers: dict[str, Any] = self._client.scheduler_info(n_workers=-1)["workers"]

    def _spare(self, worker: dict[str, Any], unit: Unit, block: int) -> float:
        """Return the bytes that `worker` would have left while it runs the unit. Below zero, the unit does not fit."""
        limit = min(_USABLE * (worker["memory_limit"] or np.inf), self._memory or np.inf)
        scratch = self._solver.scratch_size(unit, self._threads or worker["nthreads"])
        return float(limit - PROCESS_MEMORY - scratch - block)

    def _check(self, unit: Unit, block: int) -> None:
        """Refuse a unit that fits none of the workers, if there are any."""
        spare = max((self._spare(worker, unit, block) for worker in self._workers.values()), default=0)
        if spare < 0:
            options = "--memory, --memory-limit" if self._memory else "--memory-limit"
            raise ResourceError(
                "no worker has the memory for {sector}: the largest lacks {size}. Raise its limit ({options}), or "
                "solve less with --up-to.",
                sector=unit[0],
                size=memory_size(-spare / _USABLE),
                options=options,
            )

    def start(self, unit: Unit, block: int) -> bool:
        spare = {address: self._spare(worker, unit, block) for address, worker in self._workers.items()}
        fitting = sorted((address for address in spare if spare[address] >= 0), key=spare.__getitem__)
        if fitting:
            self._last_fit = time.monotonic()
        elif time.monotonic() - self._last_fit > _PATIENCE:
            self._check(unit, block)
        address = next((address for address in fitting if address not in self._running), None)
        if address:
            threads = self._threads or self._workers[address]["nthreads"]
            job = (self._solver, self._marker, unit, block, threads)
            with self._asking_scheduler():
                future = self._client.submit(_solve_on_worker, *job, workers=[address], pure=False)
            self._running[address] = unit, future
        return address is not None

    def collect(self) -> News:
        if self._running:
            with self._asking_scheduler(), suppress(TimeoutError, CancelledError), self._client.as_current():
                futures = [future for _, future in self._running.values()]
                distributed.wait(futures, timeout=0.25, return_when="FIRST_COMPLETED")
        else:
            time.sleep(0.25)
        self._look()
        stored, lost = list[Unit](), list[Unit]()
        for address, (unit, future) in list(self._running.items()):
            with self._asking_scheduler():
                error = future.exception() if future.status == "error" else None
            if error and not isinstance(error, distributed.KilledWorker):
                raise error
            if future.done() or address not in self._workers:
                del self._running[address]
                if future.status == "finished":
                    stored.append(unit)
                else:
                    lost.append(unit)
                    self._lost(unit, future)
        return News(stored, stored, lost)

    def _lost(self, unit: Unit, future: Any) -> None:
        with self._asking_scheduler():
            future.cancel()
        self._losses[unit] += 1
        if self._losses[unit] >= _TRIES:
            raise ResourceError(
                "{count} workers died while solving {sector}. Their logs may say why.", count=_TRIES, sector=unit[0]
            )
        _log.info(Message("A worker was lost while solving {sector}. It runs again.", sector=unit[0]))

    def close(self) -> None:
        with suppress(OSError):
            self._marker.unlink()
        with self._quiet, suppress(OSError):
            self._quiet.enter_context(_silenced("distributed.client"))
            self._client.close(timeout=1)
