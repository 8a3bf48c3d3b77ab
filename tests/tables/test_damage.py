"""Damaged and wrong tables are found and named, and never give a wrong answer."""

import random
import re
import shutil

import h5py
import numpy as np
import pytest

import muehle
from helpers import rewrite_table, run, run_json, save_variant, variant_toml
from muehle import DamagedTableError, Sector
from muehle.tables.full.folder import FullFolder

POSITION = "W:Wa1,a3,c2:Bb2,b3,c4"


def flip(path, bit):
    data = bytearray(path.read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    path.write_bytes(data)


def write_other_hdf5(path):
    with h5py.File(path, "w") as file:
        file["values"] = np.zeros(10, np.uint8)


def drop_the_chunks(path):
    with h5py.File(path, "r+") as file:
        shape = file["values"].shape
        del file["values"]
        file.create_dataset("values", shape, "u1", chunks=shape, compression="gzip")


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "flipped": lambda path: flip(path, 8 * (path.stat().st_size - 500)),
    "text": lambda path: path.write_text("not a table"),
    "other HDF5": write_other_hdf5,
    "unwritten": drop_the_chunks,
    "renamed": lambda path: shutil.copy(path.with_name("3-4-0-0.h5"), path),
    "other variant": lambda path: shutil.copy(path.parents[1] / "three" / path.name, path),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named_and_repaired(db, own_db, damage):
    DAMAGE[damage](path := own_db / "five" / "3-3-0-0.h5")
    (own_db / "five" / "4-3-0-0.h5").unlink()  # so that the solver has to read it
    for command in (["query", "five", "--position", POSITION], ["solve", "five"], ["verify", "five"]):
        assert path.name in run(*command, "--db", own_db, status=1).message
    run("solve", "five", "--repair", "--db", own_db)
    assert all((own_db / "five" / good.name).read_bytes() == good.read_bytes() for good in (db / "five").glob("*.h5"))


def test_a_flipped_bit_anywhere_gives_an_error_or_the_right_table(own_db):
    folder, sector = FullFolder(muehle.load_variant("three"), own_db), Sector(3, 3)

    def everything():
        with folder.open_values(sector) as table:
            return table.stats, table.rows().tolist(), table.chunk("values", 0).tolist()

    expected, refused = everything(), 0
    for bit in random.Random(0).sample(range(8 * folder.file(sector).stat().st_size), 1000):
        flip(folder.file(sector), bit)
        try:
            assert everything() == expected
        except DamagedTableError as error:
            refused += str(folder.file(sector)) in str(error)
        flip(folder.file(sector), bit)
    assert refused > 300


def test_tables_of_an_edited_variant_are_refused_and_kept(tmp_path):
    muehle.solve(save_variant(tmp_path, variant_toml(stones=3)), tmp_path)
    before = FullFolder(edited := save_variant(tmp_path, variant_toml(stones=3, flying=True)), tmp_path).state()
    for command in (["query"], ["solve"], ["solve", "--repair"], ["stats"]):
        assert "flying was false, now true" in run(*command, edited.source, "--db", tmp_path, status=1).message
    assert FullFolder(edited, tmp_path).state() == before


def test_verify_checks_the_attributes_that_other_readers_need(own_db):
    with h5py.File(own_db / "three" / "0-0-3-3.h5", "r+") as file:
        file.attrs["shape"] = [2, 1]
    assert "its shape" in run("verify", "three", "--db", own_db, status=1).stdout


def test_a_damaged_table_of_another_variant_is_solved_instead_of_copied(own_db):
    DAMAGE["flipped"](own_db / "five" / "4-4-0-0.h5")
    muehle.solve("six", own_db, up_to=4)
    assert muehle.verify("six", own_db).catalogued == 4


def test_a_newer_format_is_refused_and_kept(own_db):
    with h5py.File(own_db / "three" / "0-0-3-3.h5", "r+") as file:
        file.attrs["format_version"] = 2
    for command in (["query"], ["solve", "--repair"]):
        assert "format version 2" in run(*command, "three", "--db", own_db, status=1).message


def changed(pick, new):
    """A change to one entry: the middle one of those that `pick` selects."""

    def change(plies):
        entries = np.flatnonzero(pick(plies))
        change.entry = int(entries[len(entries) // 2])
        plies[change.entry] = new(plies[change.entry])
        return plies

    return change


def is_win(plies):
    return (plies > 2) & (plies % 2 == 1)


@pytest.mark.parametrize("sector", [Sector(4, 4), Sector(3, 3, 1, 1)], ids=str)
@pytest.mark.parametrize(
    "change",
    [
        changed(is_win, lambda plies: plies + 1),
        changed(is_win, lambda plies: plies - 2),
        changed(is_win, lambda plies: -1),
        changed(lambda plies: plies < 0, lambda plies: 9),
    ],
    ids=["a loss for a win", "off by two", "a draw for a win", "a win for a draw"],
)
def test_the_proof_names_an_entry_planted_under_valid_checksums(db, own_db, sector, change):
    rewrite_table("five", own_db, sector, change)
    report = run_json("verify", "five", "--full", "--db", own_db, status=1)
    assert any("catalogue" in problem["error"] for problem in report["problems"])
    layout = FullFolder(five := muehle.load_variant("five")).layout
    planted = layout.stones_at(sector, change.entry)
    named = [muehle.parse_position(five, p["position"]) for p in report["problems"] if p["position"]]
    images = {
        tuple(
            layout.public(sum(1 << symmetry[layout.order.index(p)] for p in range(16) if side >> p & 1))
            for side in planted
        )
        for symmetry in layout.symmetries
    }
    assert any(position.sides[:2] in images and Sector.of(position.sides) == sector for position in named)
    run("solve", "five", "--repair", "--db", own_db)
    assert (own_db / "five" / f"{sector.name}.h5").read_bytes() == (db / "five" / f"{sector.name}.h5").read_bytes()


def test_the_sample_and_a_query_notice_wrong_values_without_a_catalogue(tmp_path):
    muehle.solve(variant := save_variant(tmp_path, variant_toml(stones=3)), tmp_path)
    rewrite_table(variant, tmp_path, Sector(3, 3), lambda plies: np.where(plies > 0, plies + 2, plies))
    problem = muehle.verify(variant, tmp_path).problems[0]
    assert re.search(r"3-3-0-0.h5 is wrong: it has W:.* as a ", problem.message)
    result = muehle.verify(variant, tmp_path, full=True)
    with pytest.raises(DamagedTableError, match="do not bear that out"):
        muehle.open_database(variant, tmp_path).query(result.problems[0].position)


def test_the_proof_checks_the_counts(tmp_path):
    muehle.solve(variant := save_variant(tmp_path, variant_toml(stones=3)), tmp_path)
    rewrite_table(variant, tmp_path, Sector(3, 3), lambda plies: plies, draws=1)
    [problem] = muehle.verify(variant, tmp_path, full=True).problems
    assert "counts" in problem.message


@pytest.mark.parametrize("name", ["round", "three", "five", "six"])
def test_the_small_games_are_proved(db, name):
    assert "Every entry is proved" in run("verify", name, "--full", "--complete", "--db", db).stdout


def test_a_gap_fails_but_a_smaller_database_does_not(db, own_db):
    assert len(run_json("verify", "nine", "--db", db)["missing"]) == 314
    assert not muehle.verify("nine", db, complete=True, samples=0).ok
    assert "muehle solve nine" in run("verify", "nine", "--complete", "--db", db, status=3).message
    (own_db / "five" / "4-4-0-0.h5").unlink()
    assert run_json("verify", "five", "--db", own_db, status=3)["gaps"] == ["4-4-0-0"]


def test_a_table_that_contradicts_the_catalogue_is_never_stored(own_db):
    rewrite_table("five", own_db, Sector(3, 3), lambda plies: np.full_like(plies, -1))
    (own_db / "five" / "4-3-0-0.h5").unlink()
    assert "was not stored" in run("solve", "five", "--db", own_db, status=1).message
    assert not (own_db / "five" / "4-3-0-0.h5").exists()


def test_a_table_in_chunks_of_another_length_is_read_and_copied(own_db):
    for path in (own_db / "five").glob("*-0-0.h5"):
        with h5py.File(path, "r+") as file:
            values = file.pop("values")[:]
            file.create_dataset("values", data=values, chunks=(min(len(values), 6500),), compression="gzip")
    muehle.solve("six", own_db)
    result = muehle.verify("six", own_db, samples=0)
    assert (result.ok, result.catalogued) == (True, 77)
