"""The depth loop: one row, one depth at a time. All of a row's un-moves stay inside it, and so inside the cache."""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import Pointer, at, atomic_or, compress, expand, lowest, popcount, prefetch
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, filled, least, load, mask_bits, minimum, where
from muehle.retrograde.kernels.crossing import Crossing, far_entry
from muehle.retrograde.kernels.geometry import (
    Geometry,
    complete_lines,
    cut_edges,
    of_lines,
    of_points,
    rewarded_lines,
    stones_in_mills,
)
from muehle.retrograde.kernels.ranking import ROW_SHIFT, SYMMETRIC_ROW, Columns, image, rank
from muehle.tables.codes import Array

LOST = 255
"""The count of an entry that is lost. No position has as many moves."""
NEVER = 1 << 30
MARKS = 256


class Side(NamedTuple):
    """One sector of a unit while it is being solved."""

    stones: Array
    """The other side's stones in each row."""
    flying: bool
    values: Array
    """Each entry's best move among those known so far."""
    counts: Array
    """Each entry's quiet moves that are not yet known to lose."""
    due: Array
    """For each parity and row, the next depth at which an exit may decide an entry."""


class Frontier(NamedTuple):
    """The positions that were decided at one depth, as the side that moved into them sees them."""

    words: int
    """Per row."""
    bits: Array
    marked: Array
    """For each row, whether it has a bit."""


class DepthRoom(NamedTuple):
    """One thread's scratch."""

    columns: Array
    bits: Array
    ends: Array
    images: Array
    marks: Array


@inline
def _take_bits(bits: Pointer, words: int, columns: Pointer) -> int:
    """List and clear the set bits."""
    found = 0
    for first in range(0, words, LANES):
        busy = mask_bits(load(bits, first) != 0) & (1 << min(words - first, LANES)) - 1
        while busy:
            index = first + lowest(busy)
            word, bits[index] = bits[index], 0
            out = at(columns, found)
            found += popcount(word)
            while True:  # four at a time, wanted or not: fewer branches to guess
                for offset in range(4):
                    out[offset] = index * 64 + lowest(word)
                    word &= word - 1
                if not word:
                    break
                out = at(out, 4)
            busy &= busy - 1
    return found


@inline
def _reach(values: Pointer, counts: Pointer, origin: int, win: int) -> None:
    if win:
        values[origin] = max(values[origin], win)
    else:
        counts[origin] -= 1


@inline
def _unslide(
    board: Geometry, shape: Columns, other: int, room: DepthRoom, replies: int, values: Pointer, counts: Pointer, win: int
) -> None:
    free, rewarded = board.everywhere & ~other, rewarded_lines(board, other)
    unblocked = ~of_points(board.edges_by_byte, other)
    ends = at(room.ends, 0)
    for edge in range(len(board.ends)):
        ends[edge] = compress(board.ends[edge], free)
    for index in range(replies):
        pattern = np.int64(shape.patterns[room.columns[index]])
        mover = expand(pattern, free)
        # A stone that stands in a mill would have captured on arrival.
        in_mills = of_lines(board.line_edges_by_byte, complete_lines(board, mover, rewarded))
        edges = cut_edges(board, mover) & unblocked & ~in_mills
        while edges:
            _reach(values, counts, rank(shape, pattern ^ ends[lowest(edges)]), win)
            edges &= edges - 1


@inline
def _unfly(
    board: Geometry, shape: Columns, other: int, room: DepthRoom, replies: int, values: Pointer, counts: Pointer, win: int
) -> None:
    free, rewarded = board.everywhere & ~other, rewarded_lines(board, other)
    for index in range(replies):
        pattern = np.int64(shape.patterns[room.columns[index]])
        stones = pattern & ~compress(stones_in_mills(board, expand(pattern, free), rewarded), free)
        while stones:
            lifted, sources = pattern ^ stones & -stones, ~pattern & (1 << shape.slots) - 1
            while sources:
                _reach(values, counts, rank(shape, lifted | sources & -sources), win)
                sources &= sources - 1
            stones &= stones - 1


@inline
def _find_wins(values: Pointer, size: int, win: int, bits: Pointer) -> int:
    """Set the bits of the entries worth `win`, and return by how many moves the next slower win is slower."""
    gap = filled(values, -1)
    for word in range((size + 63) // 64):
        low, high = load(values, word * 64), load(values, word * 64 + LANES)
        bits[word] = mask_bits(low == win) | mask_bits(high == win) << LANES
        gap = minimum(gap, minimum(~low + win, ~high + win))
    return int(least(gap) + 1)


@inline
def _find_losses(values: Pointer, counts: Pointer, size: int, loss: int, bits: Pointer) -> int:
    """Set the bits of the entries that have no move left above `loss`, and return how much slower the next is."""
    gap = filled(values, -1)
    for word in range((size + 63) // 64):
        found = 0
        for half in range(2):
            column = word * 64 + half * LANES
            exits = where(load(counts, column) == 0, load(values, column), -1)
            found |= mask_bits(exits < loss + 1) << half * LANES
            gap = minimum(gap, exits - (loss + 1))
        bits[word] = found
    return int(least(gap) + 1)


@inline
def _set_marks(bits: Array, marks: Pointer, waiting: int) -> None:
    for index in range(waiting):
        atomic_or(bits, marks[index] >> 6, 1 << (marks[index] & 63))


@inline
def _cross(crossing: Crossing, free: int, room: DepthRoom, decided: int, mirror: Frontier, waiting: int) -> int:
    """Mark the decided columns in the mirror's frontier. Marks wait in the room until their prefetch has landed."""
    near, orbits = crossing.near, crossing.orbits
    images, marks, marked = at(room.images, 0), at(room.marks, 0), at(mirror.marked, 0)
    for index in range(decided):
        orbit = np.int64(orbits.by_rank[rank(near, expand(near.patterns[room.columns[index]], free))])
        row, symmetry = orbit >> ROW_SHIFT, orbit & SYMMETRIC_ROW - 1
        if not marked[row]:
            marked[row] = 1
        marks[waiting] = far_entry(crossing, row, images[symmetry])
        prefetch(mirror.bits, marks[waiting] >> 6)
        waiting += 1
        if orbit & SYMMETRIC_ROW:
            others = orbits.stabilisers[row] & ~1
            while others:
                marks[waiting] = far_entry(crossing, row, images[orbits.products[lowest(others), symmetry]])
                prefetch(mirror.bits, marks[waiting] >> 6)
                waiting += 1
                others &= others - 1
        if waiting >= MARKS:
            _set_marks(mirror.bits, marks, waiting)
            waiting = 0
    return waiting


@kernel
def advance(
    board: Geometry,
    side: Side,
    replies: Frontier,
    mirror: Frontier,
    crossing: Crossing,
    depth: int,
    first: int,
    last: int,
    room: DepthRoom,
) -> int:
    """Decide the entries of these rows that are `depth` plies from the end, and return how many there are.

    `replies` holds what the previous depth decided, and is cleared. The new entries are marked in `mirror`.
    """
    shape, due = crossing.near, side.due[depth & 1]
    draw = 1 << 8 * side.values.itemsize - 1
    code = 2 * draw - 1 - depth // 2 if depth & 1 else depth // 2
    columns, bits = at(room.columns, 0), at(room.bits, 0)
    total = waiting = 0
    for row in range(first, last):
        if not replies.marked[row] and due[row] > depth:
            continue
        other = np.int64(side.stones[row])
        values, counts = at(side.values, row * shape.size), at(side.counts, row * shape.size)
        if replies.marked[row]:
            replies.marked[row] = 0
            found = _take_bits(at(replies.bits, row * replies.words), replies.words, columns)
            # A move to a lost position wins. A move to a won position is one way out fewer.
            if side.flying:
                _unfly(board, shape, other, room, found, values, counts, code if depth & 1 else 0)
            elif depth & 1:
                _unslide(board, shape, other, room, found, values, counts, code | draw)
            else:
                _unslide(board, shape, other, room, found, values, counts, 0)
        if depth & 1:
            gap = _find_wins(values, shape.size, code, bits)
            due[row] = depth + 2 * gap if code - gap > draw else NEVER
        else:
            gap = _find_losses(values, counts, shape.size, code, bits)
            due[row] = depth + 2 * gap if code + gap < draw else NEVER
        if shape.size & 63:
            bits[shape.size >> 6] &= (1 << (shape.size & 63)) - 1
        decided = _take_bits(bits, replies.words, columns)
        if decided:
            if not depth & 1:
                for index in range(decided):
                    values[columns[index]], counts[columns[index]] = code, LOST
            for symmetry in range(crossing.orbits.symmetries):
                room.images[symmetry] = image(crossing.orbits, symmetry, other)
            waiting = _cross(crossing, board.everywhere & ~other, room, decided, mirror, waiting)
            total += decided
    _set_marks(mirror.bits, at(room.marks, 0), waiting)
    return total


@kernel
def settle_draws(values: Array, counts: Array) -> None:
    """What is neither won nor lost when the depths run out is a draw."""
    draw = 1 << 8 * values.itemsize - 1
    for index in range(len(values)):
        values[index] = values[index] if counts[index] == LOST else max(values[index], draw)
