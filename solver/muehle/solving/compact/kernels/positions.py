"""Single positions in a set, for when there are too few to be worth a pass over all words.

A position is one integer: the defender's ring bitboard, and the attacker's above it. A move just flips bits in it.
Each look-up in a set is a miss in the cache, so positions go in batches: all are located and prefetched before any
is read.
"""

from typing import NamedTuple

import numpy as np

from muehle.game.variant_schema import MAX_EDGES
from muehle.native.bits import Pointer, at, expand, lowest, prefetch, signed
from muehle.native.jit import inline, kernel
from muehle.solving.compact.kernels.geometry import (
    EDGES_AT,
    LINES_THROUGH,
    ODD_EDGES_AT,
    PADDED,
    POINTS_OF_LINES,
    Board,
    Geometry,
    Lookup,
)
from muehle.solving.compact.kernels.matrices import Bits
from muehle.support.arrays import Array

SIDE_BITS = 24
MOST_MOVES = MAX_EDGES
BATCH = 64
_ROUND = 512


class Mover(NamedTuple):
    """The rules for a side that slides. A side that flies has so few stones that its small sets are always swept."""

    side: int
    mills_are_quiet: bool
    """Whether closing a mill can always be a quiet move, because the side need not capture."""
    mills_shield: bool
    """Whether a mill takes nothing, and so is quiet, where all the other side's stones stand in mills."""
    passes: bool
    is_forward: bool
    """Whether moves are followed from the frontier onwards, and not back to where they came from."""


class PositionScratch(NamedTuple):
    """The lists that one thread works in while it follows single positions."""

    positions: Array
    edges: Array
    bits: Array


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
    """Return the index of a bit that stands for the position in the kept half."""
    lookup, places = geometry.lookup, at(geometry.lookup.places, 0)
    hub = signed(places[state_of(lookup, position, 0)])
    first, second = signed(places[state_of(lookup, position, 1)]), signed(places[state_of(lookup, position, 2)])
    row, column = max(first, second), min(first, second)  # the class is in the top bits
    padded, columns = at(geometry.orbits.classes, PADDED), geometry.orbits.classes.shape[1]
    rows = (hub >> 3 & 0x1FFF) * padded[(row >> 16) * columns] + (row >> 3 & 0x1FFF)
    start = at(starts, 0)[(hub >> 16) * starts.shape[1] + (row >> 16)]
    word = start + rows * padded[(column >> 16) * columns] + (column >> 3 & 0x1FFF)
    relative = at(lookup.relative, 8 * (hub & 7))
    return signed(word << 6 | relative[row & 7] << 3 | relative[column & 7])


@inline
def _locate_all(geometry: Geometry, bits: Bits, positions: Pointer, count: int, out: Pointer) -> None:
    for index in range(count):
        out[index] = locate(geometry, bits.starts, positions[index])
        prefetch(bits.kept, out[index] >> 6)


@inline
def _has(bits: Bits, bit: int) -> int:
    return signed((at(bits.kept, 0)[bit >> 6] ^ bits.flip) >> (bit & 63) & 1)


@inline
def _bytewise(board: Board, use: int, bits: int) -> tuple[int, int, int]:
    table = at(board.byte_tables, 1024 * use)
    return table[bits & 255], table[256 + (bits >> 8 & 255)], table[512 + (bits >> 16 & 255)]


@inline
def _union(board: Board, use: int, bits: int) -> int:
    low, middle, high = _bytewise(board, use, bits)
    return low | middle | high


@inline
def _in_mills(board: Board, stones: int) -> int:
    lines = ~_union(board, LINES_THROUGH, ~stones)
    return signed(
        _union(board, POINTS_OF_LINES, lines) | at(board.byte_tables, 1024 * POINTS_OF_LINES + 768)[lines >> 24 & 255]
    )


@inline
def _open_edges(board: Board, side: int, position: int) -> int:
    """Return the edges that have one of the side's stones at one end, and no stone at the other."""
    low, middle, high = _bytewise(board, ODD_EDGES_AT, stones_of(position, side))
    return (low ^ middle ^ high) & ~_union(board, EDGES_AT, stones_of(position, 1 - side))


@inline
def _capturing_stones(board: Board, mover: Mover, position: int) -> int:
    """Return the mover's stones that would have had to capture, had they just arrived."""
    theirs = stones_of(position, 1 - mover.side)
    if mover.mills_are_quiet or (mover.mills_shield and _in_mills(board, theirs) == theirs):
        return 0
    return _in_mills(board, stones_of(position, mover.side))


@kernel
def open_origins(
    geometry: Geometry, mover: Mover, frontier: Array, closed: Bits, out: Array, scratch: PositionScratch
) -> int:
    """List the positions outside `closed` from which a quiet move leads into `frontier`, and return their number.

    If the mover `is_forward`, list those to which a quiet move leads from there.
    """
    board, origins, bits, found = geometry.board, at(scratch.positions, 0), at(scratch.bits, 0), 0
    for first in range(0, len(frontier), BATCH):
        count = 0
        for position in frontier[first : first + BATCH]:
            edges = _open_edges(board, mover.side, position)
            if mover.passes and not edges:
                origins[count], count = position, count + 1
            if not mover.is_forward:
                edges &= ~_union(board, EDGES_AT, _capturing_stones(board, mover, position))
            while edges:
                ends = at(board.ends, 0)[lowest(edges)]
                origins[count] = position ^ ends << SIDE_BITS * mover.side
                captures = mover.is_forward and _capturing_stones(board, mover, origins[count]) & ends != 0
                edges, count = edges & edges - 1, count + 1 - captures
        _locate_all(geometry, closed, origins, count, bits)
        for index in range(count):
            at(out, 0)[found] = origins[index]
            found += 1 - _has(closed, bits[index])
    return found


@kernel
def keep_cornered(geometry: Geometry, mover: Mover, positions: Array, target: Bits, scratch: PositionScratch) -> int:
    """Move the `positions` whose quiet moves all lead into `target` to the front, and return their number.

    Most positions have a way out among their first few moves. So each round tries one move of each position, and drops
    those that get away, with no branch for the CPU to misguess.
    """
    board, waiting, edges, bits = geometry.board, at(scratch.positions, 0), at(scratch.edges, 0), at(scratch.bits, 0)
    kept = 0
    for first in range(0, len(positions), _ROUND):
        count = min(_ROUND, len(positions) - first)
        for index in range(count):
            waiting[index] = positions[first + index]
            edges[index] = _open_edges(board, mover.side, waiting[index])
        while count:
            for index in range(count):
                ends = at(board.ends, 0)[lowest(edges[index])]
                after = waiting[index] ^ ends << SIDE_BITS * mover.side
                bit = locate(geometry, target.starts, after)
                prefetch(target.kept, bit >> 6)
                # A capture is no way out: if one were, the position would have been closed from the start.
                bits[index] = bit << 1 | (_capturing_stones(board, mover, after) & ends != 0)
            left = 0
            for index in range(count):
                position, untried = waiting[index], edges[index] & edges[index] - 1
                fails = _has(target, bits[index] >> 1) | bits[index] & 1
                waiting[left], edges[left] = position, untried
                left += fails & (untried != 0)
                if fails & (untried == 0):
                    positions[kept] = position
                    kept += 1
            count = left
    return kept


@kernel
def with_lift_into(
    geometry: Geometry, side: int, stones: int, patterns: Array, target: Bits, out: Array, scratch: PositionScratch
) -> int:
    """List the positions in which `side` has just these `stones`, and lifting one of them leads into `target`.

    The other side's stones take each of the `patterns` on the free points, if that holds a mill. Return the number of
    positions listed.
    """
    waiting, bits, found = at(scratch.positions, 0), at(scratch.bits, 0), 0
    for first in range(0, len(patterns), _ROUND):
        count, untried = 0, stones
        for pattern in patterns[first : first + _ROUND]:
            others = expand(pattern, geometry.board.everywhere & ~stones)
            waiting[count] = stones << SIDE_BITS * side | others << SIDE_BITS * (1 - side)
            count += _in_mills(geometry.board, others) != 0
        while untried and count:  # in rounds, as in `keep_cornered`
            if len(target.kept):
                for index in range(count):
                    lifted = waiting[index] ^ (untried & -untried) << SIDE_BITS * side
                    bits[index] = locate(geometry, target.starts, lifted)
                    prefetch(target.kept, bits[index] >> 6)
            left = 0
            for index in range(count):
                leads_there = _has(target, bits[index]) if len(target.kept) else target.flip & 1
                at(out, 0)[found] = waiting[left] = waiting[index]
                found, left = found + leads_there, left + 1 - leads_there
            count, untried = left, untried & untried - 1
    return found


@kernel
def count_pairs(geometry: Geometry, bits: Bits, defenders: Array, weights: Array, attackers: Array) -> int:
    """Count the positions of a set that pair some `defenders` with some `attackers`, by the weight of the former."""
    total = 0
    for index in range(len(defenders)):
        for stones in attackers:
            if not defenders[index] & stones:
                position = defenders[index] | stones << SIDE_BITS
                total += weights[index] * _has(bits, locate(geometry, bits.starts, position))
    return total
