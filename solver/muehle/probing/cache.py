"""Open tables and inflated chunks, both within bounds, for any number of threads."""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeVar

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
    """Whatever was used longest ago goes first. What kernels read counts as used when it was inflated."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.lock = threading.RLock()
        self._tables: OrderedDict[tuple[str, Sector], Any] = OrderedDict()
        self._arrays: OrderedDict[Hashable, Array] = OrderedDict()
        self._slots: dict[Hashable, tuple[Array, int]] = {}
        self._used = 0
        self._discarded: set[Hashable] = set()
        """Files that were opened in vain."""

    def close(self) -> None:
        with self.lock:
            while self._tables:
                self._tables.popitem()[1].close()
            self._shrink_to(0)

    def read(self, folder: Folder[T], sector: Sector, read: Callable[[T], R]) -> R:
        """What `read` gets from the sector's table, which is opened if need be."""
        key = folder.kind, sector
        with self.lock:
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
        """Like `read`, but None if the table is missing or has no values."""
        try:
            status = folder.file(sector).stat()
        except OSError:
            return None
        if (file := (status.st_ino, status.st_mtime_ns, folder.kind, sector)) not in self._discarded:
            with suppress(MissingTableError):
                return self.read(folder, sector, read)
            self._discarded.add(file)
        return None

    def get(self, key: Hashable) -> Array | None:
        with self.lock:
            if (array := self._arrays.get(key)) is not None:
                self._arrays.move_to_end(key)
            return array

    def keep(self, key: Hashable, array: Array) -> Array:
        with self.lock:
            self._add(key, array)
            self._shrink_to(self.size)
        return array

    def keep_all(self, slots: Array, chunks: Mapping[int, tuple[Hashable, Array]]) -> None:
        """Keep chunks whose addresses stand in `slots`, for kernels. A slot is cleared when its chunk is dropped."""
        with self.lock:
            for slot, (key, _) in chunks.items():
                self._clear_slot(key)
                self._slots[key] = slots, slot
            for key, chunk in chunks.values():
                self._add(key, chunk)
            self._shrink_to(self.size)

    def _add(self, key: Hashable, array: Array) -> None:
        if key not in self._arrays:
            self._arrays[key] = array
            self._used += array.nbytes + _OVERHEAD

    def _shrink_to(self, size: float) -> None:
        while self._arrays and self._used > size:
            key, array = self._arrays.popitem(last=False)
            self._clear_slot(key)
            self._used -= array.nbytes + _OVERHEAD

    def _clear_slot(self, key: Hashable) -> None:
        if found := self._slots.pop(key, None):
            slots, slot = found
            slots[slot] = 0


class CachedTables(ABC, Generic[T, R]):
    """What the readers of both kinds share: each notes a table's *shape*, which outlasts its open file."""

    def __init__(self, folder: Folder[T], cache: Cache) -> None:
        self.folder, self._cache, self._variant = folder, cache, folder.variant
        self._shapes: dict[tuple[int, ...], R] = {}
        self.known_sectors = self._shapes.keys()

    @abstractmethod
    def _shape_of(self, table: T) -> R: ...

    def has(self, sector: Sector) -> bool:
        return sector in self._shapes or self._cache.read_if_present(self.folder, sector, self._note) is not None

    def forget(self, sector: Sector | None = None) -> None:
        for each in [sector] if sector else list(self._shapes):
            self._shapes.pop(each, None)

    def _shape(self, sector: Sector) -> R:
        return self._shapes.get(sector) or self._cache.read(self.folder, sector, self._note)

    def _note(self, table: T) -> R:
        shape = self._shapes[table.sector] = self._shape_of(table)
        return shape
