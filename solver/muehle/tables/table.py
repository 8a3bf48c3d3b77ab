"""Reading one table's file, of either kind. Whatever is wrong with it becomes a DamagedTableError that names it."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar, Self

import h5py
import numpy as np

from muehle.game.variant import Variant
from muehle.support.arrays import Array
from muehle.support.errors import DamagedTableError, MuehleError, unreadable
from muehle.support.messages import Message
from muehle.support.stopping import check_stop
from muehle.tables.catalogue import catalogue_of
from muehle.tables.chunks import ChunkedDataset, checksum, write_checksums
from muehle.tables.header import Format, check_header, get_text, write_variant
from muehle.tables.sector import Sector
from muehle.tables.stats import Digest, TableStats
from muehle.tables.stored_file import ReplacedError, StoredFile
from muehle.tables.writing import HDF5_VERSION, PackedTable, replacing_table

_COPIED_BYTES = 1 << 20
_NOTICEABLE_BYTES = 16 << 20
"""The size of a file from which on a check of all its values is worth a notice."""
_Checksums = dict[str, list[int]]
_worked_out: dict[Path, tuple[object, _Checksums]] = {}
"""The checksums of each table that stores none and has passed its check in this process, with its file's identity."""


class Table(ABC):
    """A table, whose file stays open until it is closed. Threads may read from it at the same time.

    A closed table can still be read, for as long as its file is not replaced: see `StoredFile`. `remedy` is the command
    that repairs it.
    """

    format: ClassVar[Format]

    def __init__(self, path: Path, variant: Variant, sector: Sector, remedy: str) -> None:
        self.path, self.variant, self.sector, self._remedy = path, variant, sector, remedy
        self._datasets: dict[str, ChunkedDataset] = {}
        self._file = StoredFile(path)
        try:
            with self.reading(), self._file.hdf5() as file:
                attributes = file.attrs
                check_header(attributes, path, self.format, variant, sector)
                if get_text(attributes, "points") != self._points():
                    raise ValueError(Message("its point order is not that of the format"))
                self.has_values = "discarded" not in attributes
                self.full_size = self._file.size if self.has_values else int(attributes["discarded"])
                """The size of the file, or what it was before the values were discarded."""
        except BaseException:
            self.close()
            raise

    @property
    @abstractmethod
    def value_names(self) -> tuple[str, ...]:
        """The names of the datasets that hold the values, in the order of the digest."""

    @abstractmethod
    def _points(self) -> str:
        """Return the text that the attribute `points` must have."""

    @abstractmethod
    def _check_shape(self, dataset: ChunkedDataset) -> None:
        """Raise ValueError unless the dataset has a size and a width that suit the sector."""

    @abstractmethod
    def _stats(self, draws: int, digest: str) -> TableStats:
        """Read the table's statistics, of which the attributes `draws` and `digest` have been read already."""

    @abstractmethod
    def _check_description(self) -> None:
        """Raise ValueError unless the parts that only other programs need are right too."""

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

    def _error_for(self, error: Exception) -> Exception:
        """Turn what has gone wrong in a read into an error that names the table, and blames it only if it should."""
        if isinstance(error, MuehleError | MemoryError | CancelledError | ReplacedError):
            return error
        if isinstance(error, OSError) and error.errno:  # the system has failed, and not the file's contents
            return unreadable(self.path, error)
        ours = next((reason for reason in error.args if isinstance(reason, Message)), None)
        return self.damaged(ours or " ".join(str(error).split()).rstrip(".")[:300])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Let a block that reads the file raise only our errors. h5py and the inflater raise many kinds."""
        try:
            yield
        except Exception as error:
            raise self._error_for(error) from error.__cause__

    def dataset(self, name: str) -> ChunkedDataset:
        """Find a dataset's chunks. Whoever reads them has to do so inside `reading`.

        A table that stores no checksums is first checked as a whole, which gives it some for as long as the process
        runs.
        """
        dataset = self._as_stored(name)
        if dataset.checksums is None and name in self.value_names:
            identity, checksums = _worked_out.get(self.path.absolute(), (None, {}))
            if identity != self._file.identity:
                if self._file.size > _NOTICEABLE_BYTES:
                    _advise_upgrade(self.path.parent)
                checksums = self.check()
            dataset.checksums = np.array(checksums[name], np.uint64)
        return dataset

    def _as_stored(self, name: str) -> ChunkedDataset:
        if name not in self._datasets:
            with self.reading(), self._file.hdf5() as file:
                self._check_shape(found := ChunkedDataset(file[name], self._file))
            self._datasets[name] = found
        return self._datasets[name]

    def read(self, name: str, start: int, stop: int, out: Array | None = None) -> Array:
        """Return some items of a dataset, in `out` if that is given."""
        with self.reading():
            return self.dataset(name).read(start, stop, out)

    def whole(self, name: str) -> Array:
        """Return all items of a dataset, in an array of their own."""
        dataset = self.dataset(name)
        return self.read(name, 0, dataset.size, np.empty(dataset.size, f"u{dataset.width}"))

    @cached_property
    def stats(self) -> TableStats:
        with self.reading():
            with self._file.hdf5() as file:
                attributes = file.attrs
                draws, digest = int(attributes["draws"]), get_text(attributes, "digest")
            return self._stats(draws, digest)

    @property
    def has_checksums(self) -> bool:
        """Whether the file stores a checksum for each chunk of its values."""
        return not self.has_values or all(self._as_stored(name).stores_checksums for name in self.value_names)

    def check(self) -> _Checksums:
        """Read the whole table, and check it against its checksums, its digest and the catalogue.

        Return the checksums that the file lacks for the chunks of its values, by dataset.
        """
        digest, checksums = Digest(), defaultdict[str, list[int]](list)
        with self.reading():
            self._check_description()
            for dataset in map(self._as_stored, self.value_names if self.has_values else ()):
                for chunk in dataset.chunks():
                    digest.add(chunk)
                    if not dataset.stores_checksums:
                        checksums[dataset.name].append(checksum(chunk))
                    check_stop()
        if self.has_values and str(digest) != self.stats.digest:
            raise self.damaged(Message("its values do not have the digest that it states"))
        listing = catalogue_of(self.variant, self.stats.kind).get(self.sector)
        if listing and not listing.matches(self.stats):
            raise self.damaged(Message("its digest or its counts differ from the catalogue's"))
        if checksums:
            _worked_out[self.path.absolute()] = self._file.identity, checksums
        return checksums

    def inflates(self) -> bool:
        """Tell whether the values can be read without an error, be they right or wrong."""
        with suppress(DamagedTableError), self.reading():
            return all(len(chunk) for name in self.value_names for chunk in self._as_stored(name).chunks())
        return False

    def read_ahead(self, start: int, stop: int) -> None:
        """Bring some of the file's bytes into the system's cache: a disk serves long reads far faster than chunks."""
        block = bytearray(_COPIED_BYTES)
        with suppress(OSError), self.path.open("rb", buffering=0) as file:
            file.seek(start)
            for _ in range(start, stop, len(block)):
                file.readinto(block)

    def without_values(self) -> PackedTable:
        """Return what is stored of the table once its values are discarded."""
        return PackedTable(self.stats, None, self.full_size)

    def copy_to(self, path: Path, variant: Variant) -> None:
        """Check and close the table, and store a copy at `path` that has checksums and belongs to `variant`.

        The path may be the table's own.
        """
        checksums = dict(self.check())
        for name, dataset in self._datasets.items():
            if not dataset.stores_checksums and name not in checksums:  # a small dataset that the check has read
                checksums[name] = list(map(checksum, dataset.chunks()))
        with replacing_table(path) as copy:
            for start in range(0, self._file.size, _COPIED_BYTES):
                with self.reading():
                    copy.write(self._file.read(start, _COPIED_BYTES))
                check_stop()
            self.close()  # Windows cannot replace a file that is open
            with h5py.File(copy, "r+", libver=HDF5_VERSION) as file:
                if variant != self.variant:
                    write_variant(file, variant)
                for name, found in checksums.items():
                    write_checksums(file[name], found)


@cache
def _advise_upgrade(folder: Path) -> None:
    """Say once for each folder why reading takes long."""
    logging.getLogger("muehle").info(
        Message(
            "The tables in {path} have no checksums, so each is checked whole. `muehle upgrade` ends that wait.",
            path=folder,
        )
    )
