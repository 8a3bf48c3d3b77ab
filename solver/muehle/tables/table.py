"""Reading one table's file, of either kind. Whatever is wrong with it becomes a DamagedTableError that names it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import h5py

from muehle.game.variant import Variant
from muehle.support.arrays import Array
from muehle.support.errors import DamagedTableError, MuehleError
from muehle.support.language import Message
from muehle.tables.catalogue import catalogue_of
from muehle.tables.chunks import ChunkedDataset
from muehle.tables.header import Format, check_header
from muehle.tables.sector import Sector
from muehle.tables.stats import TableStats
from muehle.tables.writing import PackedTable


def open_hdf5(path: Path) -> h5py.File:
    """Open a file even if it cannot be locked, as on some network disks: tables never change in place.

    The lock is tried first only because HDF5 refuses to have one file open both ways, and the calling program may
    open it too.
    """
    try:
        return h5py.File(path, "r", rdcc_nbytes=0)
    except OSError:
        return h5py.File(path, "r", rdcc_nbytes=0, locking=False)


class Table(ABC):
    """An open table. Threads may read from it at the same time. `remedy` is the command that repairs it."""

    format: ClassVar[Format]

    def __init__(self, path: Path, variant: Variant, sector: Sector, remedy: str) -> None:
        self.path, self.variant, self.sector, self._remedy = path, variant, sector, remedy
        with self._reading():
            self._file = open_hdf5(path)
            try:
                check_header(self._file, path, self.format, variant, sector)
                self.has_values = "discarded" not in self._file.attrs
                self.datasets = self._open_datasets()
            except BaseException:
                self.close()
                raise

    @abstractmethod
    def _open_datasets(self) -> dict[str, ChunkedDataset]:
        """The datasets that hold the values, if it has them, once their sizes are seen to be right."""

    @abstractmethod
    def _read_stats(self) -> TableStats: ...

    @abstractmethod
    def _check_contents(self, between_blocks: Callable[[], object]) -> None:
        """Raise unless the values have their digest, and all that only other programs read is right too."""

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def damaged(self, reason: object) -> DamagedTableError:
        return DamagedTableError(
            "{path} is damaged: {reason}. Solve it again: {command}",
            path=self.path,
            reason=reason,
            command=self._remedy,
        )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (MuehleError, MemoryError, CancelledError):
            raise
        except PermissionError as error:
            raise DamagedTableError("{path} cannot be read: permission denied.", path=self.path) from error
        except Exception as error:  # h5py and the inflater raise many kinds
            ours = next((reason for reason in error.args if isinstance(reason, Message)), None)
            raise self.damaged(ours or " ".join(str(error).split()).rstrip(".")[:300]) from error

    @cached_property
    def stats(self) -> TableStats:
        with self._reading():
            return self._read_stats()

    @property
    def full_size(self) -> int:
        """The size of the file, or what it was before the values were discarded."""
        with self._reading():
            return int(self._file.id.get_filesize() if self.has_values else self._file.attrs["discarded"])

    def check(self, between_blocks: Callable[[], object] = lambda: None) -> None:
        """Read everything, and hold it against its checksums, its digest and the catalogue."""
        with self._reading():
            self._check_contents(between_blocks)
        listing = catalogue_of(self.variant, self.stats.kind).get(self.sector)
        if listing and not listing.matches(self.stats):
            raise self.damaged(Message("its digest or its counts differ from the catalogue's"))

    def read_ahead(self, start: int, stop: int) -> None:
        """Bring some of the file's bytes into the system's cache: a disk serves long reads far faster than chunks."""
        block = bytearray(1 << 20)
        with suppress(OSError), self.path.open("rb", buffering=0) as file:
            file.seek(start)
            for _ in range(start, stop, len(block)):
                file.readinto(block)

    def inflates(self) -> bool:
        """Whether every chunk of the values passes its checksum."""
        with suppress(DamagedTableError), self._reading():
            for dataset in self.datasets.values():
                for index in range(dataset.chunk_count):
                    dataset.chunk(index)
            return True
        return False

    def chunk(self, name: str, index: int) -> Array:
        with self._reading():
            return self.datasets[name].chunk(index)

    def whole(self, name: str) -> Array:
        """All items of a dataset."""
        with self._reading():
            return (self.datasets.get(name) or ChunkedDataset(self._file[name])).whole()

    def copy(self, values: bool) -> PackedTable:
        """For another file, which has to be written while this one is open."""
        datasets = [dataset.copy() for dataset in self.datasets.values()] if values else None
        return PackedTable(self.stats, datasets, self.full_size)
