"""Proving a table: every entry equals the best of its successors, depth included.

That is enough. A win in n needs a loss in n - 1 behind it, so no circle of wrong entries can hold itself up.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.game.position import Sides
from muehle.game.value import DRAW, Value
from muehle.proof.checker import MOST_NAMED, Advance, require_memory
from muehle.proof.full.kernel import WORST_SCORE, Index, Scratch, View, Views, check_rows
from muehle.proof.sector_rules import rules_of
from muehle.support.arrays import Array
from muehle.support.workers import Workers, per_thread
from muehle.tables.bit_tables import patterns
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.codes import WIDE_DEPTH, depths
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, after_placing, after_sliding, successors, with_capture

_TASK_ENTRIES = 1 << 19


class WrongEntry(NamedTuple):
    sides: Sides
    stored: Value
    right: Value


class Proof(NamedTuple):
    wrong: list[WrongEntry]
    """The first few entries that are wrong."""
    counts: tuple[int, ...]
    """The number of positions by depth, and then the number of draws, as the successors give them."""


@cache
def _scores(width: int) -> Array:
    plies = depths(width)
    return np.where(plies < 0, 0, np.where(plies % 2, -WORST_SCORE - plies, WORST_SCORE + plies)).astype(np.int32)


def _value(score: int) -> Value:
    return Value("win" if score > 0 else "loss", -WORST_SCORE - abs(score)) if score else DRAW


class Prover:
    def __init__(self, folder: FullFolder, workers: Workers) -> None:
        self._folder, self._layout, self._workers = folder, folder.layout, workers
        self._array_index = array_index_of(self._layout)
        self._ranks = np.zeros(1 << len(self._layout.points), np.uint32)
        self._ranked: set[int] = set()

    def prove(self, sector: Sector, advance: Advance) -> Proof:
        layout, variant = self._layout, self._folder.variant
        views, rules = self._views(sector), rules_of(variant, sector)
        orbits = self._array_index.orbits(sector.other_on_board)
        index = Index(orbits, self._array_index.images, self._ranks, self._array_index.to_public)
        movers, weights = layout.rows(sector.mover_on_board), layout.weights(sector.mover_on_board)
        columns = comb(len(layout.points) - sector.mover_on_board, sector.other_on_board)
        others = patterns(len(layout.points), sector.other_on_board)[:columns]
        shared, scratches = layout.stabilisers(sector.other_on_board) != 1, []

        def new_scratch() -> Scratch:
            others, victims, best = np.zeros((3, columns), np.int32)
            scratches.append(
                made := Scratch(others, victims, best, np.zeros(WIDE_DEPTH + 4, int), np.zeros((MOST_NAMED, 4), int))
            )
            return made

        scratch = per_thread(new_scratch)

        def task(first: int, last: int) -> list[list[int]]:
            wrong = check_rows(rules, index, views, movers[first:last], weights[first:last], others, shared, scratch())
            advance(layout.entries(sector) * last // len(movers) - layout.entries(sector) * first // len(movers))
            found: list[list[int]] = scratch().wrong[:wrong].tolist()
            return found

        found = self._workers.map(task, len(movers), max(1, _TASK_ENTRIES // columns))
        wrong = [
            WrongEntry((mover, other, sector.mover_in_hand, sector.other_in_hand), _value(stored), _value(right))
            for part in found
            for mover, other, stored, right in part
        ]
        counts = np.sum([made.counts for made in scratches], axis=0)
        by_plies = np.trim_zeros(counts[:-1], "b").tolist() or [0]
        return Proof(list(dict.fromkeys(wrong))[:MOST_NAMED], (*by_plies, int(counts[-1])))

    def _views(self, sector: Sector) -> Views:
        variant = self._folder.variant
        needed = list({sector, *successors(variant, sector)})
        require_memory(sector, sum(map(self._size, needed)))
        loaded = dict(zip(needed, self._workers.map(lambda n, _: self._view(needed[n]), len(needed), 1), strict=True))
        nothing = loaded[sector]._replace(data=np.zeros(0, np.uint8))
        placed, slid = after_placing(variant, sector), after_sliding(variant, sector)
        moves = placed, placed and with_capture(variant, placed), slid, slid and with_capture(variant, slid)
        return Views(loaded[sector], *(loaded.get(to, nothing) if to else nothing for to in moves))

    def _size(self, sector: Sector) -> int:
        """Return the bytes that a table's values take in memory."""
        with self._folder.open_values(sector) as table:
            return table.entries * table.values.width

    def _view(self, sector: Sector) -> View:
        if sector.mover_on_board not in self._ranked:
            sets = patterns(len(self._layout.points), sector.mover_on_board)
            self._ranks[sets] = np.arange(len(sets))
            self._ranked.add(sector.mover_on_board)
        self._array_index.orbits(sector.other_on_board)
        with self._folder.open_values(sector) as table:
            # A wrong digest has been reported already. Read the values regardless, to find the entry that is wrong.
            data = table.whole("values").view(np.uint8)
            width, rows = table.values.width, self._layout.rows(sector.other_on_board)
            return View(data, width, table.columns, rows, _scores(width))
