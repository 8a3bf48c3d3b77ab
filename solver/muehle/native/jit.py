"""The compile policy: every compiled function is a `kernel` or an `inline` helper of one."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

from muehle.native.target import has_fast_bmi2

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they do without reference counts, and never raise.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@cache
def _cache_folder() -> str | None:
    """A folder for this very source and code path, or None if none can be written.

    Numba by itself notices a change in a kernel's own file, but not in a helper's, nor in the code path.
    """
    digest = hashlib.sha256(str(has_fast_bmi2()).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"muehle.native" in (source := path.read_bytes()) or path.parent.name == "native":
            digest.update(source)
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("muehle")
    folder = Path(base) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


def kernel(function: F) -> F:
    """Compile `function` at its first call, and keep it on disk. It releases the GIL."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    if folder := _cache_folder():
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
        dispatcher._cache = _OptionalCache(dispatcher._cache)
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """Compile `function` into the kernels that call it."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


class _OptionalCache:
    """Numba's disk cache, except that a full disk or a damaged cache file only costs a compilation."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._cache.load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self._cache.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            self._cache.save_overload(signature, compiled)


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
