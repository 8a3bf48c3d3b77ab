"""Which position each bit of a compact table stands for, as "The matrices" in docs/compact-format.md lists them.

The matrices with the same three classes form a *block*. They have the same columns and follow each other, so a block
is one tall matrix. A row fixes the stones on the hub and the first wing, and a column those on the second wing:

                              column_movers, column_others
                              0 1 2 3 4 5 6 7  8 9 padding
    row_movers, row_others    . . . . . . . .  . . 0 0 0 0 0 0      bytes start and start + 1
                              . . . . . . . .  . . 0 0 0 0 0 0      the next two
"""

from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from muehle.game.variant import Variant
from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables
from muehle.tables.compact.index import index_of
from muehle.tables.compact.rings import HUB, TURNS
from muehle.tables.sector import Sector

NOT_LOST = -1
"""The value that stands in place of the quiet plies of an entry that is not lost."""


class Block(NamedTuple):
    """A block, or some of its rows. Stones are public bitboards."""

    start: int
    """The index of the block's first byte in the dataset `lost`."""
    row_movers: Array
    row_others: Array
    row_weights: Array
    """The number of positions that an entry stands for, in each row."""
    column_movers: Array
    column_others: Array
    mirrored: bool
    """Whether exchanging twin wings leads to a block that is left out. An entry then stands for twice as many."""

    @property
    def row_bytes(self) -> int:
        return -(-len(self.column_movers) // 8)

    @property
    def entries(self) -> int:
        return len(self.row_movers) * len(self.column_movers)

    def bit(self, entry: int) -> int:
        """Return the table's bit for one of the block's entries, which are counted row by row without the padding."""
        row, column = divmod(entry, len(self.column_movers))
        return 8 * (self.start + row * self.row_bytes) + column

    def pieces(self, entries: int) -> list[Self]:
        """Cut the block into pieces of whole rows, with about so many `entries` in each."""
        step = max(1, entries // len(self.column_movers))
        return [
            self._replace(
                start=self.start + first * self.row_bytes,
                row_movers=self.row_movers[first : first + step],
                row_others=self.row_others[first : first + step],
                row_weights=self.row_weights[first : first + step],
            )
            for first in range(0, len(self.row_movers), step)
        ]


class Entries:
    """The blocks of all compact tables of a variant. Tables with the same classes share their rows."""

    def __init__(self, variant: Variant) -> None:
        self._index = index_of(variant)
        self._states, rings = self._index.states, self._index.rings
        to_public = [byte_tables([1 << point for point in points])[0] for points in rings.points]
        self._stones = [np.array(table, np.int32)[self._states.stones] for table in to_public]
        """The stones of each state as a public bitboard, indexed by ring, side and state."""
        self._rows: dict[tuple[int, int], tuple[Array, Array, Array]] = {}

    def blocks(self, sector: Sector) -> list[Block]:
        """List the blocks of a sector's table, in the order of its file."""
        states, blocks, start = self._states, [], 0
        third_classes = states.third_classes(sector.mover_on_board, sector.other_on_board)
        for hub_class, row_class in np.argwhere(third_classes >= 0).tolist():
            # The first wing's classes come before the second's, so this skips a block only if the two are twins.
            if row_class <= (column_class := int(third_classes[hub_class, row_class])):
                movers, others = self._stones[2].take(states.members[column_class], axis=1)
                mirrored = self._index.rings.twin_wings and row_class != column_class
                blocks.append(block := Block(start, *self._rows_of(hub_class, row_class), movers, others, mirrored))
                start += len(block.row_movers) * block.row_bytes
        return blocks

    def _rows_of(self, hub_class: int, row_class: int) -> tuple[Array, Array, Array]:
        if (hub_class, row_class) not in self._rows:
            states = self._states
            hubs, wings = states.members[hub_class], states.members[row_class]
            hubs = hubs[states.is_least[hubs]]
            # These three arrays are indexed by turn, hub state and wing state.
            keeps_hub = (states.images[:, hubs] == hubs)[:, :, None]
            lessens_wing = (states.images[:, wings] < wings)[:, None, :]
            keeps_wing = (states.images[:, wings] == wings)[:, None, :]
            hub, wing = np.nonzero(~(keeps_hub & lessens_wing).any(axis=0))
            weights = TURNS // (keeps_hub & keeps_wing).sum(axis=0)[hub, wing]
            movers, others = self._stones[HUB].take(hubs[hub], axis=1) | self._stones[1].take(wings[wing], axis=1)
            self._rows[hub_class, row_class] = movers, others, weights.astype(np.uint8)
        return self._rows[hub_class, row_class]


@lru_cache(maxsize=2)
def entries_of(variant: Variant) -> Entries:
    return Entries(variant)


def stones_at(blocks: list[Block], bit: int) -> tuple[int, int] | None:
    """Return the stones of the mover and the other side at one bit of a table, or None if the bit is padding."""
    block = blocks[bisect_right(blocks, bit >> 3, key=lambda block: block.start) - 1]
    row, column = divmod(bit - 8 * block.start, 8 * block.row_bytes)
    if column >= len(block.column_movers):
        return None
    return (
        int(block.row_movers[row] | block.column_movers[column]),
        int(block.row_others[row] | block.column_others[column]),
    )
