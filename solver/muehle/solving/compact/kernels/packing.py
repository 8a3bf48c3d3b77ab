"""Converting a set in memory to the bytes of a file, and back.

In memory, a wing's states are arranged by orbit and turn; in a file they stand in ascending order, which compresses
better and leaves out the repeats. Reordering whole rows is cheap, but reordering the bits within a row is not. So the
rows of a matrix in memory become the columns of the file:

    1. Take the bytes of eight of the file's columns, from whichever rows and turns they are in, into one word.
    2. Transpose the word's bits. Each byte now holds those eight columns for one of the file's rows.
    3. Copy each byte to its row.

Reading does the same backwards, and then restores the rows that a hub with a symmetry of its own lets the file omit.

In this module, a position's *count* is its quiet plies.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.native.arena import aligned
from muehle.native.bits import (
    Pointer,
    at,
    compress_word,
    load_word,
    lowest,
    opaque,
    popcount,
    prefetch,
    signed,
    store_word,
    words_at,
)
from muehle.native.jit import inline, kernel
from muehle.native.words import WORDS, Words, any_bit, load, look_up, repeat, store, transpose_bits
from muehle.solving.compact.kernels.geometry import COUNT, FIRST, PADDED, Geometry, Orbits, geometry_of, orbit_states
from muehle.solving.compact.kernels.matrices import Bits, Matrix, listed, size_of, start_of, width_of
from muehle.solving.compact.kernels.steps import add_words, fill, no_mask, turned_target
from muehle.support.arrays import Array
from muehle.tables.compact.index import index_of
from muehle.tables.compact.quiet import COMMON_COUNTS, SEGMENT_BYTES

_WORDS_AHEAD = 128
_NONE = 8
"""The value that stands for no byte, in place of a byte's number within a word."""
_LEVELS = 1 + len(COMMON_COUNTS)
"""The number of *levels*: the lost positions, those whose count is not 1, those whose count is not 3 either, etc."""


class FileOrder(NamedTuple):
    """The index of a file, in terms of memory. A *slot* is 8 * orbit + turn, with the orbit counted in its class.

    A *stabiliser* is the set of turns that leave a hub's state as it is. It decides which rows the file omits.
    """

    slots: Array
    """The slot of each row of the file, indexed by stabiliser, class and row.

    Stabiliser 0 omits no row, and so serves the file's columns too.
    """
    ranks: Array
    """The row of the file for each slot, or -1 if it has none, indexed by stabiliser, class and slot."""
    row_counts: Array
    """The number of rows in a matrix of the file, indexed by stabiliser and class."""
    stabilisers: Array
    """The number of each hub orbit's stabiliser, and the set of that stabiliser's turns."""
    rows_before: Array
    """The number of rows before a matrix in its block of the file, indexed by hub orbit and the file's row class."""
    picks: Array
    """The indices with which `look_up` moves one byte of each word, for each byte to take and byte to fill."""


@lru_cache(maxsize=4)
def file_order_of(variant: Variant) -> FileOrder:
    index, lookup = index_of(variant), geometry_of(variant).lookup
    states, (classes, images) = index.states, orbit_states(index.states)
    shape = 1 + len(index.row_turn), len(classes), 8 * int(classes[:, PADDED].max()) + 8
    slots, ranks, row_counts = np.full(shape, -1, np.int32), np.full(shape, -1, np.int32), np.zeros(shape[:2], np.int64)
    for stabiliser, has_row in enumerate([np.ones(len(states.rank), bool), *(index.row_turn == 0)]):
        rank_of = np.full(len(states.rank) + 1, -1)  # the last item is for the padding, whose state is -1
        for number, members in enumerate(states.members):
            rows, (_, _, padded, first) = members[has_row[members]], classes[number]
            rank_of[rows], row_counts[stabiliser, number] = np.arange(len(rows)), len(rows)
            slots[stabiliser, number, : len(rows)] = lookup.places[rows] & 0xFFFF
            ranks[stabiliser, number, : 8 * padded] = rank_of[images[:, first : first + padded].T.ravel()]
    hubs = images[0, : classes[states.hub_classes, FIRST]]
    stabilisers = np.column_stack([1 + index.stabiliser[hubs], lookup.turn_sets[hubs]])
    picks = np.full((_NONE + 1, 8, WORDS, 8), 255, np.uint8)
    for byte in range(8):
        picks[:_NONE, byte, :, byte] = np.arange(8)[:, None] + [0, 8, 0, 8]
    return FileOrder(slots, ranks, row_counts, stabilisers, index.rows_before[hubs], picks)


class PackingScratch(NamedTuple):
    """The matrices that one thread works in while it packs or unpacks."""

    levels: Array
    by_column: Array
    """A matrix on its way to or from the file, with a row for every eight columns of the file."""


def new_packing_scratch(orbits: Orbits) -> PackingScratch:
    words = int(orbits.classes[:, PADDED].max()) ** 2
    return PackingScratch(aligned(_LEVELS * words, np.int64).reshape(_LEVELS, -1), aligned(8 * words, np.uint8))


class _Place(NamedTuple):
    """The place and the size of a matrix in the file."""

    start: int
    rows: int
    row_bytes: int
    stabiliser: int


@inline
def _place_of(orbits: Orbits, order: FileOrder, block_starts: Array, matrix: Matrix) -> _Place:
    hub, row_class = orbits.classes[matrix.hub_class, FIRST] + matrix.hub, matrix.column_class
    stabiliser, row_bytes = order.stabilisers[hub, 0], (order.row_counts[0, matrix.row_class] + 7) >> 3
    start = (
        block_starts[matrix.hub_class * len(orbits.classes) + row_class] + order.rows_before[hub, row_class] * row_bytes
    )
    return _Place(start, order.row_counts[stabiliser, row_class], row_bytes, stabiliser)


@inline
def _gather_bytes(order: FileOrder, source: Pointer, width: int, slots: Pointer, out: Pointer) -> None:
    """Write a row of words whose byte k comes from `slots[k]`: 8 * a row of `source` + a byte, or -1 for zeros."""

    def part(byte: int) -> tuple[Pointer, Words]:
        slot = signed(slots[byte])
        return at(source, max(slot >> 3, 0) * width), load(
            order.picks, ((slot & 7 if slot >= 0 else _NONE) * 8 + byte) * 32
        )

    parts, column = (part(0), part(1), part(2), part(3), part(4), part(5), part(6), part(7)), 0
    while column < width:
        words = repeat(0)
        for byte in range(8):
            words |= look_up(load(parts[byte][0], column), parts[byte][1])
        store(out, column, words)
        column = opaque(column + WORDS)


@inline
def _row_of(table: Array, stabiliser: int, wing_class: int) -> Pointer:
    return at(table, (stabiliser * table.shape[1] + wing_class) * table.shape[2])


@inline
def _transpose_each(words: Pointer, size: int) -> None:
    for index in range(0, size, WORDS):
        store(words, index, transpose_bits(load(words, index)))


@inline
def _pack_matrix(
    order: FileOrder, matrix: Matrix, width: int, place: _Place, words: Pointer, out: Pointer, scratch: PackingScratch
) -> None:
    by_column, columns = words_at(scratch.by_column.ctypes.data), _row_of(order.slots, 0, matrix.row_class)
    for byte in range(place.row_bytes):
        _gather_bytes(order, words, width, at(columns, 8 * byte), at(by_column, byte * width))
    _transpose_each(by_column, place.row_bytes * width)
    rows = _row_of(order.slots, place.stabiliser, matrix.column_class)
    for row in range(place.rows):
        source, target = at(scratch.by_column, rows[row]), at(out, row * place.row_bytes)
        for byte in range(place.row_bytes):
            target[byte] = source[8 * width * byte]


@inline
def _split_by_count(lost: Bits, planes: Array, start: int, size: int, levels: Array) -> int:
    """Fill the `levels` of one matrix, and return how many of them are not empty."""
    last = _LEVELS if len(planes) else 1
    filled, stride = 0, levels.shape[1]
    for index in range(0, size, WORDS):
        prefetch(lost.kept, start + index + _WORDS_AHEAD)
        words, high = load(lost.kept, start + index) ^ repeat(lost.flip), repeat(0)
        for bit in range(len(planes)):
            prefetch(words_at(planes[bit]), start + index + _WORDS_AHEAD)
        for bit in range(3, len(planes)):  # the common counts have none of these bits
            high |= load(words_at(planes[bit]), start + index)
        for level in range(last):
            if level:
                differs = high
                for bit in range(3):
                    plane = load(words_at(planes[bit]), start + index) if bit < len(planes) else repeat(0)
                    differs |= plane ^ repeat(-(COMMON_COUNTS[level - 1] >> bit & 1))
                words &= differs
            store(levels, level * stride + index, words)
            filled = max(filled, (level + 1) * any_bit(words))
    return filled


@inline
def _list_counts(
    order: FileOrder, matrix: Matrix, width: int, place: _Place, bits: Pointer, planes: Array, start: int, out: Pointer
) -> int:
    """List the counts of the positions that have a bit in the packed matrix `bits`, and return how many there are."""
    rows, columns = (
        _row_of(order.slots, place.stabiliser, matrix.column_class),
        _row_of(order.slots, 0, matrix.row_class),
    )
    listed = 0
    for row in range(place.rows):
        for first in range(0, place.row_bytes, 8):
            word = load_word(bits, row * place.row_bytes + first)
            word &= -1 if first + 8 <= place.row_bytes else (1 << 8 * (place.row_bytes - first)) - 1
            while word:
                column = signed(columns[8 * first + lowest(word)])
                index, bit, count = (
                    start + (column >> 3) * width + (rows[row] >> 3),
                    8 * (column & 7) + (rows[row] & 7),
                    0,
                )
                for plane in range(len(planes)):
                    count |= (words_at(planes[plane])[index] >> bit & 1) << plane
                out[listed] = count
                word, listed = word & word - 1, listed + 1
    return listed


class Packed(NamedTuple):
    """A table's bits in the order of its file."""

    block_starts: Array
    levels: tuple[Array, ...]


@kernel
def pack(
    orbits: Orbits,
    order: FileOrder,
    lost: Bits,
    planes: Array,
    matrices: Array,
    out: Packed,
    rest: Array,
    scratch: PackingScratch,
) -> int:
    """Write these matrices of each level, and list the counts of the last level in `rest`. Return how many it lists.

    `planes` has the address of a set for each bit of the counts, lowest first. Without any, only the losses are
    written.
    """
    count = 0
    for index in range(len(matrices)):
        matrix = listed(matrices, index)
        start, width = start_of(orbits, lost.starts, matrix), width_of(orbits, matrix)
        place = _place_of(orbits, order, out.block_starts, matrix)
        filled = _split_by_count(lost, planes, start, size_of(orbits, matrix), scratch.levels)
        for level in range(_LEVELS if len(planes) else 1):
            if level < filled:
                words = at(scratch.levels, level * scratch.levels.shape[1])
                _pack_matrix(order, matrix, width, place, words, at(out.levels[level], place.start), scratch)
            else:
                out.levels[level][place.start : place.start + place.rows * place.row_bytes] = 0
        if filled == _LEVELS:
            count += _list_counts(
                order, matrix, width, place, at(out.levels[-1], place.start), planes, start, at(rest, count)
            )
    return count


@kernel
def squeeze(bits: Array, among: Array, out: Array, lengths: Array) -> int:
    """Copy to `out` the `bits` that stand where `among` has a bit set. Each segment's part starts on a whole byte.

    Both inputs must have zeros behind their end. Store each part's length in bits in `lengths`, and return the number
    of bytes written.
    """
    written = 0
    for segment in range(len(lengths)):
        first, waiting, count = written, 0, 0
        for index in range(segment * SEGMENT_BYTES, min((segment + 1) * SEGMENT_BYTES, len(among)), 8):
            mask = load_word(among, index)
            if not mask:
                continue
            more, length = compress_word(load_word(bits, index), mask), popcount(mask)
            waiting |= more << count
            store_word(out, written, waiting)
            if count + length >= 64:  # the word is full, and what did not fit starts the next
                written, waiting = written + 8, signed(np.uint64(more) >> np.uint64(1) >> np.uint64(63 - count))
            count = (count + length) & 63
        store_word(out, written, waiting)
        lengths[segment] = 8 * (written - first) + count
        written += (count + 7) >> 3
    return written


@kernel
def unpack(
    geometry: Geometry,
    order: FileOrder,
    block_starts: Array,
    data: Array,
    matrices: Array,
    out: Bits,
    scratch: PackingScratch,
) -> None:
    """Fill these matrices of `out` from `data`, which holds the file's whole dataset `lost`."""
    orbits, by_column = geometry.orbits, words_at(scratch.by_column.ctypes.data)
    for index in range(len(matrices)):
        matrix = listed(matrices, index)
        place, width, size = (
            _place_of(orbits, order, block_starts, matrix),
            width_of(orbits, matrix),
            size_of(orbits, matrix),
        )
        rows, columns = (
            _row_of(order.ranks, place.stabiliser, matrix.column_class),
            _row_of(order.ranks, 0, matrix.row_class),
        )
        fill(by_column, place.row_bytes * width, 0)
        for slot in range(8 * width):
            if rows[slot] >= 0:
                source, target = at(data, place.start + rows[slot] * place.row_bytes), at(scratch.by_column, slot)
                for byte in range(place.row_bytes):
                    target[8 * width * byte] = source[byte]
        _transpose_each(by_column, place.row_bytes * width)
        words = at(out.kept, start_of(orbits, out.starts, matrix))
        for row in range(orbits.classes[matrix.row_class, COUNT]):
            _gather_bytes(order, by_column, width, at(columns, 8 * row), at(words, row * width))
        turns = order.stabilisers[orbits.classes[matrix.hub_class, FIRST] + matrix.hub, 1] & ~1
        while turns:
            itself = turned_target(geometry.wing, words, 0, lowest(turns))
            add_words(itself, 0, 0, itself.byte_order, size, words, no_mask(words))
            turns &= turns - 1
