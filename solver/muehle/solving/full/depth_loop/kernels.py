"""Stage 3, the depth loop: decide the entries that are exactly `depth` plies from the end.

Depths are taken in rising order. Wins have odd depths and losses even ones, so two rules take turns:

    odd depth     An entry is won if a quiet move leads to a loss of the depth before, or if an exit wins in exactly
                  `depth`, and no faster win is known.
    even depth    An entry is lost if all its quiet moves are known to lead to wins, and no exit is better than a loss
                  in `depth`.

Neither rule looks at an entry's moves. The positions that the depth before decided, the frontier, are un-moved
instead, and leave their news in two numbers that each entry has:

                                  value                       count
    from stage 2                  its best exit, or 0         its quiet moves
    un-moved from a loss          raised to a win in `depth`
    un-moved from a win                                       one fewer
    found to be won               is a win in `depth`
    found to be lost              set to a loss in `depth`    set to COUNT_WHEN_LOST

The work goes row by row, and `_decide_row` is its core:

    frontier --take_bits--> arrivals --unmove--> origins --the rules--> decided --cross--> the mirror's frontier

Un-moves stay in their row, so their scattered writes stay in the cache, and a thread that has a row needs no lock. Only
the last step reaches into other rows. A row that has no arrivals and no exit due is not touched at all.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, signed
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, filled, least, load, mask_bits, minimum, where
from muehle.solving.full.depth_loop.frontier import (
    BAND,
    Frontier,
    MarkScratch,
    cross_into_frontier,
    new_mark_scratch,
    set_marks,
    take_bits,
)
from muehle.solving.full.depth_loop.unmoves import BATCH, UnmoveScratch, enter_row, new_unmove_scratch, unmove
from muehle.solving.full.indexing.compiled_codes import code_of, draw_code
from muehle.solving.full.indexing.crossing import Crossing
from muehle.solving.full.indexing.geometry import Geometry
from muehle.solving.full.indexing.ranking import Columns
from muehle.support.arrays import Array

COUNT_WHEN_LOST = 255
"""The count of an entry that is lost, so that no later depth finds it again. No position has as many moves."""
NEVER = 1 << 30
"""The value in `SectorState.due` for a row in which no exit is waiting."""
_SPARSE = 256
"""A row with at least this many columns for each arrival is cheaper to check at its origins than to scan."""


class SectorState(NamedTuple):
    """One sector of a unit while it is being solved."""

    stones: Array
    """The other side's stones in each row."""
    flying: bool
    values: Array
    """The value of each entry's best move among those known so far, which only ever rises."""
    counts: Array
    """The number of each entry's quiet moves that are not yet known to lose."""
    due: Array
    """`due[depth & 1, row]` is the next depth of that parity at which an exit may decide an entry of the row.

    It may be too early, which costs a scan that finds nothing, but it is never too late.
    """


class DepthScratch(NamedTuple):
    """The arrays that one thread works in while it decides a depth."""

    arrivals: Array
    """For each row of a band, the list of its columns that are in the frontier."""
    ends: Array
    """The end of each row's list in `arrivals`, taken as a flat array. The last item is the end of `decided`."""
    decided_bits: Array
    """A bit for each column of the current row that this depth decides. All are clear between rows."""
    decided: Array
    """The columns of the current row that this depth decides, as a list."""
    unmoves: UnmoveScratch
    marks: MarkScratch


def new_depth_scratch(columns: int) -> DepthScratch:
    return DepthScratch(
        arrivals=aligned(BAND * (columns + 4), np.uint32).reshape(BAND, -1),  # `take_bits` writes past a list's end
        ends=np.zeros(BAND + 1, np.int64),
        decided_bits=aligned(columns // 64 + 1, np.int64),
        decided=aligned(columns, np.uint32),
        unmoves=new_unmove_scratch(),
        marks=new_mark_scratch(),
    )


@inline
def _scan_for_wins(values: Pointer, size: int, win: int, bits: Pointer) -> int:
    """Set the `bits` of a row's entries that are worth `win`, and return the gap down to the next lower value."""
    gap = filled(values, -1)
    for word in range((size + 63) // 64):
        low, high = load(values, word * 64), load(values, word * 64 + LANES)
        bits[word] = mask_bits(low == win) | mask_bits(high == win) << LANES
        # `~value + win` is `win - value - 1`. For `win` and above it wraps around, and is too great to matter.
        gap = minimum(gap, minimum(~low + win, ~high + win))
    return signed(least(gap) + 1)


@inline
def _scan_for_losses(values: Pointer, counts: Pointer, size: int, loss: int, bits: Pointer) -> int:
    """Set the `bits` of a row's entries that have a count of 0 and no exit better than `loss`.

    Return the gap up to the least value among the other entries with a count of 0.
    """
    gap = filled(values, -1)
    for word in range((size + 63) // 64):
        found = 0
        for half in range(2):
            column = word * 64 + half * LANES
            # An entry with a quiet move left, or one that is lost already, stands in as -1, the greatest code.
            exits = where(load(counts, column) == 0, load(values, column), -1)
            found |= mask_bits(exits < loss + 1) << half * LANES
            gap = minimum(gap, exits - (loss + 1))  # for `loss` and below it wraps around, and is too great to matter
        bits[word] = found
    return signed(least(gap) + 1)


@inline
def _check_origins(values: Pointer, counts: Pointer, origins: Array, code: int, winning: bool, bits: Pointer) -> int:
    """Do the work of `_scan_for_wins` or `_scan_for_losses` for the columns `origins` alone. Repeats do no harm.

    At an odd depth, every origin is won now or was won earlier, so none starts to wait and there is no gap. At an even
    one, an origin may reach a count of 0 and have to wait for its exit.
    """
    gap = NEVER
    for origin in origins:
        if (values[origin] == code) if winning else (counts[origin] == 0 and values[origin] <= code):
            bits[origin >> 6] |= signed(1) << (origin & 63)
        elif not winning and counts[origin] == 0:
            gap = min(gap, values[origin] - code)
    return gap


@inline
def _decide_row(
    board: Geometry, state: SectorState, columns: Columns, row: int, arrivals: Array, depth: int, scratch: DepthScratch
) -> int:
    """List in `scratch.decided` the columns of one row that are decided at `depth`, and return how many there are.

    `arrivals` are the row's columns in the frontier. Each is a position just after a move of ours, which the depth
    before found to be lost for the opponent (if `depth` is odd) or won for them (if it is even).

    Un-moves alone do not find everything, because exits have depths too. Take an entry with two quiet moves and a
    capture that loses in 20. If the quiet moves lead to wins in 3 and in 7, its count reaches 0 at depth 8. But the
    loser delays, so it is a loss in 20, and at depth 20 no un-move will point at it. Likewise an entry whose exit wins
    in 21 has to wait for depth 21, since a quiet move may yet win faster. Such entries wait in `values`, and a scan of
    the row finds them when their depth has come.

    To scan every row at every depth would be slow: most depths decide very few entries. So a scan also measures the
    `gap`, the distance in codes from this depth to the nearest entry that waits, and the row notes that depth as `due`.
    In the example, depth 8 has the code 4 and the exit the code 10. The gap is 6, and the row is due at 8 + 2 * 6 = 20.
    Until then it is visited only if it has arrivals, and even then only their origins can be decided. If those are few,
    the sparse path checks just them, and skips the scan.
    """
    values, counts = at(state.values, row * columns.size), at(state.counts, row * columns.size)
    winning = depth & 1 == 1
    code = code_of(depth, state.values.itemsize)
    due = state.due[depth & 1]
    origins, found = at(scratch.unmoves.origins, 0), 0
    bits = at(scratch.decided_bits, 0)

    # 1. Un-move the arrivals, and tell each origin what its move leads to. That does no harm to one that is decided:
    # a won entry's value is above every loss, and a lost one has had all its moves taken back already.
    if len(arrivals):
        edges, lines = enter_row(board, signed(state.stones[row]), state.flying, scratch.unmoves)
        for first in range(0, len(arrivals), BATCH):
            batch = arrivals[first : first + BATCH]
            if winning:  # a move to a lost position wins; an origin that has a faster win keeps it
                found = unmove(columns, batch, edges, lines, values, scratch.unmoves)
                for index in range(found):
                    values[origins[index]] = max(values[origins[index]], code)
            else:  # a move to a won position loses, so the origin has one quiet move fewer to hope for
                found = unmove(columns, batch, edges, lines, counts, scratch.unmoves)
                for index in range(found):
                    counts[origins[index]] -= 1

    # 2. Find the entries that are decided now. The sparse path needs all origins, and only the last batch's are kept.
    if due[row] > depth and len(arrivals) <= min(BATCH, columns.size // _SPARSE):
        gap = _check_origins(values, counts, scratch.unmoves.origins[:found], code, winning, bits)
    else:
        due[row] = NEVER  # a scan sees every entry that waits, so it starts afresh
        if winning:
            gap = _scan_for_wins(values, columns.size, code, bits)
        else:
            gap = _scan_for_losses(values, counts, columns.size, code, bits)
        # A scan reads up to 63 entries past the row's end. Their bits must go. They are the next row's, or draws
        # behind the last row, so their gap can at worst cause a needless scan.
        bits[columns.size >> 6] &= (1 << (columns.size & 63)) - 1

    # 3. Note when to come back. A gap that reaches the draw's code means that no win or loss is waiting.
    if gap < abs(draw_code(state.values.itemsize) - code):
        due[row] = min(due[row], depth + 2 * gap)

    # 4. Turn the bits into a list. A win holds its code already, but a loss may still hold a worse exit.
    scratch.ends[BAND] = 0
    take_bits(bits, (columns.size + 63) // 64, 1, at(scratch.decided, 0), at(scratch.ends, BAND))
    if not winning:
        for column in scratch.decided[: scratch.ends[BAND]]:
            values[column] = code
            counts[column] = COUNT_WHEN_LOST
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

    `frontier` holds what the depth before decided, and is cleared as it is read. The entries that are decided now are
    crossed into `mirror`, the mirror sector's frontier for the next depth.
    """
    total = signed(0)
    waiting = signed(0)  # marks for `mirror` that are listed in the scratch, but not yet set
    capacity = scratch.arrivals.shape[1]
    for band in range(bands[0], bands[1]):
        # Move the band's part of the frontier into a list of arrivals for each of its rows.
        for place in range(BAND):
            scratch.ends[place] = place * capacity
        if frontier.marked[band]:
            frontier.marked[band] = 0
            bits = at(frontier.bits, band * BAND * frontier.words)
            take_bits(bits, frontier.words, BAND, at(scratch.arrivals, 0), at(scratch.ends, 0))
        for place in range(min(BAND, len(state.stones) - band * BAND)):
            row = band * BAND + place
            arrivals = scratch.arrivals[place, : scratch.ends[place] - place * capacity]
            if len(arrivals) or state.due[depth & 1, row] <= depth:
                count = _decide_row(board, state, crossing.near, row, arrivals, depth, scratch)
                if count:
                    other, decided = signed(state.stones[row]), at(scratch.decided, 0)
                    free = board.everywhere & ~other
                    waiting = cross_into_frontier(crossing, other, free, decided, count, mirror, scratch.marks, waiting)
                    total += count
    set_marks(mirror, scratch.marks, waiting)
    return signed(total)


@kernel
def settle_draws(values: Array, counts: Array) -> None:
    """Make a draw of each entry that is neither won nor lost when the depths run out.

    It may still hold an exit that loses, but then it also has a quiet move that was never found to lose. A win is
    greater than the draw, and stays.
    """
    draw = draw_code(values.itemsize)
    for index in range(len(values)):
        values[index] = values[index] if counts[index] == COUNT_WHEN_LOST else max(values[index], draw)
