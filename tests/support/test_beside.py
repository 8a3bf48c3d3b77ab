"""The process that compiles beside a solve, and settings under which nothing can be compiled."""

import os
import subprocess
import sys

import psutil
import pytest

from helpers import run_process
from muehle.support import beside

PARENT = """
import sys, time
from muehle.support import beside
beside.usable_cores = lambda: 2
with beside.run_beside("sleeper", waits=True):
    print("started", flush=True)
"""


def test_it_ends_when_its_parent_is_killed(tmp_path):
    (tmp_path / "sleeper.py").write_text("import time; time.sleep(300)")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with psutil.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE, env=environment) as parent:
        assert parent.stdout.readline().strip() == b"started"
        [helper] = [child for child in parent.children(recursive=True) if "sleeper" in child.cmdline()]
        parent.kill()
    psutil.wait_procs([helper], timeout=3)
    assert not helper.is_running() or helper.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(("name", "value"), [("executable", None), ("executable", ""), ("frozen", True)])
def test_none_is_started_without_a_python(monkeypatch, name, value):
    started = []
    monkeypatch.setattr(sys, name, value, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda *arguments, **options: started.append(arguments))
    with beside.run_beside("sleeper", waits=True):
        assert started == []


@pytest.mark.slow
def test_the_command_works_and_the_library_explains_itself_with_numba_switched_off(tmp_path):
    off = {"NUMBA_DISABLE_JIT": "1"}
    assert "White wins" in run_process("solve", "three", "--db", tmp_path, env=off).stdout
    script = "import muehle\ntry: muehle.legal_moves('three', 0, 0, 3, 3)\nexcept muehle.ResourceError as e: print(e)"
    assert b"Unset NUMBA_DISABLE_JIT" in subprocess.check_output([sys.executable, "-c", script], env=os.environ | off)
