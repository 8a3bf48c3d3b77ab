"""The moves of one position, for the proof of compact tables. All its move logic is here and in proof/sector_rules.py.

This is `raw_moves` of game/position.py once more, as a kernel. The solver works on whole sets of positions, and shares
none of it.

A move is listed as one integer: `its way + the states of the position that it leads to`, as locating.py takes them.
There the sides have changed, so a stone of the side that moved adds its point's digit, and any other takes it away:

    a placement    + digit of the target
    a slide        + digit of the target - digit of the source
    a capture      the same, + digit of each victim
"""

from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.game.variant_schema import MAX_POINTS
from muehle.native.bits import Pointer, at, lowest, popcount, signed
from muehle.native.jit import inline, kernel
from muehle.proof.sector_rules import Rules, capturable, rules_of
from muehle.support.arrays import Array
from muehle.tables.compact.locating import digit, states_of
from muehle.tables.compact.locator import STATES_BITS, Locator
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture, with_two_captures

# A move's *way* tells the table that it leads to. A move that WINS ends the game by a line or a capture, and has none.
# Each stone that a move takes adds TAKING to its way.
QUIET, PLACEMENT, TAKING, WINS = (way << STATES_BITS for way in (0, 1, 2, 6))
MOST_MOVES = MAX_POINTS**4
"""An upper bound on the moves of one position, each of which has a source, a target and up to two victims."""


class Moving(NamedTuple):
    """The rules for one sector's mover, with what depends on the lines worked out for every set of stones."""

    rules: Rules
    most_targets: int
    """The most points that one stone can slide or fly to."""
    completing: Array
    """The points on which one more stone would complete a line, indexed by the mover's bitboard."""
    capturable: Array
    """The stones that a mill may take, indexed by the other side's bitboard."""


@kernel
def _tabulate(rules: Rules, completing: Array, victims: Array) -> None:
    for stones in range(len(completing)):
        found = 0
        for line in rules.lines:
            lacking = line & ~stones
            found |= lacking if popcount(lacking) == 1 else 0
        completing[stones], victims[stones] = found, capturable(rules, stones)


def line_tables(variant: Variant) -> tuple[Array, Array]:
    """Compute `Moving.completing` and `Moving.capturable`, which are the same in every sector."""
    completing, victims = np.empty((2, 1 << len(variant.board.points)), np.uint32)
    _tabulate(rules_of(variant, Sector(0, 0)), completing, victims)
    return completing, victims


def moving_of(variant: Variant, sector: Sector, tables: tuple[Array, Array]) -> Moving:
    rules, empty_points = rules_of(variant, sector), len(variant.board.points) - sector.on_board
    return Moving(rules, min(empty_points, int(np.bitwise_count(rules.reach).max(initial=0))), *tables)


def sectors_by_way(variant: Variant, sector: Sector) -> list[Sector | None]:
    """List the sector that the moves of each way but WINS lead to, or None where they lead to no table."""
    arrivals = [after_sliding(variant, sector), after_placing(variant, sector)]
    captures = [to and taking(variant, to) for taking in (with_capture, with_two_captures) for to in arrivals]
    return [to if to and not to.is_lost else None for to in arrivals + captures]


@inline
def _is_double_mill(rules: Rules, stones: int, point: int) -> bool:
    closed = 0
    for line in rules.lines:
        closed += stones & line == line and line >> point & 1
    return closed > 1


@inline
def _list_captures(moving: Moving, locator: Locator, moved: int, other: int, twice: bool, moves: Pointer) -> int:
    """Write a move for each choice of one stone to take, or with `twice` of two. Return how many there are.

    `moved` is the move before it takes anything. Two stones may come in either order, which does a proof no harm.
    """
    rules, victims, count = moving.rules, signed(at(moving.capturable, other)[0]), 0
    while victims:
        taken = moved + TAKING + digit(locator, lowest(victims))
        further = signed(at(moving.capturable, other ^ victims & -victims)[0]) if twice else 0
        if rules.may_decline or not further:
            moves[count] = WINS if rules.capture_wins else taken
            count += 1
        while further:
            moves[count] = WINS if rules.two_captures_win else taken + TAKING + digit(locator, lowest(further))
            count += 1
            further &= further - 1
        victims &= victims - 1
    return count


@inline
def _list_mills(
    moving: Moving, locator: Locator, lifted: int, staying: int, targets: int, other: int, moves: Pointer
) -> int:
    """Write the moves that close a mill on one of the `targets`, and return how many there are.

    `lifted` is the way and the states while the stone that moves is off the board. `staying` is the set of the mover's
    other stones.
    """
    rules, count = moving.rules, 0
    while targets:
        target = lowest(targets)
        targets &= targets - 1
        moved = lifted + digit(locator, target)
        twice = rules.takes_two and _is_double_mill(rules, staying | 1 << target, target)
        captures = 0 if rules.mill_wins else _list_captures(moving, locator, moved, other, twice, at(moves, count))
        count += captures
        if rules.may_decline or not captures:
            moves[count] = WINS if rules.mill_wins else moved
            count += 1
    return count


@inline
def list_moves(moving: Moving, locator: Locator, mover: int, other: int, moves: Pointer) -> int:
    """Write every legal move to `moves`, and return how many there are."""
    rules, count = moving.rules, 0
    unmoved = states_of(locator, other, mover)
    empty, completing = rules.everywhere & ~mover & ~other, signed(at(moving.completing, mover)[0])

    targets = empty & rules.placeable
    if targets & completing:
        count += _list_mills(moving, locator, PLACEMENT + unmoved, mover, targets & completing, other, moves)
    targets &= ~completing
    while targets:
        moves[count] = PLACEMENT + unmoved + digit(locator, lowest(targets))
        count += 1
        targets &= targets - 1

    sources = mover if len(rules.reach) else 0
    while sources:
        source = lowest(sources)
        sources &= sources - 1
        lifted, targets = unmoved - digit(locator, source), empty & signed(at(rules.reach, source)[0])
        if targets & completing:
            # The stone that moves may have been part of the line that it would complete.
            closing = targets & signed(at(moving.completing, mover ^ 1 << source)[0])
            if closing:
                count += _list_mills(
                    moving, locator, QUIET + lifted, mover ^ 1 << source, closing, other, at(moves, count)
                )
            targets ^= closing
        # A loop of fixed length has no branch to guess wrong. Once no target is left, its items are not counted.
        for _ in range(moving.most_targets):
            moves[count] = QUIET + lifted + digit(locator, lowest(targets))
            count += targets != 0
            targets &= targets - 1
    if rules.passes and not count:
        moves[0] = QUIET + unmoved
        return 1
    return count
