"""`prune` removes only what compact tables can stand in for."""

import re
import shutil

import pytest

import muehle
from helpers import rewrite_table, run, run_json

pytestmark = pytest.mark.slow


@pytest.fixture
def both(db, compact_db, tmp_path):
    for root in (db, compact_db):
        shutil.copytree(root / "five", tmp_path / "five", dirs_exist_ok=True)
    return tmp_path


def full_tables(root):
    return {path.stem: path.stat().st_size for path in root.glob("five/*.h5")}


def test_it_frees_what_it_says_and_every_position_keeps_its_outcome(both, db):
    before = full_tables(both)
    planned = run_json("prune", "five", "--above", 4, "--dry-run", "--db", both)
    assert full_tables(both) == before
    assert run_json("prune", "five", "--above", 4, "--db", both) == planned
    after = full_tables(both)
    assert set(before) - set(after) == set(planned["removed"])
    assert sum(before.values()) - sum(after.values()) == planned["freed_disk"]
    assert {max(a + c, b + d) for a, b, c, d in map(muehle.Sector.parse, after)} == {3, 4}
    drawn = muehle.sample(muehle.open_database("five", db), 1000, seed=0)
    values = muehle.open_database("five", both).probe_many(
        drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand
    )
    assert values.outcome.tolist() == drawn.outcome.tolist()
    assert "Nothing to remove" in run("prune", "five", "--above", 4, "--db", both).stdout


def test_the_greatest_distance_of_some_tables_is_not_given_as_that_of_all(both, monkeypatch):
    [whole] = muehle.compare_variants("five", both)
    assert (whole.longest_win, whole.start) == (75, muehle.Value("draw", None))
    catalogue = run("stats", "five", "--catalogue", "--tables", "compact", "--db", both).stdout.splitlines()
    assert whole.most_quiet_plies == max(int(row.split(",")[-1]) for row in catalogue[1:])
    muehle.prune("five", both, above=3)
    [pruned] = muehle.compare_variants("five", both)
    assert (pruned.longest_win, pruned.longest_win_from_catalogue) == (75, True)
    monkeypatch.setattr("muehle.upkeep.comparison.catalogue_of", lambda variant, kind: {})
    [pruned] = muehle.compare_variants("five", both)
    assert (pruned.longest_win, pruned.most_quiet_plies) == (None, whole.most_quiet_plies)


def test_nothing_goes_without_compact_tables(own_db):
    before = full_tables(own_db)
    refusal = run("prune", "five", "--above", 3, "--db", own_db, status=3).message
    assert re.search(r"Solve it \(about .*B\): muehle solve five --compact", refusal)
    assert full_tables(own_db) == before


def test_nothing_goes_if_a_compact_table_is_damaged(both):
    before, data = full_tables(both), bytearray((path := both / "five/compact/5-5-0-0.h5").read_bytes())
    data[-500] ^= 1
    path.write_bytes(data)
    assert path.name in run("prune", "five", "--above", 4, "--db", both, status=1).message
    assert full_tables(both) == before


def test_a_table_that_a_kept_one_rests_on_stays(both):
    (both / "five/compact/0-0-5-5.h5").unlink()
    before = full_tables(both)
    run("prune", "five", "--above", 4, "--db", both, status=3)
    assert full_tables(both) == before
    for name in ("0-0-5-5", "0-1-5-4"):
        (both / f"five/{name}.h5").unlink()
    assert muehle.prune("five", both, above=4).removed


def test_a_damaged_full_table_goes_but_one_that_disagrees_stops_it(both):
    rewrite_table("five", both, muehle.Sector(5, 4), lambda plies: plies, draws=1)
    assert "disagree" in run("prune", "five", "--above", 4, "--dry-run", "--db", both, status=1).message
    (both / "five/5-4-0-0.h5").write_bytes(b"")
    assert muehle.Sector(5, 4) in muehle.prune("five", both, above=4).removed
