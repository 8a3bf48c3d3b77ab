"""Which positions are wanted, and drawing distinct numbers for them."""

import sys
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from muehle.arrays.moves import Moves
from muehle.database.samples import Sample
from muehle.game.value import Outcome
from muehle.reading.values import Values
from muehle.support.arguments import as_integer
from muehle.support.arrays import Array
from muehle.support.errors import InputError, quoted
from muehle.tables.stats import TableStats

MAX_COUNT = 20_000_000
PART = 1 << 17
"""The most positions in one part of a sample."""
_MOST_SHUFFLED = 1 << 25
_DECIDED: tuple[Outcome, ...] = ("win", "loss")


@dataclass(frozen=True)
class Selection:
    """The values that are wanted: some outcomes, and for wins and losses a range of distances.

    A distance is in the measure of the table at hand: plies for a full table, and quiet plies for a compact one.
    """

    outcomes: frozenset[Outcome]
    least: int = 0
    most: int = sys.maxsize

    @classmethod
    def of(cls, value: Outcome | None, least: int | None, most: int | None) -> Self:
        if value not in (None, "win", "draw", "loss"):
            raise InputError("the value must be win, draw or loss, not {value}.", value=quoted(value))
        if least is None and most is None:
            return cls(frozenset([value] if value else ["draw", *_DECIDED]))
        if value == "draw":
            raise InputError("a draw has no depth, so it cannot have a range of plies.")
        low = 0 if least is None else as_integer("min_plies", least)
        high = sys.maxsize if most is None else as_integer("max_plies", most)
        if low > high:
            raise InputError("the range of plies from {low} to {high} is empty.", low=low, high=high)
        return cls(frozenset([value] if value else _DECIDED), low, high)

    def matches(self, signs: Array, distances: Array) -> Array:
        """Tell which of some values are wanted. They are given as `signs` (1, 0 or -1) and `distances`."""
        wanted = np.array([outcome in self.outcomes for outcome in ("draw", "win", "loss")])[signs]
        found: Array = wanted & ((signs == 0) | ((self.least <= distances) & (distances <= self.most)))
        return found

    def matches_values(self, values: Values | Sample) -> Array:
        """Tell which of some probed positions are wanted. Their plies count where they are known."""
        return self.matches(values.outcome, np.where(values.plies < 0, values.quiet_plies, values.plies))

    def count(self, table: TableStats) -> int:
        """Count the table's matching positions."""
        return sum(n for _, n in self._decided(table)) + table.draws * ("draw" in self.outcomes)

    def deepest(self, table: TableStats) -> Self:
        """Narrow the selection to the deepest of the table's matching wins and losses."""
        distance = max((distance for distance, n in self._decided(table) if n), default=-1)
        return replace(self, outcomes=self.outcomes - {"draw"}, least=distance, most=distance)

    def _decided(self, table: TableStats) -> list[tuple[int, int]]:
        counts = (enumerate(table.by_distance(outcome)) for outcome in _DECIDED if outcome in self.outcomes)
        return [(distance, n) for each in counts for distance, n in each if self.least <= distance <= self.most]


class Choice(NamedTuple):
    """What is asked of a position's moves. A *good* move is one that keeps the outcome."""

    only_move: bool
    """Whether the position must have several moves, of which just one is good."""
    with_mistake: bool
    """Whether it must have a move that is not good."""

    def matches(self, moves: Moves, good: Array) -> Array:
        """Tell for each position whether its moves are as asked, where some of them are `good`."""
        counts = np.diff(moves.offsets)
        good_counts = np.bincount(moves.origin[good], minlength=len(counts))
        found: Array = (good_counts < counts) & ((good_counts == 1) | (not self.only_move))
        return found


def distinct_numbers(rng: np.random.Generator, total: int, count: int) -> Array:
    """Draw `count` distinct numbers below `total`, in ascending order. The memory needed grows with `count` alone."""
    if total <= max(_MOST_SHUFFLED, 2 * count) or 50 * count <= total:
        return np.sort(rng.choice(total, count, replace=False))
    # Here NumPy would shuffle a list of all the numbers. Instead, draw again for each one that came twice.
    numbers = np.zeros(0, np.int64)
    while len(numbers) < count:
        numbers = np.concatenate([numbers, np.sort(rng.integers(total, size=count - len(numbers)))])
        numbers.sort(kind="stable")
        numbers = numbers[np.append(True, numbers[1:] != numbers[:-1])]
    return numbers
