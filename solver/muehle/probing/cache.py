"""Open tables and inflated chunks, both within bounds, for any number of threads."""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from muehle.support.arrays import Array, groups
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.table import Table

T = TypeVar("T", bound=Table)
R = TypeVar("R")

MAX_OPEN_FILES = 32
_OVERHEAD = 500
"""Bytes that a cached array costs beside its items."""
WHOLE = -1
"""In place of a chunk's number."""


class Chunking(NamedTuple):
    """A dataset. Its chunks are cached under `key` and their number."""

    key: tuple[Hashable, ...]
    size: int
    chunk_length: int
    dtype: np.dtype[Any]


class Cache:
    """Whatever was used longest ago goes first."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._lock = threading.RLock()
        self._tables: OrderedDict[tuple[str, Sector], Any] = OrderedDict()
        self._arrays: OrderedDict[Hashable, Array] = OrderedDict()
        self._used = 0
        self._discarded: set[Hashable] = set()
        """Files that were opened in vain."""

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

    def take(self, dataset: Chunking, chunk: Callable[[int], Array], places: Array) -> Array:
        """Many items of a dataset. If they cover it densely, and it fits, it is loaded whole."""
        dense = len(places) * dataset.chunk_length >= 2 * dataset.size
        if (dense and 2 * dataset.size * dataset.dtype.itemsize <= self.size) or (*dataset.key, WHOLE) in self._arrays:
            return chunk(WHOLE).take(places)
        numbers, offsets = np.divmod(places, dataset.chunk_length)
        items = np.empty(len(places), dataset.dtype)
        for number, group in groups(numbers):
            items[group] = chunk(number)[offsets[group]]
        return items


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
