"""Un-moves: from arrivals in one row to their origins, the positions from which a quiet move leads to them.

To take a slide back, move one of the mover's stones along an edge to an empty point. A stone that stands in a mill
is left alone: it would have captured on arrival, and that move is an exit. So an edge gives an origin if just one of
its ends holds a stone, and that stone is in no mill. The origin's pattern is the arrival's with both ends flipped.

Position by position, that would be many short loops, whose ends the CPU cannot predict. So up to 64 arrivals are
transposed, to get a word for each slot with a bit for each arrival:

    patterns      slots 3 2 1 0              holding      arrivals 2 1 0
    arrival 0           0 0 1 1              slot 0                0 1 1
    arrival 1           0 1 0 1      -->     slot 1                1 0 1
    arrival 2           1 0 1 0              slot 2                0 1 0
                                             slot 3                1 0 0

Then `holding[a] & holding[b] & holding[c]` tests a line, and `holding[a] ^ holding[b]` an edge, in all 64 at once.
"""

from typing import NamedTuple

import numpy as np

from muehle.game.variant_schema import MAX_LINES, MAX_POINTS
from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, compress, lowest, prefetch, signed
from muehle.native.jit import inline
from muehle.native.lanes import LANES, load, mask_bits, split
from muehle.solving.full.indexing.geometry import Geometry, rewarded_lines
from muehle.solving.full.indexing.ranking import Columns, rank
from muehle.support.arrays import Array

BATCH = 64
"""Positions are un-moved in batches, one to each bit of a word."""
_PAIRS = MAX_POINTS * (MAX_POINTS - 1) // 2


class UnmoveScratch(NamedTuple):
    """The arrays in which one thread un-moves. Edges and lines are patterns on the slots of the current row."""

    edges: Array
    lines: Array
    patterns: Array
    """For each arrival of the batch, the mover's stones."""
    holding: Array
    """For each slot, a bit for each arrival that has a stone on it."""
    in_mill: Array
    """For each slot, a bit for each arrival in which the stone on that slot stands in a mill."""
    origins: Array
    """The column that each un-move leads to. An origin is listed once for each of its moves into the batch."""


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
    """Prepare the scratch for the row with the stones `other`, and return the number of its edges and of its lines.

    Those are the edges with both ends free, and the lines on which a mill would capture or win.
    """
    free, edges, lines = board.everywhere & ~other, 0, 0
    for ends in board.pairs if flying else board.ends:
        # Every edge is written, but a blocked one is not counted, and the next overwrites it. That needs no branch.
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
        # Split 32 patterns into their bytes. Testing one bit of a byte in all lanes then gives half a slot's word.
        low, high = split(load(scratch.patterns, first))
        planes = split(low) + split(high)
        for byte in range(3):
            for bit in range(8):
                scratch.holding[8 * byte + bit] |= mask_bits(planes[byte] & 1 << bit != 0) << first


@inline
def unmove(columns: Columns, arrivals: Array, edges: int, lines: int, row: Pointer, scratch: UnmoveScratch) -> int:
    """List in `scratch.origins` the origins of at most BATCH `arrivals`, and return how many there are.

    `edges` and `lines` come from `enter_row`. `row` is the values or the counts that the caller is about to change at
    the origins, and is only prefetched here.
    """
    patterns, holding, in_mill = at(scratch.patterns, 0), at(scratch.holding, 0), at(scratch.in_mill, 0)
    for index in range(len(arrivals)):
        patterns[index] = at(columns.patterns, 0)[arrivals[index]]
    _find_holders(scratch)
    # Past the end of a short batch lie the patterns of an earlier one. They count as in a mill, and so give no origin.
    scratch.in_mill[:] = -2 << len(arrivals) - 1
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
            origins[found] = origin = rank(columns, patterns[lowest(arrived)] ^ ends)
            prefetch(row, origin)
            found += 1
            arrived &= arrived - 1
    return found
