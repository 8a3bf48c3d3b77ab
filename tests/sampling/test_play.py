"""Samples from play, and samples with their moves."""

import csv
import json

import numpy as np
import pytest

import muehle
from helpers import run
from muehle.sampling import from_play, sample
from muehle.sampling.from_play import Play, played


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)


def moves_made(database, drawn):
    """Each move of the games, ranked, with the best one beside it."""
    positions = list(drawn.positions())
    for before, after, ply in zip(positions, positions[1:], drawn.ply[1:], strict=False):
        if ply:
            ranked = database.rank_moves(before)
            yield next(entry for entry in ranked if entry.position == after), ranked[0]
        else:
            assert after == muehle.Position.start(database.variant)


def test_games_are_legal_and_as_good_as_asked_for(kind):
    with muehle.open_database("five", kind.db) as five:
        for share in (0, 0.5):
            drawn = muehle.sample(five, 100, seed=1, from_play=True, random_share=share, game_plies=30)
            assert any(made.value != best.value for made, best in moves_made(five, drawn)) == bool(share)
            assert (len(drawn), drawn.ply.max()) == (100, 29)
            values = five.probe_many(drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand)
            assert same(vars(values), {name: getattr(drawn, name) for name in vars(values)})


def test_random_moves_are_even(six):
    drawn = muehle.sample(six, 16_000, seed=0, from_play=True, random_share=1, game_plies=2)
    assert np.allclose(np.unique(drawn.other[drawn.ply == 1], return_counts=True)[1], [500] * 16, rtol=0.2)


def test_only_the_seed_decides_the_games(compact_db, monkeypatch):
    def draw(count, seed=3, **options):
        with muehle.open_database("five", compact_db, **options) as five:
            return muehle.sample(five, count, seed=seed, from_play=True, unique=True, game_plies=20)

    many = draw(1500).arrays()
    monkeypatch.setattr(from_play, "_ROUND", 500)
    assert same(draw(800, threads=1).arrays(), {name: array[:800] for name, array in many.items()})
    assert not np.array_equal(draw(50, seed=4).mover, many["mover"][:50])


def test_unique_positions_run_out(db):
    with muehle.open_database("three", db) as three:
        drawn = muehle.sample(three, 10**5, seed=0, from_play=True, unique=True, random_share=1, game_plies=3)
    # The start; a corner or a side; and seven other points for the reply, which fall into four orbits.
    assert np.bincount(drawn.ply).tolist() == [1, 2, 8]


def test_the_filters_hold_for_play(six):
    options = {"value": "win", "min_plies": 5, "max_plies": 21, "only_move": True, "tables": ["5-4", "5-5"]}
    drawn = muehle.sample(six, 15, seed=0, from_play=True, **options)
    assert len(drawn) == 15
    for position in drawn.positions():
        [winning] = (entry for entry in six.rank_moves(position) if entry.value.outcome == "win")
        assert 5 <= winning.value.plies <= 21
        assert muehle.Sector.of(position.sides).name in ("5-4-0-0", "5-5-0-0")


def test_each_format_has_the_moves_of_the_api_whatever_the_parts(kind, tmp_path, monkeypatch):
    source = {"only_move": True, "tables": "4-4"} if kind.compact else {"from_play": True}
    with muehle.open_database("five", kind.db) as five:
        drawn = muehle.sample(five, 40, seed=0, moves=True, **source)
        ranked = [{str(entry.move): entry.to_json() for entry in five.rank_moves(p)} for p in drawn.positions()]
    for module in (from_play, sample):
        monkeypatch.setattr(module, "PART", 7)
    command = (
        "sample",
        "five",
        "-n",
        40,
        "--seed",
        0,
        "--moves",
        *(["--only-move", "--table", "4-4"] if kind.compact else ["--from-play"]),
    )
    run(*command, "-o", tmp_path / "s.npz", "--db", kind.db)
    with np.load(tmp_path / "s.npz") as data:
        assert same({name: data[name] for name in set(data) - {"variant", "points", "best"}}, drawn.arrays())
    lines = map(json.loads, run(*command, "--json", "--db", kind.db).stdout.splitlines())
    rows = csv.DictReader(run(*command, "--db", kind.db).stdout.splitlines())
    for position, moves, line, row in zip(drawn.positions(), ranked, lines, rows, strict=True):
        expected = [{key: moves[str(move)][key] for key in line["moves"][0]} for move in position.legal_moves()]
        assert (line["position"], row["position"], line["moves"]) == (str(position), str(position), expected)
        assert row["moves"] == " ".join(":".join(map(str, move.values())) for move in expected).replace("None", "")


@pytest.mark.parametrize("source", [[], ["--from-play"]])
def test_an_empty_sample_has_all_its_arrays(db, tmp_path, source):
    run("sample", "three", "-n", 0, "--moves", *source, "-o", tmp_path / "s.npz", "--db", db)
    with np.load(tmp_path / "s.npz") as data:
        assert (data["move_offsets"].tolist(), len(data["mover"]), len(data["move_outcome"])) == ([0], 0, 0)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["six", "--unique"], 2, "need --from-play"),
        (["six", "--from-play", "--deepest"], 2, "cannot be drawn from play"),
        (["six", "--from-play", "--game-plies", 0], 2, "'--game-plies': 0 is not in the range"),
        (["six", "--from-play", "--table", "3-3", "--game-plies", 2], 0, "Found only 0"),
        (["nine", "--from-play"], 3, "muehle solve nine"),
    ],
)
def test_what_cannot_be_played(db, options, status, cause):
    assert cause in run("sample", *options, "--db", db, status=status).message


def test_unique_positions_run_out_with_a_notice_and_the_progress_is_true(db, monkeypatch, caplog):
    monkeypatch.setattr("muehle.sampling.from_play._ROUND", 10_000)
    caplog.set_level("INFO", "muehle")
    reported, everything = [], lambda part: np.ones(len(part), bool)
    with muehle.open_database("three", db) as database:
        parts = played(database, Play(1, 0.5, 200, True, False, everything), 100_000, reported.append)
        found = sum(map(len, parts))
    assert reported == sorted(reported)
    assert 100 < reported[-1] == found < 812
    assert "run out" in caplog.text
