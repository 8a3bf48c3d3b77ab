"""One table's file on the disk, told apart from any other file that later takes its name."""

import os
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from io import FileIO
from pathlib import Path

import h5py

_MOST_KEPT = 2
"""The most files that one thread keeps open. More gain little, and many threads could run out of handles."""
_kept: ContextVar["dict[StoredFile, FileIO] | None"] = ContextVar("kept", default=None)
"""The files that this thread keeps open inside `keeping_files_open`, with the one that was read last at the end."""


class ReplacedError(Exception):
    """A file has been replaced or removed since it was first opened, so nothing that was known of it holds."""


class StoredFile:
    """A file that threads may read at the same time.

    Until it is closed it stays open, and so goes on reading the same bytes even if another file takes its name. It can
    still be read after that, without tying up a file handle: each read then opens the path for a moment, and raises
    ReplacedError if it finds another file there.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._lock = os.fspath(path), threading.Lock()
        self._held = FileIO(self._path)
        self.identity = _identity_of(self._held)
        """Numbers that change whenever the file is written to, or another takes its name."""
        self.size = self.identity[0]

    def close(self) -> None:
        with self._lock:
            self._held.close()

    def read(self, start: int, size: int) -> bytes:
        with self._lock:  # the open file has one read position for all threads
            if not self._held.closed:
                self._held.seek(start)
                return self._held.read(size)
        kept = _kept.get()
        with self._reopened() if kept is None else nullcontext(self._kept_in(kept)) as file:
            file.seek(start)
            return file.read(size)

    @contextmanager
    def hdf5(self) -> Iterator[h5py.File]:
        """Let h5py read the file. HDF5 takes no lock this way, and needs none: tables never change in place."""
        with self._lock, self._reopened() if self._held.closed else nullcontext(self._held) as file:
            try:
                opened = h5py.File(file, "r")
            except BaseException as error:
                # The traceback would keep HDF5's hold on `file`. Were that left at the exit, the process would crash.
                traceback.clear_frames(error.__traceback__)
                raise
            with opened:
                yield opened

    def _kept_in(self, kept: "dict[StoredFile, FileIO]") -> FileIO:
        """Return this file from among those that are `kept` open. If need be, it takes the place of the oldest."""
        if self not in kept and len(kept) == _MOST_KEPT:
            kept.pop(next(iter(kept))).close()
        kept[self] = kept.pop(self) if self in kept else self._reopened()
        return kept[self]

    def _reopened(self) -> FileIO:
        try:
            file = FileIO(self._path)
        except (FileNotFoundError, NotADirectoryError):
            raise ReplacedError(self._path) from None
        if _identity_of(file) != self.identity:
            file.close()
            raise ReplacedError(self._path)
        return file


@contextmanager
def keeping_files_open() -> Iterator[None]:
    """Let this thread keep the last few closed files that it has read open until the block ends.

    That is for a block that reads very many pages, because opening a file takes about as long as inflating a page.
    """
    kept: dict[StoredFile, FileIO] = {}
    token = _kept.set(kept)
    try:
        yield
    finally:
        _kept.reset(token)
        for file in kept.values():
            file.close()


def _identity_of(file: FileIO) -> tuple[int, ...]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
