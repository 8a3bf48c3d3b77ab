import csv
import json
from collections import Counter

import numpy as np
import pytest

import muehle
from helpers import run
from muehle import Sector
from muehle.sampling import uniform
from muehle.sampling.selection import distinct_numbers


def test_asking_for_everything_gives_each_position_once(db):
    with muehle.open_database("round", db) as database:
        drawn, tables = muehle.sample(database, 10**6, seed=0), database.stats()
        assert len(set(drawn.positions())) == len(drawn) == sum(t.wins + t.draws + t.losses for t in tables)
        assert [database.probe(position).sign for position in drawn.positions()] == drawn.outcome.tolist()


def test_drawing_by_trying_is_even_too(db, monkeypatch):
    """Rows with a symmetry of their own must not be favoured: each point holds the lone stone equally often."""
    monkeypatch.delattr(uniform, "_by_listing")
    with muehle.open_database("three", db) as three:
        drawn = (muehle.sample(three, 6, seed=seed, tables=[Sector(1, 1, 2, 2)]) for seed in range(150))
        counts = Counter(other for each in drawn for other in each.other.tolist())
    assert len(counts) == 9
    assert 65 < min(counts.values()) <= max(counts.values()) < 135


def test_filters_and_the_seed(db, six):
    options = (
        "sample",
        "six",
        "-n",
        50,
        "--table",
        "5v4",
        "--value",
        "loss",
        "--min-plies",
        6,
        "--max-plies",
        12,
        "--db",
        db,
    )
    text = run(*options, "--seed", 1).stdout
    assert text == run(*options, "--seed", 1).stdout != run(*options, "--seed", 2).stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert len(rows) == 50
    for row in rows:
        position = muehle.parse_position("six", row["position"])
        assert Sector.of(position.sides) == Sector(5, 4)
        assert six.probe(position) == muehle.Value("loss", int(row["plies"]))
        assert 6 <= int(row["plies"]) <= 12
    replies = run("query", "six", "--batch", "-", "--values-only", "--db", db, stdin=text).stdout.splitlines()
    assert [json.loads(reply)["position"] for reply in replies] == [row["position"] for row in rows]


@pytest.mark.parametrize("value", ["win", "draw"])
def test_only_move(db, six, value):
    lines = run("sample", "six", "--only-move", "--value", value, "--json", "--seed", 0, "--db", db).stdout.splitlines()
    assert len(lines) == 10
    for row in map(json.loads, lines):
        assert [str(r.move) for r in six.rank_moves(row["position"]) if r.value.outcome == value] == [row["best"]]


def test_deepest(six):
    drawn = muehle.sample(six, 1, seed=0, deepest=True, value="win")
    found = {Sector.of(position.sides): six.probe(position).plies for position in drawn.positions()}
    assert found == {table.sector: table.longest_win for table in six.stats() if table.wins}


def test_npz(db, six, tmp_path):
    run("sample", "six", "-n", 1000, "-o", tmp_path / "s.npz", "--db", db)
    with np.load(tmp_path / "s.npz") as data:
        values = six.probe_many(data["mover"], data["other"], data["mover_in_hand"], data["other_in_hand"])
        assert np.array_equal(values.plies, data["plies"])
        assert (len(data["plies"]), tuple(data["points"])) == (1000, six.variant.board.points)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--table", "big"], 2, "is not a table"),
        (["--table", "9-9"], 2, "has no table"),
        (["--table", "3-3-3-0"], 3, "muehle solve six --position"),
        (["--value", "draw", "--min-plies", "3"], 2, "no depth"),
        (["--format", "npz"], 2, "needs --output"),
        (["--min-plies", "500"], 0, "Found only 0"),
        (["-o", "absent/folder/x.csv"], 4, "cannot write"),
    ],
)
def test_what_cannot_be_drawn(db, options, status, cause):
    assert cause in run("sample", "six", *options, "--db", db, status=status).message


def test_a_large_share_of_a_huge_table_is_drawn_without_listing_it():
    class NoShuffling(np.random.Generator):
        choice = None

    total, count = 40_000_000, 1_000_000
    numbers = distinct_numbers(NoShuffling(np.random.PCG64(0)), total, count)
    assert len(numbers) == count
    assert (np.diff(numbers) > 0).all()
    assert np.allclose(np.histogram(numbers, 10, (0, total))[0], count / 10, rtol=0.02)
