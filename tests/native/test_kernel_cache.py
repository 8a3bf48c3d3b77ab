"""Compiled kernels on disk are checked before they are run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import muehle
from muehle.native.cache import sources_digest

pytestmark = pytest.mark.slow
SCRIPT = """
import numpy
from muehle.solving.full.depth_loop.kernels import settle_draws
values = numpy.zeros(1, "u1")
settle_draws(values, values.copy())
print(values[0], "loaded" if settle_draws.stats.cache_hits else "compiled")
"""


def run_kernel(cache):
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, "-c", SCRIPT], env=env, text=True).strip()


def test_a_damaged_file_is_compiled_again_and_replaced(tmp_path):
    assert run_kernel(tmp_path) == "128 compiled"
    [path] = tmp_path.glob("*/*")
    sound = path.read_bytes()
    code = sound.index(b"\x7fELF") + 100 if b"\x7fELF" in sound else len(sound) // 2
    for damaged in (sound[:code] + bytes([sound[code] ^ 1]) + sound[code + 1 :], sound[:-1], b""):
        path.write_bytes(damaged)
        assert run_kernel(tmp_path) == "128 compiled"
    assert run_kernel(tmp_path) == "128 loaded"


def test_kernels_work_without_a_cache_folder(tmp_path):
    (tmp_path / "file").touch()
    assert run_kernel(tmp_path / "file" / "cache") == "128 compiled"


@pytest.mark.parametrize(
    ("constant", "matters"), [("MAX_POINTS", True), ("SEGMENT_BYTES", True), ("_DRAW", True), ("_USUAL_LIMIT", False)]
)
def test_code_is_compiled_anew_after_a_change_to_what_it_imports_and_to_nothing_else(tmp_path, constant, matters):
    package = shutil.copytree(Path(muehle.__file__).parent, tmp_path / "muehle")
    [path] = (path for path in package.rglob("*.py") if f"\n{constant} = " in path.read_text(encoding="utf-8"))
    path.write_bytes(path.read_bytes().replace(f"{constant} = ".encode(), f"{constant} = 1 + ".encode()))
    module = "muehle.database.core.exports"
    if matters:
        with pytest.raises(muehle.ResourceError, match="changed or upgraded while this program was running"):
            sources_digest(module, package)
    os.utime(path, (0, 0))
    assert (sources_digest(module, package) != sources_digest(module)) == matters
