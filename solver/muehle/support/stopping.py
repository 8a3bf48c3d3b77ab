"""The one way to stop long work that nobody wants any more.

Whoever starts the work names the condition with `stop_when`. The work calls `check_stop` now and then, as every
question to the tables does. The conditions belong to the current context, which the threads of a `Workers` pool
inherit.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar

_conditions: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("conditions", default=())


@contextmanager
def stop_when(condition: Callable[[], object]) -> Iterator[None]:
    """Let the work inside the block end with a CancelledError once `condition` is true, or one of an outer block."""
    token = _conditions.set((*_conditions.get(), condition))
    try:
        yield
    finally:
        _conditions.reset(token)


def check_stop() -> None:
    """Raise CancelledError if the work at hand is to stop."""
    for condition in _conditions.get():
        if condition():
            raise CancelledError
