"""Reading a compact table's file."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from muehle.game.variant import Variant
from muehle.support.arrays import Array, groups
from muehle.support.messages import Message
from muehle.tables.chunks import ChunkedDataset
from muehle.tables.compact.index import index_of
from muehle.tables.compact.quiet import LISTS, SEGMENT_BYTES, many_quiet_plies
from muehle.tables.compact.rings import Rings, rings_of
from muehle.tables.entries import entries
from muehle.tables.header import Format
from muehle.tables.sector import Sector, after_sliding
from muehle.tables.stats import TableStats
from muehle.tables.table import Table

_WIDTHS = (
    dict.fromkeys(("lost", *LISTS), (1,))
    | dict.fromkeys(("starts", "quiet_wins", "quiet_losses"), (8,))
    | {"rest": (1, 2)}
)
"""The bytes that an item of each dataset may have."""


def dataset_names(variant: Variant, sector: Sector) -> tuple[str, ...]:
    """Name the datasets of a table's values, in the order of its digest.

    Where the mover has no quiet move, no quiet plies are stored.
    """
    return ("lost", *LISTS, "starts") if after_sliding(variant, sector) else ("lost",)


@lru_cache(maxsize=16)
def ring_attributes(rings: Rings) -> tuple[str, dict[str, Any]]:
    """Return the text of the attribute `points`, and by name the other attributes that describe the rings."""
    order = [point for points in rings.points for point in points]
    return " ".join(rings.board.points[point] for point in order), {
        "rings": np.array([len(points) for points in rings.points], np.int64),
        "turns": np.array([[order.index(turn[point]) for point in order] for turn in rings.turns], np.uint8),
        "twin_wings": np.int64(rings.twin_wings),
    }


class CompactTable(Table):
    format = Format("muehle-compact-table", 1)

    @property
    def value_names(self) -> tuple[str, ...]:
        return dataset_names(self.variant, self.sector)

    @cached_property
    def block_starts(self) -> Array:
        return index_of(self.variant).block_starts(*self.sector[:2])

    @property
    def size(self) -> int:
        """The number of bytes in `lost`."""
        return int(self.block_starts[-1])

    def quiet_plies(self, bits: Array) -> Array:
        """Look up the quiet plies of the lost positions that have these bits, for a pass over much of the table."""
        quiet, (segments, places) = np.zeros(len(bits), np.int32), np.divmod(bits, 8 * SEGMENT_BYTES)
        for segment, group in groups(segments) if "starts" in self.value_names else ():
            quiet[group] = many_quiet_plies(self.read, segment, places[group])
        return quiet

    def _points(self) -> str:
        return ring_attributes(rings_of(self.variant))[0]

    def _check_shape(self, dataset: ChunkedDataset) -> None:
        if dataset.width not in _WIDTHS[dataset.name]:
            raise ValueError(Message("its dataset {name} has items of the wrong size", name=dataset.name))
        if dataset.name == "lost" and dataset.size != self.size:
            raise ValueError(Message("its bits have the wrong size"))
        if dataset.name == "starts" and dataset.size != -(-self.size // SEGMENT_BYTES) * len(LISTS):
            raise ValueError(Message("its quiet plies have the wrong size"))

    def _stats(self, draws: int, digest: str) -> TableStats:
        wins, losses = (tuple(self.whole(name).tolist()) for name in ("quiet_wins", "quiet_losses"))
        return TableStats(self.sector, (), draws, digest, entries(self.variant, self.sector), wins, losses)

    def _check_description(self) -> None:
        with self._file.hdf5() as file:
            for name, value in ring_attributes(rings_of(self.variant))[1].items():
                if not np.array_equal(file.attrs[name], value):
                    raise ValueError(Message("its attribute {name} is not that of its rules", name=name))
