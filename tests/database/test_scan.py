"""`Database.scan`, loading a sample, and the summary of `stats`."""

import numpy as np
import pytest

import muehle
from helpers import assert_same_values, run, run_json
from muehle.database.samples import joined
from muehle.reading import scanning
from zugzwangs import zugzwangs


def assert_scans(database, stats):
    """Each group of symmetric positions comes once with its value, and together they make up the table's counts."""
    parts = list(database.scan(stats.sector))
    found = joined(database.variant, parts)
    assert all(0 < len(part) <= 2 * scanning.PART for part in parts)
    mover, other = muehle.symmetric_images(database.variant, [found.mover, found.other]).astype(np.int64).swapaxes(0, 1)
    images = np.sort(mover << 32 | other, axis=0)
    assert len(np.unique(images[0])) == len(found)
    sizes = 1 + np.count_nonzero(np.diff(images, axis=0), axis=0)
    assert [sizes[found.outcome == sign].sum() for sign in (1, 0, -1)] == [stats.wins, stats.draws, stats.losses]
    probed = database.probe_many(found.mover, found.other, found.mover_in_hand, found.other_in_hand)
    assert_same_values(found, probed)
    for sign, value in ((1, "win"), (0, "draw"), (-1, "loss")):
        chosen = joined(database.variant, list(database.scan(stats.sector.name, value=value)))
        assert np.array_equal(chosen.mover, found.mover[found.outcome == sign])


@pytest.mark.parametrize(("name", "step"), [("round", 1), ("three", 1), ("five", 4), ("nine", 4)])
def test_a_scan_has_each_group_once(kind, monkeypatch, name, step):
    monkeypatch.setattr(scanning, "PART", 1000)
    with muehle.open_database(name, kind.db) as database:
        for stats in database.stats()[::step]:
            assert_scans(database, stats)


def test_a_scan_under_house_rules(house):
    for stats in house.stats()[::7]:
        assert_scans(house, stats)


def test_a_scan_checks_its_arguments_at_once(db, six):
    for table, value in (("7-7", None), ("nonsense", None), (None, None), ("3-3", "won")):
        with pytest.raises(muehle.InputError):
            six.scan(table, value=value)
    with pytest.raises(muehle.MissingTableError, match="--up-to 5"):
        muehle.open_database("nine", db).scan("5-4")


def test_three_against_three_has_three_mutual_zugzwangs(kind):
    with muehle.open_database("nine", kind.db) as database:
        found = list(zugzwangs(database, "3-3"))
        assert len(found) == 3
        assert {database.probe(f"{side}{str(each)[1:]}").outcome for each in found for side in "WB"} == {"loss"}


@pytest.mark.parametrize("options", [[], ["--moves"], ["--from-play", "--moves"], ["--moves", "-n", 0]])
def test_a_sample_is_loaded_back(database, tmp_path, options):
    variant, file = database.variant, tmp_path / "sample.npz"
    run("sample", variant.name, "-n", 50, "--seed", 1, *options, "-o", file, "--db", database.root)
    drawn = muehle.sample(
        database, 0 if 0 in options else 50, seed=1, moves="--moves" in options, from_play="--from-play" in options
    )
    loaded = muehle.Sample.load(file, None if variant.name == "six" else variant)
    np.testing.assert_equal(loaded.arrays(), drawn.arrays())
    assert list(loaded.positions()) == list(drawn.positions())
    if drawn.moves is not None:
        np.testing.assert_equal(loaded.moves.successors(), drawn.moves.successors())


def test_a_file_that_is_no_sample_is_refused(six, tmp_path):
    arrays, file = muehle.sample(six, 20, seed=1, moves=True).arrays(), tmp_path / "sample.npz"
    for changed in ({}, {"variant": "six", "other": arrays["mover"]}, {"variant": "six", "plies": [1]}):
        np.savez(file, **arrays | changed)
        with pytest.raises(muehle.InputError):
            muehle.Sample.load(file)
    np.savez(file, **arrays)
    assert len(muehle.Sample.load(file, "six")) == 20
    with pytest.raises(muehle.InputError, match="not the legal moves"):
        muehle.Sample.load(file, "lasker")
    for data in (b"", b"position,value", file.read_bytes()[:-30]):
        file.write_bytes(data)
        with pytest.raises(muehle.InputError, match="not a sample"):
            muehle.Sample.load(file)
    with pytest.raises(muehle.InputError, match="cannot read"):
        muehle.Sample.load(tmp_path / "absent.npz")


def test_stats_and_compare_count_only_the_game_and_know_the_longest_win(kind):
    before = run_json("compare", "five", "--db", kind.own_db)["variants"][0]
    muehle.solve("five", kind.own_db, position="W:W:B:H5,3", compact=kind.compact)
    assert run_json("stats", "five", "--db", kind.own_db)["summary"] == before
    assert (before["longest_win"], before["longest_win_from_catalogue"]) == (75, kind.compact)
    summary, compared = (run(command, "five", "--db", kind.own_db).output for command in ("stats", "compare"))
    for text in (summary, compared):
        assert ("61.58%" in text, " 75" in text, "catalogue" in text) == (True, True, kind.compact)
    assert "Not counted" in summary
    assert ["3", "44/19"] in [line.split()[:2] for line in summary.splitlines()]
    assert len(summary.splitlines()) < 24


def test_the_list_of_all_tables_is_sorted(db):
    lines = run("stats", "six", "--all", "--db", db).stdout.splitlines()
    assert [line[:5] for line in lines[1:6]] == ["3 v 3", "3 v 4", "3 v 5", "3 v 6", "4 v 3"]
    assert len(lines) == 1 + 77
