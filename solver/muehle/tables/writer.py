"""Writing one table's file, so that it appears whole or not at all."""

import io
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from muehle.errors import ResourceError
from muehle.tables.chunks import deflate, write_dataset
from muehle.tables.codes import Array, width_for
from muehle.tables.header import set_text, write_header
from muehle.tables.layout import Layout
from muehle.tables.summary import TableStats

TEMPORARY = ".tmp"


class PackedTable(NamedTuple):
    """A solved table, ready to be stored. Without `chunks`, only its statistics are."""

    stats: TableStats
    chunks: Iterable[bytes] | None
    full_size: int = 0
    """Without `chunks`, the size that the file has with them."""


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


def write_table(path: Path, layout: Layout, table: PackedTable) -> None:
    stats = table.stats
    with _replacing(path) as file:
        write_header(file, layout, stats.sector)
        set_text(file, "digest", stats.digest)
        file.attrs["draws"] = np.int64(stats.draws)
        _write_array(file, "depth_counts", np.array(stats.depth_counts, np.uint64))
        if table.chunks is None:
            file.attrs["discarded"] = np.int64(table.full_size)
        else:
            _write_array(file, "rows", layout.rows(stats.sector.other_on_board))
            write_dataset(file, "values", stats.entries, width_for(stats.deepest), table.chunks)


def _write_array(file: h5py.File, name: str, array: Array) -> None:
    write_dataset(file, name, len(array), array.itemsize, deflate(array))
