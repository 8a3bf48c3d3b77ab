"""The look-up tables by which kernels find a position's bit. They are built without Numba, and used in `locating.py`.

Proofs and probes find a bit for every move, so all that can be is worked out beforehand. The turns that make a hub
state least are its *choice*, and only a few dozen different choices occur. So a bit takes five look-ups and no branch:

    hub state                           ->   its choice, its orbit and its class
    the choice, first wing's state      ->   the row within its matrix, and the one turn that leads to it
    that turn, second wing's state      ->   the column
    the orbit, first wing's class       ->   the rows of the block that come before this matrix
    hub's class, first wing's class     ->   where the block starts, and the length of its rows

Only the last depends on the table. States, classes and blocks are as in `states.py` and `index.py`.
"""

from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.native.structs import Record, new_record, record_type
from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables
from muehle.tables.compact.index import index_of
from muehle.tables.compact.rings import RING_POINTS, TURNS
from muehle.tables.sector import Sector

STATES_BITS = 48
"""The bits that a position's *states* take: one integer has the states of its three rings, in 16 bits each."""
LENGTH_BITS = 10
"""The number of bits that hold the length of a row, which is at most 560."""
_RING_STATES, _RING_CLASSES = 3**RING_POINTS, 45
_MOST_CHOICES = 35
"""An upper bound on the number of different choices.

A choice is a coset of a subgroup of the eight turns, and no group of eight with two generators has more cosets.
"""

Locator = Record
LOCATOR = record_type(
    empty=np.int64,  # the states of the empty board
    digits=(np.int64, 65),  # by point, what a stone of the other side adds to the states; item 64 is 0
    digit_sums=(np.int64, 3 * 256),  # byte tables for the sum of the digits of a bitboard
    class_of=(np.uint8, 3 * _RING_STATES),
    hubs=(np.uint32, 4 * _RING_STATES),  # by hub state, its places in `rows`, `rows_before` and a table's blocks
    columns=(np.uint16, 3 * _RING_STATES * TURNS),  # by state and turn
    rows=(np.uint16, _MOST_CHOICES * 3 * _RING_STATES),  # by choice and state, `row * TURNS + turn`
    rows_before=(np.uint32, _RING_STATES * 3 * _RING_CLASSES),  # by hub orbit and class
)


class HubTables(NamedTuple):
    """The look-up tables that depend on the hub's state."""

    choice: Array
    """The number of each hub state's choice."""
    orbit: Array
    """The number of each hub state's orbit."""
    rows: Array
    """By choice and state, `row * TURNS + turn`."""
    rows_before: Array
    """By hub orbit and class, the rows of the block that come before the matrix."""


def hub_tables(variant: Variant) -> HubTables:
    index = index_of(variant)
    images = index.states.images
    makes_least = images[:, : len(index.least_hub)] == index.least_hub
    _, examples, choice_of = np.unique((1 << np.arange(TURNS)) @ makes_least, return_index=True, return_inverse=True)
    images_and_turns, rows = (images * TURNS + np.arange(TURNS)[:, None]).astype(np.int32), []
    first_items = (index.row_rank * TURNS).astype(np.uint16)
    for hub in examples:
        least = images_and_turns[makes_least[:, hub]].min(axis=0)
        rows.append(first_items[index.stabiliser[hub]].take(least // TURNS) | (least & TURNS - 1).astype(np.uint16))
    orbits, orbit_of = np.unique(index.least_hub, return_inverse=True)
    return HubTables(choice_of, orbit_of, np.array(rows), index.rows_before[orbits])


@lru_cache(maxsize=4)
def locator_of(variant: Variant) -> Locator:
    """Build the look-up tables that all compact tables of a variant share."""
    index, (choice_of, orbit_of, rows, rows_before) = index_of(variant), hub_tables(variant)
    states, places = index.states, [divmod(bit, 8) for _, bit in sorted(index.rings.bit_of.items())]
    classes, hub_classes = len(states.members), states.class_of[: len(orbit_of)]
    hubs = [choice_of * len(states.rank), orbit_of * classes, hub_classes * classes, np.zeros_like(orbit_of)]
    digits = [3**place << 16 * ring for ring, place in places]
    return new_record(
        LOCATOR,
        empty=sum(state << 16 * ring for ring, state in enumerate(states.empty.tolist())),
        digits=digits,
        digit_sums=byte_tables(digits, add),
        class_of=states.class_of,
        hubs=np.column_stack(hubs),
        columns=states.rank.astype(np.uint16).take(states.images).T,
        rows=rows,
        rows_before=rows_before,
    )


def blocks_of(variant: Variant, sector: Sector, first_byte: int = 0) -> Array:
    """List a table's blocks, each as `its first bit << LENGTH_BITS | the bits of one row, with its padding`.

    The table's bits are taken to stand at `first_byte` of an array.
    """
    index, stones = index_of(variant), (sector.mover_on_board, sector.other_on_board)
    row_bytes = index.row_bytes[index.states.third_classes(*stones)].ravel()
    blocks: Array = 8 * (first_byte + index.block_starts(*stones)[:-1]) << LENGTH_BITS | 8 * row_bytes
    return blocks
