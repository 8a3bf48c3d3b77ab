"""Wrong values that pass zlib's own check: they are never read, and no solve builds on them."""

import logging
import shutil

import h5py
import pytest
import xxhash

import muehle
from helpers import contents, run, run_json, save_variant
from muehle import Sector

POSITION = "W:Wa1,a3,c2:Bb2,b3,c4"


def change_the_values(path):
    """HDF5 stores the changed chunk as a sound zlib stream."""
    with h5py.File(path, "r+") as file:
        dataset = file["values" if "values" in file else "lost"]
        dataset[:] = dataset[:] ^ 1


def drop_the_checksums(root):
    for path in root.rglob("*.h5"):
        with h5py.File(path, "r+") as file:
            for dataset in file.values():
                dataset.attrs.clear()


def checksums(root):
    found = {}
    for path in root.rglob("*.h5"):
        with h5py.File(path) as file:
            for name, dataset in file.items():
                found[path.name, name] = {key: value.tolist() for key, value in dataset.attrs.items()}
    return found


@pytest.fixture
def mine(kind, tmp_path):
    """A variant without a catalogue, with its endgames up to four stones a side."""
    variant = save_variant(tmp_path, 'name = "mine"\nextends = "five"\n[rules]\nflying = true')
    muehle.solve(variant, tmp_path / "db", up_to=4, compact=kind.compact)
    return kind.folder(tmp_path / "db", variant)


def test_the_checksums_are_as_the_format_page_says(kind):
    with h5py.File(kind.folder(kind.db, "nine").file(Sector(4, 4))) as file:
        assert max(dataset.id.get_num_chunks() for dataset in file.values()) > 2
        for dataset in file.values():
            chunks = [xxhash.xxh3_64_intdigest(dataset[part].tobytes()) for part in dataset.iter_chunks()]
            assert dataset.attrs[f"checksums_{dataset.chunks[0]}"].tolist() == chunks


def test_changed_values_fail_the_checksum_of_their_chunk(kind):
    change_the_values(kind.folder(kind.own_db, "five").file(Sector(3, 3)))
    for command in (["query", "five", "--values-only", "--position", POSITION], ["sample", "five", "--table", "3-3"]):
        assert "fails its checksum" in run(*command, "--db", kind.own_db, status=1).message


@pytest.mark.parametrize("reason", ["fails its checksum", "do not have the digest"])
def test_a_solve_never_builds_on_changed_values(kind, mine, reason):
    expected = kind.files(mine.root, mine.variant)
    if "digest" in reason:
        drop_the_checksums(mine.root)
    for sector in (Sector(3, 4), Sector(4, 3), Sector(4, 4)):
        mine.file(sector).unlink()
    change_the_values(mine.file(Sector(3, 3)))
    with pytest.raises(muehle.DamagedTableError, match=rf"3-3-0-0\.h5 is damaged: .*{reason}"):
        muehle.solve(mine.variant, mine.root, up_to=4, compact=kind.compact)
    assert mine.sectors() == [Sector(3, 3)]
    muehle.solve(mine.variant, mine.root, up_to=4, compact=kind.compact, repair=True)
    assert kind.files(mine.root, mine.variant) == expected


@pytest.mark.parametrize(("has_checksums", "solved_again"), [(True, 1), (False, 4)])
def test_a_repair_includes_what_an_earlier_release_may_have_built_on_wrong_values(
    kind, mine, has_checksums, solved_again
):
    if not has_checksums:
        drop_the_checksums(mine.root)
    change_the_values(mine.file(Sector(3, 3)))
    report = muehle.solve(mine.variant, mine.root, up_to=4, compact=kind.compact, repair=True)
    assert report.estimate.tables == solved_again


def test_an_upgrade_gives_the_checksums_of_a_fresh_solve_and_changes_nothing_else(kind):
    expected, path = checksums(kind.own_db / "five"), kind.folder(kind.own_db, "five").file(Sector(3, 3))
    drop_the_checksums(kind.own_db / "five")
    with h5py.File(path, "r+") as file:
        file.attrs["note"] = 7
    before = contents(path)
    assert "40 tables. Add those: muehle upgrade five" in run("verify", "five", "--db", kind.own_db).stdout
    assert run("upgrade", "--db", kind.own_db).stdout.splitlines() == [
        "three: all tables have their checksums.",
        "five: added checksums to 40 tables.",
    ]
    assert (checksums(kind.own_db / "five"), contents(path)) == (expected, before)
    assert run_json("upgrade", "five", "--db", kind.own_db) == {"variant": "five", "upgraded": 0}


def test_an_upgrade_names_each_damaged_table_and_does_all_others(kind):
    drop_the_checksums(kind.own_db)
    folder = kind.folder(kind.own_db, "five")
    change_the_values(folder.file(Sector(3, 3)))
    folder.file(Sector(4, 4)).write_bytes(b"")
    first, second = run("upgrade", "five", "--db", kind.own_db, status=1).message.splitlines()[-2:]
    assert ("3-3-0-0.h5 is damaged" in first, "4-4-0-0.h5 is damaged" in second) == (True, True)
    result = muehle.verify("five", kind.own_db, samples=0)
    assert ([problem.sector for problem in result.problems], result.without_checksums) == (
        [(3, 3, 0, 0), (4, 4, 0, 0)],
        0,
    )


def test_a_table_that_is_copied_from_another_variant_gets_checksums(kind, caplog):
    caplog.set_level(logging.INFO, "muehle")
    drop_the_checksums(kind.own_db)
    muehle.solve("six", kind.own_db, up_to=4, compact=kind.compact)
    assert "Copying 4 tables" in caplog.text
    result = muehle.verify("six", kind.own_db)
    assert (result.ok, result.without_checksums) == (True, 0)


def test_checksums_lapse_if_another_program_cuts_the_chunks_anew(kind):
    path = kind.folder(kind.own_db, "five").file(Sector(3, 3))
    with h5py.File(shutil.copy(path, kind.own_db)) as old, h5py.File(path, "r+") as new:
        name = "values" if "values" in old else "lost"
        del new[name]
        new.create_dataset(name, data=old[name][:], chunks=(650,), compression="gzip").attrs.update(old[name].attrs)
    result = muehle.verify("five", kind.own_db, samples=2)
    assert (result.ok, result.without_checksums) == (True, 1)


@pytest.mark.parametrize("length", [650, 50_000])
def test_chunks_that_begin_and_end_within_pages_give_the_same_values(db, tmp_path, length):
    shutil.copytree(db / "nine", tmp_path / "nine")
    with h5py.File(tmp_path / "nine" / "4-3-0-0.h5", "r+") as file:
        values = file.pop("values")[:]
        file.create_dataset("values", data=values, chunks=(length,), compression="gzip")
    with muehle.open_database("nine", db) as nine:
        drawn = muehle.sample(nine, 2000, seed=0, tables=["4-3"])
    for is_loaded in (False, True):
        with muehle.open_database("nine", tmp_path) as nine:
            if is_loaded:
                nine.load(["4-3"])
            assert (nine.probe_many(drawn.mover, drawn.other).plies == drawn.plies).all()
