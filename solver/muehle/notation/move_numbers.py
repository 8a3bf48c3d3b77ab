"""Checking a record's move numbers. A move that was left out would exchange the colours of all behind it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from muehle.notation.replay import Counting


class Number(NamedTuple):
    """A move number, and how many moves stand before it. `resumes` marks the form "1...", before Black's move."""

    number: int
    ply: int
    line: int
    resumes: bool = False


def best_counting(numbers: Sequence[Number], black_starts: bool) -> tuple[Counting, int]:
    """Find the way to count, by pairs of moves or by plies, that fits the most `numbers` from the first one on.

    Return it, and how many numbers fit.
    """
    opens_with_number = bool(numbers) and numbers[0].ply == 0
    first = numbers[0].number if opens_with_number else 1
    countings = [Counting(first, 2, black_starts), Counting(first, 2)] + [Counting(first, 1)] * opens_with_number
    runs = [(counting, _fitting(numbers, counting)) for counting in countings]
    return max(runs, key=lambda run: run[1])


def _fitting(numbers: Sequence[Number], counting: Counting) -> int:
    def fits(mark: Number) -> bool:
        is_second_half = (mark.ply + counting.skipped) % 2 == 1
        dots_fit = mark.ply == 0 or counting.plies_per_number == 1 or mark.resumes == is_second_half
        return dots_fit and mark.number == counting.number(mark.ply)

    return len(list(takewhile(fits, numbers)))
