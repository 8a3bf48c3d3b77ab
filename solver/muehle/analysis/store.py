"""Open tables and inflated chunks, both within bounds, for any number of threads."""

import threading
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Callable
from functools import partial

import numpy as np

from muehle.errors import DamagedTableError
from muehle.game.position import Sides
from muehle.game.value import Value
from muehle.tables.codes import Array, dtype_of, value_of
from muehle.tables.folder import Folder
from muehle.tables.reader import Table
from muehle.tables.sector import Sector

MAX_OPEN_FILES = 32
_WHOLE = -1
_OVERHEAD = 500
"""Bytes that a cached array costs beside its items."""


class _Shape:
    """What a probe needs to know of a table, even after its file has been closed."""

    def __init__(self, table: Table, rows: Array) -> None:
        self.rows, self.columns, self.entries = rows.data, table.columns, table.entries
        self.width, self.chunk_length = table.width, table.chunk_length


class Store:
    def __init__(self, folder: Folder, cache_bytes: int) -> None:
        self._folder, self._layout, self._cache_bytes = folder, folder.layout, cache_bytes
        self._lock = threading.RLock()
        self._tables: OrderedDict[Sector, Table] = OrderedDict()
        self._shapes: dict[tuple[int, ...], _Shape] = {}
        self._rows: dict[int, Array] = {}
        self._arrays: OrderedDict[tuple[tuple[int, ...], int], Array] = OrderedDict()
        self._cached_bytes = 0

    def close(self) -> None:
        with self._lock:
            while self._tables:
                self._tables.popitem()[1].close()
            self._arrays.clear()
            self._shapes.clear()
            self._cached_bytes = 0

    def value(self, sides: Sides) -> Value:
        """The stored value of a position that has a table."""
        mover, other, mover_in_hand, other_in_hand = sides
        sector = mover.bit_count(), other.bit_count(), mover_in_hand, other_in_hand
        shape = self._shapes.get(sector) or self._shape(Sector(*sector))
        row, column = self._layout.locate(mover, other)
        chunk, offset = divmod(bisect_left(shape.rows, row) * shape.columns + column, shape.chunk_length)
        values = self._array(sector, chunk)
        return value_of(values.item(offset), values.itemsize)

    def value_at(self, sector: Sector, entry: int) -> Value:
        codes = self.codes(sector, np.array([entry]))
        return value_of(codes.item(), codes.itemsize)

    def codes(self, sector: Sector, entries: Array) -> Array:
        """The codes at many entries of one table. A table that they cover densely is loaded whole, if it fits."""
        shape = self._shapes.get(sector) or self._shape(sector)
        dense = len(entries) * shape.chunk_length >= 2 * shape.entries
        if (sector, _WHOLE) in self._arrays or (dense and 2 * shape.entries * shape.width <= self._cache_bytes):
            return self._array(sector, _WHOLE).take(entries)
        chunks, offsets = np.divmod(entries, shape.chunk_length)
        codes, order = np.empty(len(entries), dtype_of(shape.width)), np.argsort(chunks)
        for group in np.split(order, np.flatnonzero(np.diff(chunks[order])) + 1):
            codes[group] = self._array(sector, int(chunks[group[0]]))[offsets[group]]
        return codes

    def _shape(self, sector: Sector) -> _Shape:
        with self._lock:
            table = self._table(sector)
            if sector.other_on_board not in self._rows:
                self._rows[sector.other_on_board] = self._reading(sector, table.rows)
            shape = self._shapes[sector] = _Shape(table, self._rows[sector.other_on_board])
            return shape

    def _table(self, sector: Sector) -> Table:
        if sector not in self._tables:
            self._tables[sector] = self._folder.open_values(sector)
            if len(self._tables) > MAX_OPEN_FILES:
                self._tables.popitem(last=False)[1].close()
        self._tables.move_to_end(sector)
        return self._tables[sector]

    def _reading(self, sector: Sector, read: Callable[[], Array]) -> Array:
        try:
            return read()
        except DamagedTableError:
            self._tables.pop(sector).close()  # so that a repaired file is picked up
            raise

    def _array(self, counts: tuple[int, ...], chunk: int) -> Array:
        key = counts, chunk
        with self._lock:
            if (array := self._arrays.get(key)) is not None:
                self._arrays.move_to_end(key)
                return array
            table = self._table(sector := Sector(*counts))
            array = self._arrays[key] = self._reading(
                sector, table.load if chunk == _WHOLE else partial(table.chunk, chunk)
            )
            self._cached_bytes += array.nbytes + _OVERHEAD
            while self._cached_bytes > self._cache_bytes:
                self._cached_bytes -= self._arrays.popitem(last=False)[1].nbytes + _OVERHEAD
            return array
