"""Open tables and inflated chunks, both within bounds, for any number of threads."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from muehle.support.arrays import Array
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.table import Table

T = TypeVar("T", bound=Table)
R = TypeVar("R")

MAX_OPEN_FILES = 32
_OVERHEAD = 500
"""Bytes that a cached array costs beside its items."""


class Cache:
    """Whatever was used longest ago goes first."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._lock = threading.RLock()
        self._tables: OrderedDict[tuple[str, Sector], Any] = OrderedDict()
        self._arrays: OrderedDict[Hashable, Array] = OrderedDict()
        self._used = 0

    def close(self) -> None:
        with self._lock:
            while self._tables:
                self._tables.popitem()[1].close()
            self._arrays.clear()
            self._used = 0

    def read(self, folder: Folder[T], sector: Sector, read: Callable[[T], R]) -> R:
        """What `read` gets from the sector's table, which is opened if need be."""
        key = folder.kind, sector
        with self._lock:
            if key not in self._tables:
                self._tables[key] = folder.open_values(sector)
                if len(self._tables) > MAX_OPEN_FILES:
                    self._tables.popitem(last=False)[1].close()
            self._tables.move_to_end(key)
            try:
                return read(self._tables[key])
            except DamagedTableError:
                self._tables.pop(key).close()  # so that a repaired file is picked up
                raise

    def read_if_present(self, folder: Folder[T], sector: Sector, read: Callable[[T], R]) -> R | None:
        try:
            return self.read(folder, sector, read) if os.path.exists(folder.file(sector)) else None  # noqa: PTH110
        except MissingTableError:
            return None

    def get(self, key: Hashable) -> Array | None:
        with self._lock:
            if (array := self._arrays.get(key)) is not None:
                self._arrays.move_to_end(key)
            return array

    def keep(self, key: Hashable, array: Array) -> Array:
        with self._lock:
            if key not in self._arrays:
                self._arrays[key] = array
                self._used += array.nbytes + _OVERHEAD
            while self._used > self.size:
                self._used -= self._arrays.popitem(last=False)[1].nbytes + _OVERHEAD
        return array
