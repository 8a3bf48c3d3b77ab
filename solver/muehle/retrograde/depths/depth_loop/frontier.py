"""The frontier: one bit for each position that the last depth decided, as the side that moved into it sees it.

Eight rows form a band, whose words are interleaved. A cache line then holds a tile of 8 rows by 64 columns, and since
tiles cross into tiles, marks that are made close in time fall into the same lines.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, atomic_or, expand, lowest, popcount, prefetch, signed
from muehle.native.jit import inline
from muehle.native.lanes import LANES, load, mask_bits
from muehle.retrograde.depths.indexing.crossing import Crossing, far_place
from muehle.retrograde.depths.indexing.ranking import ROW_SHIFT, SYMMETRIC_ROW, image, rank
from muehle.support.arrays import Array

BAND = 8
_STEP = 128


class Frontier(NamedTuple):
    words: int
    """Per row."""
    bits: Array
    marked: Array
    """For each band, whether it has a bit."""
    shared: bool
    """Whether several threads mark it, which takes the slower, atomic instruction."""


def row_starts(rows: int, words: int) -> Array:
    """The index of each row's first bit."""
    band, place = np.divmod(np.arange(rows), BAND)
    starts: Array = (band * BAND * words + place) * 64
    return starts


class MarkScratch(NamedTuple):
    """One thread's scratch."""

    images: Array
    orbits: Array
    marks: Array


def new_mark_scratch() -> MarkScratch:
    return MarkScratch(
        np.zeros(SYMMETRIC_ROW, np.uint32), aligned(_STEP, np.uint32), np.zeros(_STEP * (SYMMETRIC_ROW + 2), int)
    )


@inline
def _list_bits(word: int, first: int, out: Pointer) -> None:
    """Write the indices of the set bits, four at a time whether wanted or not: fewer branches to guess."""
    while word:
        for offset in range(4):
            out[offset] = first + lowest(word)
            word &= word - 1
        out = at(out, 4)


@inline
def take_bits(bits: Pointer, words: int, rows: int, columns: Pointer, ends: Pointer) -> None:
    """Clear the bits of `rows` interleaved rows, and list each row's in `columns`, from its place in `ends` on."""
    for first in range(0, words * rows, LANES):
        busy = mask_bits(load(bits, first) != 0) & (1 << min(words * rows - first, LANES)) - 1
        while busy:
            index = np.uint64(first + lowest(busy))
            word, row = bits[index], index % np.uint64(rows)
            bits[index] = 0
            _list_bits(word, signed(index // np.uint64(rows)) * 64, at(columns, ends[row]))
            ends[row] += popcount(word)
            busy &= busy - 1


@inline
def set_marks(frontier: Frontier, scratch: MarkScratch, waiting: int) -> None:
    for index in range(waiting):
        word, bit = scratch.marks[index] >> 6, 1 << (scratch.marks[index] & 63)
        if frontier.shared:
            atomic_or(frontier.bits, word, bit)
        else:
            at(frontier.bits, 0)[word] |= bit


@inline
def _locate_mark(crossing: Crossing, frontier: Frontier, row: int, mover: int) -> int:
    start, column = far_place(crossing, row, mover)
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
    """Cross these columns of one row into the `mirror`'s frontier.

    Marks wait in the scratch until their prefetches have landed. It takes and returns how many are waiting.
    """
    near, orbits = crossing.near, crossing.orbits
    images, found, marks, marked = (
        at(scratch.images, 0),
        at(scratch.orbits, 0),
        at(scratch.marks, 0),
        at(mirror.marked, 0),
    )
    for symmetry in range(orbits.symmetries):
        images[symmetry] = image(orbits, symmetry, other)
    for first in range(0, count, _STEP):
        batch, size = at(columns, first), min(_STEP, count - first)
        for index in range(size):
            found[index] = orbits.by_rank[rank(near, expand(near.patterns[batch[index]], free))]
        if waiting >= _STEP:
            set_marks(mirror, scratch, waiting)
            waiting = 0
        for index in range(size):
            orbit = signed(found[index])
            row, symmetry = orbit >> ROW_SHIFT, orbit & SYMMETRIC_ROW - 1
            if not marked[row >> 3]:
                marked[row >> 3] = 1
            marks[waiting] = _locate_mark(crossing, mirror, row, images[symmetry])
            waiting += 1
            if orbit & SYMMETRIC_ROW:  # then the row stores this position in several columns
                others = orbits.stabilisers[row] & ~1
                while others:
                    marks[waiting] = _locate_mark(
                        crossing, mirror, row, images[orbits.products[lowest(others), symmetry]]
                    )
                    waiting += 1
                    others &= others - 1
    return waiting
