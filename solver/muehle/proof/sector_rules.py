"""The board and the rules as they apply to the mover of one sector, in the form that the checkers' kernels take."""

from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.native.bits import signed
from muehle.native.jit import inline
from muehle.support.arrays import Array
from muehle.tables.sector import Sector, after_placing, after_sliding


class Rules(NamedTuple):
    """The board and the rules for the mover of one sector. Sets of points are public bitboards."""

    everywhere: int
    lines: Array
    reach: Array
    """The points that the mover's stone may go to from each point. The array is empty if the mover cannot slide."""
    placeable: int
    """The points on which the mover may place a stone. There are none if the hand is empty."""
    mill_wins: bool
    capture_wins: bool
    """Whether a capture leaves the other side with too few stones."""
    two_captures_win: bool
    takes_two: bool
    may_decline: bool
    mills_safe: bool
    mills_always_safe: bool
    stuck_draws: bool
    """Whether it is a draw if the mover has no move, and may not pass. Otherwise that loses."""
    passes: bool
    limit: int
    """The number of quiet plies that draws the game. Without a move limit, it is too great to be reached."""


def rules_of(variant: Variant, sector: Sector) -> Rules:
    board, rules = variant.board, variant.rules
    flies = rules.flies(sector.mover_on_board, sector.mover_in_hand)
    is_full = sector.on_board == len(board.points)
    slides = after_sliding(variant, sector) and rules.may_slide(sector.mover_in_hand)
    reach = [board.everywhere if flies else near for near in board.neighbours] if slides else []
    return Rules(
        everywhere=board.everywhere,
        lines=np.array(board.line_bits, np.int64),
        reach=np.array(reach, np.int64),
        placeable=variant.placeable if after_placing(variant, sector) else 0,
        mill_wins=rules.mill == "wins",
        capture_wins=sector.other_on_board + sector.other_in_hand <= 3,
        two_captures_win=sector.other_on_board + sector.other_in_hand <= 4,
        takes_two=rules.double_mill == "two",
        may_decline=rules.capture == "optional",
        mills_safe=rules.capture_from_mills != "always",
        mills_always_safe=rules.capture_from_mills == "never",
        stuck_draws=(rules.full_board if is_full else rules.blocked) == "draw",
        passes=rules.blocked == "pass" and not is_full,
        limit=rules.move_limit or 1 << 31,
    )


@inline
def mapped(tables: Array, bits: int) -> int:
    """Apply byte tables to a bitboard."""
    return signed(tables[0, bits & 255] | tables[1, bits >> 8 & 255] | tables[2, bits >> 16 & 255])


@inline
def in_mills(rules: Rules, stones: int) -> int:
    """Return the `stones` that stand in a mill."""
    found = 0
    for line in rules.lines:
        found |= line if stones & line == line else 0
    return found


@inline
def capturable(rules: Rules, stones: int) -> int:
    """Return the stones, out of the other side's `stones`, that a mill may take."""
    exposed = stones & ~in_mills(rules, stones) if rules.mills_safe else stones
    return exposed if exposed or rules.mills_always_safe else stones


@inline
def is_unused(rules: Rules, mover: int, other: int) -> bool:
    """Say whether a line has ended the game. Both kinds of table store 0 for such a position, and do not count it."""
    return rules.mill_wins and in_mills(rules, mover) | in_mills(rules, other) != 0
