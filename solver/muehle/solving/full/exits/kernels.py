"""Stage 2, exits: each entry's best move out of its unit, and the count of its quiet moves, which stay inside.

The kernels get a panel of move values that `tiles` has crossed, so that its rows are those of the sector being solved
and its columns are the mover's stones just after a move. They work backwards from each such arrival. Any of its stones
may be the one that moved, and taking that move back gives an origin, in the same row:

    arrival    the stone that moved    origin of a placement    origins of a slide, given the edges
    01011      ....1                   01010                    01110, 11010
               ...1.                   01001                    01101, 11001
               .1...                   00011                    00111, 10011

If that stone stands in a mill, the move is worth the capturing value, and otherwise the plain one. The origin keeps the
greatest value that it is offered. Going backwards, the move values are loaded and the mills are found once for all the
moves that arrive at a position.

The patterns are the same in all 32 lanes, but a slot is another point in each, so a move may be legal in some lanes
only. There is no branch for that: the value is masked to 0 in the other lanes, and 0 raises nothing.
"""

from typing import NamedTuple

from muehle.game.variant_schema import MAX_POINTS
from muehle.native.bits import at, compress, lowest, signed
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, Lanes, load, low_bytes, maximum, split, store, where
from muehle.solving.full.indexing.geometry import Geometry, rewarded_lines
from muehle.solving.full.indexing.panel import broken_lines, outside_mills, set_slot_lines
from muehle.solving.full.indexing.ranking import Columns, rank
from muehle.support.arrays import Array


class Slots(NamedTuple):
    """The board as the 32 rows of a panel see it: the first three arrays hold vectors, with a lane for each row.

    A flag has all bits set in the lanes where it holds and none elsewhere, so `value & flag` masks a value.
    """

    lines: Array
    """For each slot, the lines through it on which a mill would capture or win."""
    placeable: Array
    """A flag for each slot, which holds if a stone may be placed there."""
    joined: Array
    """A flag for each pair of slots, which holds if a stone can move from the one to the other."""
    joined_in_any: Array
    """For each slot, the set of slots that it is joined to in at least one lane. No other slide need be tried."""


@kernel
def describe_slots(board: Geometry, stones: Array, flying: bool, slots: Slots) -> None:
    """Fill `slots` for the rows in which the other side has these `stones`."""
    slots.placeable[:] = 0
    slots.joined[:] = 0
    slots.joined_in_any[:] = 0
    for lane in range(len(stones)):
        other = signed(stones[lane])
        free = points = board.everywhere & ~other
        set_slot_lines(slots.lines, lane, board, free, rewarded_lines(board, other))
        slot = 0
        while points:
            point = lowest(points)
            slots.placeable[slot * LANES + lane] = -(board.placeable >> point & 1)
            joined = compress(free ^ 1 << point if flying else board.neighbours[point], free)
            slots.joined_in_any[slot] |= joined
            while joined:
                slots.joined[(slot * MAX_POINTS + lowest(joined)) * LANES + lane] = -1
                joined &= joined - 1
            points &= points - 1
            slot += 1


@inline
def _raise_to(best: Array, column: int, value: Lanes) -> None:
    """In each lane, let one `column` of the panel `best` keep the better of what it has and `value`."""
    store(best, column * LANES, maximum(load(best, column * LANES), value))


@kernel
def placement_exits(slots: Slots, after: Columns, before: Columns, move_values: Array, best: Array) -> None:
    """Raise each entry of the panel `best` to the value of its best placement.

    `best` has the columns `before`, and `move_values` the columns `after`, which have one stone more.
    """
    for column in range(after.size):
        pattern = stones = signed(after.patterns[column])
        plain, capturing = split(load(move_values, column * LANES))
        broken = broken_lines(slots.lines, ~pattern & (1 << after.slots) - 1)
        while stones:
            slot = lowest(stones)
            value = where(outside_mills(slots.lines, broken, slot), plain, capturing)
            _raise_to(best, rank(before, pattern ^ 1 << slot), value & load(slots.placeable, slot * LANES))
            stones &= stones - 1


@kernel
def slide_exits(slots: Slots, columns: Columns, move_values: Array, best: Array, counts: Array) -> None:
    """Raise each entry of the panel `best` to its best exit by a slide or flight, and add its quiet moves to `counts`.

    One loop serves both kinds of unit. With cycles, the plain values are 0, so a slide that captures nothing is only
    counted. Without, it is an exit that has its plain value, and the caller ignores the counts.
    """
    for column in range(columns.size):
        pattern = stones = signed(columns.patterns[column])
        plain, capturing = split(load(move_values, column * LANES))
        broken = broken_lines(slots.lines, ~pattern & (1 << columns.slots) - 1)
        while stones:
            slot = lowest(stones)
            quiet = outside_mills(slots.lines, broken, slot)
            value = where(quiet, plain, capturing)
            joined = at(slots.joined, slot * MAX_POINTS * LANES)
            sources = slots.joined_in_any[slot] & ~pattern  # the stone came from a slot that is empty now
            while sources:
                source = lowest(sources)
                origin = rank(columns, pattern ^ 1 << slot ^ 1 << source)
                possible = load(joined, source * LANES)
                _raise_to(best, origin, value & possible)
                # A flag that holds is -1, so subtracting it adds one.
                store(counts, origin * LANES, load(counts, origin * LANES) - low_bytes(where(quiet, possible, 0)))
                sources &= sources - 1
            stones &= stones - 1
