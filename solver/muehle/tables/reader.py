"""Reading one table's file. Whatever is wrong with it becomes a DamagedTableError that names it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from muehle.errors import DamagedTableError, MuehleError
from muehle.tables.catalogue import catalogue_of
from muehle.tables.chunks import ChunkedDataset
from muehle.tables.codes import Array
from muehle.tables.header import check_description, check_header, get_text
from muehle.tables.layout import Layout
from muehle.tables.sector import Sector
from muehle.tables.summary import Digest, TableStats


def _open(path: Path) -> h5py.File:
    """Open a file even if it cannot be locked, as on some network disks: tables never change in place.

    The lock is tried first only because HDF5 refuses to have one file open both ways, and the calling program may
    open it too.
    """
    try:
        return h5py.File(path, "r", rdcc_nbytes=0)
    except OSError:
        return h5py.File(path, "r", rdcc_nbytes=0, locking=False)


class Table:
    """An open table. Threads may read from it at the same time. `remedy` is the command that repairs it."""

    def __init__(self, path: Path, layout: Layout, sector: Sector, remedy: str) -> None:
        self.path, self.layout, self.sector, self._remedy = path, layout, sector, remedy
        self.columns, self.entries = layout.columns(sector), layout.entries(sector)
        with self._reading():
            self._file = _open(path)
            try:
                check_header(self._file, path, layout, sector)
                self.has_values = "discarded" not in self._file.attrs
                if self.has_values:
                    self._values = ChunkedDataset(self._file["values"])
                    self.width, self.chunk_length = self._values.dtype.itemsize, self._values.length
                    if self._values.size != self.entries or self.width > 2:
                        raise ValueError("its values have the wrong size")
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def damaged(self, reason: object) -> DamagedTableError:
        return DamagedTableError(f"{self.path} is damaged: {reason}. Solve it again: {self._remedy}")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (MuehleError, MemoryError):
            raise
        except PermissionError as error:
            raise DamagedTableError(f"{self.path} cannot be read: permission denied.") from error
        except Exception as error:  # h5py and the inflater raise many kinds
            raise self.damaged(" ".join(str(error).split()).rstrip(".")[:300]) from error

    @cached_property
    def stats(self) -> TableStats:
        with self._reading():
            counts = tuple(self._whole("depth_counts").tolist())
            draws, digest = int(self._file.attrs["draws"]), get_text(self._file, "digest")
            return TableStats(self.sector, counts, draws, digest, self.entries)

    @property
    def full_size(self) -> int:
        """The size of the file, or what it was before the values were discarded."""
        with self._reading():
            return int(self._file.id.get_filesize() if self.has_values else self._file.attrs["discarded"])

    def check(self, between_blocks: Callable[[], object] = lambda: None) -> None:
        """Read everything, and hold it against its checksums, its digest and the catalogue."""
        listing = catalogue_of(self.layout.variant).get(self.sector)
        with self._reading():
            check_description(self._file, self.layout, self.sector)
        if self.has_values:
            if not np.array_equal(self.rows(), self.layout.rows(self.sector.other_on_board)):
                raise self.damaged("its rows are not those of the format")
            for _ in self.blocks():
                between_blocks()
        stats = self.stats
        if listing and not listing.matches(stats):
            raise self.damaged("its digest or its counts differ from the catalogue's")

    def read_ahead(self, between_blocks: Callable[[], object]) -> None:
        """Bring the file into the system's cache. A wait for the disk inside h5py would hold up every thread."""
        block = bytearray(1 << 20)
        with suppress(OSError), self.path.open("rb", buffering=0) as file:
            while file.readinto(block):
                between_blocks()

    def inflates(self) -> bool:
        """Whether every chunk of the values passes its checksum."""
        with suppress(DamagedTableError):
            return sum(len(block) for _, block in self.blocks(check_digest=False)) == self.entries
        return False

    def rows(self) -> Array:
        """The other side's stones in each row."""
        with self._reading():
            rows = self._whole("rows")
            if len(rows) * self.columns != self.entries:
                raise ValueError("it has the wrong number of rows")
            return rows

    def chunk(self, index: int) -> Array:
        with self._reading():
            return self._values.chunk(index)

    def packed_chunks(self, first: int = 0) -> Iterator[bytes]:
        """The values as they are stored, unchecked, from the chunk `first` on."""
        with self._reading():
            yield from map(self._values.packed, range(first, self._values.chunk_count))

    def copied_chunks(self) -> Iterator[bytes]:
        with self._reading():
            yield from self._values.copied_chunks()

    def inflate(self, packed: bytes) -> Array:
        with self._reading():
            return self._values.inflate(packed)

    def load(self, check_digest: bool = True) -> Array:
        values = np.empty(self.entries, f"u{self.width}")
        for start, block in self.blocks(check_digest):
            values[start : start + len(block)] = block
        return values

    def blocks(self, check_digest: bool = True) -> Iterator[tuple[int, Array]]:
        """All values in bounded memory, as (first entry, values). The digest is checked after the last block."""
        digest, step = Digest(), 64 * self.chunk_length
        for start in range(0, self.entries, step):
            block = np.empty(min(step, self.entries - start), f"u{self.width}")
            with self._reading():
                self._values.read(start, block)
            digest.add(block)
            yield start, block
        if check_digest and str(digest) != self.stats.digest:
            raise self.damaged("its values do not have the digest that it states")

    def _whole(self, name: str) -> Array:
        dataset = ChunkedDataset(self._file[name])
        items = np.empty(dataset.size, dataset.dtype)
        dataset.read(0, items)
        return items
