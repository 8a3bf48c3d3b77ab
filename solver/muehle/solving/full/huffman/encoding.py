"""A deflate encoder (RFC 1951) that uses Huffman codes alone. Any inflater reads what it writes.

Deflate has two means: it refers back to strings that it has seen, and it gives common bytes short codes. Depths repeat
too irregularly for the first to pay, and the search for strings is the slow part. So unless one value fills most of a
chunk, this is as small as ISA-L's output, and several times as fast.

A chunk becomes a single block, always of this form:

    BLOCK_HEADER    LENGTH_CODES    the length of each symbol's code    a code for each byte    the code of END
    17 bits         57 bits         (257 + 2) * 4 bits                  1 to 11 bits each

The symbols are the 256 bytes and END. The format also wants codes for the distances of strings, so two are declared
and never used. Since the header has a fixed size and form, `decoding` can tell these blocks from others at a glance.
In this package a code is a Huffman code, not the code of a value.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import Pointer, at, signed, store_word
from muehle.native.jit import inline, kernel
from muehle.support.arrays import Array

END = 256
"""The symbol that ends a block."""
SYMBOLS = 257
LONGEST = 11
"""The most bits in a code. Deflate allows 15, but with 11 the decoder's tables stay in the first-level cache, and five
codes fit into a word together with the seven bits that may be left over from the word before.
"""
CODES_PER_WORD = 5
BLOCK_HEADER, BLOCK_HEADER_BITS = 0b1111_00001_00000_10_1, 17
"""The first bits of each block, and their number.

From the right, they say: this is the last block; it brings its own codes; it has 257 symbols and 2 distances; and
LENGTH_CODES has 19 items.
"""
LENGTH_CODES, LENGTH_CODES_BITS = sum(4 << 3 * index for index in range(3, 19)), 57
"""Deflate writes the lengths of the codes in a Huffman code too, which these 19 items of three bits describe.

Ours is the simplest: its three symbols for repeats are unused, and each length from 0 to 15 is itself, in four bits.
"""


class HuffmanScratch(NamedTuple):
    """The arrays that one thread encodes in."""

    counts: Array
    """The number of times that each symbol occurs."""
    order: Array
    """The symbols in use, rarest first. They are the leaves of the Huffman tree."""
    weights: Array
    """The weight of each node of the tree, the leaves first, which is how often its symbols occur."""
    parents: Array
    """The parent of each node of the tree."""
    lengths: Array
    """The number of bits in each symbol's code, or 0 if the symbol is not in use."""
    codes: Array
    """The code of each symbol, reversed so that it is ready to write."""


def new_huffman_scratch() -> HuffmanScratch:
    counts, order, weights, parents, lengths, codes = np.zeros((6, 4 * SYMBOLS), np.uint32)
    return HuffmanScratch(counts, order, weights, parents, lengths, codes)


@inline
def _count(data: Array, scratch: HuffmanScratch) -> int:
    """Fill `counts` and `order`, and return how many symbols are in use."""
    counts, symbols = at(scratch.counts, 0), at(data, 0)
    scratch.counts[:] = 0
    # Four histograms take turns. With one, each addition in a run of one symbol would wait for the one before.
    for start in range(0, len(data) - 3, 4):
        for part in range(4):
            counts[symbols[start + part] + part * SYMBOLS] += 1
    for index in range(len(data) & ~3, len(data)):
        counts[symbols[index]] += 1
    counts[END], used = 1, 0
    for symbol in range(SYMBOLS):
        counts[symbol] += counts[symbol + SYMBOLS] + counts[symbol + 2 * SYMBOLS] + counts[symbol + 3 * SYMBOLS]
        if counts[symbol]:  # an insertion sort
            place = used
            while place and counts[scratch.order[place - 1]] > counts[symbol]:
                scratch.order[place] = scratch.order[place - 1]
                place -= 1
            scratch.order[place] = symbol
            used += 1
    return used


@inline
def _set_lengths(scratch: HuffmanScratch, used: int, floor: int) -> int:
    """Fill `lengths` by Huffman's algorithm, and return the longest. No symbol weighs less than `floor`.

    The algorithm joins the two lightest nodes until one is left. It needs no heap: the leaves are sorted, and the
    inner nodes are made in order of weight, so the lightest node is always the next `leaf` or the next `inner` node.
    """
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
    # A code is as long as its leaf is deep. Parents come after their children, so one pass back from the root will do.
    depths = weights  # their memory is free again
    depths[2 * used - 2] = 0
    for node in range(2 * used - 3, -1, -1):
        depths[node] = depths[parents[node]] + 1
    scratch.lengths[:] = 0
    for leaf in range(used):
        scratch.lengths[scratch.order[leaf]] = depths[leaf]
    return signed(depths[0])  # the rarest symbol lies deepest


@inline
def reversed_bits(code: int, length: int) -> int:
    """Reverse the `length` bits of `code`. Deflate fills bytes from the lowest bit, but starts a code at its top."""
    result = 0
    for bit in range(length):
        result = result << 1 | code >> bit & 1
    return result


@inline
def set_codes(lengths: Array, next_codes: Array, codes: Array) -> bool:
    """Fill `codes` from `lengths`, and return whether they are complete: every string of bits begins with a code.

    A block stores only the lengths, and deflate fixes the rest: shorter codes come first, and those of one length count
    up in the order of their symbols. `next_codes` is scratch. At first it holds the number of codes of each length, and
    then the next code of that length to give out.
    """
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
    """Append the `length` bits of `bits` to `out`, and return the new state.

    The state is the number of whole bytes written, the bits of the unfinished byte, and how many those are. Together
    with the new bits they must be at most 63. A whole word is always stored, which needs no branch, and the next call
    overwrites the part that was not finished.
    """
    size, waiting, count = state
    waiting, count = waiting | bits << count, count + length
    store_word(out, size, waiting)
    return size + (count >> 3), waiting >> (count & 56), count & 7


@kernel
def encode(data: Array, scratch: HuffmanScratch, block: Array) -> int:
    """Write `data` to `block` as one final block, and return its size in bytes.

    If one byte makes up more than three quarters of `data`, write nothing and return 0. A code takes at least one bit,
    so such data is better left to an encoder that matches strings.
    """
    used = _count(data, scratch)
    if 4 * scratch.counts[scratch.order[used - 1]] > 3 * len(data):
        return 0
    # Rare symbols would get codes longer than LONGEST. Counting them as more common flattens the tree until it fits.
    floor = signed(len(data) >> LONGEST) + 1
    while _set_lengths(scratch, used, floor) > LONGEST:
        floor += floor // 4 + 1
    set_codes(scratch.lengths, scratch.weights, scratch.codes)
    out, symbols, codes, lengths = at(block, 0), at(data, 0), at(scratch.codes, 0), at(scratch.lengths, 0)
    state = _put(out, (0, 0, 0), BLOCK_HEADER, BLOCK_HEADER_BITS)
    state = _put(out, state, LENGTH_CODES, LENGTH_CODES_BITS)
    for symbol in range(SYMBOLS + 2):  # the last two are the distances, of one bit each
        state = _put(out, state, reversed_bits(lengths[symbol] if symbol < SYMBOLS else 1, 4), 4)
    whole = len(data) - len(data) % CODES_PER_WORD
    for start in range(0, whole, CODES_PER_WORD):
        # Join five codes, the last first so that the first ends up in the lowest bits, and write them as one.
        bits = length = 0
        for offset in range(CODES_PER_WORD):
            symbol = symbols[start + CODES_PER_WORD - 1 - offset]
            bits = bits << lengths[symbol] | codes[symbol]
            length += lengths[symbol]
        state = _put(out, state, bits, length)
    for index in range(whole, len(data) + 1):  # the bytes that are left over, and END
        last = symbols[index] if index < len(data) else END
        state = _put(out, state, signed(codes[last]), signed(lengths[last]))
    size, _, unfinished_bits = state
    return size + (unfinished_bits > 0)
