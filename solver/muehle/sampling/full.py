"""Drawing distinct positions from one full table, each matching position as likely as any other.

A position is an entry together with one of the symmetries that map its row onto the different sets of its orbit.
"""

import numpy as np

from muehle.arrays.generator import stones_in_mills
from muehle.probing.reader import Values
from muehle.sampling.selection import Selection, distinct_numbers
from muehle.support.arrays import Array
from muehle.support.language import Message
from muehle.tables.bit_tables import look_up
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.codes import depths, signs
from muehle.tables.full.table import FullTable

_Drawn = tuple[Array, Array, Array]
"""The mover's stones, the other side's, and the codes."""
_BLOCK = 1 << 16
"""Positions at a time, where each takes a few hundred bytes on the way."""


class FullSampler:
    def __init__(self, table: FullTable, selection: Selection) -> None:
        self._table, self._layout, self._sector = table, table.layout, table.sector
        self._matches = selection.matches(signs(table.values.width), depths(table.values.width))
        """By code."""
        self._weights = self._layout.weights(self._sector.other_on_board)

    def draw(self, count: int, matching: int, rng: np.random.Generator) -> tuple[Array, Array, Values]:
        """The mover's stones, the other side's and the values of `count` of the table's `matching` positions."""
        table = self._table
        tries = count * table.entries * len(self._layout.symmetries) / matching
        if tries < table.entries / table.values.length and 2 * count < matching:
            mover, other, codes = self._by_trying(count, rng)
        else:
            mover, other, codes = self._by_counting(distinct_numbers(rng, matching, count))
        return mover, other, Values(signs(table.values.width)[codes], depths(table.values.width)[codes])

    def _by_trying(self, count: int, rng: np.random.Generator) -> _Drawn:
        """Where matches are common: it inflates a chunk for each try."""
        table, found = self._table, dict[tuple[int, int], int]()
        while len(found) < count:
            entry, image = int(rng.integers(table.entries)), int(rng.integers(len(self._layout.symmetries)))
            chunk, offset = divmod(entry, table.values.length)
            code = table.chunk("values", chunk)[offset : offset + 1]
            if image < self._weights[entry // table.columns] and len(self._matching(entry, code)):
                found[entry, image] = code[0]
        entries, images = np.array(list(found)).T
        return *self._stones(entries, images), np.array(list(found.values()))

    def _by_counting(self, numbers: Array) -> _Drawn:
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
                parts.append((*stones, codes[entries[places] - start]))
            if not len(numbers):
                mover, other, found = map(np.concatenate, zip(*parts, strict=True))
                return mover, other, found
        raise self._table.damaged(Message("its counts are not those of its values"))

    def _matching(self, start: int, codes: Array) -> Array:
        entries: Array = start + np.flatnonzero(self._matches.take(codes))
        if (variant := self._layout.variant).rules.mill == "wins":
            mover, other = array_index_of(self._layout).stones(self._sector, entries)
            entries = entries[stones_in_mills(variant, mover) | stones_in_mills(variant, other) == 0]
        return entries

    def _stones(self, entries: Array, images: Array) -> tuple[Array, Array]:
        """The positions at `entries`, each under the symmetry that gives its row's `images`-th distinct set."""
        rows = self._layout.rows(self._sector.other_on_board)[entries // self._table.columns]
        sets = np.array([look_up(tables, rows) for tables in self._layout.image_tables])
        # Sorted, each distinct set stands as often as the row has symmetries of its own.
        repeats = len(sets) // self._weights[entries // self._table.columns]
        symmetries = np.argsort(sets, axis=0, kind="stable")[images * repeats, np.arange(len(rows))]
        return array_index_of(self._layout).stones(self._sector, entries, symmetries)
