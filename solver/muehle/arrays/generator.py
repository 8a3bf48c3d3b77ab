"""The legal moves of packed positions: `raw_moves` of game/position.py as a kernel, with the moves in the same order.

A move is listed as the position that it leads to. Its source, target and captures follow from the two positions, and
most callers never ask for them. The moves of many positions stand in one array, and `offsets` says whose they are:

    sides      A           B   C
    offsets    0           3   4       6
    after      A1  A2  A3  B1  C1  C2

Mills need no loop over the lines. Three look-ups, one for each byte of a bitboard, give the lines that pass through a
point without a stone. All other lines are complete.

Other kernels can call `list_moves`, `is_lost` and `is_quiet`.
"""

from typing import NamedTuple

import numpy as np

from muehle.arrays import packed
from muehle.arrays.move_rules import MOST_MOVES, MoveRules, move_rules
from muehle.game.variant import Variant
from muehle.native.bits import Pointer, at, lowest, popcount, signed
from muehle.native.jit import inline, kernel
from muehle.support.arrays import Array, offsets_of
from muehle.support.workers import spread

_STEP = 1 << 12
"""The number of positions in one task of a thread."""

pack, unpack = inline(packed.pack), inline(packed.unpack)


@inline
def mapped(tables: Pointer, bits: int) -> int:
    """Apply three byte tables to the low 24 bits."""
    return signed(tables[bits & 255] | tables[256 + (bits >> 8 & 255)] | tables[512 + (bits >> 16 & 255)])


@inline
def _complete_lines(rules: MoveRules, stones: int) -> int:
    return ~mapped(at(rules.lines_through, 0), ~stones)


@inline
def in_mills(rules: MoveRules, stones: int) -> int:
    """Return the bitboard of the `stones` that stand in a complete line."""
    lines, points_on = _complete_lines(rules, stones), at(rules.points_on, 0)
    return mapped(points_on, lines) | signed(points_on[768 + (lines >> 24 & 255)])


@inline
def is_lost(rules: MoveRules, sides: int) -> bool:
    """Tell whether the mover has too few stones, or faces a winning line. Neither case needs a table."""
    mover, other, in_hand, _ = unpack(sides)
    return popcount(mover) + in_hand < 3 or (rules.mill_wins and in_mills(rules, other) != 0)


@inline
def is_position(rules: MoveRules, mover: int, other: int, in_hand: int, other_in_hand: int) -> bool:
    """Tell whether any four numbers make a position, as `Position` would accept them."""
    return not (
        (mover | other) & ~rules.everywhere
        or mover & other
        or not 0 <= in_hand <= rules.stones - popcount(mover)
        or not max(0, 3 - popcount(other)) <= other_in_hand <= rules.stones - popcount(other)
        or (rules.mill_wins and in_mills(rules, mover))
    )


@inline
def draws_without_a_move(rules: MoveRules, sides: int) -> bool:
    """Tell whether it is a draw if the mover has no move in this position. Otherwise that loses."""
    mover, other, _, _ = unpack(sides)
    return bool(rules.full_board_draws if mover | other == rules.everywhere else rules.blocked_draws)


@inline
def is_quiet(rules: MoveRules, before: int, after: int) -> bool:
    """Tell whether the move from `before` to `after` is a pass, or a slide or flight that neither takes nor wins."""
    _, other, in_hand, _ = unpack(before)
    other_after, _, _, in_hand_after = unpack(after)
    return other == other_after and in_hand == in_hand_after and not is_lost(rules, after)


@inline
def _capturable(rules: MoveRules, stones: int) -> int:
    exposed = stones & ~in_mills(rules, stones) if rules.mills_safe else stones
    return exposed if exposed or rules.mills_always_safe else stones


@inline
def list_captures(rules: MoveRules, moved: int, mills: int, out: Pointer) -> int:
    """List the ways to capture after a move that closes so many `mills`, and leads to `moved` if it takes nothing.

    The victims are the mover's stones in `moved`, which are its low bits. So `moved ^ victim` takes one away.
    """
    stones, count = unpack(moved)[0], 0
    victims, twice = _capturable(rules, stones), rules.takes_two and mills > 1
    singles = victims if rules.may_decline or not twice else 0
    while singles:
        out[count] = moved ^ singles & -singles
        count += 1
        singles &= singles - 1
    firsts = victims if twice else 0
    while firsts:
        first = firsts & -firsts
        firsts ^= first
        # Taking the first stone can break a mill, and so change which are safe from the second capture.
        seconds = _capturable(rules, stones ^ first)
        if not seconds and not rules.may_decline:
            out[count] = moved ^ first
            count += 1
        while seconds:
            second = seconds & -seconds
            seconds ^= second
            came_in_other_order = second < first and second & victims and first & _capturable(rules, stones ^ second)
            if not came_in_other_order:
                out[count] = moved ^ first ^ second
                count += 1
    return count


@inline
def _list_arrivals(rules: MoveRules, lifted: int, targets: int, out: Pointer) -> int:
    """List the moves of one stone to the `targets`. `lifted` is the position while that stone is in the air."""
    staying, other, in_hand, other_in_hand = unpack(lifted)
    count = 0
    while targets:
        target = targets & -targets
        targets ^= target
        moved = pack(other, staying | target, other_in_hand, in_hand)
        closed = _complete_lines(rules, staying | target) & mapped(at(rules.lines_through, 0), target)
        captures = 0
        if closed and not rules.mill_wins:
            captures = list_captures(rules, moved, popcount(closed), at(out, count))
            count += captures
        if rules.may_decline or not captures:
            out[count] = moved
            count += 1
    return count


@inline
def list_moves(rules: MoveRules, sides: int, out: Pointer) -> int:
    """Write the position after each legal move to `out`, and return how many there are: at most MOST_MOVES."""
    if is_lost(rules, sides):
        return 0
    mover, other, in_hand, other_in_hand = unpack(sides)
    empty, count = rules.everywhere & ~mover & ~other, 0
    if in_hand:
        count = _list_arrivals(rules, pack(mover, other, in_hand - 1, other_in_hand), empty & rules.placeable, out)
    flies = rules.flying and popcount(mover) + in_hand == 3
    sources = mover if rules.slides_while_placing or not in_hand else 0
    while sources:
        targets = empty if flies else empty & signed(at(rules.neighbours, lowest(sources))[0])
        count += _list_arrivals(rules, sides ^ sources & -sources, targets, at(out, count))
        sources &= sources - 1
    if rules.passes and empty and not count:
        out[0] = pack(other, mover, other_in_hand, in_hand)
        return 1
    return count


@kernel
def _list_all(rules: MoveRules, sides: Array, starts: Array, out: Array, counts: Array, start: int, stop: int) -> None:
    for index in range(start, stop):
        counts[index] = list_moves(rules, sides[index], at(out, starts[index]))


def count_moves(variant: Variant, sides: Array, threads: int | None) -> Array:
    """Count the legal moves of each position."""
    rules, starts, counts = move_rules(variant), np.zeros(len(sides), np.int64), np.empty(len(sides), np.int64)

    def count(start: int, stop: int) -> None:
        # Each position's moves are written over those of the one before.
        _list_all(rules, sides, starts, np.empty(MOST_MOVES, np.int64), counts, start, stop)

    spread(count, len(sides), _STEP, threads)
    return counts


class Successors(NamedTuple):
    """The positions that the moves of many positions lead to. Position i has `after[offsets[i] : offsets[i + 1]]`."""

    offsets: Array
    after: Array


def successors(variant: Variant, sides: Array, threads: int | None, counts: Array | None = None) -> Successors:
    """List the moves of all positions, taking no notice of the move limit.

    `counts` is the result of `count_moves`, if the caller has that at hand.
    """
    offsets = offsets_of(count_moves(variant, sides, threads) if counts is None else counts)
    rules, after, again = move_rules(variant), np.empty(offsets[-1], np.int64), np.empty(len(sides), np.int64)
    spread(lambda *span: _list_all(rules, sides, offsets, after, again, *span), len(sides), _STEP, threads)
    return Successors(offsets, after)


@kernel
def _find_mills(rules: MoveRules, stones: Array, found: Array) -> None:
    for index in range(len(stones)):
        found[index] = in_mills(rules, signed(stones[index]))


def stones_in_mills(variant: Variant, stones: Array) -> Array:
    """Return the stones that stand in a complete line, for each of an array of 32-bit bitboards."""
    _find_mills(move_rules(variant), np.ascontiguousarray(stones), found := np.empty(len(stones), np.uint32))
    return found
