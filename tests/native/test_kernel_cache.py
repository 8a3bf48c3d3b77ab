"""Compiled kernels on disk are checked before they are run."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import muehle
from muehle.native import cache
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
    module = "muehle.reading.core.entry_points"
    if matters:
        with pytest.raises(muehle.ResourceError, match="changed or upgraded while this program was running"):
            sources_digest(module, package)
    os.utime(path, (0, 0))
    assert (sources_digest(module, package) != sources_digest(module)) == matters


def test_code_that_is_old_or_too_much_is_removed_and_code_in_use_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "_MOST_BYTES", 3500)
    files = [cache.CodeFile("muehle.native.bits", "kernel", version) for version in range(6)]

    def save(number, days_ago):
        files[number].save(bytes(1000))
        os.utime(files[number].path, (time.time() - days_ago * 86400,) * 2)
        return [number for number, file in enumerate(files) if file.path.exists()]

    save(0, days_ago=40)
    assert save(1, days_ago=5) == [1]
    save(2, days_ago=4)
    save(3, days_ago=3)
    assert files[1].load()
    assert save(4, days_ago=0) == [1, 3, 4]
