"""A deflate encoder (RFC 1951) that uses Huffman codes alone.

Depths repeat too irregularly for string matching to pay, so on all but monotonous chunks this is as small as ISA-L's
output, and several times as fast. Any inflater reads it.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import Pointer, at, signed, store_word
from muehle.native.jit import inline, kernel
from muehle.support.arrays import Array
from muehle.tables.chunks import PACKED_BYTES

END = 256
SYMBOLS = 257
LONGEST = 11
"""The decoder's tables then stay in the first cache, and five codes fit into a word behind seven waiting bits."""
CODES_PER_WORD = 5
ZLIB_HEADER = b"\x78\x01"
BLOCK_HEADER, BLOCK_HEADER_BITS = 0b1111_00001_00000_10_1, 17
"""Final and dynamic; 257 literal codes, 2 distance codes, 19 codes for lengths."""
LENGTH_CODES, LENGTH_CODES_BITS = sum(4 << 3 * index for index in range(3, 19)), 57
"""No repeat codes, and four bits for each length."""


class HuffmanScratch(NamedTuple):
    """One thread's scratch."""

    counts: Array
    order: Array
    weights: Array
    parents: Array
    lengths: Array
    codes: Array
    out: Array


def new_huffman_scratch() -> HuffmanScratch:
    counts, order, weights, parents, lengths, codes = np.zeros((6, 4 * SYMBOLS), np.uint32)
    return HuffmanScratch(counts, order, weights, parents, lengths, codes, np.zeros(PACKED_BYTES, np.uint8))


@inline
def _count(data: Array, scratch: HuffmanScratch) -> int:
    """List the symbols in use, rarest first, and return how many there are."""
    counts, symbols = at(scratch.counts, 0), at(data, 0)
    scratch.counts[:] = 0
    for start in range(0, len(data) - 3, 4):  # four histograms, so that a run of one symbol does not stall
        for part in range(4):
            counts[symbols[start + part] + part * SYMBOLS] += 1
    for index in range(len(data) & ~3, len(data)):
        counts[symbols[index]] += 1
    counts[END], used = 1, 0
    for symbol in range(SYMBOLS):
        counts[symbol] += counts[symbol + SYMBOLS] + counts[symbol + 2 * SYMBOLS] + counts[symbol + 3 * SYMBOLS]
        if counts[symbol]:
            place = used
            while place and counts[scratch.order[place - 1]] > counts[symbol]:
                scratch.order[place] = scratch.order[place - 1]
                place -= 1
            scratch.order[place] = symbol
            used += 1
    return used


@inline
def _set_lengths(scratch: HuffmanScratch, used: int, floor: int) -> int:
    """Huffman's two queues, with no weight below `floor`. Return the longest length."""
    weights, parents = scratch.weights, scratch.parents
    for leaf in range(used):
        weights[leaf] = max(scratch.counts[scratch.order[leaf]], floor)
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
    scratch.lengths[:] = 0
    for leaf in range(used):
        scratch.lengths[scratch.order[leaf]] = depths[leaf]
    return signed(depths[0])


@inline
def reversed_bits(code: int, length: int) -> int:
    """Deflate packs a code from its top bit, and everything else from the bottom."""
    result = 0
    for bit in range(length):
        result = result << 1 | code >> bit & 1
    return result


@inline
def set_codes(lengths: Array, next_codes: Array, codes: Array) -> bool:
    """Give the symbols deflate's codes for their `lengths`, and return whether those make a complete code."""
    next_codes[:] = 0
    for symbol in range(SYMBOLS):
        next_codes[lengths[symbol]] += 1
    code = signed(0)
    for length in range(1, LONGEST + 1):
        next_codes[length], code = code, code + signed(next_codes[length]) << 1
    for symbol in range(SYMBOLS):
        codes[symbol] = reversed_bits(signed(next_codes[lengths[symbol]]), signed(lengths[symbol]))
        next_codes[lengths[symbol]] += 1
    return code == 2 << LONGEST


@inline
def _put(out: Pointer, state: tuple[int, int, int], bits: int, length: int) -> tuple[int, int, int]:
    """The state is the whole bytes written, and the bits that wait and their number. With `bits`, at most 63 may."""
    size, waiting, count = state
    waiting, count = waiting | bits << count, count + length
    store_word(out, size, waiting)
    return size + (count >> 3), waiting >> (count & 56), count & 7


@kernel
def encode(data: Array, scratch: HuffmanScratch) -> int:
    """Write `data` to `scratch.out` as one final block and return its size, or 0 if one byte makes up most of it."""
    used = _count(data, scratch)
    if 4 * scratch.counts[scratch.order[used - 1]] > 3 * len(data):
        return 0
    floor = signed(len(data) >> LONGEST) + 1
    while _set_lengths(scratch, used, floor) > LONGEST:
        floor += floor // 4 + 1
    set_codes(scratch.lengths, scratch.weights, scratch.codes)
    out, symbols, codes, lengths = at(scratch.out, 0), at(data, 0), at(scratch.codes, 0), at(scratch.lengths, 0)
    state = _put(out, (0, 0, 0), BLOCK_HEADER, BLOCK_HEADER_BITS)
    state = _put(out, state, LENGTH_CODES, LENGTH_CODES_BITS)
    for symbol in range(SYMBOLS + 2):
        state = _put(out, state, reversed_bits(lengths[symbol] if symbol < SYMBOLS else 1, 4), 4)
    whole = len(data) - len(data) % CODES_PER_WORD
    for start in range(0, whole, CODES_PER_WORD):
        bits = length = 0
        for offset in range(CODES_PER_WORD):
            symbol = symbols[start + CODES_PER_WORD - 1 - offset]
            bits = bits << lengths[symbol] | codes[symbol]
            length += lengths[symbol]
        state = _put(out, state, bits, length)
    for index in range(whole, len(data) + 1):
        last = symbols[index] if index < len(data) else END
        state = _put(out, state, signed(codes[last]), signed(lengths[last]))
    return state[0] + (state[2] > 0)
