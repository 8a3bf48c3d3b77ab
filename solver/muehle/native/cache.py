"""Compiled code on disk. Nothing here needs Numba.

Numba's own cache loads whatever machine code it finds, and notices a change only in a kernel's own file. But one
flipped bit in that code makes wrong tables, and kernels bake in the helpers and constants that their module imports.
So here each file carries a checksum, and is named after its module's source together with all that this imports.
"""

import os
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs
import xxhash

import muehle
from muehle.support.errors import ResourceError
from muehle.support.output import write_file

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from (muehle[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_CHECKSUM_BYTES = 16
_MOST_BYTES = 64 << 20
"""The size up to which the cache may grow. It holds the code of several versions, or for several kinds of CPU."""
_DAY = 24 * 60 * 60
_MOST_IDLE_SECONDS = 30 * _DAY


@cache
def _source_of(package: Path, module: str) -> tuple[bytes, list[str]]:
    """Read a module's source, and list the modules of ours that it imports at its top.

    A source that has changed while the program runs is refused. The program may have imported the earlier version,
    and code that it compiled from that would be stored under the name of the new one.
    """
    path = package.joinpath(*module.split(".")[1:])
    if path.is_dir():
        return b"", []
    source, imported = path.with_suffix(".py").read_bytes(), []
    if muehle._imported_at < path.with_suffix(".py").stat().st_mtime < time.time():
        raise ResourceError("muehle has been changed or upgraded while this program was running. Start it again.")
    for origin, names in _IMPORT.findall(source):
        is_folder = package.joinpath(*origin.decode().split(".")[1:]).is_dir()
        imported += [origin + b"." + name for name in re.findall(rb"\w+", names)] if is_folder else [origin]
    return source, [name.decode() for name in imported]


@cache
def sources_digest(module: str, package: Path = _PACKAGE) -> str:
    """Make a digest of a module's source, and of all that it imports from muehle, directly or not."""
    modules = [module]
    for each in modules:  # the list grows meanwhile
        modules += [name for name in dict.fromkeys(_source_of(package, each)[1]) if name not in modules]
    return xxhash.xxh3_128_hexdigest(b"".join(_source_of(package, each)[0] for each in modules))


class CodeFile:
    """The file for one piece of compiled code. `circumstances` are all that the code depends on beside its sources.

    A file that is damaged, or that cannot be written, costs only a compilation.
    """

    def __init__(self, module: str, name: str, circumstances: object) -> None:
        key = xxhash.xxh3_64_hexdigest(repr((sources_digest(module), circumstances)).encode())
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("muehle")
        self.path = Path(folder, "muehle-kernels", f"{module}.{name}-{key}.kernel")

    def load(self) -> bytes | None:
        with suppress(OSError):
            stored = self.path.read_bytes()
            if stored[:_CHECKSUM_BYTES] == self._checksum(code := stored[_CHECKSUM_BYTES:]):
                self._note_use()
                return code
        return None

    def save(self, code: bytes) -> bool:
        """Store the code, and return whether that worked."""
        with suppress(OSError, ResourceError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_file(self.path, self._checksum(code) + code)
            _remove_unused(self.path.parent)
            return True
        return False

    def _note_use(self) -> None:
        with suppress(OSError):
            if self.path.stat().st_mtime < time.time() - _DAY:
                self.path.touch()

    def _checksum(self, code: bytes) -> bytes:
        """Compute a checksum of the code and the file's name, so that one kernel's file cannot pass for another's."""
        return xxhash.xxh3_128_digest(self.path.name.encode() + code)


def _remove_unused(folder: Path) -> None:
    """Remove the files that have not been used for long, and the least recently used ones that exceed the limit."""
    with suppress(OSError):  # another process may be doing the same
        size, statuses = 0, {path: path.stat() for path in folder.iterdir()}
        for path in sorted(statuses, key=lambda path: -statuses[path].st_mtime):
            size += statuses[path].st_size
            if size > _MOST_BYTES or statuses[path].st_mtime < time.time() - _MOST_IDLE_SECONDS:
                path.unlink()
