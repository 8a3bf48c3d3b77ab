"""Reading single items of tables in plain Python, for the sampled check. It shares nothing with the compiled core."""

from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np

from muehle.support.arrays import Array
from muehle.support.messages import Message
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.stored_file import ReplacedError
from muehle.tables.table import Table

T = TypeVar("T", bound=Table)
_TABLES, _CHUNKS = 64, 1024
"""The number of tables, and of inflated chunks, that a reader keeps."""


class PlainReader(Generic[T]):
    def __init__(self, folder: Folder[T]) -> None:
        self._folder, self._variant = folder, folder.variant
        self._table, self._chunk = lru_cache(_TABLES)(self._open), lru_cache(_CHUNKS)(self._inflate)

    def _open(self, sector: Sector) -> T:
        with self._folder.open_values(sector) as table:
            for name in table.value_names:
                table.dataset(name)
        return table

    def _inflate(self, table: T, name: str, index: int) -> Array:
        dataset = table.dataset(name)
        start = index * dataset.length
        try:
            return table.read(name, start, max(start + 1, min(start + dataset.length, dataset.size)))
        except ReplacedError:
            raise table.damaged(Message("it has changed while it was read")) from None

    def _read(self, sector: Sector, name: str, start: int, stop: int) -> Array:
        """Return the items of a dataset from `start` up to `stop`."""
        table = self._table(sector)
        length = table.dataset(name).length
        parts = [self._chunk(table, name, index) for index in range(start // length, (stop - 1) // length + 1)]
        items = (parts[0] if len(parts) == 1 else np.concatenate(parts))[start % length :][: stop - start]
        if len(items) < stop - start:
            raise table.damaged(Message("its dataset {name} is too short", name=name))
        return items
