"""The one way in which commands write a result to a path that the user has given."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from muehle.support.errors import InputError
from muehle.support.output import closed_pipes, replacing, writing_to

_OPEN_FILE = re.compile(r"/(?:dev|proc/[^/]+)/fd/[0-9]+")
"""The paths by which a shell hands a program a file that it has opened."""


class FileKind(NamedTuple):
    """A kind of result. An existing file is of this kind if it has one of the `suffixes`, or begins as ours do."""

    suffixes: tuple[str, ...]
    beginning: bytes | None = None
    """A regular expression for the first bytes."""


HTML = FileKind((".html", ".htm"), rb'<!DOCTYPE html>\n<html lang="..">\n')


class _Stream(io.FileIO):
    """A file that is only ever written at its end, so that no writer goes back over what was there before."""

    def seekable(self) -> bool:
        return False


@contextmanager
def result_file(path: Path, kind: FileKind) -> Iterator[BinaryIO]:
    """Open `path` for a result of some kind.

    A device, a pipe or this process's own output is written as a stream. A file is replaced once the block has ended
    without an error, and keeps its mode. A file of another kind is refused at once.
    """
    with writing_to(path):
        if is_stream(path):
            own = standard_stream(path)
            with closed_pipes(), io.BufferedWriter(_Stream(os.dup(own), "w") if own else _Stream(path, "a")) as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        if has_content(target):
            _check_replaceable(path, target, kind)
    with replacing(target) as file:
        yield file


def standard_stream(path: Path) -> int | None:
    """Return 1 or 2 if `path` is this process's standard output or standard error, and else None."""
    for number in (1, 2):
        with suppress(OSError):
            has_a_number = path.stat().st_ino != 0  # Windows' devices have none
            if has_a_number and os.path.samestat(path.stat(), os.fstat(number)):
                return number
    return None


def is_stream(path: Path) -> bool:
    is_special = os.path.exists(path) and not path.is_file()  # noqa: PTH110 - Path.exists raises on some bad names
    return bool(is_special or standard_stream(path) or _OPEN_FILE.fullmatch(path.as_posix()))


def has_content(path: Path) -> bool:
    """Tell whether `path` is a file that holds something, which a result would replace."""
    with suppress(OSError):
        return not is_stream(path) and path.stat().st_size > 0
    return False


def refuse_empty_result(path: Path) -> None:
    """Raise if a result that has turned out empty would take the place of an earlier one."""
    if has_content(path):
        raise InputError("nothing was found, so {path} is left as it was.", path=path)


def _check_replaceable(path: Path, target: Path, kind: FileKind) -> None:
    with target.open("r+b") as file:  # this fails for a file that its owner has protected from writing
        head = file.read(64)
    if target.suffix.lower() not in kind.suffixes and not (kind.beginning and re.match(kind.beginning, head)):
        raise InputError(
            "{path} exists, and is another kind of file than this command writes. Choose another name, or delete it "
            "first.",
            path=path,
        )
