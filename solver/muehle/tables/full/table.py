"""Reading a full table's file."""

from collections.abc import Iterator

import numpy as np

from muehle.support.arrays import Array
from muehle.support.messages import Message
from muehle.tables.chunks import ChunkedDataset
from muehle.tables.full.layout import Layout, layout_of
from muehle.tables.header import Format
from muehle.tables.stats import Digest, TableStats
from muehle.tables.table import Table


class FullTable(Table):
    format = Format("muehle-table", 1)

    @property
    def value_names(self) -> tuple[str, ...]:
        return ("values",)

    @property
    def layout(self) -> Layout:
        return layout_of(self.variant)

    @property
    def columns(self) -> int:
        return self.layout.columns(self.sector)

    @property
    def entries(self) -> int:
        return self.layout.entries(self.sector)

    @property
    def values(self) -> ChunkedDataset:
        return self.dataset("values")

    def _points(self) -> str:
        return " ".join(self.layout.points)

    def _check_shape(self, dataset: ChunkedDataset) -> None:
        if dataset.name == "values" and (dataset.size != self.entries or dataset.width > 2):
            raise ValueError(Message("its values have the wrong size"))
        if dataset.name == "rows" and dataset.size * self.columns != self.entries:
            raise ValueError(Message("it has the wrong number of rows"))

    def _stats(self, draws: int, digest: str) -> TableStats:
        return TableStats(self.sector, tuple(self.whole("depth_counts").tolist()), draws, digest, self.entries)

    def _check_description(self) -> None:
        layout, stones = self.layout, self.sector.other_on_board
        with self._file.hdf5() as file:
            if file.attrs["symmetries"].tolist() != [list(symmetry) for symmetry in layout.symmetries]:
                raise ValueError(Message("its symmetries are not those of its rules"))
            if file.attrs["shape"].tolist() != [layout.row_count(stones), self.columns]:
                raise ValueError(Message("its shape is not that of its sector"))
        if self.has_values and not np.array_equal(self.whole("rows"), layout.rows(stones)):
            raise ValueError(Message("its rows are not those of the format"))

    def blocks(self, check_digest: bool = True) -> Iterator[tuple[int, Array]]:
        """Yield all values in bounded memory, each block with its first entry. The digest is checked after the last."""
        digest, step = Digest(), 64 * self.values.length
        for start in range(0, self.entries, step):
            digest.add(block := self.read("values", start, min(start + step, self.entries)))
            yield start, block
        if check_digest and str(digest) != self.stats.digest:
            raise self.damaged(Message("its values do not have the digest that it states"))
