"""The values of packed positions, from compact tables.

As in probing/compact.py, a position is lost if its bit is set, and else won if the bit of a successor is. Here each
step is taken for a whole array before the next, so that `Pages` can put its reads in the order of the files:

    1. the positions' own bits
    2. for the lost ones, their quiet plies
    3. for the others, the bits of all their successors
    4. for those that win only by quiet moves, the quiet plies of their lost successors

Those steps come back to the same tables. So a large array is taken a table at a time, in an order in which the next
table is mostly one that the last has led to, and is still in the cache.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from muehle.arrays.generator import MoveRules, Successors, count_moves, is_quiet, move_rules, successors
from muehle.arrays.packing import unpack
from muehle.game.variant_schema import MAX_POINTS
from muehle.native.bits import Pointer, at, popcount, signed, words_at
from muehle.native.jit import inline, kernel
from muehle.probing.cache import Cache
from muehle.probing.many.pages import (
    INDEX_BITS,
    NO_TABLE,
    STEP,
    Pages,
    Question,
    TableNumbers,
    count_ones,
    item,
    size_of,
    table_and_index,
)
from muehle.probing.reader import Values, blank_values, copy_values
from muehle.support.arrays import Array, groups
from muehle.support.workers import spread
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.locating import Locator, locate, locator_of, matrices_of, states_of
from muehle.tables.compact.quiet import COMMON_COUNTS, LISTS, SEGMENT_BYTES
from muehle.tables.sector import Sector

_DATASETS = ("lost", *LISTS, "starts")
_LOST, _FIRST_LIST, _STARTS = 0, 1, len(_DATASETS) - 1
_LISTS, _COMMON = len(LISTS), len(COMMON_COUNTS)
_STRETCH_BITS = 27
_BLOCK = 1 << 22
"""Successors that are listed at a time."""
_FEW, _LEAST_PART = 1 << 14, 1 << 10
"""So few positions are taken all at once. Of more, small tables are joined into parts of at least this size."""
_NO_WIN = np.iinfo(np.int32).max
_COUNTS = MAX_POINTS + 1


@kernel
def _locate(
    locator: Locator, matrices: Array, sides: Array, numbers: Array, places: Array, start: int, stop: int
) -> None:
    for n in range(start, stop):
        if numbers[n] == NO_TABLE:
            places[n] = NO_TABLE
            continue
        mover, other, _, _ = unpack(sides[n])
        own_matrices = words_at(at(matrices, popcount(mover) * _COUNTS + popcount(other))[0])
        places[n] = signed(numbers[n]) << INDEX_BITS | locate(locator, own_matrices, states_of(locator, mover, other))


@inline
def _bit(table: Pointer, dataset: int, bit: int) -> int:
    byte = item(table, dataset, bit >> 3)
    return byte if byte < 0 else byte >> (bit & 7) & 1


@kernel
def _read_bits(directory: Array, places: Array, answers: Array, start: int, stop: int) -> None:
    for n in range(start, stop):
        if places[n] == NO_TABLE:
            answers[n] = 1
            continue
        table, bit = table_and_index(directory, places[n])
        answers[n] = _bit(table, _LOST, bit)


@inline
def _quiet_plies(table: Pointer, bit: int) -> int:
    """`quiet_plies` of tables/compact/quiet.py. A negative answer is handed on at once."""
    segment = bit // (8 * SEGMENT_BYTES)
    dataset, start, place = _LOST, segment * SEGMENT_BYTES, bit % (8 * SEGMENT_BYTES)
    for number in range(_LISTS):
        place = count_ones(table, dataset, start, place)
        dataset, start = _FIRST_LIST + number, item(table, _STARTS, segment * _LISTS + number)
        if place < 0 or start < 0:
            return min(place, start)
        if number < _COMMON:
            differs = _bit(table, dataset, 8 * start + place)
            if differs <= 0:
                return differs if differs else COMMON_COUNTS[number]
    return item(table, dataset, start + place)


@kernel
def _read_quiet_plies(directory: Array, places: Array, answers: Array, start: int, stop: int) -> None:
    for n in range(start, stop):
        answers[n] = 0
        if places[n] != NO_TABLE:
            table, bit = table_and_index(directory, places[n])
            if size_of(table, _STARTS):
                answers[n] = _quiet_plies(table, bit)


_IS_LOST, _QUIET_PLIES = Question(_read_bits), Question(_read_quiet_plies, STEP // 32)


@kernel
def _find_wins(
    rules: MoveRules, sides: Array, found: Successors, lost: Array, soonest: Array, start: int, stop: int
) -> None:
    """Give 0 to each position with a winning move that is not quiet, and clear its `lost`: no other move matters."""
    for n in range(start, stop):
        for move in range(found.offsets[n], found.offsets[n + 1]):
            if lost[move] and not is_quiet(rules, sides[n], found.after[move]):
                soonest[n] = 0
                for each in range(found.offsets[n], found.offsets[n + 1]):
                    lost[each] = False
                break


def _line_of_play(sector: Sector) -> tuple[int, ...]:
    """A key by which each table comes right after the one that it leads to without a capture."""
    totals = sector.mover_on_board + sector.mover_in_hand, sector.other_on_board + sector.other_in_hand
    whites = totals[sector.mover_in_hand > sector.other_in_hand]
    return max(totals), min(totals), sector.in_hand > 0, whites, sector.in_hand


class ManyCompact:
    """`ready` numbers the tables of some positions, and adds them to the `Pages` that it is given."""

    def __init__(
        self, folder: CompactFolder, cache: Cache, threads: int | None, ready: Callable[[Pages, Array], TableNumbers]
    ) -> None:
        self._variant, self._threads, self._ready = folder.variant, threads, ready
        self.pages = Pages(folder, cache, _DATASETS, _STRETCH_BITS, threads)
        self._matrices: dict[tuple[int, ...], Array] = {}
        """By the two counts of stones on the board."""
        self._matrix_addresses = np.zeros((_COUNTS, _COUNTS), np.int64)

    def values(self, sides: Array, counted: Array | None = None) -> Values:
        """The distances of the positions that are not `counted` are left out, and mean nothing."""
        # Under a move limit, the quiet plies of a win decide whether it is one.
        counted = np.ones(len(sides), bool) if counted is None or self._variant.rules.move_limit else counted
        if len(sides) <= _FEW:
            return self._values(sides, counted)
        values = blank_values(len(sides))
        for part in self._parts(sides):
            copy_values(self._values(sides[part], counted[part]), values, part)
        return values

    def _parts(self, sides: Array) -> Iterator[Array]:
        """The indices of the positions, table by table."""
        numbers, sectors = self._ready(self.pages, sides)
        members = dict(groups(numbers - NO_TABLE))
        part = [members.get(0, np.zeros(0, np.int64))]
        for number in sorted(sectors, key=lambda number: _line_of_play(sectors[number]), reverse=True):
            if sum(map(len, part)) >= _LEAST_PART:
                yield np.concatenate(part)
                part = []
            part.append(members[number - NO_TABLE])
        yield np.concatenate(part)

    def _values(self, sides: Array, counted: Array) -> Values:
        lost, places = self.losses(sides)
        outcome, (plies, quiet_plies) = -lost.astype(np.int8), np.full((2, len(sides)), -1, np.int32)
        losses = np.flatnonzero(lost & counted)
        quiet_plies[losses] = self.pages.answer(_QUIET_PLIES, places[losses])
        if len(may_be_over := losses[quiet_plies[losses] == 0]):
            plies[may_be_over[count_moves(self._variant, sides[may_be_over], self._threads) == 0]] = 0
        for block, found in self._successors_in_blocks(sides, np.flatnonzero(~lost)):
            soonest = self._soonest_wins(sides[block], found, counted[block])
            won = soonest < (self._variant.rules.move_limit or _NO_WIN)
            outcome[block[won]], quiet_plies[block[won]] = 1, soonest[won]
        return Values(outcome, plies, quiet_plies)

    def losses(self, sides: Array) -> tuple[Array, Array]:
        """Whether each position is lost, and its place."""
        (numbers, sectors), places = self._ready(self.pages, sides), np.empty(len(sides), np.int64)
        for sector in sectors.values():
            if not self._matrix_addresses[stones := sector[:2]]:
                matrices = self._matrices.setdefault(stones, matrices_of(self._variant, sector))
                self._matrix_addresses[stones] = matrices.ctypes.data
        find = partial(_locate, locator_of(self._variant), self._matrix_addresses, sides, numbers, places)
        spread(find, len(sides), STEP, self._threads)
        return self.pages.answer(_IS_LOST, places).astype(bool), places

    def _successors_in_blocks(self, sides: Array, indices: Array) -> Iterator[tuple[Array, Successors]]:
        """Those of the positions with these indices, in bounded memory."""
        counts = count_moves(self._variant, sides[indices], self._threads)
        cuts = np.cumsum(counts).searchsorted(np.arange(_BLOCK, counts.sum(), _BLOCK))
        for start, stop in pairwise([0, *cuts, len(indices)]):
            block = indices[start:stop]
            yield block, successors(self._variant, sides[block], self._threads, counts[start:stop])

    def _soonest_wins(self, sides: Array, found: Successors, counted: Array) -> Array:
        """The least quiet plies among each position's winning moves."""
        (lost, places), soonest = self.losses(found.after), np.full(len(sides), _NO_WIN, np.int32)
        find = partial(_find_wins, move_rules(self._variant), sides, found, lost, soonest)
        spread(find, len(sides), STEP, self._threads)
        moves = np.flatnonzero(lost)
        origins = found.offsets.searchsorted(moves, side="right") - 1
        wanted = counted[origins]
        soonest[origins[~wanted]] = 0
        np.minimum.at(soonest, origins[wanted], self.pages.answer(_QUIET_PLIES, places[moves[wanted]]) + 1)
        return soonest
