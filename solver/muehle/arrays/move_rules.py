"""A variant as the move generator takes it: one record of flags and look-up tables. It is made without Numba."""

from functools import lru_cache
from operator import or_

import numpy as np

from muehle.game.variant import Variant
from muehle.game.variant_schema import MAX_POINTS
from muehle.native.structs import Record, new_record, record_type
from muehle.tables.bit_tables import byte_tables

MOST_MOVES = 4096
"""An upper bound on the moves of a position.

On 24 points, the stones to lift, times the targets, times the sets of victims, come to at most 3,318.
"""

MoveRules = Record
MOVE_RULES = record_type(
    stones=np.int64,
    everywhere=np.int64,
    placeable=np.int64,
    move_limit=np.int64,  # 0 stands for none
    flying=bool,
    slides_while_placing=bool,
    mill_wins=bool,
    mills_safe=bool,
    mills_always_safe=bool,
    takes_two=bool,
    may_decline=bool,
    passes=bool,
    blocked_draws=bool,
    full_board_draws=bool,
    neighbours=(np.int64, MAX_POINTS),
    lines_through=(np.int64, 3 * 256),  # byte tables from a set of points to the set of lines through them
    lines_at=(np.int64, 3 * 256),  # byte tables from a set of points to the lines that have an odd number of them
    edges_at=(np.int64, 3 * 256),  # byte tables from a set of points to the edges that have just one of them
    points_on=(np.int64, 4 * 256),  # byte tables from a set of lines to their points
)


@lru_cache(maxsize=16)
def move_rules(variant: Variant) -> MoveRules:
    board, rules = variant.board, variant.rules
    through = [sum(1 << n for n, line in enumerate(board.line_bits) if line & bit) for bit in board.bit.values()]
    ends = [sum(1 << n for n, edge in enumerate(board.edges) if point in edge) for point in board.points]
    return new_record(
        MOVE_RULES,
        stones=rules.stones,
        everywhere=board.everywhere,
        placeable=variant.placeable,
        move_limit=rules.move_limit or 0,
        flying=rules.flying,
        slides_while_placing=rules.slide_while_placing,
        mill_wins=rules.mill == "wins",
        mills_safe=rules.capture_from_mills != "always",
        mills_always_safe=rules.capture_from_mills == "never",
        takes_two=rules.double_mill == "two",
        may_decline=rules.capture == "optional",
        passes=rules.blocked == "pass",
        blocked_draws=rules.blocked == "draw",
        full_board_draws=rules.full_board == "draw",
        neighbours=board.neighbours,
        lines_through=byte_tables(through, or_),
        lines_at=byte_tables(through),
        edges_at=np.array(byte_tables(ends), np.uint64).view(np.int64),
        points_on=byte_tables([*board.line_bits], or_, 4),
    )
