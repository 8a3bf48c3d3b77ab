"""The compiled core under strain: small caches, many threads, files that change, and other processes."""

import io
import json
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import astuple

import numpy as np
import psutil
import pytest

import muehle
from helpers import as_arrays, in_short_chunks, run_process
from muehle import Sector
from muehle.reading import pages, reader
from muehle.reading.frames import FEWEST_FRAMES
from muehle.support.machine import usable_cores
from muehle.tables import stored_file
from muehle.tables.chunks import ChunkedDataset

posix = pytest.mark.skipif(os.name != "posix", reason="POSIX signals and limits")


def drawn(database, count, **options):
    return list(muehle.sample(database, count, seed=0, **options).positions())


def values(database, positions):
    return [astuple(database.probe(position)) for position in positions]


def test_many_threads_share_a_cache_of_a_few_pages_that_is_dropped_meanwhile(kind):
    with muehle.open_database("nine", kind.db) as nine:
        positions = drawn(nine, 60) + drawn(nine, 60, min_plies=2)
        expected, arrays = values(nine, positions), as_arrays(positions)
        outcomes = nine.probe_many(*arrays).outcome.tolist()

    def ask(number):
        if number % 3 == 0:
            return values(database, positions) == expected
        if number % 3 == 1:
            database.close()
            return database.probe_many(*arrays).outcome.tolist() == outcomes
        with database.native() as native:
            return [native.outcome(native.handle, *each.sides) for each in positions] == outcomes

    with muehle.open_database("nine", kind.db, cache=0) as database, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(24))) == [True] * 24


def test_a_reader_of_cached_pages_is_right_while_other_threads_take_their_frames(kind):
    with muehle.open_database("nine", kind.db) as nine:
        scattered = as_arrays(drawn(nine, 300))
        hot = np.repeat(as_arrays(drawn(nine, 2, value="loss")), 100_000, axis=1)
        expected = nine.probe_many(*hot)
    with muehle.open_database("nine", kind.db, cache=0, threads=1) as database, ThreadPoolExecutor(2) as pool:
        evicting = [pool.submit(database.probe_many, *scattered) for _ in range(8)]
        while True:
            assert np.array_equal(astuple(database.probe_many(*hot)), astuple(expected))
            if all(each.done() for each in evicting):
                break


def open_paths():
    return sorted(file.path for file in psutil.Process().open_files())


@pytest.mark.parametrize(("cache", "frames"), [(0, FEWEST_FRAMES), (1_000_000, 30)])
def test_the_cache_keeps_to_its_size_and_no_file_stays_open(kind, cache, frames):
    with muehle.open_database("nine", kind.db, cache=cache) as database:
        positions, before = drawn(database, 300), open_paths()
        values(database, positions)
        kept = database._readers.pages()
        assert open_paths() == before
    assert kept._record["pages_kept"] > kept.frames.count == frames
    assert sum(segment.nbytes for segment in kept.frames.segments) + 9 * kept.frames.most <= max(cache, 265_000)


def test_a_call_on_arrays_opens_a_file_for_many_pages_and_closes_it_again(kind, monkeypatch):
    opened, open_at_once = [], []

    def open_and_count(path):
        opened.append(io.FileIO(path))
        open_at_once.append(sum(not file.closed for file in opened))
        return opened[-1]

    with muehle.open_database("nine", kind.db, cache=0, threads=1) as database:
        positions = as_arrays(drawn(database, 1000))
        expected = database.probe_many(*positions).outcome.tolist()
        pages_before = int(database._readers.pages()._record["pages_kept"])
        monkeypatch.setattr("muehle.tables.stored_file.FileIO", open_and_count)
        assert database.probe_many(*positions).outcome.tolist() == expected
        assert 0 < len(opened) < (database._readers.pages()._record["pages_kept"] - pages_before) / 2
        assert max(open_at_once) == 2
        assert all(file.closed for file in opened)


@posix
def test_a_query_needs_few_file_handles(kind):
    import resource

    def limit_handles():
        resource.setrlimit(resource.RLIMIT_NOFILE, (12, 12))

    result = run_process("query", "six", "a1", "b2", "--json", "--db", kind.db, preexec_fn=limit_handles)
    assert len(json.loads(result.stdout)["line"]) > 15


@pytest.mark.parametrize("way", ["renamed", "overwritten"])
@pytest.mark.parametrize("asked_by", ["probe", "probe_many", "native"])
def test_a_table_that_is_replaced_under_an_open_database_is_read_anew(kind, tmp_path, monkeypatch, way, asked_by):
    def outcomes():
        if asked_by == "native":
            return [native.outcome(native.handle, *each.sides) for each in positions]
        if asked_by == "probe":
            return [database.probe(each).sign for each in positions]
        return database.probe_many(*as_arrays(positions)).outcome.tolist()

    shutil.copytree(kind.db / "nine", tmp_path / "nine")
    monkeypatch.setattr(reader, "state_of", lambda folders: [])  # so that only the file itself can tell
    monkeypatch.setattr(pages, "state_of", lambda folders: [])
    with muehle.open_database("nine", tmp_path, cache=0) as database, database.native() as native:
        positions = drawn(database, 100, tables="4-4") + drawn(database, 100, tables="3-3", value="loss")
        expected = outcomes()
        for path in kind.folder(tmp_path, "nine").path.glob("*.h5"):
            in_short_chunks(other := shutil.copy(path, tmp_path / "other"))
            (os.replace if way == "renamed" else shutil.copyfile)(other, path)
        assert outcomes() == expected
    assert {-1, 0} <= set(expected)


def test_an_open_database_finds_the_tables_that_are_solved_meanwhile(tmp_path):
    with muehle.open_database("three", tmp_path) as database:
        with pytest.raises(muehle.MissingTableError):
            database.probe("W:W:B:H3,3")
        muehle.solve("three", tmp_path, compact=True)
        assert astuple(database.probe("W:W:B:H3,3")) == ("win", None, 0)
        muehle.solve("three", tmp_path)
        assert astuple(database.query("W:W:B:H3,3").value) == ("win", 7, 0)


def test_a_new_table_is_found_even_if_the_folder_seems_unchanged(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "state_of", lambda folders: [])
    monkeypatch.setattr(pages, "state_of", lambda folders: [])
    with muehle.open_database("three", tmp_path) as database:
        with pytest.raises(muehle.MissingTableError):
            database.probe("W:W:B:H3,3")
        shutil.copytree(kind.db / "three", tmp_path / "three")
        assert database.probe("W:W:B:H3,3").outcome == "win"


def test_a_reply_that_ends_the_game_does_not_hide_that_another_lacks_its_table(tmp_path):
    with pytest.raises(muehle.MissingTableError):
        muehle.open_database("six", tmp_path).losing_share("W:Wb3,c1,c4,c5,d2,d3:Ba1,a3,a5,b4:H0,0")


def test_a_file_that_is_never_the_same_twice_ends_in_an_error(kind, monkeypatch):
    monkeypatch.setattr(stored_file, "_identity_of", lambda file: (object(),))
    with pytest.raises(muehle.ResourceError, match="another file each time"):
        muehle.open_database("three", kind.db).probe("W:W:B:H3,3")


def test_a_repaired_table_is_picked_up(kind):
    path = kind.folder(kind.own_db, "three").file(Sector(0, 0, 3, 3))
    sound = path.read_bytes()
    path.write_bytes(sound[:-50])
    with muehle.open_database("three", kind.own_db) as database:
        with pytest.raises(muehle.DamagedTableError):
            database.probe("W:W:B:H3,3")
        path.write_bytes(sound)
        assert database.probe("W:W:B:H3,3").outcome == "win"


def test_a_database_can_be_sent_to_a_worker_process(kind, monkeypatch):
    monkeypatch.chdir(kind.db.parent)
    with muehle.open_database("six", kind.db.name, cache="1M", threads=1) as database:
        positions = drawn(database, 5)
        expected = list(map(database.probe, positions))
        copy = pickle.dumps(database)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            assert list(pool.map(database.probe, positions)) == expected
    monkeypatch.chdir("/")
    assert list(map(pickle.loads(copy).probe, positions)) == expected


@posix
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.slow
def test_ctrl_c_stops_a_long_call_on_arrays(kind, monkeypatch, threads):
    reads, read = [], ChunkedDataset.joined

    def interrupting_read(*arguments):
        reads.append(None)
        if len(reads) == 50:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return read(*arguments)

    with muehle.open_database("nine", kind.db, cache=0, threads=threads) as database:
        arrays = as_arrays(drawn(database, 20_000, tables="4-4"))
        expected = values(database, positions := drawn(database, 5))
        monkeypatch.setattr(ChunkedDataset, "joined", interrupting_read)
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with pytest.raises(KeyboardInterrupt):
                database.value_moves(*arrays)
        finally:
            signal.signal(signal.SIGINT, handler)
        assert len(reads) < 5000  # the whole call takes more than 50,000
        assert values(database, positions) == expected


@pytest.mark.slow
def test_a_query_compiles_the_core_if_need_be_even_without_a_cache_folder(db, tmp_path):
    (tmp_path / "file").touch()
    result = run_process("query", "three", "--db", db, env={"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")})
    assert "White wins in 7" in result.stdout
    assert "Compiling the reader" in result.stderr
    assert "cannot be written, so each run compiles anew" in result.stderr


@pytest.mark.slow
def test_a_solve_leaves_the_core_compiled_by_a_second_process(own_db, tmp_path):
    env = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    solved = run_process("solve", "three", "--db", own_db, env=env)
    assert "White wins in 7" in solved.stdout
    assert ("Compiling the reader" in solved.stderr) == (usable_cores() == 1)
    assert "Compiling" not in run_process("query", "three", "--db", own_db, env=env).stderr


def test_a_query_does_not_import_numba(kind):
    muehle.open_database("six", kind.db).probe("W:W:B:H6,6")  # so that the core has been compiled
    code = "import sys; from muehle.cli import cli; cli(sys.argv[1:], standalone_mode=False); print(list(sys.modules))"
    modules = subprocess.check_output([sys.executable, "-c", code, "query", "six", "--db", kind.db], text=True)
    assert "'llvmlite'" in modules
    assert "'numba'" not in modules


FORKING = """
import multiprocessing, sys, threading
import muehle

database, position = muehle.open_database("nine", sys.argv[1], cache=0), "W:Wa1,d1,g4,c3:Bb2,d2,f4,e5"

def ask(_=None):
    sides = muehle.parse_position("nine", position).sides
    return str(database.query(position).best), int(database.probe_many(*sides).outcome)

def read():
    while True:
        database.rank_moves(position, traps=True)
        database.close()

for _ in range(2):
    threading.Thread(target=read, daemon=True).start()
answers = set()
for _ in range(12):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        answers.add(pool.apply_async(ask).get(timeout=120))
print(answers == {ask()}, flush=True)
__import__("os")._exit(0)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
def test_a_process_can_fork_while_other_threads_read(compact_db):
    assert (
        subprocess.check_output([sys.executable, "-c", FORKING, compact_db], text=True, timeout=200).strip() == "True"
    )
