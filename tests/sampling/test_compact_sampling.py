"""Sampling from compact tables gives what sampling from full ones would."""

import csv
from collections import Counter

import numpy as np
import pytest

import muehle
from helpers import run
from muehle.sampling import uniform

pytestmark = pytest.mark.slow


def as_set(drawn):
    return set(zip(*(array.tolist() for array in list(drawn.arrays().values())[:5]), strict=True))


@pytest.mark.parametrize("value", [None, "win", "draw", "loss"])
@pytest.mark.parametrize(("name", "tables"), [("round", ()), ("five", ["3-3", "4-3", "3-4-1-0", "2-3-2-1"])])
def test_asking_for_everything_gives_each_position_once(db, compact_db, name, tables, value):
    full, compact = (
        muehle.sample(muehle.open_database(name, root), 10**7, tables=tables, value=value) for root in (db, compact_db)
    )
    assert len(compact) == len(full)
    assert np.array_equal(
        *(np.unique(np.column_stack(list(each.arrays().values())[:5]), axis=0) for each in (full, compact))
    )


@pytest.mark.parametrize("table", ["3-4", "4-4"])
def test_rare_wins_are_found_from_the_losses_where_stones_fly(compact_db, table):
    with muehle.open_database("nine", compact_db) as database:
        [stats] = (each for each in database.stats() if each.sector == muehle.Sector.parse(table))
        drawn = muehle.sample(database, 10**6, tables=[table], value="win", min_plies=1)
    assert Counter(drawn.quiet_plies.tolist()) == Counter({q: n for q, n in enumerate(stats.quiet_wins) if q})
    assert len(as_set(drawn)) == len(drawn) > 0


def test_drawing_by_trying_is_even(compact_db, monkeypatch):
    monkeypatch.delattr(uniform, "_by_listing")
    drawn = muehle.sample(muehle.open_database("six", compact_db), 8000, seed=0, tables=["5-5"])
    assert len(as_set(drawn)) == 8000
    for stones in (drawn.mover, drawn.other):
        assert np.allclose([(stones >> point & 1).mean() for point in range(16)], 5 / 16, atol=0.02)


def test_the_command_filters_by_quiet_plies(compact_db, caplog):
    caplog.set_level("INFO", "muehle")
    options = "--value", "win", "--min-plies", 4, "--max-plies", 8, "--only-move", "--seed", 1, "--db", compact_db
    text = run("sample", "six", *options).stdout
    assert text == run("sample", "six", *options).stdout
    assert "quiet plies" in caplog.text
    rows, database = list(csv.DictReader(text.splitlines())), muehle.open_database("six", compact_db)
    assert len(rows) == 10
    for row in rows:
        assert (row["plies"], database.probe(row["position"]).quiet_plies) == ("", int(row["quiet_plies"]))
        assert 4 <= int(row["quiet_plies"]) <= 8
        assert [str(m.move) for m in database.rank_moves(row["position"]) if m.value.outcome == "win"] == [row["best"]]
