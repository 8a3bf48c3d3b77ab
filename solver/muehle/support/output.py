"""Writing the files that users ask for."""

import errno
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from muehle.support.errors import ResourceError, reason_of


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
    """Write a file that the user asked for. If that fails, what was there before is still there."""
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` once it is complete. A device or a pipe is written directly."""
    direct = os.path.exists(path) and not path.is_file()  # noqa: PTH110
    target = path if direct else path.resolve()
    temporary = path if direct else target.with_name(f".muehle-{uuid.uuid4().hex}.tmp")
    try:
        with closed_pipes() if direct else nullcontext(), temporary.open("wb") as file:
            yield file
        if not direct:
            temporary.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ResourceError("cannot write {path}: {reason}.", path=path, reason=reason_of(error)) from None
    finally:
        if not direct:
            with suppress(OSError):
                temporary.unlink()
