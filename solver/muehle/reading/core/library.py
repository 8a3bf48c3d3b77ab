"""The core's C functions, as Python calls them. entry_points.py describes each."""

import ctypes
import threading
from contextlib import AbstractContextManager, nullcontext
from functools import cache

from muehle.support.beside import run_beside

_ENTRY_POINTS = "muehle.reading.core.entry_points"
_linking = threading.Lock()


class Core:
    def __init__(self) -> None:
        from muehle.native.linking import Library  # commands that read no value need not wait for LLVM

        self._library = library = Library(_ENTRY_POINTS)
        self.keep_page = library.function("keep_page", 4, ctypes.c_char_p)
        self.publish = library.function("publish", 2)
        self.value = library.function("value", 3)
        self.value_in_both_measures = library.function("value_in_both_measures", 3)
        self.rank_moves = library.function("rank_moves", 5)
        self.losing_moves = library.function("losing_moves", 4)
        self.main_line = library.function("main_line", 3)
        self.foresee = library.function("foresee", 5)
        self.foresee_many = library.function("foresee_many", 7)
        self.order_keys = library.function("order_keys", 5)
        self.value_many = library.function("value_many", 8)
        self.value_many_moves = library.function("value_many_moves", 7)
        self.native_outcome = library.function("native_outcome", 5)
        self.native_successors = library.function("native_successors", 7)


_only_core = cache(Core)


@cache
def core() -> Core:
    """Return the core, which is linked at the first call, and compiled if it is not on the disk yet."""
    with _linking:
        return _only_core()


def compiling_meanwhile() -> AbstractContextManager[None]:
    """Return a block during which another process compiles the core, unless that is on the disk already."""
    from muehle.native.linking import code_file

    return run_beside(__name__, waits=True) if code_file(_ENTRY_POINTS).load() is None else nullcontext()


if __name__ == "__main__":
    core()
