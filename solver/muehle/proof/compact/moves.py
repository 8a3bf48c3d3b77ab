"""The moves of one position, for the proof of compact tables. All its move logic is here and in proof/rules.py.

This is `turns` of game/position.py once more, as a kernel. The solver works on whole sets of positions, and shares
none of it.

A move is listed as one integer: `its way + the states of the position that it leads to`, as locating.py takes them.
There the sides have changed, so a stone of the side that moved adds its point's digit, and any other takes it away:

    a placement    + digit of the target
    a slide        + digit of the target - digit of the source
    a capture      the same, + digit of the victim
"""

from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.game.variant_schema import MAX_POINTS
from muehle.native.bits import Pointer, at, lowest, popcount, signed
from muehle.native.jit import inline, kernel
from muehle.proof.compact.locating import STATES_BITS, Locator, digit, states_of
from muehle.proof.rules import Rules, capturable, rules_of
from muehle.support.arrays import Array
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture

# A move's *way* tells the table that it leads to. A move that WINS ends the game by a line or a capture, and has none.
QUIET, SLIDE_TAKING, PLACEMENT, PLACEMENT_TAKING, WINS = (way << STATES_BITS for way in range(5))
MOST_MOVES = MAX_POINTS**3
"""More than sources, targets and victims can make."""


class Moving(NamedTuple):
    """The rules for one sector's mover, with what depends on the lines worked out for every set of stones."""

    rules: Rules
    most_targets: int
    """That one stone can slide or fly to."""
    completing: Array
    """By the mover's bitboard, the points on which one more stone would complete a line."""
    capturable: Array
    """By the other side's bitboard, the stones that a mill may take."""


@kernel
def _tabulate(rules: Rules, completing: Array, victims: Array) -> None:
    for stones in range(len(completing)):
        found = 0
        for line in rules.lines:
            lacking = line & ~stones
            found |= lacking if popcount(lacking) == 1 else 0
        completing[stones], victims[stones] = found, capturable(rules, stones)


def line_tables(variant: Variant) -> tuple[Array, Array]:
    """`completing` and `capturable`, which are the same in every sector."""
    completing, victims = np.empty((2, 1 << len(variant.board.points)), np.uint32)
    _tabulate(rules_of(variant, Sector(0, 0)), completing, victims)
    return completing, victims


def moving_of(variant: Variant, sector: Sector, tables: tuple[Array, Array]) -> Moving:
    rules, empty_points = rules_of(variant, sector), len(variant.board.points) - sector.on_board
    return Moving(rules, min(empty_points, int(np.bitwise_count(rules.reach).max(initial=0))), *tables)


def sectors_by_way(variant: Variant, sector: Sector) -> list[Sector | None]:
    """For each way but WINS, the table that such moves lead to, if there is one."""
    slid, placed = after_sliding(variant, sector), after_placing(variant, sector)
    arrivals = slid, slid and with_capture(variant, slid), placed, placed and with_capture(variant, placed)
    return [to if to and not to.is_lost else None for to in arrivals]


@inline
def _list_mills(
    moving: Moving, locator: Locator, lifted: int, slides: bool, targets: int, other: int, moves: Pointer
) -> int:
    """Write the moves that close a mill on one of the `targets`, and return how many there are.

    `lifted` are the states while the stone that moves is off the board.
    """
    rules, victims, count = moving.rules, signed(at(moving.capturable, other)[0]), 0
    while targets:
        moved = lifted + digit(locator, lowest(targets))
        targets &= targets - 1
        if rules.mill_wins or (victims and rules.capture_wins):
            moves[count] = WINS
            count += 1
        elif victims:
            left = victims
            while left:
                moves[count] = (SLIDE_TAKING if slides else PLACEMENT_TAKING) + moved + digit(locator, lowest(left))
                count += 1
                left &= left - 1
        else:
            moves[count] = (QUIET if slides else PLACEMENT) + moved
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
        count += _list_mills(moving, locator, unmoved, False, targets & completing, other, moves)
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
                count += _list_mills(moving, locator, lifted, True, closing, other, at(moves, count))
            targets ^= closing
        # A loop of fixed length has no branch to guess wrong. Once no target is left, its items are not counted.
        for _ in range(moving.most_targets):
            moves[count] = QUIET + lifted + digit(locator, lowest(targets))
            count += targets != 0
            targets &= targets - 1
    return count
