"""The values of packed positions, from full tables.

One kernel finds each position's entry, as "Finding a position" of docs/format.md does. It need not try the symmetries:
a look-up by the other side's stones gives both the row and the symmetry that leads there. Another reads the entries.
"""

from collections.abc import Callable
from functools import partial
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.arrays.generator import mapped
from muehle.arrays.packing import unpack
from muehle.game.variant_schema import MAX_POINTS
from muehle.native.bits import at, popcount, signed
from muehle.native.jit import kernel
from muehle.probing.cache import Cache
from muehle.probing.many.pages import (
    INDEX_BITS,
    NO_TABLE,
    STEP,
    Pages,
    Question,
    TableNumbers,
    item,
    table_and_index,
    width_of,
)
from muehle.probing.reader import Values
from muehle.support.arrays import Array
from muehle.support.workers import spread
from muehle.tables.full.array_index import SYMMETRY_BITS, array_index_of
from muehle.tables.full.folder import FullFolder

_VALUES = 0
_STRETCH_BITS = 24
_BINOMIALS = np.array([[comb(n, k) for k in range(32)] for n in range(MAX_POINTS + 1)], np.int64)


class _Index(NamedTuple):
    """See `ArrayIndex`."""

    points: int
    orbits: Array
    images: Array
    binomials: Array


@kernel
def _locate(index: _Index, sides: Array, numbers: Array, places: Array, start: int, stop: int) -> None:
    binomials = at(index.binomials, 0)
    # The orbits are too large for the CPU's caches. In a loop of their own, many reads are under way at once.
    for n in range(start, stop):
        places[n] = at(index.orbits, unpack(sides[n])[1])[0]
    for n in range(start, stop):
        row, images = places[n] >> SYMMETRY_BITS, at(index.images, 768 * (places[n] & (1 << SYMMETRY_BITS) - 1))
        mover, other, _, _ = unpack(sides[n])
        mover, other = mapped(images, mover), mapped(images, other)
        entry = row * binomials[32 * (index.points - popcount(other)) + popcount(mover)]
        for count in range(1, popcount(mover) + 1):
            entry += binomials[32 * popcount((mover & -mover) - 1 & ~other) + count]
            mover &= mover - 1
        places[n] = NO_TABLE if numbers[n] == NO_TABLE else signed(numbers[n]) << INDEX_BITS | entry


@kernel
def _read_depths(directory: Array, places: Array, answers: Array, start: int, stop: int) -> None:
    """Each answer is one more than the plies, or 0 for a draw. See tables/full/codes.py."""
    for n in range(start, stop):
        if places[n] == NO_TABLE:
            answers[n] = 1
            continue
        table, entry = table_and_index(directory, places[n])
        code, draw = item(table, _VALUES, entry), 1 << 8 * width_of(table, _VALUES) - 1
        depth = 2 * code if code < draw else -1 if code == draw else 2 * (2 * draw - 1 - code) + 1
        answers[n] = code if code < 0 else depth + 1


class ManyFull:
    """`ready` numbers the tables of some positions, and adds them to the `Pages` that it is given."""

    def __init__(
        self, folder: FullFolder, cache: Cache, threads: int | None, ready: Callable[[Pages, Array], TableNumbers]
    ) -> None:
        self._folder, self._threads, self._ready = folder, threads, ready
        self.pages = Pages(folder, cache, ["values"], _STRETCH_BITS, threads)

    def values(self, sides: Array, counted: Array | None = None) -> Values:
        """The plies cost nothing more than the outcome, so all are `counted`."""
        (numbers, sectors), layout = self._ready(self.pages, sides), self._folder.layout
        arrays, places = array_index_of(layout), np.empty(len(sides), np.int64)
        for stones in {sector.other_on_board for sector in sectors.values()}:
            arrays.orbits(stones)
        index = _Index(len(layout.points), arrays.orbits(0), arrays.images, _BINOMIALS)
        spread(partial(_locate, index, sides, numbers, places), len(sides), STEP, self._threads)
        plies = self.pages.answer(Question(_read_depths), places) - 1
        # Wins are odd and losses even.
        return Values(((plies & 1).astype(np.int8) * 2 - 1) * (plies >= 0), plies)
