"""A decoder for the blocks that `encoding` writes. It declines all others.

Decoding a byte is one look-up: the next 11 bits index a table, which gives the symbol and the length of its code. But
the next code starts only where this one ends, so each look-up waits for the one before, and a single block leaves the
CPU mostly idle. This decodes six blocks in turn, whose look-ups overlap:

    block 0    look up, shift . . . . . look up, shift . . . . .
    block 1      look up, shift . . . . . look up, shift . . . . .
    ...
    block 5              look up, shift . . . . . look up, shift

The inner loop checks nothing. A foreign or damaged block decodes to rubbish, but stays within its arrays. `decode` then
tests that the block ends as it should, and the caller has to compare the checksum.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import at, leading_zeros, load_word, local_words, signed
from muehle.native.jit import inline, kernel
from muehle.solving.full.huffman.encoding import (
    BLOCK_HEADER,
    BLOCK_HEADER_BITS,
    CODES_PER_WORD,
    END,
    LENGTH_CODES,
    LENGTH_CODES_BITS,
    LONGEST,
    SYMBOLS,
    reversed_bits,
    set_codes,
)
from muehle.support.arrays import Array
from muehle.tables.chunks import CHUNK_BYTES, PACKED_BYTES

BLOCKS = 6
_TABLE = 1 << LONGEST
_OUT = CHUNK_BYTES + 320
"""The bytes in a row of `out`. Were that a multiple of a page, the blocks would compete for the same cache lines."""
# The bits at which a block's lengths and its codes start.
_LENGTHS_START = BLOCK_HEADER_BITS + LENGTH_CODES_BITS
_CODES_START = _LENGTHS_START + 4 * (SYMBOLS + 2)
_MARKER = 56
"""The number of bits read from a block at a time, enough for five codes. The marker is the bit above them."""


class DecodingScratch(NamedTuple):
    """The arrays that one thread decodes in, each with a row or an item for each block."""

    blocks: Array
    """The input, which the caller fills. A row is so long that no block, however damaged, is read past its end."""
    out: Array
    """The decoded bytes."""
    tables: Array
    """For each value of the next LONGEST bits, `symbol << 8 | length` of the code that they begin with."""
    lengths: Array
    next_codes: Array
    codes: Array
    places: Array
    """The index of the next bit to read in each block."""
    sizes: Array
    """The number of bytes that each block took up, or 0 if it is not of the form that `encoding` writes."""


def new_decoding_scratch() -> DecodingScratch:
    blocks, out = (np.zeros((BLOCKS, size), np.uint8) for size in (PACKED_BYTES, _OUT))
    lengths, next_codes, codes = np.zeros((3, BLOCKS, SYMBOLS), np.uint32)
    places, sizes = np.zeros((2, BLOCKS), np.int64)
    return DecodingScratch(
        blocks, out, np.zeros((BLOCKS, _TABLE), np.uint16), lengths, next_codes, codes, places, sizes
    )


@inline
def _peek(scratch: DecodingScratch, block: int, place: int, count: int) -> int:
    """Return `count` bits of a block, from bit `place` on. `count` is at most 57."""
    return signed(load_word(scratch.blocks, block * PACKED_BYTES + (place >> 3)) >> (place & 7) & (1 << count) - 1)


@inline
def _read_header(scratch: DecodingScratch, block: int) -> bool:
    """Return whether the block has our header and a complete code, and if so fill its table."""
    lengths, codes = scratch.lengths[block], scratch.codes[block]
    if _peek(scratch, block, 0, BLOCK_HEADER_BITS) != BLOCK_HEADER:
        return False
    if _peek(scratch, block, BLOCK_HEADER_BITS, LENGTH_CODES_BITS) != LENGTH_CODES:
        return False
    for symbol in range(SYMBOLS):
        lengths[symbol] = reversed_bits(_peek(scratch, block, _LENGTHS_START + 4 * symbol, 4), 4)
        if lengths[symbol] > LONGEST:
            return False
    if not lengths[END] or not set_codes(lengths, scratch.next_codes[block], codes):
        return False
    for symbol in range(SYMBOLS):
        length = signed(lengths[symbol])
        if not length:
            continue
        # A short code fills many items of the table: one for each value of the bits that follow it.
        for index in range(_TABLE >> length):
            at(scratch.tables, block * _TABLE)[index << length | signed(codes[symbol])] = symbol << 8 | length
    return True


@inline
def _decode_words(scratch: DecodingScratch, first: int, count: int) -> None:
    """Decode `count` bytes of each block, at most five, to `out` from `first` on.

    It reads one word of each block, and shifts each code out of it. To save adding up their lengths, a marker bit is
    set above the word's bits: how far that has moved down at the end is how many bits were used.
    """
    places, words = at(scratch.places, 0), local_words()
    for block in range(BLOCKS):
        words[block] = _peek(scratch, block, places[block], _MARKER) | 1 << _MARKER
    for index in range(count):
        for block in range(BLOCKS):
            entry = signed(at(scratch.tables, block * _TABLE)[words[block] & _TABLE - 1])
            words[block] >>= entry & 63
            at(scratch.out, block * _OUT)[first + index] = entry >> 8
    for block in range(BLOCKS):
        places[block] += leading_zeros(words[block]) - (63 - _MARKER)


@kernel
def decode(scratch: DecodingScratch, size: int) -> None:
    """Decode `size` bytes from each of the `blocks` to `out`, and set the `sizes`, which are 0 for declined blocks."""
    ours = 0  # a bit for each block
    for block in range(BLOCKS):
        ours |= _read_header(scratch, block) << block
    scratch.sizes[:] = 0
    if not ours:
        return
    whole = size - size % CODES_PER_WORD
    scratch.places[:] = _CODES_START
    for first in range(0, whole, CODES_PER_WORD):
        _decode_words(scratch, first, CODES_PER_WORD)
    _decode_words(scratch, whole, size - whole)
    # A block that held exactly `size` bytes now stands at its END.
    for block in range(BLOCKS):
        place, length = scratch.places[block], signed(scratch.lengths[block, END])
        if ours >> block & 1 and _peek(scratch, block, place, length) == scratch.codes[block, END]:
            scratch.sizes[block] = (place + length + 7) // 8
