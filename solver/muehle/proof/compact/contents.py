"""A compact table's datasets in memory: whether they fit together, and the quiet plies that they hold.

A query finds one position's quiet plies by counting bits. This module reads the lists from end to end, with code of
its own.
"""

import numpy as np

from muehle.proof.compact.blocks import Block
from muehle.support.arrays import Array
from muehle.tables.compact.quiet import COMMON_COUNTS, LISTS, SEGMENT_BYTES
from muehle.tables.compact.table import CompactTable


def ones(data: Array) -> int:
    """Count the bits that are set in an array of bytes."""
    whole = len(data) // 8 * 8
    return int(np.bitwise_count(data[:whole].view(np.uint64)).sum()) + int.from_bytes(data[whole:].data).bit_count()


class Contents:
    def __init__(self, table: CompactTable) -> None:
        datasets = {name: table.whole(name) for name in table.value_names}
        self.lost = datasets["lost"]
        self._lists = {name: datasets[name] for name in LISTS if name in datasets}
        self._starts = datasets["starts"].reshape(-1, len(LISTS)).tolist() if self._lists else []

    @property
    def segments(self) -> int:
        """The number of segments that have quiet plies stored, which is 0 if the mover can make no quiet move."""
        return len(self._starts)

    def fault(self, blocks: list[Block]) -> str | None:
        """Describe a way in which the datasets break the format, or return None. The values are not judged."""
        for block in blocks:
            last_bytes = self.lost[block.start :][block.row_bytes - 1 :: block.row_bytes][: len(block.row_movers)]
            if (used := len(block.column_movers) % 8) and (last_bytes >> used).any():
                return "a padding bit of its dataset lost is set"
        return self._fault_in_lists()

    def _fault_in_lists(self) -> str | None:
        """Check that each part of a list is as long as the list before it says, and starts where the last ended."""
        ends = dict.fromkeys(self._lists, 0)
        for segment, starts in enumerate(self._starts):
            items = ones(self._bits_of(segment))
            for name, start in zip(LISTS, starts, strict=True):
                end = start + (items if name == "rest" else -(-items // 8))
                if start != ends[name] or end > len(self._lists[name]):
                    return f"its dataset {name} does not have an item for each loss that needs one"
                ends[name] = end
                if name != "rest":
                    if items % 8 and self._lists[name][end - 1] >> items % 8:
                        return f"a padding bit of its dataset {name} is set"
                    items = ones(self._lists[name][start:end])
        for name, data in self._lists.items():
            if len(data) != max(ends[name], 1) or data[ends[name] :].any():
                return f"its dataset {name} has items that belong to no loss"
        return None

    def unpack_plies(self, segment: int, plies: Array) -> None:
        """Write the quiet plies of a segment's losses into `plies`, which has an item for each bit of the table.

        A list that is too short is read as if zeros followed. `fault` reports that, and the proof can go on.
        """
        *starts, rest_start = self._starts[segment]
        plies = plies[8 * SEGMENT_BYTES * segment :]
        pending = np.flatnonzero(np.unpackbits(self._bits_of(segment), bitorder="little").view(bool))
        for count, name, start in zip(COMMON_COUNTS, LISTS, starts, strict=False):
            plies[pending] = count
            part = self._lists[name][start:][: -(-len(pending) // 8)]
            differs = np.flatnonzero(np.unpackbits(part, bitorder="little")[: len(pending)].view(bool))
            pending = pending[differs]
        rest = self._lists["rest"][rest_start:][: len(pending)]
        plies[pending] = np.pad(rest, (0, len(pending) - len(rest)))

    def _bits_of(self, segment: int) -> Array:
        return self.lost[segment * SEGMENT_BYTES : (segment + 1) * SEGMENT_BYTES]
