"""Running a request's work in a thread, for no longer than its client waits."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from muehle.support.stopping import stop_when

T = TypeVar("T")


class Jobs:
    """A queue of work, and the threads that serve it."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, "muehle-request")

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        """Run `work` in a thread, and return its result. If the request's body is needed, read it before this call."""
        abandoned = threading.Event()

        def while_wanted() -> T:
            with stop_when(abandoned.is_set):
                return work()

        job: asyncio.Future[T] = asyncio.wrap_future(self._pool.submit(while_wanted))
        departure: asyncio.Future[Any] = asyncio.ensure_future(_departure(request))
        try:
            await asyncio.wait([job, departure], return_when=asyncio.FIRST_COMPLETED)
            if job.done():
                return job.result()
        except asyncio.CancelledError:  # the server is stopping, and would log a traceback if this went further
            pass
        finally:
            abandoned.set()
            job.cancel()
            departure.cancel()
        raise HTTPException(503, "the request was given up")


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
