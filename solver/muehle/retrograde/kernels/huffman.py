"""A deflate encoder (RFC 1951) that uses Huffman codes alone.

Depths repeat too irregularly for string matching to pay, so on all but monotonous chunks this is as small as ISA-L's
output, and several times as fast. Any inflater reads it.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import Pointer, at, signed, store_word
from muehle.native.jit import inline, kernel
from muehle.tables.chunks import CHUNK_BYTES
from muehle.tables.codes import Array

_END = 256
_SYMBOLS = 257
_LONGEST = 14
"""Four codes then fit into a word, behind the seven bits that may be waiting."""


class HuffmanRoom(NamedTuple):
    """One thread's scratch."""

    counts: Array
    order: Array
    weights: Array
    parents: Array
    lengths: Array
    codes: Array
    out: Array


def new_huffman_room() -> HuffmanRoom:
    counts, order, weights, parents, lengths, codes = np.zeros((6, 4 * _SYMBOLS), np.uint32)
    return HuffmanRoom(counts, order, weights, parents, lengths, codes, np.zeros(2 * CHUNK_BYTES + 256, np.uint8))


@inline
def _count(data: Array, room: HuffmanRoom) -> int:
    """List the symbols in use, rarest first, and return how many there are."""
    counts, symbols = at(room.counts, 0), at(data, 0)
    room.counts[:] = 0
    for start in range(0, len(data) - 3, 4):  # four histograms, so that a run of one symbol does not stall
        for part in range(4):
            counts[symbols[start + part] + part * _SYMBOLS] += 1
    for index in range(len(data) & ~3, len(data)):
        counts[symbols[index]] += 1
    counts[_END], used = 1, 0
    for symbol in range(_SYMBOLS):
        counts[symbol] += counts[symbol + _SYMBOLS] + counts[symbol + 2 * _SYMBOLS] + counts[symbol + 3 * _SYMBOLS]
        if counts[symbol]:
            place = used
            while place and counts[room.order[place - 1]] > counts[symbol]:
                room.order[place] = room.order[place - 1]
                place -= 1
            room.order[place] = symbol
            used += 1
    return used


@inline
def _set_lengths(room: HuffmanRoom, used: int, floor: int) -> int:
    """Huffman's two queues, with no weight below `floor`. Return the longest length."""
    weights, parents = room.weights, room.parents
    for leaf in range(used):
        weights[leaf] = max(room.counts[room.order[leaf]], floor)
    leaf, inner = 0, used
    for node in range(used, 2 * used - 1):
        weights[node] = 0
        for _ in range(2):
            if leaf < used and (inner == node or weights[leaf] <= weights[inner]):
                child, leaf = leaf, leaf + 1
            else:
                child, inner = inner, inner + 1
            weights[node] += weights[child]
            parents[child] = node
    depths = weights
    depths[2 * used - 2] = 0
    for node in range(2 * used - 3, -1, -1):
        depths[node] = depths[parents[node]] + 1
    room.lengths[:] = 0
    for leaf in range(used):
        room.lengths[room.order[leaf]] = depths[leaf]
    return signed(depths[0])


@inline
def _reversed(code: int, length: int) -> int:
    """Deflate packs a code from its top bit, and everything else from the bottom."""
    result = 0
    for bit in range(length):
        result = result << 1 | code >> bit & 1
    return result


@inline
def _set_codes(room: HuffmanRoom) -> None:
    code = 0
    for length in range(1, _LONGEST + 1):
        code <<= 1
        for symbol in range(_SYMBOLS):
            if room.lengths[symbol] == length:
                room.codes[symbol] = _reversed(code, length)
                code += 1


@inline
def _put(out: Pointer, state: tuple[int, int, int], bits: int, length: int) -> tuple[int, int, int]:
    """Append up to 56 bits. The state is the whole bytes written, and the bits that wait and their number."""
    size, waiting, count = state
    waiting, count = waiting | bits << count, count + length
    store_word(out, size, waiting)
    return size + (count >> 3), waiting >> (count & 56), count & 7


@kernel
def encode(data: Array, room: HuffmanRoom) -> int:
    """Write `data` to `room.out` as one final block and return its size, or 0 if one byte makes up most of it."""
    used = _count(data, room)
    if 4 * room.counts[room.order[used - 1]] > 3 * len(data):
        return 0
    floor = signed(8)
    while _set_lengths(room, used, floor) > _LONGEST:
        floor *= 2
    _set_codes(room)
    out, symbols, codes, lengths = at(room.out, 0), at(data, 0), at(room.codes, 0), at(room.lengths, 0)
    # Final and dynamic; 257 literal codes, 2 distance codes, 19 codes for lengths.
    state = _put(out, (0, 0, 0), 0b1111_00001_00000_10_1, 17)
    for index in range(19):  # no repeat codes, and four bits for each length
        state = _put(out, state, 4 * (index >= 3), 3)
    for symbol in range(_SYMBOLS + 2):
        state = _put(out, state, _reversed(lengths[symbol] if symbol < _SYMBOLS else 1, 4), 4)
    for start in range(0, len(data) - 3, 4):
        bits = length = 0
        for symbol in (symbols[start + 3], symbols[start + 2], symbols[start + 1], symbols[start]):
            bits = bits << lengths[symbol] | codes[symbol]
            length += lengths[symbol]
        state = _put(out, state, bits, length)
    for index in range(len(data) & ~3, len(data) + 1):
        last = symbols[index] if index < len(data) else _END
        state = _put(out, state, signed(codes[last]), signed(lengths[last]))
    return state[0] + (state[2] > 0)
