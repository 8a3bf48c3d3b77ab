"""The solver of compact tables against the reference solver, entry by entry, and against the full tables."""

import threading

import numpy as np
import pytest

import muehle
from boards import random_variant
from helpers import GRID, assert_compact_equals_reference, contents, run, run_process, save_variant, variant_toml
from muehle.solving.compact import handover, ply_loop
from muehle.solving.compact import solver as set_solver
from muehle.solving.planning.solver import Space
from muehle.tables.catalogue import catalogue_of
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.rings import rings_of
from muehle.tables.sector import successors, whole_game

pytestmark = pytest.mark.slow
SEEDS = [*range(11), *range(12, 23), 27]
"""11 gives a board with 256 symmetries, of which muehle uses too few."""


@pytest.mark.parametrize("seed", SEEDS)
def test_random_boards_and_rules(tmp_path, monkeypatch, seed):
    # Sweeps alone, single positions wherever possible, and both; with sets handed on, and derived from the tables.
    monkeypatch.setattr(ply_loop, "WORDS_PER_POSITION", [10**9, 1e-3, 16][seed % 3])
    monkeypatch.setattr(set_solver, "_MOST_HANDED_ON", Space(10**9 * (seed % 5 > 2), 10**9 * (seed % 5 > 1)))
    variant = save_variant(tmp_path, toml := random_variant(seed))
    muehle.solve(variant, tmp_path, threads=1 + seed % 2, compact=True)
    # A handicap too: White slides while Black still places.
    muehle.solve(variant, tmp_path, position=muehle.Position(variant, 0b1011, 0b100, 0, 2, "black"), compact=True)
    assert_compact_equals_reference(toml, variant, tmp_path)


@pytest.mark.parametrize("room", [0, 10**9])
def test_a_unit_starts_while_its_input_is_written_and_is_stored_after_it(tmp_path, monkeypatch, room):
    variant, reader_started, stored = muehle.load_variant("five"), threading.Event(), []
    first, solve_unit, write = whole_game(variant)[0], set_solver.CompactSolver.solve_unit, CompactFolder.write

    def starting(solver, job, unit):
        if first in solver.inputs(unit) and first not in unit:
            reader_started.set()
        solve_unit(solver, job, unit)

    def writing(folder, table):
        assert table.stats.sector != first or reader_started.wait(120)
        write(folder, table)
        stored.append(table.stats.sector)

    monkeypatch.setattr(set_solver, "_MOST_HANDED_ON", Space(room, 0))
    monkeypatch.setattr(set_solver.CompactSolver, "solve_unit", starting)
    monkeypatch.setattr(CompactFolder, "write", writing)
    muehle.solve(variant, tmp_path, threads=2, compact=True)
    assert sorted(stored) == sorted(whole_game(variant))
    for place, sector in enumerate(stored):
        assert set(successors(variant, sector)) - {sector.mirror} <= set(stored[:place])


def test_the_random_boards_have_every_shape(tmp_path):
    splits = [rings_of(save_variant(tmp_path, random_variant(seed))) for seed in SEEDS]
    shapes = {(*map(len, rings.points), rings.twin_wings) for rings in splits}
    assert {(8, 0, 0, False), (8, 0, 1, False), (4, 4, 4, True)} <= shapes


@pytest.mark.parametrize("mode", ["when-all", "never", "always"])
@pytest.mark.parametrize("base", ["seven", "morabaraba"])
def test_every_capture_rule_on_large_boards_agrees_with_the_full_solver(tmp_path, base, mode):
    rules = f'stones = 4\nflying = true\ncapture_from_mills = "{mode}"\n'
    rules += "slide_while_placing = true" * (base == "seven")
    variant = save_variant(tmp_path, f'extends = "{base}"\n[rules]\n{rules}')
    counts = []
    for kind in ("full", "compact"):
        muehle.solve(variant, tmp_path, compact=kind == "compact")
        with muehle.open_database(variant, tmp_path, tables=kind) as database:
            counts.append([(table.sector, table.wins, table.draws, table.losses) for table in database.stats()])
    assert counts[0] == counts[1]


def test_three_men_on_the_wheel_and_the_square(compact_db):
    toml = variant_toml([*GRID, "a1 b2 c3", "a3 b2 c1"], stones=3, mill="wins", no_placing_on=["b2"])
    assert_compact_equals_reference(toml, "three", compact_db)


@pytest.mark.parametrize("name", muehle.BUILT_IN)
def test_the_two_solvers_catalogues_agree(name):
    variant = muehle.load_variant(name)
    full, compact = (
        {s: each.counts for s, each in catalogue_of(variant, kind).items()} for kind in ("full", "compact")
    )
    assert list(compact) == whole_game(variant)
    assert compact == full


@pytest.mark.parametrize("name", ["three", "five", "six", "nine"])
def test_won_positions_are_won_against_the_most_stubborn_defence(db, compact_db, name):
    """The defender knows the plies to the end, and delays by those. No promise of progress may be broken.

    Only a move on the way to a short win may put a capture off.
    """
    with muehle.open_database(name, compact_db) as compact, muehle.open_database(name, db) as full:
        attacker = muehle.PerfectPlayer(compact, seed=0)
        starts = [*muehle.sample(full, 10, seed=0, value="win").positions()]
        starts += [*muehle.sample(compact, 1, seed=0, value="win", deepest=True).positions()][:4]
        for position in starts:
            winner, promised = position.turn, compact.probe(position).quiet_plies
            while not position.result():
                move = attacker.choose(position) if position.turn == winner else full.rank_moves(position)[0].move
                plies, position = full.probe(position).plies, position.play(move)
                left, is_short_win = compact.probe(position).quiet_plies, full.probe(position).plies < plies <= 9
                assert move.capture or not move.source or position.result() or left < promised or is_short_win
                promised = left
            assert (position.result().outcome, position.turn != winner) == ("loss", True)


def test_a_board_without_the_shape_is_refused_with_the_reason(tmp_path):
    lopsided = save_variant(tmp_path, variant_toml(stones=3, no_placing_on=["a1"]))
    assert "eight symmetries" in run("solve", lopsided.source, "--compact", "--db", tmp_path, status=2).message
    joined = ", ".join(f'"{a} {b}"' for a, b in (("a1", "c3"), ("a7", "c5"), ("g1", "e3"), ("g7", "e5")))
    lines = ", ".join(f'"{" ".join(line)}"' for line in muehle.load_variant("nine").board.lines)
    touching = save_variant(tmp_path, f"[rules]\nstones = 3\n[board]\nlines = [{lines}]\nedges = [{joined}]")
    assert "do not touch" in run("solve", touching.source, "--compact", "--db", tmp_path, status=2).message


@pytest.mark.parametrize("harm", ["flip", "cut", "remove"])
def test_a_damaged_temporary_file_changes_nothing(compact_db, tmp_path, monkeypatch, harm):
    put, harmed = handover.Handover.put, []

    def put_badly(self, *arguments):
        put(self, *arguments)
        for path in set(tmp_path.rglob("*.h5.[01].*.tmp")) - set(harmed):
            data = path.read_bytes()
            path.write_bytes(data[:-5] if harm == "cut" else bytes([data[0] ^ 1]) + data[1:])
            harmed.append(path.unlink() if harm == "remove" else path)

    monkeypatch.setattr(set_solver, "_MOST_HANDED_ON", Space(0, 10**9))
    monkeypatch.setattr(handover.Handover, "put", put_badly)
    muehle.solve("five", tmp_path, up_to=4, compact=True)
    assert harmed
    for path in (tmp_path / "five" / "compact").glob("*.h5*"):
        assert contents(path) == contents(compact_db / path.relative_to(tmp_path))


def test_temporary_files_stay_within_what_the_dry_run_says(tmp_path, monkeypatch):
    release, sizes = handover.Handover.release, []

    def measure(self, unit):
        sizes.append(sum(path.stat().st_size for path in tmp_path.rglob("*.h5.[01].*.tmp")))
        release(self, unit)

    monkeypatch.setattr(handover.Handover, "release", measure)
    monkeypatch.setattr(set_solver, "_MOST_HANDED_ON", Space(100_000, 500_000))
    promised = muehle.solve("five", tmp_path, compact=True, dry_run=True).estimate.temporary_disk
    muehle.solve("five", tmp_path, compact=True, threads=1)
    assert promised / 2 < max(sizes) <= promised == 500_000


def test_more_than_255_quiet_plies_are_stored(tmp_path, monkeypatch):
    """No small game has that many, so all counts but those of 0 are made 300 greater."""
    add = ply_loop.GrowingSet._growth

    def later(side):
        if len(side.by_quiet_plies) == 1:
            side.by_quiet_plies += [0] * 300
        return add(side)

    variant = save_variant(tmp_path, 'extends = "five"')
    muehle.solve(variant, tmp_path / "plain", up_to=3, compact=True)
    monkeypatch.setattr(ply_loop.GrowingSet, "_growth", later)
    muehle.solve(variant, tmp_path / "deep", up_to=3, compact=True)
    with (
        muehle.open_database(variant, tmp_path / "plain") as plain,
        muehle.open_database(variant, tmp_path / "deep") as deep,
    ):
        drawn = muehle.sample(plain, 500, seed=0, value="loss", min_plies=1)
        assert np.array_equal(deep.probe_many(drawn.mover, drawn.other).quiet_plies, drawn.quiet_plies + 300)
        assert deep.probe(next(drawn.positions())).quiet_plies == drawn.quiet_plies[0] + 300


def test_the_portable_path_writes_the_same_tables(compact_db, tmp_path):
    env = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "MUEHLE_PORTABLE": "1"}
    for arguments in (["three"], ["five"], ["nine", "--up-to", 4]):
        assert run_process("solve", *arguments, "--compact", "--db", tmp_path, env=env).returncode == 0
    files = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.h5")]
    assert len(files) == 7 + 40 + 4
    assert [path for path in files if contents(tmp_path / path) != contents(compact_db / path)] == []


def test_a_failed_solve_removes_its_temporary_files_even_without_a_lock(tmp_path, monkeypatch):
    def fail_later(self, unit):
        if len(list(tmp_path.rglob("*.tmp"))) > 3:
            raise muehle.ResourceError("enough")

    monkeypatch.setattr("muehle.tables.lock._acquire", lambda lock, folder: False)
    monkeypatch.setattr(set_solver, "_MOST_HANDED_ON", Space(0, 10**9))
    monkeypatch.setattr(handover.Handover, "release", fail_later)
    with pytest.raises(muehle.ResourceError, match="enough"):
        muehle.solve("five", tmp_path, compact=True, threads=1)
    assert not list(tmp_path.rglob("*.tmp"))
