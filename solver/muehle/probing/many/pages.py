"""Letting kernels read the tables, although most of their chunks are not inflated.

A kernel is given *places*: a table's number and a bit or an entry in it. It finds the chunks by their addresses:

    directory[table]  ->  | header | header | ... | 0 | address | 0 | 0 | address | ... |
                            one for each dataset    one *slot* for each of their chunks, 0 if it is not in the cache

A kernel cannot inflate a chunk. Where it meets an empty slot, its answer is minus that slot. So `Pages.answer` first
asks about all places at once, which is the whole work if the cache has their chunks. It sorts the rest by table and
by *stretch* of a table, and for one stretch after another inflates the chunks that were missed and asks again.

Where kernels count bits, each chunk has some *marks* behind the slots: how many bits are set before each part of it.
A kernel notes them when it first counts that far, and later counts start from the nearest one.

A call inflates no chunk twice, apart from a few that two stretches share, and needs only one stretch of memory
beside the cache, however small that is.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from muehle.arrays.generator import MoveRules, is_lost, move_rules
from muehle.arrays.packing import unpack
from muehle.game.variant import Variant
from muehle.native.bits import Pointer, at, popcount, signed, words_at
from muehle.native.jit import inline, kernel
from muehle.probing.cache import Cache
from muehle.support.arrays import Array, groups, offsets_of
from muehle.support.errors import DamagedTableError
from muehle.support.language import Message
from muehle.support.workers import spread
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector, solving_order
from muehle.tables.table import Table

INDEX_BITS = 34
"""A place is `table << INDEX_BITS | index`."""
NO_TABLE = -1
"""The number, and the place, for a position that is lost without a table."""
STEP = 1 << 14
"""Places for one task."""
_FIRST_SLOT, _SIZE, _CHUNK_LENGTH, _WIDTH, _FIRST_MARK, _HEADER = range(6)
_MARKS = 32
"""For each chunk, where bits are counted."""
_BEYOND_THE_END = -1
"""An answer. Slot 1 is part of a header, so this is never taken for a missed chunk."""
_CHUNKS_PER_TASK = 8


class Question(NamedTuple):
    kernel: Callable[[Array, Array, Array, int, int], None]
    """It takes the directory, the places, an array for the answers, and the range to work on."""
    step: int = STEP
    """Places for one task."""


@kernel
def _number_tables(
    rules: MoveRules, base: int, sides: Array, numbers: Array, met: Array, start: int, stop: int
) -> None:
    for index in range(start, stop):
        mover, other, in_hand, other_in_hand = unpack(sides[index])
        number = ((popcount(mover) * base + popcount(other)) * base + in_hand) * base + other_in_hand
        if is_lost(rules, sides[index]):
            number = NO_TABLE
        elif not met[number]:  # threads that all wrote here would take the cache line from each other
            met[number] = True
        numbers[index] = number


class TableNumbers(NamedTuple):
    """The tables of some positions. A table's number has the four counts of its sector as digits."""

    numbers: Array
    """For each position."""
    sectors: dict[int, Sector]
    """Those that occur, by number. The one that is solved last comes first."""


def number_tables(variant: Variant, sides: Array, threads: int | None) -> TableNumbers:
    base = variant.rules.stones + 1
    numbers, met = np.empty(len(sides), np.int32), np.zeros(base**4, bool)
    spread(partial(_number_tables, move_rules(variant), base, sides, numbers, met), len(sides), STEP, threads)
    found = sorted((_numbered(base, number) for number in met.nonzero()[0].tolist()), reverse=True)
    return TableNumbers(numbers, {number: sector for _, number, sector in found})


@cache
def _numbered(base: int, number: int) -> tuple[tuple[int, ...], int, Sector]:
    sector = Sector(*(number // base**place % base for place in (3, 2, 1, 0)))
    return solving_order(sector), number, sector


@inline
def table_and_index(directory: Array, place: int) -> tuple[Pointer, int]:
    return words_at(at(directory, place >> INDEX_BITS)[0]), place & (1 << INDEX_BITS) - 1


@inline
def size_of(table: Pointer, dataset: int) -> int:
    """The number of items, or 0 if the table has no such dataset."""
    return signed(table[dataset * _HEADER + _SIZE])


@inline
def width_of(table: Pointer, dataset: int) -> int:
    return signed(table[dataset * _HEADER + _WIDTH])


@inline
def _address(table: Pointer, dataset: int, index: int) -> int:
    """That of an item, or a negative answer."""
    header = at(table, dataset * _HEADER)
    if not 0 <= index < header[_SIZE]:
        return _BEYOND_THE_END
    chunk = index // header[_CHUNK_LENGTH]
    slot = header[_FIRST_SLOT] + chunk
    return signed(table[slot] + (index - chunk * header[_CHUNK_LENGTH]) * header[_WIDTH] if table[slot] else -slot)


@inline
def item(table: Pointer, dataset: int, index: int) -> int:
    """An item of any width, or a negative answer."""
    address = _address(table, dataset, index)
    if address < 0:
        return address
    # The aligned word around an item lies in the same page of memory, so it is safe to read.
    word = signed(words_at(address & ~7)[0]) >> 8 * (address & 7)
    return word & (1 << min(8 * width_of(table, dataset), 62)) - 1


@inline
def _ones_in_memory(address: int, bits: int) -> int:
    """How many of so many `bits` are set, from a byte's address on."""
    if not bits:
        return 0
    words, first = words_at(address & ~7), 8 * (address & 7)
    last = first + bits - 1
    count = popcount(words[last >> 6] << 63 - (last & 63)) - popcount(words[0] & (1 << first) - 1)
    for index in range(last >> 6):
        count += popcount(words[index])
    return signed(count)


@inline
def _ones_in_chunk(address: int, length: int, marks: Pointer, bits: int) -> int:
    """How many of a chunk's first `bits` are set. A mark is one more than its count, or 0 while that is unknown.

    Threads may note the same mark at once, since they write the same number.
    """
    part_bytes = length // _MARKS + 1
    part = known = bits // (8 * part_bytes)
    while known and not marks[known]:
        known -= 1
    count = signed(marks[known] - 1 if known else 0)
    for each in range(known, part):
        count += _ones_in_memory(address + each * part_bytes, 8 * part_bytes)
        marks[each + 1] = count + 1
    return count + _ones_in_memory(address + part * part_bytes, bits - 8 * part * part_bytes)


@inline
def count_ones(table: Pointer, dataset: int, start: int, bits: int) -> int:
    """How many of so many `bits` are set, from the byte `start` of a list of bytes on. Or a negative answer."""
    header, count = at(table, dataset * _HEADER), 0
    length = signed(header[_CHUNK_LENGTH])
    chunk, first = start // length, 8 * (start % length)
    while bits > 0:
        address, last = _address(table, dataset, chunk * length), min(first + bits, 8 * length)
        if address < 0:
            return address
        marks = at(table, header[_FIRST_MARK] + chunk * _MARKS)
        count += _ones_in_chunk(address, length, marks, last) - _ones_in_chunk(address, length, marks, first)
        chunk, first, bits = chunk + 1, 0, bits - (last - first)
    return count


class _Listed(NamedTuple):
    """A table that is in the directory."""

    sector: Sector
    words: Array
    """Its headers, slots and marks."""
    first_slots: Array
    chunk_bytes: dict[str, int]
    """By dataset."""


class Pages:
    """The directory of one folder's tables. Kernels name a dataset by its place in `datasets`."""

    def __init__(
        self, folder: Folder[Table], cache: Cache, datasets: Sequence[str], stretch_bits: int, threads: int | None
    ) -> None:
        self._folder, self._cache, self._datasets = folder, cache, datasets
        self._stretch_bits, self._threads = stretch_bits, threads
        self._directory = np.zeros((folder.variant.rules.stones + 1) ** 4, np.int64)
        self._listed: dict[int, _Listed] = {}

    def __contains__(self, number: int) -> bool:
        return number in self._listed

    def add(self, number: int, sector: Sector) -> None:
        """Make a table ready for questions. One that is missing raises MissingTableError."""
        self._cache.read(self._folder, sector, partial(self._list, number))

    def _list(self, number: int, table: Table) -> None:
        if number in self._listed:  # another thread was quicker
            return
        headers = np.zeros((len(self._datasets), _HEADER), np.int64)
        for header, dataset in zip(
            headers, (name in table.value_names and table.dataset(name) for name in self._datasets), strict=True
        ):
            shape = (dataset.size, dataset.length, dataset.width) if dataset else (0, 1, 1)
            header[[_SIZE, _CHUNK_LENGTH, _WIDTH]] = shape
        chunks_before = offsets_of(-(-headers[:, _SIZE] // headers[:, _CHUNK_LENGTH]))
        slots = headers.size + chunks_before
        # Bits are counted only to find an item of another dataset.
        marks = slots[-1] + chunks_before * (_MARKS if len(table.value_names) > 1 else 0)
        headers[:, _FIRST_SLOT], headers[:, _FIRST_MARK] = slots[:-1], marks[:-1]
        words = np.zeros(marks[-1], np.int64)
        words[: headers.size] = headers.ravel()
        sizes = dict(zip(self._datasets, (headers[:, _CHUNK_LENGTH] * headers[:, _WIDTH]).tolist(), strict=True))
        self._directory[number] = words.ctypes.data
        self._listed[number] = _Listed(table.sector, words, headers[:, _FIRST_SLOT], sizes)

    def answer(self, question: Question, places: Array) -> Array:
        """The answer for each place. Their tables must have been added."""
        if not len(places):
            return np.zeros(0, np.int32)
        with self._cache.lock:  # no other thread may drop a chunk while a kernel reads it
            answers = self._ask(question, places)
            waiting = np.flatnonzero(answers < 0)
            for _, group in groups(places[waiting] >> self._stretch_bits):
                self._complete(question, places, answers, waiting[group])
        return answers

    def _ask(self, question: Question, places: Array) -> Array:
        answers = np.empty(len(places), np.int32)
        spread(partial(question.kernel, self._directory, places, answers), len(places), question.step, self._threads)
        return answers

    def _complete(self, question: Question, places: Array, answers: Array, waiting: Array) -> None:
        """Answer for the `waiting` places of one stretch. Each may need several chunks, and finds out one at a time."""
        listed = self._listed[int(places[waiting[0]]) >> INDEX_BITS]
        inflated: dict[int, tuple[tuple[Sector, str, int], Array]] = {}
        answers[waiting] = self._ask(question, places[waiting])  # the stretches before this one have changed the cache
        try:
            while len(waiting := waiting[answers[waiting] < 0]):
                slots = np.flatnonzero(np.bincount(-answers[waiting]))
                keys = self._keys(listed, slots)
                for slot, key, chunk in zip(slots.tolist(), keys, self._chunks(listed.sector, keys), strict=True):
                    if chunk.nbytes > listed.chunk_bytes[key[1]]:  # a kernel would read past its end
                        raise self._damaged(listed, Message("it has changed since the database was opened"))
                    inflated[slot] = key, chunk
                    listed.words[slot] = chunk.__array_interface__["data"][0]
                answers[waiting] = self._ask(question, places[waiting])
        finally:
            # Only now may the cache drop chunks to make room.
            self._cache.keep_all(listed.words, inflated)

    def _keys(self, listed: _Listed, slots: Array) -> list[tuple[Sector, str, int]]:
        """The cache's keys for the chunks of these ascending slots."""
        if slots[0] == -_BEYOND_THE_END:
            raise self._damaged(listed, Message("it points beyond the end of one of its datasets"))
        datasets = listed.first_slots.searchsorted(slots, side="right") - 1
        chunks = zip(datasets.tolist(), (slots - listed.first_slots[datasets]).tolist(), strict=True)
        return [(listed.sector, self._datasets[dataset], chunk) for dataset, chunk in chunks]

    def _damaged(self, listed: _Listed, reason: str) -> DamagedTableError:
        return self._cache.read(self._folder, listed.sector, lambda table: table.damaged(reason))

    def _chunks(self, sector: Sector, keys: list[tuple[Sector, str, int]]) -> Iterable[Array]:
        """Inflate them, unless a single probe has done so."""
        chunks = {key: chunk for key in keys if (chunk := self._cache.get(key)) is not None}
        missing = [key for key in keys if key not in chunks]

        def inflate(table: Table, start: int, stop: int) -> None:
            chunks.update((key, table.chunk(*key[1:])) for key in missing[start:stop])

        def inflate_all(table: Table) -> None:
            spread(partial(inflate, table), len(missing), _CHUNKS_PER_TASK, self._threads)

        if missing:
            self._cache.read(self._folder, sector, inflate_all)
        return map(chunks.__getitem__, keys)
