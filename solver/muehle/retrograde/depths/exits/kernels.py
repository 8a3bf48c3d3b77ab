"""Exits: each entry's best move out of its unit, and the count of its quiet moves, which stay inside."""

from typing import NamedTuple

from muehle.game.variant_schema import MAX_POINTS
from muehle.native.bits import at, compress, lowest, signed
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, Lanes, load, low_bytes, maximum, split, store, where
from muehle.retrograde.depths.indexing.geometry import Geometry, rewarded_lines
from muehle.retrograde.depths.indexing.panel import broken_lines, outside_mills, set_slot_lines
from muehle.retrograde.depths.indexing.ranking import Columns, rank
from muehle.support.arrays import Array


class Slots(NamedTuple):
    """What the slots of a panel's rows are like. A flag has all bits set in the lanes where it holds."""

    lines: Array
    placeable: Array
    joined: Array
    """A flag for each pair of slots: a stone can move from the one to the other."""
    joined_in_any: Array
    """For each slot, the slots that it is joined to in at least one lane."""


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
    store(best, column * LANES, maximum(load(best, column * LANES), value))


@kernel
def placement_exits(slots: Slots, after: Columns, before: Columns, move_values: Array, best: Array) -> None:
    """Raise the panel `best` by the `move_values` of the positions with one stone more."""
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
    """Raise the panel `best` by the `move_values` of the slides or flights, and add the quiet ones to `counts`."""
    for column in range(columns.size):
        pattern = stones = signed(columns.patterns[column])
        plain, capturing = split(load(move_values, column * LANES))
        broken = broken_lines(slots.lines, ~pattern & (1 << columns.slots) - 1)
        while stones:
            slot = lowest(stones)
            quiet = outside_mills(slots.lines, broken, slot)
            value = where(quiet, plain, capturing)
            joined, sources = at(slots.joined, slot * MAX_POINTS * LANES), slots.joined_in_any[slot] & ~pattern
            while sources:
                source = lowest(sources)
                origin = rank(columns, pattern ^ 1 << slot ^ 1 << source)
                possible = load(joined, source * LANES)
                _raise_to(best, origin, value & possible)
                # A flag is -1, so taking it away counts one.
                store(counts, origin * LANES, load(counts, origin * LANES) - low_bytes(where(quiet, possible, 0)))
                sources &= sources - 1
            stones &= stones - 1
