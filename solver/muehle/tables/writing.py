"""Writing one table's file, so that it appears whole or not at all."""

import io
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from muehle.support.errors import ResourceError, reason_of
from muehle.support.output import as_private_as, taking_the_place_of
from muehle.tables.chunks import PackedDataset
from muehle.tables.stats import TableStats

TEMPORARY = ".tmp"
HDF5_VERSION = ("v110", "v110")
"""The version of the HDF5 format that tables are written in. It has checksums on all metadata."""
_GATHERED_BYTES = 1 << 20


class PackedTable(NamedTuple):
    """A solved table, ready to be stored. If `datasets` is None, only its statistics are stored, and no values."""

    stats: TableStats
    datasets: list[PackedDataset] | None
    full_size: int = 0
    """The size that the file has with its values. It is recorded only if `datasets` is None."""


class _Sink(io.FileIO):
    """A file that keeps a write error to itself: HDF5 cannot close a file after one, and may crash trying.

    HDF5 seeks and writes once for each chunk. Writes that follow each other are gathered, to spare the system calls.
    """

    def __init__(self, path: Path, opener: Callable[[str, int], int]) -> None:
        self.error: OSError | None = None
        self._gathered, self._position = bytearray(), 0
        super().__init__(path, "x+", opener=opener)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        if whence != os.SEEK_SET or offset != self._position:
            self.flush()
            self._position = super().seek(offset, whence)
        return self._position

    def tell(self) -> int:
        return self._position

    def write(self, data: Any, /) -> int:
        self._gathered += data
        self._position += len(data)
        if len(self._gathered) >= _GATHERED_BYTES:
            self.flush()
        return len(data)

    def flush(self) -> None:
        rest, self._gathered = memoryview(self._gathered), bytearray()
        with self._holding_errors():
            while rest and not self.error:
                rest = rest[super().write(rest) :]

    def readinto(self, buffer: Any, /) -> int:
        self.flush()
        self._position += (size := super().readinto(buffer) or 0)
        return size

    def truncate(self, size: int | None = None, /) -> int:
        self.flush()
        with self._holding_errors():
            super().truncate(size)
        return size or 0

    @contextmanager
    def _holding_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error


@contextmanager
def replacing_table(path: Path) -> Iterator[io.FileIO]:
    """Give a new file for h5py to write, which takes the place of `path` once it is complete and on the disk."""
    temporary = path.with_name(f"{path.name}.{uuid.uuid4().hex}{TEMPORARY}")
    try:
        with taking_the_place_of(path, temporary), _Sink(temporary, as_private_as(path)) as sink:
            yield sink
            sink.flush()
            if sink.error:
                raise sink.error
            os.fsync(sink.fileno())
        _sync_folder(path.parent)
    except OSError as error:
        raise ResourceError(
            "cannot write {path}: {reason}. Finished tables are kept, and the same command resumes.",
            path=path,
            reason=reason_of(error),
        ) from error


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and has no need to
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_table(path: Path, table: PackedTable, describe: Callable[[h5py.File, PackedTable], None]) -> None:
    with replacing_table(path) as sink, h5py.File(sink, "w", libver=HDF5_VERSION) as file:
        describe(file, table)
        if table.datasets is None:
            file.attrs["discarded"] = np.int64(table.full_size)
        for dataset in table.datasets or ():
            dataset.write(file)
