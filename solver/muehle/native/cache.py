"""Compiled kernels on disk.

Numba's own cache loads whatever machine code it finds, and notices a change only in a kernel's own file. But one
flipped bit in that code makes wrong tables, and kernels bake in helpers and constants from all over the package. So
here each file carries a checksum, and the folder is named after the package's whole source.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import compiler, serialize
from numba.core.caching import NullCache

from muehle.native.target import code_path
from muehle.support.errors import ResourceError
from muehle.support.output import write_file

_PACKAGE = Path(__file__).parents[1]
_CHECKSUM_BYTES = 32


def build_name(package: Path) -> str:
    """A name for everything that the machine code depends on, apart from the CPU and the types of the arguments."""
    tools = sys.version, numba.__version__, llvmlite.__version__, np.__version__, code_path()
    digest = hashlib.sha256(repr(tools).encode())
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _folder() -> Path | None:
    """None if it cannot be written."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("muehle"), build_name(_PACKAGE))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


class KernelCache(NullCache):  # type: ignore[misc]
    """One kernel's cache, with a file for each signature and CPU. A damaged file or a full disk costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}"

    def _file(self, signature: Any, codegen: Any) -> Path | None:
        key, folder = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()), _folder()
        return folder and folder / f"{self._name}-{key.hexdigest()[:16]}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own cache has `context` import all its compiler here, which takes most of a second. Kernels use none
        # of the run-time library that this sets up.
        if path := self._file(signature, context.codegen()):
            with suppress(OSError):
                stored = path.read_bytes()
                code = stored[_CHECKSUM_BYTES:]
                if stored[:_CHECKSUM_BYTES] == _checksum(path, code):
                    return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Code that holds an address of this process, such as that of a large array, is of no use to another.
        if (path := self._file(signature, compiled.codegen)) and not compiled.library.has_dynamic_globals:
            code = serialize.dumps(compiled._reduce())
            with suppress(ResourceError):
                write_file(path, _checksum(path, code) + code)


def _checksum(path: Path, code: bytes) -> bytes:
    """It covers the name too, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(path.name.encode() + code).digest()
