"""The second promise: tables stored by a release open, whole, in every later one.

Each folder here was written by a release, and must never be written anew. `tables-1` has full tables of version 1.
"""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import muehle
from muehle.tables.header import rules_json


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(Path(__file__).parent / "tables-1", tmp_path / "db")


@pytest.mark.parametrize(
    ("name", "up_to", "tables", "position", "value"),
    [("three", None, 7, "W:W:B:H3,3", "win in 7"), ("five-flying.toml", 4, 4, "W:Wa1,a3,e5:Bb2,b3,c4", "win in 1")],
)
def test_they_open_prove_and_are_not_solved_again(released, name, up_to, tables, position, value):
    variant = muehle.load_variant(released / name if name.endswith(".toml") else name)
    before = {path: path.read_bytes() for path in released.rglob("*.h5")}
    with muehle.open_database(variant, released) as database:
        assert str(database.query(position).value) == value
    proof = muehle.verify(variant, released, full=True)
    assert (proof.ok, proof.tables) == (True, tables)
    done = muehle.solve(variant, released, up_to=up_to, repair=True).estimate
    assert (done.tables, done.existing_tables) == (0, tables)
    assert {path: path.read_bytes() for path in released.rglob("*.h5")} == before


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
