"""Drawing distinct positions from one full table, each matching position as likely as any other.

A position is an entry together with one of the symmetries that map its row onto the different sets of its orbit.
"""

import numpy as np

from muehle.arrays.generator import stones_in_mills
from muehle.sampling.selection import Selection, distinct_numbers
from muehle.support.arrays import Array
from muehle.support.messages import Message
from muehle.tables.bit_tables import look_up
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.codes import depths, signs
from muehle.tables.full.table import FullTable

_Stones = tuple[Array, Array]
"""Two arrays of bitboards: the mover's stones and the other side's."""
_BLOCK = 1 << 16
"""How many positions are worked out at a time. Each takes a few hundred bytes meanwhile."""


class FullSampler:
    def __init__(self, table: FullTable, selection: Selection) -> None:
        self._table, self._layout, self._sector = table, table.layout, table.sector
        self._matches = selection.matches(signs(table.values.width), depths(table.values.width))
        """Whether an entry matches the selection, indexed by its code."""
        self._weights = self._layout.weights(self._sector.other_on_board)

    def draw(self, count: int, matching: int, rng: np.random.Generator) -> _Stones:
        """Draw `count` of the table's `matching` positions."""
        table = self._table
        tries = count * table.entries * len(self._layout.symmetries) / matching
        if tries < table.entries / table.values.length and 2 * count < matching:
            return self._by_trying(count, rng)
        return self._by_counting(distinct_numbers(rng, matching, count))

    def _by_trying(self, count: int, rng: np.random.Generator) -> _Stones:
        """Try entries at random, which suits common matches. Each try inflates a chunk."""
        table, found = self._table, dict[tuple[int, int], None]()
        while len(found) < count:
            entry, image = int(rng.integers(table.entries)), int(rng.integers(len(self._layout.symmetries)))
            is_distinct = image < self._weights[entry // table.columns]
            if is_distinct and len(self._matching(entry, table.read("values", entry, entry + 1))):
                found[entry, image] = None
        return self._stones(*np.array(list(found)).T)

    def _by_counting(self, numbers: Array) -> _Stones:
        """Number the matching positions in one pass over the table, and return those with these ascending `numbers`."""
        parts, passed = [], 0
        for start, codes in self._table.blocks():
            entries = self._matching(start, codes)
            weights = self._weights[entries // self._table.columns]
            ends = passed + np.cumsum(weights)
            passed += int(weights.sum())
            here, numbers = np.split(numbers, [np.searchsorted(numbers, passed)])
            for first in range(0, len(here), _BLOCK):
                places = np.searchsorted(ends, block := here[first : first + _BLOCK], side="right")
                parts.append(self._stones(entries[places], ends[places] - 1 - block))
            if not len(numbers):
                mover, other = map(np.concatenate, zip(*parts, strict=True))
                return mover, other
        raise self._table.damaged(Message("its counts are not those of its values"))

    def _matching(self, start: int, codes: Array) -> Array:
        entries: Array = start + np.flatnonzero(self._matches.take(codes))
        if (variant := self._layout.variant).rules.mill == "wins":
            mover, other = array_index_of(self._layout).stones(self._sector, entries)
            entries = entries[stones_in_mills(variant, mover) | stones_in_mills(variant, other) == 0]
        return entries

    def _stones(self, entries: Array, images: Array) -> tuple[Array, Array]:
        """Return the positions at `entries`, each under the symmetry that gives its row's `images`-th distinct set."""
        rows = self._layout.rows(self._sector.other_on_board)[entries // self._table.columns]
        sets = np.array([look_up(tables, rows) for tables in self._layout.image_tables])
        # Sorted, each distinct set stands as often as the row has symmetries of its own.
        repeats = len(sets) // self._weights[entries // self._table.columns]
        symmetries = np.argsort(sets, axis=0, kind="stable")[images * repeats, np.arange(len(rows))]
        return array_index_of(self._layout).stones(self._sector, entries, symmetries)
