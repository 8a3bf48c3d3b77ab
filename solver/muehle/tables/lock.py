"""Holding a folder for one solve at a time, and keeping it tidy."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from muehle.support.errors import ResourceError, reason_of
from muehle.support.messages import Message
from muehle.tables.folder import Folder
from muehle.tables.table import Table
from muehle.tables.writing import TEMPORARY

_log = logging.getLogger("muehle")


def leftovers(folder: Folder[Table]) -> list[Path]:
    """List the temporary files in a folder, which belong to a solve that is running or was killed."""
    return list(folder.path.glob(f"*.h5.*{TEMPORARY}"))


def _clear(folder: Folder[Table]) -> None:
    for path in leftovers(folder):
        with suppress(OSError):
            path.unlink()


def _acquire(lock: filelock.BaseFileLock, folder: Folder[Table]) -> bool:
    """Wait for the lock. Return False if the file system has no locks."""
    try:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            _log.info(Message("Waiting for another solve in {path} to finish.", path=folder.path))
            lock.acquire()
    except (OSError, NotImplementedError):
        _log.info(
            Message(
                "{path} cannot be locked. A second solve there would do no harm, but repeat the work.", path=folder.path
            )
        )
        return False
    return True


@contextmanager
def locked(folder: Folder[Table]) -> Iterator[None]:
    """Wait until no other solve holds the folder, and hold it. The system frees the lock of a process that dies."""
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        if not os.access(folder.path, os.W_OK):
            raise PermissionError(0, Message("it is read-only"))
    except OSError as error:
        raise ResourceError(
            "cannot write to {path}: {reason}. Choose a folder with --db.", path=folder.path, reason=reason_of(error)
        ) from None
    # The fallback, a file that stands for the lock, would outlive a solve that is killed on another machine.
    lock = filelock.FileLock(folder.lock_file, fallback_to_soft=False)
    if not _acquire(lock, folder):
        yield  # Temporary files are left alone: they may be another solve's.
        return
    try:
        _clear(folder)
        yield
    finally:
        _clear(folder)
        lock.release()
