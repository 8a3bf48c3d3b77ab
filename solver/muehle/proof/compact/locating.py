"""From a position to its bit, for kernels: "Finding a position" of docs/compact-format.md.

It uses the look-up tables of tables/compact/index.py, as probes do, in narrow types that keep them in the cache.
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


class Locator(NamedTuple):
    """The arrays from `class_of` on are those of `Index` and `States`."""

    empty: int
    """The three rings' states on an empty board, in 16 bits each."""
    digit_sums: Array
    """Byte tables for what stones change in that: the other side's add so much, and the mover's take it away."""
    class_of: Array
    rank: Array
    images: Array
    least_hub: Array
    hub_turn: Array
    stabiliser: Array
    row_turn: Array
    row_rank: Array
    rows_before: Array
    row_bytes: Array


@lru_cache(maxsize=4)
def locator_of(variant: Variant) -> Locator:
    index = index_of(variant)
    states, places = index.states, [divmod(bit, 8) for _, bit in sorted(index.rings.bit_of.items())]
    return Locator(
        empty=sum(state << 16 * ring for ring, state in enumerate(states.empty.tolist())),
        digit_sums=np.array(byte_tables([3**digit << 16 * ring for ring, digit in places], add), np.int64),
        class_of=states.class_of.astype(np.uint8),
        rank=states.rank.astype(np.uint16),
        images=states.images.astype(np.uint16, order="C"),
        least_hub=index.least_hub.astype(np.uint16),
        hub_turn=index.hub_turn.astype(np.uint8),
        stabiliser=index.stabiliser.astype(np.uint8),
        row_turn=index.row_turn.astype(np.uint8, order="C"),
        row_rank=index.row_rank.astype(np.int16, order="C"),
        rows_before=index.rows_before.astype(np.uint16, order="C"),
        row_bytes=index.row_bytes.astype(np.uint8),
    )


@inline
def _item(array: Array, index: int) -> int:
    return signed(at(array, index)[0])


@inline
def _cell(matrix: Array, row: int, column: int) -> int:
    return _item(matrix, row * matrix.shape[1] + column)


@inline
def _digit_sum(locator: Locator, stones: int) -> int:
    sums = locator.digit_sums
    return _item(sums, stones & 255) + _item(sums, 256 + (stones >> 8 & 255)) + _item(sums, 512 + (stones >> 16))


@inline
def locate(locator: Locator, block_starts: Pointer, mover: int, other: int) -> int:
    """The number of the position's bit in the table that has these `block_starts`."""
    states = locator.empty + _digit_sum(locator, other) - _digit_sum(locator, mover)
    hub, first, second = states & 0xFFFF, states >> 16 & 0xFFFF, states >> 32
    first_class, second_class = _item(locator.class_of, first), _item(locator.class_of, second)
    row, column = (second, first) if first_class > second_class else (first, second)
    row_class, column_class = min(first_class, second_class), max(first_class, second_class)

    turn, hub = _item(locator.hub_turn, hub), _item(locator.least_hub, hub)
    row, column = _cell(locator.images, turn, row), _cell(locator.images, turn, column)
    stabiliser = _item(locator.stabiliser, hub)
    turn = _cell(locator.row_turn, stabiliser, row)
    if turn:
        row, column = _cell(locator.images, turn, row), _cell(locator.images, turn, column)

    start = signed(block_starts[_item(locator.class_of, hub) * len(locator.row_bytes) + row_class])
    rows = _cell(locator.rows_before, hub, row_class) + _cell(locator.row_rank, stabiliser, row)
    return 8 * (start + rows * _item(locator.row_bytes, column_class)) + _item(locator.rank, column)


@inline
def is_set(bits: Array, bit: int) -> bool:
    return _item(bits, bit >> 3) >> (bit & 7) & 1 == 1
