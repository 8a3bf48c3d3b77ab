"""The second promise: tables stored by a release open, whole, in every later one.

Each file here was written by a release, and must never be written anew. `tables-1` has full tables of version 1 from
release 0a7ee9a, and `compact-tables-1` has compact tables of version 1 as release 2b7bc1a writes them.
"""

import shutil
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import pytest

import muehle
from helpers import contents, flip
from muehle.tables.header import rules_json


@pytest.fixture
def released(tmp_path):
    for folder in ("tables-1", "compact-tables-1"):
        shutil.copytree(Path(__file__).parent / folder, tmp_path / "db", dirs_exist_ok=True)
    return tmp_path / "db"


@pytest.mark.parametrize(
    ("kind", "name", "up_to", "tables", "position", "value"),
    [
        ("full", "three", None, 7, "W:W:B:H3,3", ("win", 7, None)),
        ("full", "five-flying.toml", 4, 4, "W:Wa1,a3,e5:Bb2,b3,c4", ("win", 1, None)),
        ("compact", "three", None, 7, "W:W:B:H3,3", ("win", None, 0)),
        ("compact", "five-house.toml", 4, 4, "W:Wa3,b3,d2,e1:Bc1,c4,d3", ("win", None, 10)),
        ("compact", "nine", 3, 1, "W:Wa4,d3,d5:Bc4,c5,e5", ("loss", None, 25)),
        ("compact", "five-limit10", 3, 1, "W:Wa1,c1,c2:Ba3,d2,e1", ("loss", None, 9)),
    ],
)
@pytest.mark.slow
def test_they_open_prove_and_are_not_solved_again(released, kind, name, up_to, tables, position, value):
    variant = muehle.load_variant(released / name if name.endswith(".toml") else name)
    before = {path: path.read_bytes() for path in released.rglob("*.h5")}
    with muehle.open_database(variant, released, tables=kind) as database:
        assert astuple(database.query(position).value) == value
    proof = muehle.verify(variant, released, full=True, tables=kind)
    assert (proof.ok, proof.tables) == (True, tables)
    done = muehle.solve(variant, released, up_to=up_to, repair=True, compact=kind == "compact").estimate
    assert (done.tables, done.existing_tables) == (0, tables)
    assert {path: path.read_bytes() for path in released.rglob("*.h5")} == before

    values = {path: contents(path) for path in before}
    assert proof.without_checksums == tables
    assert muehle.upgrade(variant, released) >= tables
    proof = muehle.verify(variant, released, full=True, tables=kind)
    assert (proof.ok, proof.tables, proof.without_checksums) == (True, tables, 0)
    assert {path: contents(path) for path in before} == values


def test_the_flipped_bit_that_zlib_misses_is_found_before_and_after_the_upgrade(released):
    path, position = released / "six/compact/2-3-2-2.h5", "W:Wc1,e1:Bc5,e3,e5:H2,2"
    sound = path.read_bytes()
    flip(path, 8 * 2813)  # this turns the position's win into a loss
    for ask in (
        lambda six: six.probe(position),
        lambda six: six.probe_many(*muehle.parse_position("six", position).sides),
    ):
        with pytest.raises(muehle.DamagedTableError, match="do not have the digest"):
            ask(muehle.open_database("six", released))
    with pytest.raises(muehle.DamagedTableError, match="do not have the digest"):
        muehle.upgrade("six", released)
    path.write_bytes(sound)
    assert muehle.upgrade("six", released) == 1
    flip(path, 8 * 2813)
    with pytest.raises(muehle.DamagedTableError, match="fails its checksum"):
        muehle.open_database("six", released).probe(position)


def test_a_later_rule_key_leaves_them_valid_until_it_is_used(released):
    @dataclass(frozen=True)
    class LaterRules(muehle.Rules):
        gravity: bool = False

    def with_gravity(gravity):
        variant = muehle.load_variant(released / "five-flying.toml")
        return replace(variant, rules=LaterRules(**vars(variant.rules), gravity=gravity))

    assert muehle.verify(with_gravity(False), released).ok
    assert '"gravity":true' in rules_json(with_gravity(True))
    with pytest.raises(muehle.DamagedTableError, match="gravity was not set, now true"):
        muehle.open_database(with_gravity(True), released).stats()
