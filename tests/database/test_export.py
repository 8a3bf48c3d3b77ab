"""`muehle export`. tests/reader holds the files that it writes against `Database`."""

import shutil

import h5py
import pytest

import muehle
from helpers import flip, run, run_json


@pytest.fixture
def own(compact_db, tmp_path):
    shutil.copytree(compact_db / "five", tmp_path / "db/five")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/five.muehle").write_text("before")
    return tmp_path / "db"


def test_it_reports_what_it_wrote(compact_db, tmp_path):
    file = tmp_path / "file"
    whole = run_json("export", "six", "-o", file, "--db", compact_db)
    assert whole == {"variant": "six", "tables": 77, "size": file.stat().st_size, "complete": True}
    assert run_json("export", "six", "--up-to", 4, "-o", file, "--db", compact_db)["tables"] == 4
    assert "never finish a win" in run("export", "six", "--outcomes-only", "-o", file, "--db", compact_db).stderr
    assert file.stat().st_size < whole["size"]
    assert "only partly solved" in run("export", "nine", "-o", file, "--db", compact_db).stderr


def test_the_file_does_not_depend_on_the_threads(compact_db, tmp_path):
    for threads in (1, 4):
        muehle.export("five", tmp_path / str(threads), compact_db, threads=threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "4").read_bytes()


def damage(path):
    with h5py.File(path) as file:
        chunk = file["lost"].id.get_chunk_info(0)
    flip(path, 8 * (chunk.byte_offset + chunk.size // 2))


def discard(path):
    with h5py.File(path, "r+") as file:
        file.attrs["discarded"] = 1


@pytest.mark.parametrize(
    ("spoil", "status", "words"),
    [
        (damage, 1, "is damaged"),
        (lambda path: path.unlink(), 3, "muehle solve five --compact"),
        (discard, 3, "discarded"),
    ],
)
def test_damage_and_gaps_are_refused_and_leave_the_earlier_file(own, tmp_path, spoil, status, words):
    spoil(own / "five/compact/4-4-0-0.h5")
    assert words in run("export", "five", "-o", tmp_path / "out/five.muehle", "--db", own, status=status).message
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["before"]


def test_what_cannot_be_exported(db, compact_db, house, tmp_path):
    assert "--compact" in run("export", "five", "-o", tmp_path / "file", "--db", db, status=3).message
    assert (
        "--up-to 5" in run("export", "nine", "--up-to", 5, "-o", tmp_path / "f", "--db", compact_db, status=3).message
    )
    assert "cannot write" in run("export", "five", "-o", tmp_path / "no/file", "--db", compact_db, status=4).message
    with pytest.raises(muehle.InputError, match="quiet plies decide"):
        muehle.export(house.variant, tmp_path / "file", house.root, outcomes_only=True)
    assert list(tmp_path.iterdir()) == []
