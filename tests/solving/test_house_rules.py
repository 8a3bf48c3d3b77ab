"""The move limit and the house rules: solved, read and proved, against the reference solver."""

import random

import pytest

import muehle
from boards import random_variant
from helpers import GRID, assert_compact_equals_reference, contents, run, save_variant, variant_toml
from muehle.solving.compact import ply_loop
from muehle.solving.compact import solver as set_solver
from muehle.solving.planning.solver import Space
from rule_changes import SQUARES

pytestmark = pytest.mark.slow
KEYS = [
    {"move_limit": 2},
    {"move_limit": 5},
    {"double_mill": "two"},
    {"capture": "optional"},
    {"blocked": "pass"},
    {"blocked": "draw"},
]


def check(toml, db, monkeypatch, seed):
    # Sweeps alone, single positions wherever possible, and both; with sets handed on, and derived from the tables.
    monkeypatch.setattr(ply_loop, "WORDS_PER_POSITION", [10**9, 1e-3, 16][seed % 3])
    monkeypatch.setattr(set_solver, "_MOST_HANDED_ON", Space(10**9 * (seed % 2), 0))
    variant = save_variant(db, toml)
    muehle.solve(variant, db, threads=1 + seed % 2)
    muehle.solve(variant, db, position=muehle.Position(variant, 0b1011, 0b100, 0, 2, "black"))
    values = assert_compact_equals_reference(toml, variant, db)
    proof = muehle.verify(variant, db, full=True)
    assert proof.ok
    assert proof.checked_entries
    assert muehle.verify(variant, db).ok
    return values


@pytest.mark.parametrize("number", range(len(KEYS)))
def test_each_key_changes_the_game_as_in_the_reference(tmp_path, monkeypatch, number):
    rules = {"stones": 5 if number in (2, 3) else 4, "slide_while_placing": number == 4}
    check(variant_toml(*SQUARES, **rules, **KEYS[number]), tmp_path, monkeypatch, number)
    muehle.solve(save_variant(tmp_path, variant_toml(*SQUARES, "plain", **rules)), tmp_path, compact=True)
    with_key, plain = muehle.compare_variants(["custom", "plain"], tmp_path)
    assert (with_key.wins, with_key.losses) != (plain.wins, plain.losses)


@pytest.mark.parametrize("seed", [seed for seed in range(12) if seed % 4 < 3])
def test_random_combinations_on_random_boards(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    rules = {
        "double_mill": rng.choice(["one", "two", "two"]),
        "capture": rng.choice(["compulsory", "optional"]),
        "blocked": rng.choice(["pass", "draw"]),
    } | ({"move_limit": rng.choice([2, 3, 4])} if rng.random() < 0.5 else {})
    check(random_variant(seed, **rules), tmp_path, monkeypatch, seed)


@pytest.mark.parametrize("blocked", ["pass", "draw"])
def test_a_side_can_be_blocked_while_it_places(tmp_path, monkeypatch, blocked):
    rules = {"stones": 4, "blocked": blocked, "move_limit": 4, "no_placing_on": ["b2", "b3", "c2", "c3"]}
    check(variant_toml(*SQUARES, **rules), tmp_path, monkeypatch, seed=1)


@pytest.mark.parametrize("base", ["seven", "morabaraba"])
def test_double_mills_across_the_rings_are_proved(tmp_path, base):
    variant = save_variant(tmp_path, f'extends = "{base}"\n[rules]\nstones = 5\ndouble_mill = "two"')
    if base == "seven":
        muehle.solve(variant, tmp_path)
    else:  # one placement or slide from the end, where taking two wins and taking one may not
        muehle.solve(variant, tmp_path, position="W:Wa1,a7,d6,g1:Bb2,c3,e5,f4:H1,0")
    assert muehle.verify(variant, tmp_path, full=True).ok


def test_a_limit_that_is_never_reached_changes_no_table(compact_db, tmp_path):
    muehle.solve(muehle.load_variant("five", limit=250), tmp_path)
    paths = list((tmp_path / "five-limit250" / "compact").glob("*.h5"))
    assert len(paths) == 40
    assert all(contents(p)["digest"] == contents(compact_db / "five" / "compact" / p.name)["digest"] for p in paths)


def test_only_compact_tables_are_made_and_asked_for(tmp_path):
    missing = run("query", "three", "--limit", 4, "--db", tmp_path, status=3).message
    assert "muehle solve three --limit 4 --db" in missing
    assert "only compact tables" in run("query", "three-limit4", "--tables", "full", status=2).message
    run("solve", "three", "--limit", 4, "--db", tmp_path)
    assert {path.parent.name for path in tmp_path.rglob("*.h5")} == {"compact"}
    lopsided = save_variant(tmp_path, variant_toml(GRID[:4], stones=3, blocked="draw"))
    for command in ("solve", "query"):
        assert "eight symmetries" in run(command, lopsided.source, "--db", tmp_path, status=2).message
