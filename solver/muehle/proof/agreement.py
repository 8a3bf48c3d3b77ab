"""Comparing the full and the compact table of one sector, which come from solvers that share no move logic.

Every entry of the full table has to be a loss exactly if the position's bit is set. That is all that a compact table
knows of an entry without its successors, so the wins are compared by their number.

The full table passes through in blocks, and only the compact one's bits are held in memory. A full table's entries
next to each other differ on the wings, so their bits lie in the same few matrices.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.bits import at, expand, signed
from muehle.native.jit import kernel
from muehle.proof.checker import MOST_NAMED, Advance, Problem, position_text
from muehle.proof.sector_rules import Rules, is_unused, mapped, rules_of
from muehle.support.arrays import Array
from muehle.support.workers import Workers
from muehle.tables.bit_tables import patterns
from muehle.tables.compact.locating import has_bit, locate, states_of
from muehle.tables.compact.locator import Locator, blocks_of, locator_of
from muehle.tables.compact.table import CompactTable
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.codes import signs
from muehle.tables.full.table import FullTable
from muehle.tables.stats import Kind

_TASK_ENTRIES = 1 << 17
_OUTCOMES = {1: "a win", 0: "a draw", -1: "a loss"}


class _Full(NamedTuple):
    """The arrays that lead from an entry of the full table to its position."""

    rows: Array
    weights: Array
    """The number of positions that an entry stands for, in each row."""
    columns: Array
    """The mover's patterns on the points that a row leaves free."""
    to_public: Array


class _Compact(NamedTuple):
    locator: Locator
    blocks: Array
    lost: Array


@kernel
def _compare(
    rules: Rules, full: _Full, compact: _Compact, first: int, outcomes: Array, wrong: Array
) -> tuple[int, int]:
    """Compare the `outcomes` of the entries from `first` on. Return how many differ, and how many positions are won.

    For the first entries that differ, `wrong` gets the mover's stones, the other side's stones and the outcome.
    """
    row, column = divmod(first, len(full.columns))
    differing = wins = 0
    for outcome in outcomes:
        stones = signed(full.rows[row])
        mover = mapped(full.to_public, expand(signed(full.columns[column]), rules.everywhere & ~stones))
        other = mapped(full.to_public, stones)
        if not is_unused(rules, mover, other):
            wins += signed(full.weights[row]) * (outcome > 0)
            bit = locate(compact.locator, at(compact.blocks, 0), states_of(compact.locator, mover, other))
            if has_bit(compact.lost, bit) != (outcome < 0):
                if differing < len(wrong):
                    wrong[differing, 0], wrong[differing, 1], wrong[differing, 2] = mover, other, outcome
                differing += 1
        column += 1
        if column == len(full.columns):
            row, column = row + 1, 0
    return differing, wins


def _differences(
    full: FullTable, compact: CompactTable, workers: Workers, advance: Advance
) -> tuple[list[list[int]], int]:
    """Return the first entries that differ, as `_compare` lists them, and the number of wins in the full table."""
    layout, sector, rules = full.layout, full.sector, rules_of(full.variant, full.sector)
    columns = patterns(len(layout.points), sector.mover_on_board)[: full.columns]
    rows, weights = layout.rows(sector.other_on_board), layout.weights(sector.other_on_board)
    positions = _Full(rows, weights, columns, array_index_of(layout).to_public)
    bits = _Compact(locator_of(full.variant), blocks_of(full.variant, sector), compact.whole("lost"))

    def compare_block(start: int, codes: Array) -> list[tuple[list[list[int]], int]]:
        def task(first: int, last: int) -> tuple[list[list[int]], int]:
            wrong, outcomes = np.zeros((MOST_NAMED, 3), np.int64), signs(full.values.width).take(codes[first:last])
            differing, wins = _compare(rules, positions, bits, start + first, outcomes, wrong)
            return wrong[:differing].tolist(), wins

        return workers.map(task, len(codes), _TASK_ENTRIES)

    found: list[list[int]] = []
    all_wins = 0
    for start, codes in full.blocks(check_digest=False):  # a wrong digest has been reported already
        for wrong, wins in compare_block(start, codes):
            found, all_wins = (found + wrong)[:MOST_NAMED], all_wins + wins
        advance(len(codes))
    return found, all_wins


def disagreements(
    full: FullTable, compact: CompactTable, suspect: Kind, workers: Workers, advance: Advance
) -> list[Problem]:
    """List where two tables of one sector disagree. Each problem names both files, but blames the kind `suspect`."""
    sector, start = full.sector, f"{full.path} and {compact.path} disagree:"
    found, wins = _differences(full, compact, workers, advance)
    problems = []
    for mover, other, outcome in found:
        position = position_text(full.variant, (mover, other, sector.mover_in_hand, sector.other_in_hand))
        claims = f"as {_OUTCOMES[outcome]}, and the second as {'not lost' if outcome < 0 else 'lost'}"
        problems.append(Problem(sector, f"{start} the first has {position} {claims}.", position, suspect))
    if not problems and wins != compact.stats.wins:
        message = f"{start} the first has {wins:,} wins, and the second counts {compact.stats.wins:,}."
        problems.append(Problem(sector, message, kind=suspect))
    return problems
