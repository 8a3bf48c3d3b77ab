"""From a position to its bit, for kernels: "Finding a position" of docs/compact-format.md.

Proofs and probes do this for every move, so all that can be is worked out beforehand. The turns that make a hub state
least are its *choice*, and only a few dozen different choices occur. So a bit takes four look-ups and no branch:

    hub state                       ->   its orbit and its choice
    the choice, first wing state    ->   the row, and the one turn that leads to it
    that turn, second wing state    ->   the column
    the orbit, first wing's class   ->   where the matrix starts, and the length of its rows

Only the last depends on the table.
"""

from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.native.bits import Pointer, at, signed
from muehle.native.jit import inline
from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables
from muehle.tables.compact.index import index_of
from muehle.tables.compact.rings import TURNS
from muehle.tables.sector import Sector

STATES_BITS = 48
"""A position's *states* are those of its three rings, in 16 bits each."""
_LENGTH_BITS = 10
"""For the length of a row, which is at most 560."""


class Locator(NamedTuple):
    """What all tables of a variant share. States and classes are numbered as in tables/compact/states.py."""

    empty: int
    """The states of the empty board."""
    digits: Array
    """By point, what a stone of the other side adds to the states, and one of the mover takes away. Item 64 is 0."""
    digit_sums: Array
    """Byte tables for the sum of the digits of a bitboard."""
    class_of: Array
    """By state."""
    hubs: Array
    """By hub state: where its orbit starts in `matrices`, and where its choice starts in `rows`."""
    rows: Array
    """By choice and state, `row * TURNS + turn`."""
    columns: Array
    """By state and turn."""


@lru_cache(maxsize=4)
def locator_of(variant: Variant) -> Locator:
    index = index_of(variant)
    states, places = index.states, [divmod(bit, 8) for _, bit in sorted(index.rings.bit_of.items())]
    makes_least = states.images[:, : len(index.least_hub)] == index.least_hub
    choices, examples, choice_of = np.unique(makes_least.T, axis=0, return_index=True, return_inverse=True)
    rows = []
    for choice, hub in zip(choices, examples, strict=True):
        images = states.images[choice]
        turn = np.flatnonzero(choice)[images.argmin(axis=0)]
        rows.append(index.row_rank[index.stabiliser[hub], images.min(axis=0)] * TURNS + turn)
    orbit_of = np.unique(index.least_hub, return_inverse=True)[1]
    hubs = np.column_stack([orbit_of * len(states.members), choice_of.ravel() * len(states.rank)])
    digits = [3**place << 16 * ring for ring, place in places]
    return Locator(
        empty=sum(state << 16 * ring for ring, state in enumerate(states.empty.tolist())),
        digits=np.pad(np.array(digits, np.int64), (0, 65 - len(digits))),
        digit_sums=np.array(byte_tables(digits, add), np.int64),
        class_of=states.class_of.astype(np.uint8),
        hubs=hubs.astype(np.uint32, order="C"),
        rows=np.array(rows).astype(np.uint16, order="C"),
        columns=states.rank[states.images.T].astype(np.uint16, order="C"),
    )


def matrices_of(variant: Variant, sector: Sector, first_byte: int = 0) -> Array:
    """By hub orbit and row class, `the matrix's first bit << _LENGTH_BITS | the bits of a row, with its padding`.

    The table's bits are taken to stand at `first_byte` of an array.
    """
    index, stones = index_of(variant), (sector.mover_on_board, sector.other_on_board)
    hubs = np.unique(index.least_hub)
    hub_classes = index.states.class_of[hubs]
    row_bytes = index.row_bytes[index.states.third_classes(*stones)[hub_classes]]
    block_starts = index.block_starts(*stones)[:-1].reshape(-1, len(index.row_bytes))[hub_classes]
    starts = first_byte + block_starts + index.rows_before[hubs] * row_bytes
    matrices: Array = (8 * starts << _LENGTH_BITS | 8 * row_bytes).ravel()
    return matrices


@inline
def _item(array: Array, index: int) -> int:
    """Of an array of any shape, taken as flat."""
    return signed(at(array, index)[0])


@inline
def _digit_sum(locator: Locator, stones: int) -> int:
    sums = locator.digit_sums
    return _item(sums, stones & 255) + _item(sums, 256 + (stones >> 8 & 255)) + _item(sums, 512 + (stones >> 16))


@inline
def digit(locator: Locator, point: int) -> int:
    return _item(locator.digits, point)


@inline
def states_of(locator: Locator, mover: int, other: int) -> int:
    return locator.empty + _digit_sum(locator, other) - _digit_sum(locator, mover)


@inline
def locate(locator: Locator, matrices: Pointer, states: int) -> int:
    """The number of the position's bit in the table that has these `matrices`. Bits above the states are ignored."""
    hub, first, second = states & 0xFFFF, states >> 16 & 0xFFFF, states >> 32 & 0xFFFF
    # Sorting the wings by class exchanges twins where need be. Other wings are in order already.
    first |= _item(locator.class_of, first) << 16
    second |= _item(locator.class_of, second) << 16
    first, second = min(first, second), max(first, second)

    row_and_turn = _item(locator.rows, _item(locator.hubs, 2 * hub + 1) + (first & 0xFFFF))
    column = _item(locator.columns, (second & 0xFFFF) * TURNS + row_and_turn % TURNS)
    matrix = signed(matrices[_item(locator.hubs, 2 * hub) + (first >> 16)])
    return (matrix >> _LENGTH_BITS) + row_and_turn // TURNS * (matrix & (1 << _LENGTH_BITS) - 1) + column


@inline
def is_set(bits: Array, bit: int) -> bool:
    return _item(bits, bit >> 3) >> (bit & 7) & 1 == 1
