"""Writing a file so that it appears whole or not at all."""

import errno
import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from muehle.support.errors import ResourceError, reason_of

_PAUSES = [0.005 * 1.4**attempt for attempt in range(18)]
"""The seconds between the attempts to rename a file. They add up to about five."""


@contextmanager
def closed_pipes() -> Iterator[None]:
    """Make a write inside the block raise BrokenPipeError if a pipe's reader has left, on Windows as elsewhere."""
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
            raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
        raise


def write_file(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def writing_to(path: object) -> Iterator[None]:
    """Turn the system's failure to write inside the block into an error that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ResourceError("cannot write {path}: {reason}.", path=path, reason=reason_of(error)) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` once it is complete. If that fails, the old one is still there."""
    temporary = path.with_name(f".muehle-{uuid.uuid4().hex}.tmp")
    with (
        writing_to(path),
        taking_the_place_of(path, temporary),
        open(temporary, "xb", opener=as_private_as(path)) as file,
    ):
        yield file
        file.flush()
        os.fsync(file.fileno())


def as_private_as(path: Path) -> Callable[[str, int], int]:
    """Return an opener that creates a file with no more permissions than `path` has, if that exists."""
    return lambda name, flags: os.open(name, flags, path.stat().st_mode & 0o777 | 0o200 if path.exists() else 0o666)


@contextmanager
def taking_the_place_of(path: Path, temporary: Path) -> Iterator[None]:
    """Once the block has written and closed `temporary`, give it the name and the mode of `path`. Else remove it."""
    try:
        yield
        with suppress(OSError):  # there may be no earlier file, and some disks know no owners or modes
            shutil.copymode(path, temporary)
            if sys.platform != "win32":
                os.chown(temporary, path.stat().st_uid, path.stat().st_gid)
        _rename(temporary, path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _rename(source: Path, target: Path) -> None:
    """Rename a file over another.

    Windows refuses while a reader or a virus scanner has one open, which is not for long.
    """
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)
