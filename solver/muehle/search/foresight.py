"""Python's side of arrays/search.py: how moves look to a player who has no tables."""

import math
import threading

import numpy as np

from muehle.arrays.move_rules import move_rules
from muehle.arrays.packed import pack
from muehle.arrays.style import BEYOND_ALL, SEARCH, Style, ordinary
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.native.structs import address_of, new_record
from muehle.reading.core.library import core
from muehle.support.arrays import Array
from muehle.support.stopping import check_stop
from muehle.support.workers import spread

_VAGUENESS = 10
"""A move that scores this much less than another is e times less likely to be chosen."""
_MARGIN = 4 * _VAGUENESS
"""A move that scores this much less than the best is never chosen."""
_WEIGHTS = np.array([*(math.exp(-worse / _VAGUENESS) for worse in range(_MARGIN)), 0])
"""How likely a move is relative to the best one, indexed by how much less it scores."""
_STEP, _BETWEEN_CHECKS = 64, 4


class _OwnSearches(threading.local):
    """The records that the search works in. Each thread has its own for each style."""

    def __init__(self) -> None:
        self.records: dict[Style, object] = {}

    def address(self, style: Style) -> int:
        if style not in self.records:
            self.records[style] = new_record(SEARCH, **style._asdict())
        return address_of(self.records[style])


_searches = _OwnSearches()


def foresee(after: Position, plies: int, floor: int = -BEYOND_ALL) -> int:
    """Score the move to `after` for an ordinary player who looks `plies` ahead, the move included.

    A move that is no better than `floor` gets that score, which saves most of the time.
    """
    rules, search = move_rules(after.variant), _searches.address(ordinary(plies))
    return core().foresee(address_of(rules), search, pack(*after.sides), after.quiet_count, floor)


def move_chances(variant: Variant, offsets: Array, afters: Array, style: Style, threads: int | None) -> Array:
    """Find the chance that a player of this `style` chooses each move of some positions.

    The moves are given by the packed positions after them, and `offsets` says whose they are. A move is the less likely
    the worse it looks. So a threat that anyone sees is no trap: the moves that ignore it are hardly ever chosen.
    """
    rules, scores, counts = move_rules(variant), afters.astype(np.int64), np.diff(offsets)

    def task(start: int, stop: int) -> None:
        arrays = scores.ctypes.data, offsets.ctypes.data
        for first in range(start, stop, _BETWEEN_CHECKS):
            check_stop()
            last = min(first + _BETWEEN_CHECKS, stop)
            core().foresee_many(address_of(rules), _searches.address(style), *arrays, first, last, _MARGIN)

    spread(task, len(counts), _STEP, threads)
    origins = np.repeat(np.arange(len(counts)), counts)
    best = np.full(len(counts), -BEYOND_ALL)
    np.maximum.at(best, origins, scores)
    weights = _WEIGHTS.take(best[origins] - scores, mode="clip")
    chances: Array = weights / np.bincount(origins, weights)[origins]
    return chances
