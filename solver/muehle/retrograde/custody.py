"""Holding a folder for one solve at a time, and keeping it tidy."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from muehle.errors import ResourceError
from muehle.tables.folder import Folder
from muehle.tables.writer import TEMPORARY

_log = logging.getLogger("muehle")


def leftovers(folder: Folder) -> list[Path]:
    """Temporary files, of a solve that is running or was killed."""
    return list(folder.path.glob(f"*.h5.*{TEMPORARY}"))


def _clear(folder: Folder) -> None:
    for path in leftovers(folder):
        with suppress(OSError):
            path.unlink()


@contextmanager
def custody(folder: Folder) -> Iterator[None]:
    """Wait until no other solve holds the folder, and hold it. The system frees the lock of a process that dies."""
    lock = filelock.FileLock(folder.lock_file)
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        if not os.access(folder.path, os.W_OK):
            raise PermissionError(0, "it is read-only")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            _log.info("Waiting for another solve in %s to finish.", folder.path)
            lock.acquire()
    except OSError as error:
        raise ResourceError(f"cannot write to {folder.path}: {error.strerror}. Choose a folder with --db.") from None
    try:
        _clear(folder)
        yield
    finally:
        _clear(folder)
        lock.release()
