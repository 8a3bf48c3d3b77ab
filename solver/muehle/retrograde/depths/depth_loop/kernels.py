"""The depth loop: one row, one depth at a time. All of a row's un-moves stay inside it, and so inside the cache."""

from typing import NamedTuple

import numpy as np

from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, signed
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, filled, least, load, mask_bits, minimum, where
from muehle.retrograde.depths.depth_loop.frontier import (
    BAND,
    Frontier,
    MarkScratch,
    cross_into_frontier,
    new_mark_scratch,
    set_marks,
    take_bits,
)
from muehle.retrograde.depths.depth_loop.unmoves import BATCH, UnmoveScratch, enter_row, new_unmove_scratch, unmove
from muehle.retrograde.depths.indexing.codes import code_of, draw_code
from muehle.retrograde.depths.indexing.crossing import Crossing
from muehle.retrograde.depths.indexing.geometry import Geometry
from muehle.retrograde.depths.indexing.ranking import Columns
from muehle.support.arrays import Array

COUNT_WHEN_LOST = 255
"""The count of an entry that is lost. No position has as many moves."""
NEVER = 1 << 30
_SPARSE = 256
"""With more columns than this to each reply, a row's origins are looked at one by one, not found by a scan."""


class SectorState(NamedTuple):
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


class DepthScratch(NamedTuple):
    """One thread's scratch."""

    replies: Array
    """For each row of a band, a list of columns."""
    ends: Array
    decided_bits: Array
    decided: Array
    unmoves: UnmoveScratch
    marks: MarkScratch


def new_depth_scratch(columns: int) -> DepthScratch:
    return DepthScratch(
        replies=aligned(BAND * (columns + 4), np.uint32).reshape(BAND, -1),
        ends=np.zeros(BAND + 1, np.int64),
        decided_bits=aligned(columns // 64 + 1, np.int64),
        decided=aligned(columns, np.uint32),
        unmoves=new_unmove_scratch(),
        marks=new_mark_scratch(),
    )


@inline
def _find_wins(values: Pointer, size: int, win: int, bits: Pointer) -> int:
    """Set the bits of the entries worth `win`, and return by how many moves the next slower win is slower."""
    gap = filled(values, -1)
    for word in range((size + 63) // 64):
        low, high = load(values, word * 64), load(values, word * 64 + LANES)
        bits[word] = mask_bits(low == win) | mask_bits(high == win) << LANES
        gap = minimum(gap, minimum(~low + win, ~high + win))
    return signed(least(gap) + 1)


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
    return signed(least(gap) + 1)


@inline
def _check_origins(values: Pointer, counts: Pointer, origins: Array, code: int, winning: bool, bits: Pointer) -> int:
    """Like the two scans, but for these entries alone."""
    gap = NEVER
    for origin in origins:
        if values[origin] == code if winning else counts[origin] == 0 and values[origin] <= code:
            bits[origin >> 6] |= signed(1) << (origin & 63)
        elif not winning and counts[origin] == 0:
            gap = min(gap, values[origin] - code)
    return gap


@inline
def _decide_row(
    board: Geometry, state: SectorState, shape: Columns, row: int, replies: Array, depth: int, scratch: DepthScratch
) -> int:
    """Un-move the `replies`, list the entries that are decided at `depth`, and return how many there are."""
    values, counts = at(state.values, row * shape.size), at(state.counts, row * shape.size)
    draw, winning, due = draw_code(state.values.itemsize), depth & 1 == 1, state.due[depth & 1]
    code = code_of(depth, state.values.itemsize)
    origins, found, bits = at(scratch.unmoves.origins, 0), 0, at(scratch.decided_bits, 0)
    if len(replies):
        edges, lines = enter_row(board, signed(state.stones[row]), state.flying, scratch.unmoves)
        for first in range(0, len(replies), BATCH):
            batch = replies[first : first + BATCH]
            if winning:  # a move to a lost position wins
                found = unmove(shape, batch, edges, lines, values, scratch.unmoves)
                for index in range(found):
                    values[origins[index]] = max(values[origins[index]], code)
            else:  # a move to a won position is one way out fewer
                found = unmove(shape, batch, edges, lines, counts, scratch.unmoves)
                for index in range(found):
                    counts[origins[index]] -= 1

    if due[row] > depth and len(replies) <= min(BATCH, shape.size // _SPARSE):
        gap = _check_origins(values, counts, scratch.unmoves.origins[:found], code, winning, bits)
    else:
        due[row] = NEVER
        gap = (
            _find_wins(values, shape.size, code, bits)
            if winning
            else _find_losses(values, counts, shape.size, code, bits)
        )
        bits[shape.size >> 6] &= (1 << (shape.size & 63)) - 1
    if gap < abs(draw - code):
        due[row] = min(due[row], depth + 2 * gap)

    scratch.ends[BAND] = 0
    take_bits(bits, (shape.size + 63) // 64, 1, at(scratch.decided, 0), at(scratch.ends, BAND))
    if not winning:
        for column in scratch.decided[: scratch.ends[BAND]]:
            values[column], counts[column] = code, COUNT_WHEN_LOST
    return signed(scratch.ends[BAND])


@kernel
def decide_depth(
    board: Geometry,
    state: SectorState,
    frontier: Frontier,
    mirror: Frontier,
    crossing: Crossing,
    depth: int,
    bands: tuple[int, int],
    scratch: DepthScratch,
) -> int:
    """Decide the entries in this range of bands that are `depth` plies from the end, and return how many there are.

    `frontier` holds the replies that the previous depth decided, and is cleared. New entries are marked in `mirror`.
    """
    total, waiting, capacity = signed(0), signed(0), scratch.replies.shape[1]
    for band in range(bands[0], bands[1]):
        for place in range(BAND):
            scratch.ends[place] = place * capacity
        if frontier.marked[band]:
            frontier.marked[band] = 0
            bits = at(frontier.bits, band * BAND * frontier.words)
            take_bits(bits, frontier.words, BAND, at(scratch.replies, 0), at(scratch.ends, 0))
        for place in range(min(BAND, len(state.stones) - band * BAND)):
            row, replies = band * BAND + place, scratch.replies[place, : scratch.ends[place] - place * capacity]
            if len(replies) or state.due[depth & 1, row] <= depth:
                decided = _decide_row(board, state, crossing.near, row, replies, depth, scratch)
                if decided:
                    other, columns = signed(state.stones[row]), at(scratch.decided, 0)
                    waiting = cross_into_frontier(
                        crossing, other, board.everywhere & ~other, columns, decided, mirror, scratch.marks, waiting
                    )
                    total += decided
    set_marks(mirror, scratch.marks, waiting)
    return signed(total)


@kernel
def settle_draws(values: Array, counts: Array) -> None:
    """What is neither won nor lost when the depths run out is a draw."""
    draw = draw_code(values.itemsize)
    for index in range(len(values)):
        values[index] = values[index] if counts[index] == COUNT_WHEN_LOST else max(values[index], draw)
