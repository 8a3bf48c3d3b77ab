"""Single positions in a set, for when there are too few to be worth a pass over all words.

A position is one integer: the defender's ring bitboard, and the attacker's above it. Moves are made on these plainly.
Each look-up in a set is a miss in the cache, so positions go in batches: all are located and prefetched before any
is read.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import Pointer, at, expand, lowest, prefetch, signed
from muehle.native.jit import inline, kernel
from muehle.retrograde.sets.kernels.geometry import Board, Geometry, Lookup
from muehle.retrograde.sets.kernels.layout import Bits, Matrix, start_of, width_of
from muehle.support.arrays import Array

SIDE_BITS = 24
MOST_MOVES = 128
"""A board has at most 64 edges, and three stones have fewer flights than that. No side has 128 stones to lift."""
BATCH = 32


class Mover(NamedTuple):
    side: int
    flies: bool
    mills_shield: bool
    """Whether a mill takes nothing, and so is quiet, where all the other side's stones stand in mills."""


class PositionScratch(NamedTuple):
    """One thread's lists."""

    positions: Array
    bits: Array
    replies: Array
    reply_bits: Array
    ends: Array


def new_position_scratch() -> PositionScratch:
    return PositionScratch(*np.zeros((len(PositionScratch._fields), BATCH * MOST_MOVES), np.int64))


@inline
def stones_of(position: int, side: int) -> int:
    return position >> SIDE_BITS * side & (1 << SIDE_BITS) - 1


@inline
def state_of(lookup: Lookup, position: int, ring: int) -> int:
    sums = at(lookup.digit_sums, 0)
    return signed(lookup.empty[ring] - sums[position >> 8 * ring & 255] + sums[position >> SIDE_BITS + 8 * ring & 255])


@inline
def locate(geometry: Geometry, starts: Array, position: int) -> int:
    """The number of one of the position's bits in the kept half."""
    lookup, places = geometry.lookup, at(geometry.lookup.places, 0)
    hub = signed(places[state_of(lookup, position, 0)])
    first, second = signed(places[state_of(lookup, position, 1)]), signed(places[state_of(lookup, position, 2)])
    row, column = max(first, second), min(first, second)  # the class is in the top bits
    matrix = Matrix(hub >> 16, hub >> 3 & 0x1FFF, row >> 16, column >> 16)
    word = start_of(geometry.orbits, starts, matrix) + (row >> 3 & 0x1FFF) * width_of(geometry.orbits, matrix)
    relative = at(lookup.relative, 8 * (hub & 7))
    return signed((word + (column >> 3 & 0x1FFF)) << 6 | relative[row & 7] << 3 | relative[column & 7])


@inline
def _locate_all(geometry: Geometry, bits: Bits, positions: Pointer, count: int, out: Pointer) -> None:
    for index in range(count):
        out[index] = locate(geometry, bits.starts, positions[index])
        prefetch(bits.kept, out[index] >> 6)


@inline
def _has(bits: Bits, bit: int) -> int:
    return signed((at(bits.kept, 0)[bit >> 6] ^ bits.flip) >> (bit & 63) & 1)


@inline
def _in_mill(board: Board, stones: int, point: int) -> bool:
    partners, found = at(board.partners, point * board.partners.shape[1]), False
    for line in range(board.partners.shape[1] - 1):
        found |= (partners[line] != 0) & (partners[line] & ~stones == 0)
    return found


@inline
def _mill_is_quiet(board: Board, mover: Mover, position: int) -> bool:
    theirs = left = stones_of(position, 1 - mover.side)
    while mover.mills_shield and left and _in_mill(board, theirs, lowest(left)):
        left &= left - 1
    return left == 0


@inline
def _quiet_moves(board: Board, mover: Mover, position: int, backwards: bool, out: Pointer) -> int:
    """List the positions after the mover's quiet moves, or `backwards` those before them. Return how many there are."""
    mine = stones = stones_of(position, mover.side)
    empty = board.everywhere & ~mine & ~stones_of(position, 1 - mover.side)
    any_move, count = _mill_is_quiet(board, mover, position), 0
    while stones:
        source = lowest(stones)
        stones &= stones - 1
        # A stone that stands in a mill would have captured on arrival.
        if backwards and not any_move and _in_mill(board, mine, source):
            continue
        targets = empty if mover.flies else empty & at(board.neighbours, 0)[source]
        while targets:
            change = 1 << source | targets & -targets
            out[count] = position ^ change << SIDE_BITS * mover.side
            count += backwards or any_move or not _in_mill(board, mine ^ change, lowest(targets))
            targets &= targets - 1
    return count


@kernel
def open_origins(
    geometry: Geometry, mover: Mover, frontier: Array, closed: Bits, out: Array, scratch: PositionScratch
) -> int:
    """List the positions outside `closed` from which a quiet move leads into `frontier`, and return their number."""
    origins, bits, found = at(scratch.positions, 0), at(scratch.bits, 0), 0
    for first in range(0, len(frontier), BATCH):
        count = 0
        for position in frontier[first : first + BATCH]:
            count += _quiet_moves(geometry.board, mover, position, True, at(origins, count))
        _locate_all(geometry, closed, origins, count, bits)
        for index in range(count):
            at(out, 0)[found] = origins[index]
            found += 1 - _has(closed, bits[index])
    return found


@kernel
def keep_cornered(geometry: Geometry, mover: Mover, positions: Array, target: Bits, scratch: PositionScratch) -> int:
    """Keep those of `positions` whose quiet moves all lead into `target`, at the front. Return their number."""
    replies, bits, ends, kept = at(scratch.replies, 0), at(scratch.reply_bits, 0), at(scratch.ends, 0), 0
    for first in range(0, len(positions), BATCH):
        batch = positions[first : first + BATCH]
        for index in range(len(batch)):
            ends[index + 1] = ends[index] + _quiet_moves(
                geometry.board, mover, batch[index], False, at(replies, ends[index])
            )
        _locate_all(geometry, target, replies, ends[len(batch)], bits)
        for index in range(len(batch)):
            cornered = 1
            for reply in range(ends[index], ends[index + 1]):
                cornered &= _has(target, bits[reply])
            positions[kept] = batch[index]
            kept += cornered
    return kept


@kernel
def with_lift_into(
    geometry: Geometry, side: int, stones: int, patterns: Array, target: Bits, out: Array, scratch: PositionScratch
) -> int:
    """List the positions in which `side` has just these `stones`, and lifting one of them leads into `target`.

    The other side's stones are each of `patterns` on the free points. It returns how many it has listed.
    """
    after, bits, found = at(scratch.positions, 0), at(scratch.bits, 0), 0
    for pattern in patterns:
        others = expand(pattern, geometry.board.everywhere & ~stones)
        position, left, count = stones << SIDE_BITS * side | others << SIDE_BITS * (1 - side), stones, 0
        while left and len(target.kept):
            after[count] = position ^ (left & -left) << SIDE_BITS * side
            left, count = left & left - 1, count + 1
        _locate_all(geometry, target, after, count, bits)
        leads_there = 0 if len(target.kept) else target.flip & 1
        for index in range(count):
            leads_there |= _has(target, bits[index])
        out[found] = position
        found += leads_there
    return found
