"""Real processes that are killed, interrupted, starved of disk, or run side by side."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import muehle
from muehle import MissingTableError
from muehle.retrograde.custody import custody
from muehle.tables.folder import Folder
from support import MUEHLE, run_process

posix = pytest.mark.skipif(os.name != "posix", reason="POSIX signals and limits")


def start(root, **options):
    command = [*MUEHLE, "solve", "six", "--json", "--db", root]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def tables(root):
    return {path.name: path.stat().st_mtime_ns for path in root.glob("six/*.h5")}


def wait_for_tables(process, root, count):
    while len(tables(root)) < count:
        assert process.poll() is None
        time.sleep(0.002)


def assert_sound(root, db):
    assert all((root / "six" / name).read_bytes() == (db / "six" / name).read_bytes() for name in tables(root))


def assert_resumes(root, db):
    """No finished table is lost, and the folder ends up as after a clean solve."""
    assert_sound(root, db)
    kept = tables(root)
    assert muehle.solve("six", root).estimate.existing_tables >= len(kept) - 2  # half a unit is solved again
    assert_sound(root, db)
    assert {path.name for path in (root / "six").iterdir()} - {"solve.lock"} == tables(db).keys()


def test_kill_at_any_moment(db, tmp_path):
    for count in (1, 12, 30, 50):
        with start(tmp_path) as process:
            wait_for_tables(process, tmp_path, count)
            process.kill()
        assert_sound(tmp_path, db)
    assert_resumes(tmp_path, db)


def test_a_kill_in_the_middle_of_a_write_leaves_a_file_that_is_cleared_away(db, tmp_path):
    code = "import muehle, os, sys; os.fsync = lambda descriptor: os._exit(9); muehle.solve('six', sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", code, tmp_path], check=False).returncode == 9
    assert list(tmp_path.glob("six/*.tmp"))
    assert not tables(tmp_path)
    assert_resumes(tmp_path, db)


@posix
def test_ctrl_c(db, tmp_path):
    # A shell's background job ignores the signal, and would pass that on.
    with start(tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_for_tables(process, tmp_path, 5)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert (process.returncode, output) == (130, "")
    assert "Traceback" not in errors
    assert_resumes(tmp_path, db)


@posix
@pytest.mark.parametrize("limit", [1000, 40_000])
def test_a_disk_that_fills_up(db, tmp_path, limit):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    result = run_process("solve", "six", "--db", tmp_path, preexec_fn=limit_files)
    assert result.returncode == 4
    assert "cannot write" in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.glob("six/*.tmp"))
    assert_resumes(tmp_path, db)


def test_two_solves_and_queries_on_one_folder(db, six, tmp_path):
    expected = {position: six.probe(position) for position in muehle.sample(six, 40, seed=0).positions()}
    with custody(Folder(six.variant, tmp_path)):
        solves = [start(tmp_path), start(tmp_path)]
        assert all("Waiting for another solve" in process.stderr.readline() for process in solves)
    answered = missing = 0
    with muehle.open_database("six", tmp_path) as database:
        while any(process.poll() is None for process in solves):
            for position, value in expected.items():
                try:
                    assert database.probe(position) == value
                    answered += 1
                except MissingTableError:
                    missing += 1
            time.sleep(0.02)
    assert answered
    assert missing
    assert sorted(json.loads(process.communicate()[0])["tables"] for process in solves) == [0, 77]
    assert_resumes(tmp_path, db)


@posix
def test_a_read_only_folder_serves_queries(own_db):
    for path in (*own_db.rglob("*"), own_db):
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in own_db.rglob("*")}
    assert run_process("query", "three", "--db", own_db).returncode == 0
    assert run_process("solve", "three", "--db", own_db).returncode == 0
    assert {path: path.stat().st_mtime_ns for path in own_db.rglob("*")} == before
    for path in (own_db, *own_db.rglob("*")):
        path.chmod(0o755)


def test_kernels_work_without_a_cache_folder(tmp_path):
    (tmp_path / "file").touch()
    code = "import muehle.retrograde.kernels.depths as k, numpy\n"
    code += "v = numpy.zeros(1, 'u1'); k.settle_draws(v, +v); print(v)"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip() == "[128]"
