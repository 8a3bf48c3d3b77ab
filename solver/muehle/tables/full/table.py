"""Reading a full table's file."""

from collections.abc import Callable, Iterator

import numpy as np

from muehle.support.arrays import Array
from muehle.support.language import Message
from muehle.tables.chunks import ChunkedDataset, PackedRun
from muehle.tables.full.layout import layout_of
from muehle.tables.header import Format, get_text
from muehle.tables.stats import Digest, TableStats
from muehle.tables.table import Table


class FullTable(Table):
    format = Format("muehle-table", 1)

    def _open_datasets(self) -> dict[str, ChunkedDataset]:
        self.layout = layout_of(self.variant)
        self.columns, self.entries = self.layout.columns(self.sector), self.layout.entries(self.sector)
        if get_text(self._file, "points").split() != list(self.layout.points):
            raise ValueError(Message("its point order is not that of the format"))
        if not self.has_values:
            return {}
        self._values = ChunkedDataset(self._file["values"])
        self.width, self.chunk_length = self._values.dtype.itemsize, self._values.length
        if self._values.size != self.entries or self.width > 2:
            raise ValueError(Message("its values have the wrong size"))
        return {"values": self._values}

    def _read_stats(self) -> TableStats:
        counts = tuple(self.whole("depth_counts").tolist())
        draws, digest = int(self._file.attrs["draws"]), get_text(self._file, "digest")
        return TableStats(self.sector, counts, draws, digest, self.entries)

    def _check_contents(self, between_blocks: Callable[[], object]) -> None:
        layout, attributes = self.layout, dict(self._file.attrs)
        if attributes["symmetries"].tolist() != [list(symmetry) for symmetry in layout.symmetries]:
            raise ValueError(Message("its symmetries are not those of its rules"))
        if attributes["shape"].tolist() != [layout.row_count(self.sector.other_on_board), self.columns]:
            raise ValueError(Message("its shape is not that of its sector"))
        if self.has_values:
            if not np.array_equal(self.rows(), layout.rows(self.sector.other_on_board)):
                raise ValueError(Message("its rows are not those of the format"))
            for _ in self.blocks():
                between_blocks()

    def rows(self) -> Array:
        """The other side's stones in each row."""
        rows = self.whole("rows")
        if len(rows) * self.columns != self.entries:
            raise self.damaged(Message("it has the wrong number of rows"))
        return rows

    def packed_run(self, first: int, last: int) -> PackedRun:
        """Some chunks of the values as they are stored, unchecked."""
        with self._reading():
            return self._values.packed_run(first, last)

    def inflate(self, packed: memoryview) -> Array:
        with self._reading():
            return self._values.inflate(packed)

    def load(self, check_digest: bool = True) -> Array:
        values = np.empty(self.entries, f"u{self.width}")
        for start, block in self.blocks(check_digest):
            values[start : start + len(block)] = block
        return values

    def blocks(self, check_digest: bool = True) -> Iterator[tuple[int, Array]]:
        """All values in bounded memory, as (first entry, values). The digest is checked after the last block."""
        digest, step = Digest(), 64 * self.chunk_length
        for start in range(0, self.entries, step):
            block = np.empty(min(step, self.entries - start), f"u{self.width}")
            with self._reading():
                self._values.read(start, block)
            digest.add(block)
            yield start, block
        if check_digest and str(digest) != self.stats.digest:
            raise self.damaged(Message("its values do not have the digest that it states"))
