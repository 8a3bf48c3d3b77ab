"""Un-moves: from positions of one row to the positions of that row from which a quiet move leads to them."""

from typing import NamedTuple

import numpy as np

from muehle.game.variant_schema import MAX_LINES, MAX_POINTS
from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, compress, lowest, prefetch, signed
from muehle.native.jit import inline
from muehle.native.lanes import LANES, load, mask_bits, split
from muehle.retrograde.depths.indexing.geometry import Geometry, rewarded_lines
from muehle.retrograde.depths.indexing.ranking import Columns, rank
from muehle.support.arrays import Array

BATCH = 64
"""Positions are un-moved in batches, one to each bit of a word."""
_PAIRS = MAX_POINTS * (MAX_POINTS - 1) // 2


class UnmoveScratch(NamedTuple):
    """One thread's scratch. Edges and lines are patterns on the slots of the current row."""

    edges: Array
    lines: Array
    patterns: Array
    holding: Array
    """For each slot, the positions of the batch that have a stone on it."""
    in_mill: Array
    origins: Array


def new_unmove_scratch() -> UnmoveScratch:
    return UnmoveScratch(
        edges=np.zeros(_PAIRS + 1, np.uint32),
        lines=np.zeros(MAX_LINES + 1, np.uint32),
        patterns=aligned(BATCH, np.uint32),
        holding=np.zeros(MAX_POINTS, np.int64),
        in_mill=np.zeros(MAX_POINTS, np.int64),
        origins=np.zeros(BATCH * _PAIRS, np.uint32),
    )


@inline
def enter_row(board: Geometry, other: int, flying: bool, scratch: UnmoveScratch) -> tuple[int, int]:
    """List the edges that the stones `other` leave open, and the lines that capture. Return how many of each."""
    free, edges, lines = board.everywhere & ~other, 0, 0
    for ends in board.pairs if flying else board.ends:
        at(scratch.edges, 0)[edges] = compress(ends, free)
        edges += ends & other == 0
    rewarded = rewarded_lines(board, other)
    while rewarded:
        scratch.lines[lines] = compress(board.lines[lowest(rewarded)], free)
        lines += 1
        rewarded &= rewarded - 1
    return edges, lines


@inline
def _find_holders(scratch: UnmoveScratch) -> None:
    """Transpose the batch's patterns into `holding`."""
    scratch.holding[:] = 0
    for first in range(0, BATCH, LANES):
        low, high = split(load(scratch.patterns, first))
        planes = split(low) + split(high)
        for byte in range(3):
            for bit in range(8):
                scratch.holding[8 * byte + bit] |= mask_bits(planes[byte] & 1 << bit != 0) << first


@inline
def unmove(shape: Columns, columns: Array, edges: int, lines: int, row: Pointer, scratch: UnmoveScratch) -> int:
    """List the origins of at most a batch of `columns`, start to fetch them in `row`, and return how many there are.

    It goes edge by edge rather than position by position: the loops are then long, and their ends rarely misguessed.
    """
    patterns, holding, in_mill = at(scratch.patterns, 0), at(scratch.holding, 0), at(scratch.in_mill, 0)
    for index in range(len(columns)):
        patterns[index] = at(shape.patterns, 0)[columns[index]]
    _find_holders(scratch)
    # A stone that stands in a mill would have captured on arrival. Bits past the batch's end are barred likewise.
    scratch.in_mill[:] = -2 << len(columns) - 1
    for index in range(lines):
        line = signed(scratch.lines[index])
        rest = line & line - 1
        a, b, c = lowest(line), lowest(rest), lowest(rest & rest - 1)
        complete = holding[a] & holding[b] & holding[c]
        in_mill[a] |= complete
        in_mill[b] |= complete
        in_mill[c] |= complete
    origins, found = at(scratch.origins, 0), 0
    for index in range(edges):
        ends = signed(scratch.edges[index])
        a, b = lowest(ends), lowest(ends & ends - 1)
        arrived = (holding[a] ^ holding[b]) & ~(in_mill[a] | in_mill[b])
        while arrived:
            origins[found] = origin = rank(shape, patterns[lowest(arrived)] ^ ends)
            prefetch(row, origin)
            found += 1
            arrived &= arrived - 1
    return found
