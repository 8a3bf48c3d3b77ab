"""Real processes that are killed, interrupted, starved of disk, or run side by side."""

import errno
import json
import logging
import os
import signal
import subprocess
import sys
import time

import pytest

import muehle
from helpers import MUEHLE, run, run_process
from muehle import MissingTableError
from muehle.tables.lock import locked

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(os.name != "posix", reason="POSIX signals and limits")


def start(kind, root, **options):
    command = [*MUEHLE, "solve", "six", *kind.options, "--json", "--db", root]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def wait_for_tables(process, root, count):
    while len(list(root.glob("six/**/*.h5"))) < count:
        assert process.poll() is None
        time.sleep(0.002)


def assert_sound(kind, root):
    assert kind.files(root, "six").items() <= kind.files(kind.db, "six").items()


def assert_resumes(kind, root):
    """No finished table is lost, and the folder ends up as after a clean solve."""
    assert_sound(kind, root)
    kept = len(kind.files(root, "six"))
    assert (
        muehle.solve("six", root, compact=kind.compact).estimate.existing_tables >= kept - 2
    )  # half a unit is solved again
    assert kind.files(root, "six") == kind.files(kind.db, "six")
    assert {path.name for path in root.glob("six/**/*.*") if path.suffix != ".h5"} <= {"solve.lock"}


def test_kill_at_any_moment(kind, tmp_path):
    for count in (1, 12, 30, 50):
        with start(kind, tmp_path) as process:
            wait_for_tables(process, tmp_path, count)
            process.kill()
        assert_sound(kind, tmp_path)
    assert_resumes(kind, tmp_path)


def test_a_kill_in_the_middle_of_a_write_leaves_a_file_that_is_cleared_away(kind, tmp_path):
    code = "import muehle, os, sys; os.fsync = lambda descriptor: os._exit(9); "
    code += f"muehle.solve('six', sys.argv[1], compact={kind.compact})"
    assert subprocess.run([sys.executable, "-c", code, tmp_path], check=False).returncode == 9
    assert list(tmp_path.glob("six/**/*.tmp"))
    assert not kind.files(tmp_path, "six")
    assert_resumes(kind, tmp_path)


@posix
def test_ctrl_c(kind, tmp_path):
    # A shell's background job ignores the signal, and would pass that on.
    with start(kind, tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_for_tables(process, tmp_path, 5)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert (process.returncode, output) == (130, "")
    assert "Traceback" not in errors
    assert not list(tmp_path.glob("six/**/*.tmp"))
    assert_resumes(kind, tmp_path)


@posix
@pytest.mark.parametrize("limit", [1000, 20_000])
def test_a_disk_that_fills_up(kind, tmp_path, limit):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    result = run_process("solve", "six", *kind.options, "--db", tmp_path, preexec_fn=limit_files)
    assert result.returncode == 4
    assert "cannot write" in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.glob("six/**/*.tmp"))
    assert_resumes(kind, tmp_path)


def test_two_solves_and_queries_on_one_folder(kind, six, tmp_path):
    with muehle.open_database("six", kind.db) as solved:
        expected = {position: solved.probe(position) for position in muehle.sample(six, 40, seed=0).positions()}
    with locked(kind.folder(tmp_path, "six")):
        solves = [start(kind, tmp_path), start(kind, tmp_path)]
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
    assert_resumes(kind, tmp_path)


@posix
def test_a_read_only_folder_serves_queries(kind):
    own_db = kind.own_db
    for path in (*own_db.rglob("*"), own_db):
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in own_db.rglob("*")}
    assert run_process("query", "three", "--db", own_db).returncode == 0
    assert run_process("solve", "three", *kind.options, "--db", own_db).returncode == 0
    assert {path: path.stat().st_mtime_ns for path in own_db.rglob("*")} == before
    for path in (own_db, *own_db.rglob("*")):
        path.chmod(0o755)


@posix
def test_a_table_that_another_program_holds_is_read(kind):
    import fcntl

    with kind.folder(kind.own_db, "three").file(muehle.Sector(0, 0, 3, 3)).open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert "White wins" in run("query", "three", "--db", kind.own_db).stdout


@posix
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_a_folder_that_cannot_be_locked_is_solved_with_a_notice(kind, tmp_path, monkeypatch, caplog, code):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    caplog.set_level(logging.INFO, "muehle")
    monkeypatch.setattr("fcntl.flock", refuse)
    (path := kind.folder(tmp_path, "three").path).mkdir(parents=True)
    (another_solves := path / "3-3-0-0.h5.1.tmp").touch()
    assert muehle.solve("three", tmp_path, compact=kind.compact).estimate.tables == 7
    assert "cannot be locked" in caplog.text
    assert list(path.glob("*.tmp")) == [another_solves]


@pytest.mark.parametrize(("platform", "status"), [("win32", 0), ("linux", 4)])
def test_a_closed_pipe_as_windows_reports_it(platform, status):
    code = f"""
import errno, io, sys
import muehle.cli, muehle.cli.variants
class Closed(io.StringIO):
    def write(self, text):
        sys.platform = {platform!r}
        raise OSError(errno.EINVAL, "Invalid argument")
sys.stdout, sys.argv = Closed(), ["muehle", "variants", "three"]
muehle.cli.main()
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == status


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_to_end_leaves_no_temporary_file(compact_db, tmp_path, name):
    number = getattr(signal, name)
    command = [*MUEHLE, "sample", "six", "--from-play", "-n", "20000000", "--db", compact_db, "-o", tmp_path / "a.csv"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        while not any(path.stat().st_size for path in tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, list(tmp_path.iterdir())) == (-number, [])
