"""Python's side of the cache: it opens tables and inflates pages when the compiled core asks for them.

core/paging.py explains how the cache lies in memory. The choice between the two kinds of table is made here.
"""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from math import comb
from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.native.structs import Record, address_of, new_record
from muehle.reading.core import interface
from muehle.reading.core.interface import PAGE_BYTES
from muehle.reading.core.library import core
from muehle.reading.frames import Frames
from muehle.support.arrays import Array
from muehle.support.errors import MissingTableError
from muehle.tables.both_kinds import Folders
from muehle.tables.chunks import ChunkedDataset
from muehle.tables.compact.locator import blocks_of, locator_of
from muehle.tables.folder import Folder
from muehle.tables.full.layout import layout_of
from muehle.tables.sector import Sector, successors
from muehle.tables.stats import Kind
from muehle.tables.stored_file import KeptFiles
from muehle.tables.table import Table

_RUN_PAGES = 32
"""How many pages a thread inflates at a time when tables are loaded ahead."""
_KINDS = {"full": interface.FULL, "compact": interface.COMPACT}


def state_of(folders: Folders) -> list[int]:
    """Return something that changes whenever a table is added to one of the folders, replaced or removed."""
    times = []
    for folder in folders.possible:
        try:
            times.append(os.stat(folder.path).st_mtime_ns)  # noqa: PTH116 - this runs for nearly every query
        except OSError:
            times.append(0)
    return times


def _kind_of(cell: int) -> Kind:
    return "full" if cell % interface.ENTRY_CELLS == interface.VALUES else "compact"


class _Dataset(NamedTuple):
    table: Table
    chunks: ChunkedDataset | None
    """The reader of the dataset, or None if the table has no such dataset."""
    page_table: Array
    address: int
    """The address of the page table."""


class Run(NamedTuple):
    """Some pages of the dataset that has this cell of the directory."""

    cell: int
    pages: list[int]


class Pages:
    """A cache of at most `size` bytes, with all that is known of the tables behind it. Threads may share it.

    The cache holds no file open. It never forgets anything either: when a file changes, the whole cache is given up
    for a fresh one. So nothing that the core may be reading is ever freed under it.
    """

    def __init__(self, folders: Folders, size: int | None) -> None:
        self._folders, self._lock = folders, threading.Lock()
        self.folder_state = state_of(folders)
        self._base = folders.variant.rules.stones + 1
        self._cells = np.zeros(self._base**4 * interface.ENTRY_CELLS, np.int64)
        has_compact = folders.has_compact or folders.possible[0].kind == "compact"
        self._directory = self._cells.ctypes.data
        self._record = new_record(interface.CACHE, directory=self._directory, has_compact=has_compact)
        self.address, self.frames = address_of(self._record), Frames(self._record, size)
        self._tables: dict[tuple[Folder[Table], Sector], Table | None] = {}
        """Each table that has been looked for, with its file closed, or None if it is missing."""
        self._datasets: dict[int, _Dataset] = {}
        """Each dataset that has a page table, by its cell of the directory."""
        self._indexes: dict[object, Array] = {}
        """The arrays that lead from positions to items. Tables with the same numbers of stones share one."""

    def sector_of(self, cell: int) -> Sector:
        number = cell // interface.ENTRY_CELLS
        return Sector(*(number // self._base**place % self._base for place in (3, 2, 1, 0)))

    def folder_of(self, cell: int) -> Folder[Table]:
        """Return the folder that holds the dataset for which this cell of the directory stands."""
        return self._folders.by_kind[_kind_of(cell)]

    def has_appeared(self, sector: Sector) -> bool:
        """Tell whether a table for the sector is there now, although this cache has found it missing."""
        missed = [folder for folder in self._folders.by_kind.values() if not self._tables.get((folder, sector), True)]
        return any(folder.has_values(sector) for folder in missed)

    def folder_for(self, sector: Sector, *, for_moves: bool = False) -> Folder[Table]:
        """Choose the kind of table that answers for a position of the sector, or `for_moves` for all its moves.

        Full tables say more, so they are preferred. But the moves need one measure, so for those a kind that has the
        sector's successors too comes first. If no kind has the sector, choose the folder that can best report it as
        missing: one that has a file with discarded values, or else the first.
        """
        possible = self._folders.possible
        having = (folder for folder in possible if self._table(folder, sector))
        if not (first := next(having, None)):
            return max(possible, key=lambda folder: os.path.exists(folder.file(sector)))  # noqa: PTH110 - Path's may raise

        def has_successors(folder: Folder[Table]) -> bool:
            return all(self._table(folder, to) for to in successors(folder.variant, sector))

        if for_moves and (second := next(having, None)) and not has_successors(first) and has_successors(second):
            return second
        return first

    def fill_cell(self, cell: int) -> None:
        """Find out what belongs into a cell of the directory, and write it there."""
        sector, column = self.sector_of(cell), cell % interface.ENTRY_CELLS
        if column in interface.DATASETS:
            table = self._table(self.folder_of(cell), sector)
            content = self._page_table(cell, table, interface.DATASETS[column]) if table else interface.ABSENT
        else:
            content = _KINDS[self.folder_for(sector, for_moves=column == interface.KIND_FOR_MOVES).kind]
        core().publish(self._directory + 8 * cell, content)

    def _table(self, folder: Folder[Table], sector: Sector) -> Table | None:
        if (folder, sector) not in self._tables:
            try:
                with folder.open_values(sector) as table:
                    return self._tables.setdefault((folder, sector), table)
            except MissingTableError:
                self._tables.setdefault((folder, sector), None)
        return self._tables[folder, sector]

    def _page_table(self, cell: int, table: Table, name: str) -> int:
        """Make the page table of a dataset, and return its address. A dataset that the table lacks gets no slots."""
        chunks = table.dataset(name) if name in table.value_names else None
        size, width = (chunks.size, chunks.width) if chunks else (0, 1)
        words = np.zeros(interface.FIRST_SLOT + -(-size * width // PAGE_BYTES), np.int64)
        words[interface.BYTES], words[interface.WIDTH] = size * width, width
        if name in ("values", "lost"):
            words[interface.INDEX] = self._index(table, name).ctypes.data
        return self._datasets.setdefault(cell, _Dataset(table, chunks, words, words.ctypes.data)).address

    def _index(self, table: Table, name: str) -> Array:
        """Return the table's own index. Also give the core the look-up tables that all tables of this kind share."""
        variant, is_full = table.variant, name == "values"
        shared, record = ("full_index", _full_index(variant)) if is_full else ("locator", locator_of(variant))
        self._record[shared] = address_of(self._indexes.setdefault(shared, record))
        key = table.sector.other_on_board if is_full else table.sector[:2]
        if key not in self._indexes:
            self._indexes.setdefault(key, _grouped_rows(table) if is_full else blocks_of(variant, table.sector))
        return self._indexes[key]

    def lacking(self, folder: Folder[Table], sector: Sector) -> list[Run]:
        """List the pages of a table that are not in the cache. There are none if the table is missing."""
        entry = sum(count * self._base**place for place, count in enumerate(reversed(sector))) * interface.ENTRY_CELLS
        runs = []
        for cell in (entry + column for column in interface.DATASETS if _kind_of(column) == folder.kind):
            self.fill_cell(cell)
            if cell in self._datasets:
                pages = np.flatnonzero(self._datasets[cell].page_table[interface.FIRST_SLOT :] == 0).tolist()
                runs += [Run(cell, pages[start : start + _RUN_PAGES]) for start in range(0, len(pages), _RUN_PAGES)]
        return runs

    def fetch(self, wanted: Iterable[int], files: KeptFiles) -> None:
        """Put the pages that the core wants into the cache, in the order of their files."""
        for cell, keys in groupby(sorted(wanted), lambda key: key >> interface.CELL_SHIFT):
            self.inflate(cell, [key - (cell << interface.CELL_SHIFT) for key in keys], files)

    def inflate(self, cell: int, pages: list[int], files: KeptFiles) -> None:
        """Put some pages of one dataset into the cache, and with them any others that come out of the same chunks.

        The loop runs for every miss, so it keeps to plain bytes: each call of NumPy would cost as much as the checksum.
        """
        table, chunks, page_table, _ = dataset = self._datasets[cell]
        assert chunks
        end, step = chunks.size * chunks.width, chunks.chunk_bytes
        with table.reading():
            file = files.opened(chunks.file)
            for page in pages:
                if not page_table.item(interface.FIRST_SLOT + page):
                    first, last = page * PAGE_BYTES // step, -(-min((page + 1) * PAGE_BYTES, end) // step)
                    self._keep(dataset, first * step, chunks.joined(file, first, last), end)

    def _keep(self, dataset: _Dataset, start: int, data: bytes, end: int) -> None:
        """Keep the whole pages in `data`, which begins at the byte `start` of a dataset that has `end` bytes.

        Another writer's chunks may begin and end within a page. Such parts of pages are left out.
        """
        with self._lock:
            for offset in range(-start % PAGE_BYTES, len(data), PAGE_BYTES):
                size = min(PAGE_BYTES, end - start - offset)
                slot = interface.FIRST_SLOT + (start + offset) // PAGE_BYTES
                if offset + size <= len(data) and not dataset.page_table.item(slot):
                    self.frames.make_room()
                    core().keep_page(self.address, dataset.address + 8 * slot, offset, size, data)

    def promise(self, pages: int) -> None:
        """Let the cache grow by so many pages, even if memory is too short for it to grow by itself."""
        with self._lock:
            self.frames.promise(pages)


@lru_cache(maxsize=4)
def _full_index(variant: Variant) -> Record:
    """Build the look-up tables that all full tables of a variant share."""
    layout = layout_of(variant)
    point_images = np.zeros((3 * 8, len(layout.symmetries)), np.int64)
    point_images[: len(layout.order)] = 1 << np.array(layout.symmetries).T[np.argsort(layout.order)]
    images = (np.arange(256)[:, None] >> np.arange(8) & 1) @ point_images.reshape(3, 8, -1)
    return new_record(
        interface.FULL_INDEX,
        points=len(layout.points),
        symmetries=len(layout.symmetries),
        binomials=[comb(n, k) for n in range(32) for k in range(32)],
        images=images << interface.SYMMETRY_BITS | np.arange(len(layout.symmetries)),
    )


def _grouped_rows(table: Table) -> Array:
    """Build a full table's index: where each group of its rows starts, followed by the rows themselves."""
    rows = table.whole("rows").astype(np.int32)
    starts = np.maximum.accumulate(rows).searchsorted(np.arange(interface.ROW_GROUPS) << interface.ROW_GROUP_BITS)
    return np.concatenate([starts.astype(np.int32), rows])
