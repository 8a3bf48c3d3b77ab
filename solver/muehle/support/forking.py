"""Letting a process fork while other threads use a database, as the loaders of training data do.

A forked child has only the thread that forked. Any lock that another thread held would stay locked there for ever, be
it ours, HDF5's, Numba's or that of an import. So a fork waits until no other thread is inside a call that takes such
locks.
"""

import importlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_entrance = threading.Lock()
"""A fork holds this lock, which keeps further calls from starting."""
_running: set[object] = set()
"""A marker for each outermost call that is under way."""
_own_marker: ContextVar[object] = ContextVar("own_marker", default=None)


def holds_off_forks(function: Callable[P, T]) -> Callable[P, T]:
    """Make a fork in another thread wait until a call of `function` has returned, with all its worker threads."""

    @wraps(function)
    def guarded(*arguments: P.args, **options: P.kwargs) -> T:
        if _own_marker.get() in _running:
            return function(*arguments, **options)
        token = _own_marker.set(marker := object())
        try:
            with _entrance:
                _running.add(marker)
            return function(*arguments, **options)
        finally:
            _running.discard(marker)
            _own_marker.reset(token)

    return guarded


def holding_off_forks(items: Iterator[T]) -> Iterator[T]:
    """Yield the `items`, none of which is None. A fork has to wait while one is being made, but not in between."""
    make = holds_off_forks(lambda: next(items, None))
    while (item := make()) is not None:
        yield item


def _wait_for_other_threads() -> None:
    _entrance.acquire()
    while _running - {_own_marker.get()}:
        time.sleep(0.001)


if hasattr(os, "register_at_fork"):
    # These modules take locks of their own before a fork, which the calls that we wait for may still need. The hook
    # that was registered last runs first, so theirs have to be registered before ours.
    for _module in ("concurrent.futures.thread", "logging"):
        importlib.import_module(_module)
    os.register_at_fork(
        before=_wait_for_other_threads, after_in_parent=_entrance.release, after_in_child=_entrance.release
    )
