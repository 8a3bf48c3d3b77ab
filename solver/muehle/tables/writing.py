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

from muehle.support.errors import ResourceError
from muehle.tables.chunks import PackedDataset
from muehle.tables.stats import TableStats

TEMPORARY = ".tmp"


class PackedTable(NamedTuple):
    """A solved table, ready to be stored. Without the `datasets` of its values, only its statistics are."""

    stats: TableStats
    datasets: list[PackedDataset] | None
    full_size: int = 0
    """Without `datasets`, the size that the file has with them."""


class _Sink(io.FileIO):
    """A file that keeps a write error to itself: HDF5 cannot close a file after one, and may crash trying."""

    error: OSError | None = None

    def write(self, data: Any, /) -> int:
        rest = view = memoryview(data).cast("B")
        with self._holding_errors():
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        return len(view)

    def truncate(self, size: int | None = None, /) -> int:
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
def _replacing(path: Path) -> Iterator[h5py.File]:
    """A new HDF5 file that takes the place of `path` once it is complete and on the disk."""
    temporary = path.with_name(f"{path.name}.{uuid.uuid4().hex}{TEMPORARY}")
    try:
        with _Sink(temporary, "x+") as sink:
            # This version of the HDF5 format has checksums on all metadata.
            with h5py.File(sink, "w", libver=("v110", "v110")) as file:
                yield file
            if sink.error:
                raise sink.error
            os.fsync(sink.fileno())
        temporary.replace(path)
        _sync_folder(path.parent)
    except OSError as error:
        raise ResourceError(
            f"cannot write {path}: {error.strerror or error}. Finished tables are kept, and the same command resumes."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and has no need to
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_table(path: Path, table: PackedTable, describe: Callable[[h5py.File, PackedTable], None]) -> None:
    with _replacing(path) as file:
        describe(file, table)
        if table.datasets is None:
            file.attrs["discarded"] = np.int64(table.full_size)
        for dataset in table.datasets or ():
            dataset.write(file)
