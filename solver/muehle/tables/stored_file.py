"""One table's file on the disk, told apart from any other file that later takes its name."""

import os
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import FileIO
from pathlib import Path

import h5py

_MOST_KEPT = 2
"""The most files that one thread keeps open. More gain little, and many threads could run out of handles."""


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
                return read_at(self._held, start, size)
        with self.reopened() as file:
            return read_at(file, start, size)

    @contextmanager
    def hdf5(self) -> Iterator[h5py.File]:
        """Let h5py read the file. HDF5 takes no lock this way, and needs none: tables never change in place."""
        with self._lock, self.reopened() if self._held.closed else nullcontext(self._held) as file:
            try:
                opened = h5py.File(file, "r")
            except BaseException as error:
                # The traceback would keep HDF5's hold on `file`. Were that left at the exit, the process would crash.
                traceback.clear_frames(error.__traceback__)
                raise
            with opened:
                yield opened

    def reopened(self) -> FileIO:
        try:
            file = FileIO(self._path)
        except (FileNotFoundError, NotADirectoryError):
            raise ReplacedError(self._path) from None
        if _identity_of(file) != self.identity:
            file.close()
            raise ReplacedError(self._path)
        return file


class KeptFiles:
    """The last few closed files that one thread has read, kept open until `close`.

    That is for a call that reads many pages, because opening a file takes a third as long as inflating a page.
    """

    def __init__(self) -> None:
        self._files: dict[StoredFile, FileIO] = {}
        """The open files, with the one that was read last at the end."""

    def opened(self, stored: StoredFile) -> FileIO:
        files = self._files
        if stored not in files and len(files) == _MOST_KEPT:
            files.pop(next(iter(files))).close()
        files[stored] = files.pop(stored) if stored in files else stored.reopened()
        return files[stored]

    def close(self) -> None:
        while self._files:
            self._files.popitem()[1].close()


def read_at(file: FileIO, start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def _identity_of(file: FileIO) -> tuple[int, ...]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
