"""Reading a compact table's file."""

from collections.abc import Callable
from typing import Any

import numpy as np

from muehle.game.variant import Variant
from muehle.support.arrays import Array
from muehle.support.language import Message
from muehle.tables.chunks import ChunkedDataset
from muehle.tables.compact.index import index_of
from muehle.tables.compact.quiet import LISTS, SEGMENT_BYTES
from muehle.tables.compact.rings import Rings
from muehle.tables.full.layout import layout_of
from muehle.tables.header import Format, get_text
from muehle.tables.sector import Sector, after_sliding
from muehle.tables.stats import Digest, TableStats
from muehle.tables.table import Table


def dataset_names(variant: Variant, sector: Sector) -> tuple[str, ...]:
    """The datasets of a table's values, in the order of its digest. A mover who cannot slide has no quiet plies."""
    return ("lost", *LISTS, "starts") if after_sliding(variant, sector) else ("lost",)


def ring_attributes(rings: Rings) -> tuple[str, dict[str, Any]]:
    """The attribute `points`, and the others that describe the rings."""
    order = [point for points in rings.points for point in points]
    return " ".join(rings.board.points[point] for point in order), {
        "rings": np.array([len(points) for points in rings.points], np.int64),
        "turns": np.array([[order.index(turn[point]) for point in order] for turn in rings.turns], np.uint8),
        "twin_wings": np.int64(rings.twin_wings),
    }


class CompactTable(Table):
    format = Format("muehle-compact-table", 1)

    def _open_datasets(self) -> dict[str, ChunkedDataset]:
        self.index = index_of(self.variant)
        if get_text(self._file, "points") != ring_attributes(self.index.rings)[0]:
            raise ValueError(Message("its point order is not that of the format"))
        if not self.has_values:
            return {}
        datasets = {name: ChunkedDataset(self._file[name]) for name in dataset_names(self.variant, self.sector)}
        self.block_starts = self.index.block_starts(*self.sector[:2])
        self.size = int(self.block_starts[-1])
        """The bytes of `lost`."""
        self.chunk_lengths = {name: dataset.length for name, dataset in datasets.items()}
        if (datasets["lost"].size, datasets["lost"].dtype.itemsize) != (self.size, 1):
            raise ValueError(Message("its bits have the wrong size"))
        if "starts" in datasets and datasets["starts"].size != -(-self.size // SEGMENT_BYTES) * len(LISTS):
            raise ValueError(Message("its quiet plies have the wrong size"))
        return datasets

    def _read_stats(self) -> TableStats:
        wins, losses = (tuple(self.whole(name).tolist()) for name in ("quiet_wins", "quiet_losses"))
        draws, digest = int(self._file.attrs["draws"]), get_text(self._file, "digest")
        return TableStats(self.sector, (), draws, digest, layout_of(self.variant).entries(self.sector), wins, losses)

    def _check_contents(self, between_blocks: Callable[[], object]) -> None:
        for name, value in ring_attributes(self.index.rings)[1].items():
            if not np.array_equal(self._file.attrs[name], value):
                raise ValueError(Message("its attribute {name} is not that of its rules", name=name))
        digest = Digest()
        for dataset in self.datasets.values():
            for index, chunk in enumerate(dataset.chunks(0, dataset.chunk_count)):
                digest.add(chunk[: dataset.size - index * dataset.length])
                between_blocks()
        if self.has_values and str(digest) != self.stats.digest:
            raise ValueError(Message("its values do not have the digest that it states"))

    def read(self, name: str, start: int, stop: int, out: Array | None = None) -> Array:
        """Some items of a dataset."""
        with self._reading():
            dataset = self.datasets[name]
            if stop > dataset.size:
                raise ValueError(Message("its dataset {name} is too short", name=name))
            items = np.empty(stop - start, dataset.dtype) if out is None else out[: stop - start]
            dataset.read(start, items)
            return items
