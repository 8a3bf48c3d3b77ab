"""Drawing distinct positions from one table, each matching position as likely as any other.

A position is an entry together with one of the symmetries that map its row onto the different sets of its orbit.
"""

import numpy as np

from muehle.analysis.vectorised import holds_line
from muehle.tables.array_index import array_index_of
from muehle.tables.codes import Array, depths
from muehle.tables.layout import look_up
from muehle.tables.reader import Table

Drawn = tuple[Array, Array, Array]
"""The mover's stones, the other side's, and the plies."""
_MOST_SHUFFLED = 1 << 25
_BLOCK = 1 << 16
"""Positions at a time, where each takes a few hundred bytes on the way."""


def distinct_numbers(rng: np.random.Generator, total: int, count: int) -> Array:
    """`count` of the numbers below `total`, ascending, in memory that grows with `count` alone."""
    if total <= max(_MOST_SHUFFLED, 2 * count) or 50 * count <= total:
        return np.sort(rng.choice(total, count, replace=False))
    # Here NumPy would shuffle a list of all the numbers. Instead, draw again for each one that came twice.
    numbers = np.zeros(0, np.int64)
    while len(numbers) < count:
        numbers = np.concatenate([numbers, np.sort(rng.integers(total, size=count - len(numbers)))])
        numbers.sort(kind="stable")
        numbers = numbers[np.append(True, numbers[1:] != numbers[:-1])]
    return numbers


class TableDraw:
    """`wanted` says for each number of plies, and last for a draw, whether it matches."""

    def __init__(self, table: Table, wanted: Array) -> None:
        self._table, self._layout, self._sector = table, table.layout, table.sector
        self._plies = depths(table.width)
        self._matches = wanted[self._plies]
        self._weights = self._layout.weights(self._sector.other_on_board)

    def draw(self, count: int, matching: int, rng: np.random.Generator) -> Drawn:
        """`count` of the table's `matching` positions."""
        table = self._table
        tries = count * table.entries * len(self._layout.symmetries) / matching
        if tries < table.entries / table.chunk_length and 2 * count < matching:
            return self._by_trying(count, rng)
        return self._by_counting(distinct_numbers(rng, matching, count))

    def _by_trying(self, count: int, rng: np.random.Generator) -> Drawn:
        """Where matches are common: it inflates a chunk for each try."""
        table, found = self._table, dict[tuple[int, int], int]()
        while len(found) < count:
            entry, image = int(rng.integers(table.entries)), int(rng.integers(len(self._layout.symmetries)))
            chunk, offset = divmod(entry, table.chunk_length)
            code = table.chunk(chunk)[offset : offset + 1]
            if image < self._weights[entry // table.columns] and len(self._matching(entry, code)):
                found[entry, image] = self._plies[code[0]]
        entries, images = np.array(list(found)).T
        return *self._stones(entries, images), np.array(list(found.values()))

    def _by_counting(self, numbers: Array) -> Drawn:
        """The matching positions with these ascending numbers, in one pass over the table."""
        parts, passed = [], 0
        for start, codes in self._table.blocks():
            entries = self._matching(start, codes)
            weights = self._weights[entries // self._table.columns]
            ends = passed + np.cumsum(weights)
            passed += int(weights.sum())
            here, numbers = np.split(numbers, [np.searchsorted(numbers, passed)])
            for first in range(0, len(here), _BLOCK):
                places = np.searchsorted(ends, block := here[first : first + _BLOCK], side="right")
                stones = self._stones(entries[places], ends[places] - 1 - block)
                parts.append((*stones, self._plies[codes[entries[places] - start]]))
            if not len(numbers):
                mover, other, plies = map(np.concatenate, zip(*parts, strict=True))
                return mover, other, plies
        raise self._table.damaged("its counts are not those of its values")

    def _matching(self, start: int, codes: Array) -> Array:
        entries: Array = start + np.flatnonzero(self._matches.take(codes))
        if (variant := self._layout.variant).rules.mill == "wins":
            mover, other = array_index_of(self._layout).stones(self._sector, entries)
            entries = entries[~(holds_line(variant, mover) | holds_line(variant, other))]
        return entries

    def _stones(self, entries: Array, images: Array) -> tuple[Array, Array]:
        """The positions at `entries`, each under the symmetry that gives its row's `images`-th distinct set."""
        rows = self._layout.rows(self._sector.other_on_board)[entries // self._table.columns]
        sets = np.array([look_up(tables, rows) for tables in self._layout.image_tables])
        # Sorted, each distinct set stands as often as the row has symmetries of its own.
        repeats = len(sets) // self._weights[entries // self._table.columns]
        symmetries = np.argsort(sets, axis=0, kind="stable")[images * repeats, np.arange(len(rows))]
        return array_index_of(self._layout).stones(self._sector, entries, symmetries)
