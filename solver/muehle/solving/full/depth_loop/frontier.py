"""The frontier: one bit for each position that the last depth decided.

The next depth has to un-move these positions, and the move to take back is that of the side which is not to move. So a
decided entry is crossed first, and marked in the frontier of the mirror sector. There that side's stones are the
column, and the un-moves stay in the row.

Eight rows form a band, and their words of 64 bits are interleaved:

    |<------------ one cache line ----------->|<------------ the next ------------------>|
    | row 0 | row 1 | row 2 |   ...   | row 7 | row 0 | row 1 | row 2 |   ...   | row 7  |
    |             columns 0 to 63             |             columns 64 to 127            |

A cache line thus covers 8 rows by 64 columns, and not 512 columns of one row. Neighbouring entries cross into
neighbouring rows and columns (`exits.tiles` says why), so marks that are made close in time fall into the same lines.

A mark still often misses the cache. So it is not set at once: its word is prefetched, and it waits in a list while
further marks are worked out.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, atomic_or, expand, lowest, popcount, prefetch, signed
from muehle.native.jit import inline
from muehle.native.lanes import LANES, load, mask_bits
from muehle.solving.full.indexing.crossing import Crossing, far_place
from muehle.solving.full.indexing.ranking import (
    MAX_SYMMETRIES,
    ROW_SHIFT,
    SYMMETRIC_ROW,
    SYMMETRY_MASK,
    image,
    rank,
)
from muehle.support.arrays import Array

BAND = 8
_STEP = 128
"""How many entries are crossed at a time, and how many marks must wait before they are set."""


class Frontier(NamedTuple):
    words: int
    """The number of words in each row."""
    bits: Array
    marked: Array
    """A flag for each band, which says whether any of its bits is set. A band without it need not be read."""
    shared: bool
    """Whether several threads mark the frontier, so that they need the slower, atomic instruction."""


def row_starts(rows: int, words: int) -> Array:
    """Return the index of each row's first bit in a frontier."""
    band, place = np.divmod(np.arange(rows), BAND)
    starts: Array = (band * BAND * words + place) * 64
    return starts


class MarkScratch(NamedTuple):
    """The arrays that one thread works in while it marks a frontier."""

    images: Array
    """For each symmetry, the image of the current row's stones."""
    orbits: Array
    """For each entry of a step, its item of `Orbits.by_rank`."""
    marks: Array
    """The indices of the bits that wait to be set. An entry adds at most one for each symmetry."""


def new_mark_scratch() -> MarkScratch:
    return MarkScratch(
        images=np.zeros(MAX_SYMMETRIES, np.uint32),
        orbits=aligned(_STEP, np.uint32),
        marks=np.zeros(_STEP * (MAX_SYMMETRIES + 2), int),
    )


@inline
def _list_bits(word: int, first: int, out: Pointer) -> None:
    """Write `first` plus the index of each set bit of `word` to `out`.

    It writes four at a time, so that the CPU has fewer branches to predict. That leaves up to three items of rubbish
    after the last, which the caller overwrites or ignores.
    """
    while word:
        for offset in range(4):
            out[offset] = first + lowest(word)
            word &= word - 1
        out = at(out, 4)


@inline
def take_bits(bits: Pointer, words: int, rows: int, columns: Pointer, ends: Pointer) -> None:
    """Turn the `bits` of `rows` interleaved rows, of `words` words each, into lists of columns, and clear them.

    A row's columns are written from `columns[ends[row]]` on, and `ends[row]` moves past them.
    """
    for first in range(0, words * rows, LANES):
        # Most words are 0, so 32 are tested at once. `busy` has a bit for each that is not, up to the last word.
        busy = mask_bits(load(bits, first) != 0) & (1 << min(words * rows - first, LANES)) - 1
        while busy:
            index = np.uint64(first + lowest(busy))  # unsigned, so that dividing by `rows` is a plain shift
            word, row = bits[index], index % np.uint64(rows)
            bits[index] = 0
            _list_bits(word, signed(index // np.uint64(rows)) * 64, at(columns, ends[row]))
            ends[row] += popcount(word)
            busy &= busy - 1


@inline
def set_marks(frontier: Frontier, scratch: MarkScratch, waiting: int) -> None:
    """Set the bits of the first `waiting` marks in the scratch."""
    for index in range(waiting):
        word, bit = scratch.marks[index] >> 6, 1 << (scratch.marks[index] & 63)
        if frontier.shared:
            atomic_or(frontier.bits, word, bit)
        else:
            at(frontier.bits, 0)[word] |= bit


@inline
def _locate_mark(crossing: Crossing, frontier: Frontier, row: int, mover: int) -> int:
    """Return the index of the bit for the stones `mover` in the far `row`, and prefetch the bit's word."""
    start, column = far_place(crossing, row, mover)
    # Each whole word of the row before this column is followed by a word of each other row of the band.
    bit = start + column + (column & -64) * (BAND - 1)
    prefetch(frontier.bits, bit >> 6)
    return bit


@inline
def cross_into_frontier(
    crossing: Crossing,
    other: int,
    free: int,
    columns: Pointer,
    count: int,
    mirror: Frontier,
    scratch: MarkScratch,
    waiting: int,
) -> int:
    """Mark `count` `columns` of one row in the frontier `mirror`. The row has the stones `other`, and leaves `free`.

    `waiting` is the number of marks that wait in the scratch, and the new number is returned. Marks wait from one call
    to the next, so the caller has to end with `set_marks`.
    """
    near, orbits = crossing.near, crossing.orbits
    images = at(scratch.images, 0)
    found = at(scratch.orbits, 0)
    marks = at(scratch.marks, 0)
    marked = at(mirror.marked, 0)
    for symmetry in range(orbits.symmetries):
        images[symmetry] = image(orbits, symmetry, other)
    for first in range(0, count, _STEP):
        batch, size = at(columns, first), min(_STEP, count - first)
        # The orbits get a loop of their own: its look-ups do not depend on each other, so their cache misses overlap.
        for index in range(size):
            found[index] = orbits.by_rank[rank(near, expand(near.patterns[batch[index]], free))]
        if waiting >= _STEP:
            set_marks(mirror, scratch, waiting)
            waiting = 0
        for index in range(size):
            orbit = signed(found[index])
            row, symmetry = orbit >> ROW_SHIFT, orbit & SYMMETRY_MASK
            # `row >> 3` is the band. Testing first spares a write to a cache line that other threads read.
            if not marked[row >> 3]:
                marked[row >> 3] = 1
            marks[waiting] = _locate_mark(crossing, mirror, row, images[symmetry])
            waiting += 1
            # A row with symmetries of its own stores the position once for each, and every copy has to be un-moved.
            # Where two copies are the same column, they set the same bit, so no move is counted twice.
            if orbit & SYMMETRIC_ROW:
                own = orbits.stabilisers[row] & ~1  # all but the identity
                while own:
                    marks[waiting] = _locate_mark(crossing, mirror, row, images[orbits.products[lowest(own), symmetry]])
                    waiting += 1
                    own &= own - 1
    return waiting
