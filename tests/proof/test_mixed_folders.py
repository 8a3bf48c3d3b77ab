"""Folders with both kinds of table: what is compared, what is missing, and what is a gap."""

import numpy as np
import pytest

import muehle
from helpers import rewrite_table, run, run_json
from muehle import Sector
from muehle.proof.compact.blocks import NOT_LOST
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.full.folder import FullFolder
from proof.planting import images, named_sides, rewrite_plies, sides_by_bit, stored_plies

pytestmark = pytest.mark.slow
TOP = Sector(4, 4)


@pytest.fixture
def verify(mine, mixed_db):
    """The JSON of the command, which has to end with this status."""
    return lambda *options, status=0: run_json(
        "verify", mine.source, "--db", mixed_db, "--threads", 1, "--samples", 2, *options, status=status
    )


def message_of(mine, db, *options, status):
    return run("verify", mine.source, "--db", db, "--threads", 1, "--samples", 0, *options, status=status).message


def test_full_endgames_beside_all_compact_tables_are_sound_and_complete(mine, mixed_db, verify):
    report = verify("--complete", "--full")
    assert (report["ok"], report["tables"], report["missing"]) == (True, 44, [])
    assert {kind: holding["tables"] for kind, holding in report["kinds"].items()} == {"full": 4, "compact": 40}
    folder = FullFolder(mine, mixed_db)
    assert report["compared_entries"] == sum(map(folder.entries, folder.sectors()))
    assert "Read 4 full tables and 40 compact tables" in run("verify", mine.source, "--db", mixed_db).stdout


@pytest.mark.parametrize(("name", "up_to"), [("three", None), ("seven", 3), ("nine", 3)])
def test_the_two_kinds_agree_on_every_shape_of_rings(tmp_path, name, up_to):
    for compact in (False, True):
        report = muehle.solve(name, tmp_path, compact=compact, up_to=up_to, threads=1)
    result = muehle.verify(name, tmp_path, samples=0, threads=2)
    assert (result.problems, result.compared_entries) == ([], report.estimate.entries)


def test_insisting_on_one_kind_ignores_the_other(mine, mixed_db, verify):
    assert len(verify("--tables", "full", "--complete", status=3)["gaps"]) == 36
    (mixed_db / "mine" / "3-3-0-0.h5").write_bytes(b"")
    report = verify("--tables", "compact", "--complete")
    assert (report["tables"], report["compared_entries"], list(report["kinds"])) == (40, 0, ["compact"])
    assert [problem["table_kind"] for problem in verify(status=1)["problems"]] == ["full"]


def test_insisting_on_a_kind_that_is_not_there(mine, endgame_db):
    assert "no table of mine" in message_of(mine, endgame_db, "--tables", "full", status=3)
    with pytest.raises(muehle.InputError, match="tables must be"):
        muehle.verify(mine, endgame_db, tables="both")


@pytest.mark.parametrize(("kind", "other_kind"), [("full", "compact"), ("compact", "full")])
def test_a_hole_in_one_kind_is_a_gap_although_the_other_has_the_table(mine, mixed_db, verify, kind, other_kind):
    (CompactFolder if kind == "compact" else FullFolder)(mine, mixed_db).file(Sector(3, 3)).unlink()
    report = verify(status=3)
    assert report["gaps"] == report["missing"] == report["kinds"][kind]["gaps"] == ["3-3-0-0"]
    assert (report["problems"], report["kinds"][other_kind]["gaps"]) == ([], [])
    assert ("--compact" in message_of(mine, mixed_db, status=3).split("Solve it")[1]) == (kind == "compact")


def test_a_compact_table_is_only_checked_with_its_successors_successors(mine, endgame_db):
    CompactFolder(mine, endgame_db).file(Sector(3, 3)).unlink()  # two captures away from 4 v 4
    result = muehle.verify(mine, endgame_db, full=True, threads=1)
    assert (result.gaps, result.problems, result.checked_entries) == ([Sector(3, 3)], [], 0)


def test_a_smaller_database_passes_unless_it_has_to_be_complete(mine, mixed_db, verify):
    CompactFolder(mine, mixed_db).file(Sector(0, 0, 5, 5)).unlink()
    assert verify()["missing"] == ["0-0-5-5"]
    assert verify("--complete", status=3)["kinds"]["compact"]["gaps"] == ["0-0-5-5"]
    assert "--compact" in message_of(mine, mixed_db, "--complete", status=3).split("Solve it")[1]


def test_a_database_is_completed_by_the_cheapest_kind(tmp_path):
    muehle.solve("nine", tmp_path, up_to=3)
    for options, command in (([], "nine --db"), (["--tables", "full"], "nine --full --db")):
        refusal = run("verify", "nine", "--complete", *options, "--db", tmp_path, status=3).message
        assert f" GB): muehle solve {command}" in refusal


def test_a_discarded_table_is_a_gap_only_for_a_proof(mine, mixed_db, verify):
    CompactFolder(mine, mixed_db).discard(TOP)
    report = verify("--complete")
    assert report["discarded"] == report["kinds"]["compact"]["discarded"] == ["4-4-0-0"]
    assert verify("--full", status=3)["gaps"] == ["4-4-0-0"]
    assert verify("--full", "--tables", "full")["discarded"] == []


def test_a_damaged_compact_file_is_named(mine, mixed_db):
    path = CompactFolder(mine, mixed_db).file(TOP)
    path.write_bytes(path.read_bytes()[:-100])
    assert str(path.relative_to(mixed_db / "mine")) in message_of(mine, mixed_db, status=1)


def test_a_wrong_bit_disagrees_with_the_full_table(mine, mixed_db):
    by_bit, plies = sides_by_bit(mine, TOP), stored_plies(mine, mixed_db, TOP)
    same = images(mine, by_bit[int(np.flatnonzero(plies != NOT_LOST)[-1])])
    rewrite_plies(mine, mixed_db, TOP, {bit: NOT_LOST for bit, sides in by_bit.items() if sides in same})
    problems = muehle.verify(mine, mixed_db, samples=0, threads=1).problems
    assert problems
    assert set(named_sides(mine, problems)) <= same
    assert all(problem.message.endswith("as a loss, and the second as not lost.") for problem in problems)


def test_a_full_table_that_is_known_to_be_wrong_is_blamed_for_a_disagreement(mine, mixed_db):
    rewrite_table(mine, mixed_db, TOP, lambda plies: np.where(plies < 0, 2, plies))
    problems = muehle.verify(mine, mixed_db, threads=1).problems
    assert sum("disagree" in problem.message for problem in problems) == 20
    assert {(problem.sector, problem.kind) for problem in problems} == {(TOP, "full")}


def test_a_win_that_the_full_table_has_as_a_draw_shows_in_the_number_of_wins(mine, mixed_db):
    def one_win_less(plies):
        plies[np.flatnonzero((plies > 0) & (plies % 2 == 1))[0]] = -1
        return plies

    rewrite_table(mine, mixed_db, TOP, one_win_less)
    [problem] = muehle.verify(mine, mixed_db, samples=0, threads=1).problems
    assert "wins, and the second counts" in problem.message
