"""The compile policy: every compiled function is a `kernel` or an `inline` helper of one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from muehle.native.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they do without reference counts, and never raise.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile `function` at its first call, and keep it on disk. It releases the GIL."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """Compile `function` into the kernels that call it."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@contextmanager
def on_compiling(notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify` once if a kernel has to be compiled, rather than loaded, inside this block."""

    class Listener(event.Listener):  # type: ignore[misc]
        notified = False

        def on_start(self, started: Any) -> None:
            if not self.notified:
                self.notified = True
                notify()

        def on_end(self, ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
