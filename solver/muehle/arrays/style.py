"""How a player without tables judges, and the record in which `search.py` works. Nothing here needs Numba."""

from typing import NamedTuple

import numpy as np

from muehle.arrays.move_rules import MOST_MOVES
from muehle.native.structs import Record, record_type

STONE = 100
"""The score for being a stone ahead. Whatever else a player counts is worth less."""
WON = 100 * STONE
BEYOND_ALL = 2 * WON
MOST_PLIES = 10


class Style(NamedTuple):
    """How one kind of player judges a move."""

    plies: int
    """The number of plies that the player looks ahead, the move itself included. It is at most MOST_PLIES."""
    free_step: int
    """The score for each slide that is open to a side: an edge from one of its stones to an empty point."""
    open_mill: int = 0
    """The score for each line that lacks one stone of a mill."""
    haste: int = 0
    """The score that a win gains for each ply by which it comes sooner."""


def ordinary(plies: int) -> Style:
    """Return the style of a sensible player who looks so many plies ahead."""
    return Style(plies, free_step=2, open_mill=8, haste=STONE)


TIE_BREAK = ordinary(3)
"""The style that chooses among moves that the tables call equally good."""

Search = Record
SEARCH = record_type(
    **dict.fromkeys(Style._fields, np.int64),
    visits=np.int64,  # how many positions have had their moves listed so far
    most_visits=np.int64,  # the search gives up beyond so many visits, unless this is 0
    # The stack has for each ply a position, its quiet plies so far, its moves left to try, and its score's window.
    **dict.fromkeys(
        ("positions", "quiet_counts", "next_move", "last_move", "floors", "ceilings"), (np.int64, MOST_PLIES)
    ),
    moves=(np.int64, MOST_PLIES * MOST_MOVES),
)
