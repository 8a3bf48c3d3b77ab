"""Damaged and wrong tables are found and named, and never give a wrong answer."""

import errno
import io
import json
import os
import random
import re
import shutil

import h5py
import numpy as np
import pytest

import muehle
from helpers import contents, flip, rewrite_table, run, run_json, run_process, save_variant, variant_toml
from muehle import DamagedTableError, Sector
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.folder import FullFolder

pytestmark = pytest.mark.slow
POSITION = "W:Wa1,a3,c2:Bb2,b3,c4"


def write_other_hdf5(path):
    with h5py.File(path, "w") as file:
        file["values"] = np.zeros(10, np.uint8)


def drop_the_chunks(path):
    with h5py.File(path, "r+") as file:
        name = "values" if "values" in file else "lost"
        shape = file.pop(name).shape
        file.create_dataset(name, shape, "u1", chunks=shape, compression="gzip")


def flip_in_the_values(path):
    with h5py.File(path) as file:
        chunk = file["values" if "values" in file else "lost"].id.get_chunk_info(0)
    flip(path, 8 * (chunk.byte_offset + chunk.size // 2))


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "flipped": flip_in_the_values,
    "text": lambda path: path.write_text("not a table"),
    "other HDF5": write_other_hdf5,
    "unwritten": drop_the_chunks,
    "renamed": lambda path: shutil.copy(path.with_name("3-4-0-0.h5"), path),
    "other variant": lambda path: shutil.copy(str(path).replace("/five/", "/three/"), path),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named_and_repaired(kind, damage):
    folder = kind.folder(kind.own_db, "five")
    DAMAGE[damage](path := folder.file(Sector(3, 3)))
    folder.file(Sector(4, 3)).unlink()  # so that the solver has to read it
    for command in (["query", "five", "--position", POSITION], ["solve", "five", *kind.options], ["verify", "five"]):
        assert path.name in run(*command, "--db", kind.own_db, status=1).message
    run("solve", "five", "--repair", *kind.options, "--db", kind.own_db)
    assert kind.files(kind.own_db, "five") == kind.files(kind.db, "five")


def test_a_table_of_the_other_kind_is_refused(db, compact_db, tmp_path):
    (tmp_path / "three" / "compact").mkdir(parents=True)
    shutil.copy(db / "three/0-0-3-3.h5", tmp_path / "three/compact")
    shutil.copy(compact_db / "three/compact/0-0-3-3.h5", tmp_path / "three")
    for name, words in (("full", "not a muehle table"), ("compact", "not a muehle compact table")):
        assert words in run("query", "three", "--tables", name, "--db", tmp_path, status=1).message


def test_a_flipped_bit_anywhere_gives_an_error_or_the_right_table(kind):
    folder, sector = kind.folder(kind.own_db, "three"), Sector(3, 3)
    names = ["lost", "not_1", "not_3", "not_5", "rest", "starts"] if kind.compact else ["rows", "values"]

    def everything():
        with folder.open_values(sector) as table:
            return table.stats, [table.whole(name).tolist() for name in names]

    expected, refused = everything(), 0
    for bit in random.Random(0).sample(range(8 * folder.file(sector).stat().st_size), 600):
        flip(folder.file(sector), bit)
        try:
            assert everything() == expected
        except DamagedTableError as error:
            refused += str(folder.file(sector)) in str(error)
        flip(folder.file(sector), bit)
    assert refused > 180


def test_tables_of_an_edited_variant_are_refused_and_kept(kind, tmp_path):
    muehle.solve(save_variant(tmp_path, variant_toml(stones=3)), tmp_path, compact=kind.compact)
    before = kind.files(tmp_path, edited := save_variant(tmp_path, variant_toml(stones=3, flying=True)))
    for command in (["query"], ["solve", *kind.options], ["solve", "--repair", *kind.options], ["stats"]):
        assert "flying was false, now true" in run(*command, edited.source, "--db", tmp_path, status=1).message
    assert kind.files(tmp_path, edited) == before


def test_verify_checks_the_attributes_that_other_readers_need(kind):
    name = "rings" if kind.compact else "shape"
    with h5py.File(kind.folder(kind.own_db, "three").file(Sector(0, 0, 3, 3)), "r+") as file:
        file.attrs[name] = [2, 1]
    assert f" {name} is not" in run("verify", "three", "--db", kind.own_db, status=1).stdout


def test_a_damaged_table_of_another_variant_is_solved_instead_of_copied(kind):
    DAMAGE["flipped"](kind.folder(kind.own_db, "five").file(Sector(4, 4)))
    muehle.solve("six", kind.own_db, up_to=4, compact=kind.compact)
    assert muehle.verify("six", kind.own_db).catalogued == 4


def test_a_newer_format_is_refused_and_kept(kind):
    with h5py.File(kind.folder(kind.own_db, "three").file(Sector(0, 0, 3, 3)), "r+") as file:
        file.attrs["format_version"] = 2
    for command in (["query"], ["solve", "--repair", *kind.options]):
        assert "format version 2" in run(*command, "three", "--db", kind.own_db, status=1).message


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
    planted = [stones.item() for stones in array_index_of(layout).stones(sector, np.array([change.entry]))]
    named = [muehle.parse_position(five, p["position"]) for p in report["problems"] if p["position"]]
    images = set(map(tuple, muehle.symmetric_images(five, planted).tolist()))
    assert any(position.sides[:2] in images and Sector.of(position.sides) == sector for position in named)
    run("solve", "five", "--repair", "--db", own_db)
    assert contents(own_db / "five" / f"{sector.name}.h5") == contents(db / "five" / f"{sector.name}.h5")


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


def test_a_table_in_chunks_of_another_length_is_read_and_copied(kind):
    for path in kind.folder(kind.own_db, "five").path.glob("*-0-0.h5"):
        with h5py.File(path, "r+") as file:
            for name in {"values", "lost", "not_1", "rest"} & file.keys():
                items = file.pop(name)[:]
                file.create_dataset(name, data=items, chunks=(650,), maxshape=(None,), compression="gzip")
    muehle.solve("six", kind.own_db, compact=kind.compact)
    result = muehle.verify("six", kind.own_db, samples=2)
    assert (result.ok, result.catalogued) == (True, 77)


def test_the_last_line_of_verify_says_that_the_game_is_incomplete(kind):
    assert run("verify", "three", "--db", kind.own_db).stdout.endswith("\nNo fault found.\n")
    kind.folder(kind.own_db, "three").file(Sector(0, 0, 3, 3)).unlink()
    for options, finding in (([], "No fault found"), (["--full"], "Every entry is proved")):
        last = run("verify", "three", *options, "--db", kind.own_db).stdout.splitlines()[-1]
        assert last == f"{finding}, but the game is incomplete: it lacks 1 table."
    assert not run_json("verify", "three", "--db", kind.own_db)["complete"]


def test_without_a_variant_all_are_verified_and_damage_outranks_a_gap(kind, tmp_path):
    def verify(status):
        result = run("verify", "--json", "--samples", 1, "--db", kind.own_db, status=status)
        return {report["variant"]: report["ok"] for report in map(json.loads, result.stdout.splitlines())}, result

    muehle.solve(save_variant(tmp_path, variant_toml(stones=3)), kind.own_db, compact=kind.compact)
    assert verify(0)[0] == {"three": True, "five": True, "custom": True}
    kind.folder(kind.own_db, "three").file(Sector(3, 3)).unlink()
    DAMAGE["flipped"](kind.folder(kind.own_db, "five").file(Sector(5, 5)))
    found, result = verify(1)
    assert found == {"three": False, "five": False, "custom": True}
    assert "muehle solve three" in result.message
    assert "5-5-0-0.h5" in result.message
    assert "no variant has tables" in run("verify", "--db", tmp_path / "empty", status=2).message


@pytest.mark.parametrize("code", [errno.EMFILE, errno.ENFILE, errno.EIO, errno.EACCES, errno.ENOMEM])
@pytest.mark.parametrize("step", ["__init__", "read", "readinto"])
def test_an_error_of_the_system_is_not_blamed_on_a_table(kind, monkeypatch, code, step):
    def fail(*arguments):
        raise OSError(code, os.strerror(code))

    before = kind.files(kind.own_db, "three")
    monkeypatch.setattr("muehle.tables.stored_file.FileIO", type("Failing", (io.FileIO,), {step: fail}))
    for command in (["query"], ["verify"], ["stats"], ["solve", "--repair", *kind.options]):
        message = run(*command, "three", "--db", kind.own_db, status=4).message
        assert re.search(rf"cannot read \S+\.h5: {os.strerror(code)}\.$", message)
    assert kind.files(kind.own_db, "three") == before


def test_an_unreadable_variant_is_not_unknown_or_silently_left_out(kind, tmp_path, monkeypatch, caplog):
    def open_unless_custom(path):
        if str(kind.own_db / "custom") in path:
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        return io.FileIO(path)

    muehle.solve(save_variant(tmp_path, variant_toml(stones=3)), kind.own_db, compact=kind.compact)
    monkeypatch.setattr("muehle.tables.stored_file.FileIO", open_unless_custom)
    complaint = rf"cannot read \S+custom\S+\.h5: {os.strerror(errno.EACCES)}\."
    assert re.search(complaint, run("query", "custom", "--db", kind.own_db, status=4).message)
    assert "three" in run("variants", "--db", kind.own_db).stdout
    assert re.search(complaint, caplog.text)


def test_an_error_that_is_kept_until_the_exit_does_not_crash_the_process(own_db):
    (own_db / "three" / "3-3-0-0.h5").write_bytes(b"")
    assert run_process("verify", "three", "--db", own_db).returncode == 1
