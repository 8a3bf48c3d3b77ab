"""Planning a solve, and fitting it to the machine."""

import logging
import shutil
from functools import partial
from types import SimpleNamespace

import pytest
from tqdm import tqdm

import muehle
from helpers import run, run_json, run_process, save_variant, variant_toml
from muehle import InputError, MissingTableError, Sector
from muehle.native.arena import Arena
from muehle.solving.compact.solver import CompactSolver
from muehle.solving.full.solver import FullSolver
from muehle.solving.planning import plan
from muehle.solving.planning.unit import inputs_of
from muehle.solving.running import progress_by_work
from muehle.support import machine
from muehle.support.formatting import disk_size, duration
from muehle.tables import costs
from muehle.tables.catalogue import catalogue_of
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.folder import Folder
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import whole_game
from muehle.tables.sharing import same_table


def test_a_solve_ends_with_the_value_and_a_second_one_skips_everything(tmp_path):
    assert "White wins in 7 plies" in run("solve", "three", "--db", tmp_path).stdout
    before = FullFolder(muehle.load_variant("three"), tmp_path).state()
    again = run_json("solve", "three", "--db", tmp_path)
    assert (again["tables"], again["existing_tables"], again["plies"]) == (0, 7, 7)
    assert FullFolder(muehle.load_variant("three"), tmp_path).state() == before


@pytest.mark.parametrize("name", muehle.BUILT_IN)
def test_the_catalogue_lists_the_whole_game(name):
    variant = muehle.load_variant(name)
    assert list(catalogue_of(variant, "full")) == whole_game(variant)


@pytest.mark.parametrize("name", ["lasker", "morabaraba"])
def test_a_plan_puts_inputs_first(tmp_path, name):
    variant, done = muehle.load_variant(name), set()
    for unit in plan.make_plan(FullSolver(FullFolder(variant, tmp_path)), plan.Goal(whole_game(variant)), {}).units:
        assert done.issuperset(inputs_of(variant, unit))
        done.update(unit)
    assert done == set(whole_game(variant))


def test_a_dry_run_writes_nothing(tmp_path):
    cost = run_json("solve", "nine", "--full", "--dry-run", "--db", tmp_path / "new")
    assert (cost["tables"], cost["entries"]) == (318, 27_685_594_944)
    assert 2 << 30 < cost["least_memory"] < 4 << 30
    assert 9e9 < cost["disk"] < 13e9
    assert not (tmp_path / "new").exists()


def test_too_little_memory_is_refused_with_what_would_fit(tmp_path):
    message = run("solve", "nine", "--full", "--memory", "1G", "--db", tmp_path / "new", status=4).message
    assert "With --up-to 6 it would fit" in message
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(("free", "advice"), [(8e9, "--discard"), (1e8, "--up-to 6"), (10, "Nothing smaller")])
def test_too_little_disk_is_refused_with_what_would_fit(tmp_path, monkeypatch, free, advice):
    monkeypatch.setattr(machine, "free_disk", lambda path: free)
    monkeypatch.setattr(machine, "usable_memory", lambda: 16 << 30)
    assert advice in run("solve", "nine", "--full", "--db", tmp_path, status=4).message


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot write" in run("solve", "three", "--db", tmp_path / "file" / "db", status=4).message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--up-to", "2"], "at least 3"),
        (["--up-to", "3", "--position", "W:W:B:H3,3"], "not both"),
        (["--memory", "lots"], "not a size"),
        (["--threads", "0"], "not in the range"),
    ],
)
def test_bad_options(tmp_path, options, cause):
    assert cause in run("solve", "three", *options, "--db", tmp_path, status=2).message


@pytest.mark.parametrize(
    ("text", "size"), [("4G", 4 << 30), ("512 MiB", 512 << 20), ("1.5gb", 15 * 10**8), (1000, 1000)]
)
def test_sizes(text, size):
    assert machine.parse_size(text) == size


def test_a_size_with_a_comma_is_not_guessed():
    with pytest.raises(InputError, match="not a size"):
        machine.parse_size("1,500M")


@pytest.mark.parametrize(
    "files",
    [
        {"box/memory.max": "1000000", "box/job/memory.max": "max", "box/job/cpu.max": "50000 100000"},
        {
            "memory/memory.limit_in_bytes": "1000000",
            "cpu/cpu.cfs_quota_us": "100000",
            "cpu/cpu.cfs_period_us": "100000",
        },
    ],
)
def test_defaults_respect_a_container(tmp_path, monkeypatch, files):
    for name, text in (files | {"own": "0::/box/job"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
    assert (machine.usable_cores(), machine.usable_memory()) == (1, 1_000_000)


def test_an_arena_never_hands_out_the_same_bytes_twice():
    arena = Arena(1000)
    first, second = arena.reserve(400), arena.reserve(500)
    first.memory[:], second.memory[:] = 1, 2
    assert arena.reserve(200) is None
    arena.release(first)
    arena.reserve(500).memory[:] = 3
    assert set(second.memory) == {2}


@pytest.mark.slow
def test_a_discarding_run_resumes_and_a_plain_solve_fills_the_gaps(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "DISCARD_ABOVE", 20_000)
    discard, calls, solve = Folder.discard, [], partial(muehle.solve, "five", tmp_path, compact=kind.compact)

    def interrupted(folder, sector):
        calls.append(sector)
        if len(calls) == 9:
            raise KeyboardInterrupt
        discard(folder, sector)

    monkeypatch.setattr(Folder, "discard", interrupted)
    with pytest.raises(KeyboardInterrupt):
        solve(discard=True)
    finished = len(kind.files(tmp_path, "five"))
    earlier = kind.folder(tmp_path, "five").whole_sectors()
    assert 0 < solve(discard=True).estimate.tables <= 40 - finished + 1

    result, whole = muehle.verify("five", tmp_path), muehle.open_database("five", kind.db).stats()
    assert result.ok
    assert result.discarded == [
        table.sector for table in whole if table.entries > 20_000 and table.sector not in earlier
    ]
    assert len({run("stats", "five", "--catalogue", "--db", root).stdout for root in (tmp_path, kind.db)}) == 1
    with pytest.raises(MissingTableError, match="discarded"):
        muehle.open_database("five", tmp_path).probe("W:Wa1,a3,c2,e5:Bb2,b3,c4,d4")
    assert solve(discard=True).estimate.tables == 0
    assert len(muehle.sample(muehle.open_database("five", tmp_path), 300, seed=0)) == 300

    solve()
    assert kind.files(tmp_path, "five") == kind.files(kind.db, "five")


def test_earlier_tables_are_discarded_only_as_far_as_the_disk_needs_the_room(own_db, monkeypatch, caplog):
    monkeypatch.setattr(plan, "DISCARD_ABOVE", 20_000)
    caplog.set_level(logging.INFO, "muehle")
    command, folder = ("solve", "five", "--discard", "--db", own_db), FullFolder(muehle.load_variant("five"), own_db)
    for free in (0, 1 << 40):  # with nothing left to solve, nothing needs room
        monkeypatch.setattr(machine, "free_disk", lambda path, free=free: free)
        assert run_json(*command)["discarded_tables"] == 0
    for free, discarded in ((1 << 40, 0), (100, 1)):
        folder.file(muehle.Sector(0, 0, 5, 5)).unlink()
        monkeypatch.setattr(machine, "free_disk", lambda path, free=free: free)
        freed = run_json(*command, "--dry-run")["freed_disk"]
        assert (run_json(*command)["discarded_tables"], len(folder.whole_sectors())) == (discarded, 40 - discarded)
    assert freed > 0
    assert f"1 table from earlier runs are discarded. That frees {freed / 1000:.1f} kB" in caplog.text


@pytest.mark.parametrize("goal", [{"up_to": 5}, {"position": "W:Wa1,a3,c2,e5,e1:Bb2,b3,c4,d4,d2"}])
def test_discarding_keeps_what_was_asked_for(kind, tmp_path, monkeypatch, goal):
    monkeypatch.setattr(plan, "DISCARD_ABOVE", 0)
    for _ in range(2):
        muehle.solve("five", tmp_path, discard=True, compact=kind.compact, **goal)
        assert muehle.open_database("five", tmp_path).rank_moves("W:Wa1,a3,c2,e5,e1:Bb2,b3,c4,d4,d2")
        assert bool(muehle.verify("five", tmp_path, samples=0).discarded) == ("position" in goal)


@pytest.mark.slow
def test_a_huge_plan_is_announced(tmp_path, caplog):
    caplog.set_level(logging.INFO, "muehle")
    variant = save_variant(tmp_path, variant_toml(stones=20, slide_while_placing=True))
    tables = muehle.solve(variant, tmp_path, dry_run=True).estimate.tables
    assert f"Planning {tables:,} tables" in caplog.text


def test_tables_are_copied_from_a_variant_only_where_they_are_the_same(db, tmp_path):
    shutil.copytree(db / "nine", tmp_path / "nine")
    assert "Copying 4 tables from nine" in run_process("solve", "lasker", "--up-to", 4, "--db", tmp_path).stderr
    assert muehle.verify("lasker", tmp_path).catalogued == 4
    nine, lasker, loss, draw = map(muehle.load_variant, ("nine", "lasker", "morabaraba", "morabaraba-draw"))
    assert not same_table(nine, lasker, Sector(3, 3, 0, 1))
    assert not same_table(nine, loss, Sector(3, 3))
    assert sum(not same_table(loss, draw, sector) for sector in whole_game(loss)) == 25


def test_the_advice_the_dry_run_and_a_copy_have_one_estimate(compact_db, tmp_path):
    shutil.copytree(compact_db / "nine", tmp_path / "nine")
    for name, position in (("nine", "W:W:B:H5,5"), ("lasker", "W:Wa1,a4,b2,c3,d6:Bb4,c5,d2,d7,e3")):
        message = run("query", name, "--position", position, "--tables", "compact", "--db", tmp_path, status=3).message
        options = {"position": position} if name == "nine" else {"up_to": 5}
        cost = muehle.solve(name, tmp_path, compact=True, dry_run=True, **options).estimate
        assert f"(about {duration(cost.seconds)}, {disk_size(cost.disk)})" in message


def test_the_bar_shows_the_time_left_only_once_it_has_a_fair_sample(tmp_path, monkeypatch):
    solver, clock = CompactSolver(CompactFolder(muehle.load_variant("nine"), tmp_path)), [0]
    monkeypatch.setattr(progress_by_work, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    whole = plan.make_plan(solver, plan.Goal(whole_game(solver.folder.variant)), {})
    bar, texts = progress_by_work.SolveProgress(whole, visible=False), []
    monkeypatch.setattr(bar._bar, "set_postfix_str", lambda text, refresh: texts.append(text))
    clock[0] = 1000  # the first unit has to wait for the compiler
    for unit in whole.units:
        clock[0] += costs.work(solver.folder, unit) / 1e9
        bar.finish(unit)
        if "left" in texts[-1]:
            left = 1000 + costs.work(solver.folder, whole.solved) / 1e9 - clock[0]
            assert texts[-1].startswith(tqdm.format_interval(left + 1e-3))
    assert ["left" in text for text in (texts[0], texts[len(texts) // 2])] == [False, True]
