"""The thread pool that the units share."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial

import pytest

from muehle.support import workers as workers_module
from muehle.support.workers import Workers


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_callers_that_share_the_pool_each_get_their_ranges_in_order(threads):
    with Workers(threads) as workers, ThreadPoolExecutor(4) as callers:
        results = callers.map(lambda total: workers.map(lambda *ends: ends, total, 3, total % 3), range(60))
        assert list(results) == [[(n, min(n + 3, total)) for n in range(0, total, 3)] for total in range(60)]


def test_a_map_on_one_thread_never_runs_two_ranges_at_once():
    alone = threading.Lock()

    def task(start, stop):
        taken = alone.acquire(blocking=False)
        threading.Event().wait(0.001)
        return taken and not alone.release()

    with Workers(4) as workers, ThreadPoolExecutor() as callers:
        callers.submit(workers.map, lambda *ends: threading.Event().wait(0.001), 100, 1)
        assert all(workers.map(task, 50, 1, threads=1))


def test_a_later_caller_does_not_wait_for_an_earlier_one_to_end():
    begun, served = threading.Event(), threading.Event()
    with Workers(2) as workers, ThreadPoolExecutor() as callers:
        earlier = callers.submit(workers.map, lambda *ends: begun.set() or served.wait(0.01), 1000, 1)
        begun.wait()
        workers.map(lambda *ends: None, 2, 1)
        served.set()
        assert earlier.result()[-1]


def test_an_error_ends_its_map_alone_and_a_stop_ends_all():
    with Workers(2) as workers:
        with pytest.raises(ZeroDivisionError):
            workers.map(lambda start, stop: 1 / (start - 5), 100, 1)
        assert workers.map(max, 4, 2) == [2, 4]
        with pytest.raises(CancelledError):
            workers.map(lambda *ends: workers.stop(), 100, 1)
        with pytest.raises(CancelledError):
            workers.map(max, 4, 2)


def test_a_caller_never_waits_without_a_timeout(monkeypatch):
    """On Windows, such a wait ignores Ctrl-C."""
    timeouts = []

    class Event(threading.Event):
        def wait(self, timeout=None):
            timeouts.append(timeout)
            return super().wait(timeout)

    with Workers(2) as workers:
        monkeypatch.setattr(workers_module, "_Job", partial(workers_module._Job, ended=Event()))
        workers.map(max, 4, 1)
    assert timeouts
    assert None not in timeouts
