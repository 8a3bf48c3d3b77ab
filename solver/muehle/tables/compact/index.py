"""Where a position's bit stands in a compact table. docs/compact-format.md has the definition.

A table is a list of bit matrices, one for each hub state (the least of its orbit) and each way to share the remaining
stones between the wings. A matrix has a row for each state of the first wing and a column for each of the second.
Where the hub state has a symmetry of its own, the rows that it makes redundant are left out.
"""

from functools import cached_property, lru_cache

import numpy as np

from muehle.game.variant import Variant
from muehle.support.arrays import Array, groups
from muehle.tables.bit_tables import byte_tables
from muehle.tables.compact.rings import TURNS, rings_of
from muehle.tables.compact.states import states_of


class Index:
    """The arrays that lead from a position to its bit, which all compact tables of a variant share."""

    def __init__(self, variant: Variant) -> None:
        self.rings = rings_of(variant)
        self.states = states = states_of(self.rings)
        self.row_bytes: Array = (states.class_sizes + 7) // 8
        """The bytes in one row of a matrix, indexed by the class of its columns."""
        hubs = np.flatnonzero(states.class_of < states.hub_classes)
        self.least_hub: Array = states.images[:, hubs].min(axis=0)
        leads_there = states.images[:, hubs] == self.least_hub
        self.hub_turn: Array = leads_there.argmax(axis=0)
        """A turn that takes each hub state to the least state of its orbit."""

        # A least hub state's stabiliser is the set of turns that leave it as it is. Only a few different ones occur.
        masks, inverse = np.unique((1 << np.arange(TURNS)) @ leads_there[:, self.least_hub], return_inverse=True)
        self.stabiliser: Array = inverse
        fixing = masks[:, None] >> np.arange(TURNS) & 1 == 1
        self.row_turn: Array = np.array(
            [np.flatnonzero(turns)[states.images[turns].argmin(axis=0)] for turns in fixing]
        )
        """The turn of a stabiliser that makes a wing state least, indexed by stabiliser and state.

        Only a state whose turn is 0, the identity, has a row.
        """
        self.row_rank: Array = np.zeros_like(self.row_turn)
        """The row within its matrix of each wing state that has one, indexed by stabiliser and state."""
        self.row_counts: Array = np.zeros((len(masks), len(states.members)), np.int64)
        """The number of rows in a matrix, indexed by its hub state's stabiliser and the class of its rows."""
        for number, members in enumerate(states.members):
            so_far = np.cumsum(self.row_turn[:, members] == 0, axis=1)
            self.row_rank[:, members], self.row_counts[:, number] = so_far - 1, so_far[:, -1]

        # A block is all matrices with the same three classes.
        self.rows_before: Array = np.zeros((len(hubs), len(states.members)), np.int32)
        """The number of rows that come before a matrix in its block, indexed by least hub state and row class."""
        self._block_rows = np.zeros((states.hub_classes, len(states.members)), np.int64)
        for number, members in enumerate(states.members[: states.hub_classes]):
            least = members[states.is_least[members]]
            rows = self.row_counts[self.stabiliser[least]]
            self.rows_before[least], self._block_rows[number] = np.cumsum(rows, axis=0) - rows, rows.sum(axis=0)

    def block_starts(self, movers: int, others: int) -> Array:
        """List the first byte of each block, in the table with `movers` and `others` stones on the board.

        The list is flat, ordered by hub class and then by row class. One more item at its end is the table's size.
        """
        columns = self.states.third_classes(movers, others)
        sizes = self._block_rows * self.row_bytes[columns] * (np.arange(columns.shape[1]) <= columns)
        return np.append(0, np.cumsum(sizes))

    def block_states(self, movers: int, others: int, block: int) -> tuple[Array, Array, Array]:
        """Return the states of a block: those of the hub and of the first wing in each row, and that of each column."""
        states, (hub_class, row_class) = self.states, divmod(block, len(self.states.members))
        column_class = states.third_classes(movers, others)[hub_class, row_class]
        hubs, rows, columns = (states.members[n] for n in (hub_class, row_class, column_class))
        hubs = hubs[states.is_least[hubs]]
        hub_of_row, state_of_row = np.nonzero(self.row_turn[:, rows][self.stabiliser[hubs]] == 0)
        return hubs[hub_of_row], rows[state_of_row], columns

    @cached_property
    def public_stones(self) -> Array:
        """The public bitboard that a state stands for, indexed by ring, side (0 is the mover) and state."""
        tables = np.array([byte_tables([1 << p for p in ring], size=1)[0] for ring in self.rings.points], np.uint32)
        return tables[:, self.states.stones]

    def stones_at(self, movers: int, others: int, bits: Array) -> tuple[Array, Array, Array]:
        """Return the `bits` that are not padding, and both sides' stones there, the mover's first."""
        starts, found = self.block_starts(movers, others), np.full((3, len(bits)), -1)
        for block, group in groups(np.searchsorted(starts, bits >> 3, side="right") - 1):
            hubs, rows, columns = self.block_states(movers, others, block)
            row, column = np.divmod(bits[group] - 8 * starts[block], 8 * -(-len(columns) // 8))
            found[:, group] = hubs[row], rows[row], np.append(columns, np.full(7, -1))[column]
        real = found[2] >= 0
        in_rings = [stones[:, state] for stones, state in zip(self.public_stones, found[:, real], strict=True)]
        mover, other = np.bitwise_or.reduce(in_rings)
        return bits[real], mover, other


@lru_cache(maxsize=16)
def index_of(variant: Variant) -> Index:
    return Index(variant)
