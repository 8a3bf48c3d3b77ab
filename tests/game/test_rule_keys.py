"""A rule key is declared once, as a field of `Rules`, and then written in several move generators.

These tests hold the generators against each other where a key matters. tests/reader does so for the one in C.
"""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

import muehle
from helpers import as_arrays, assert_compact_equals_reference
from muehle.game.variant_schema import check_keys
from rule_changes import CHANGES, changed_game

KEYS = [key.name for key in fields(muehle.Rules)]


def test_each_key_is_tried_and_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    assert {key for key, _ in CHANGES} == set(KEYS)
    assert [key for key in KEYS if f"`{key}`" not in manual and f"`rules.{key}`" not in manual] == []


@pytest.mark.slow
@pytest.mark.parametrize(("key", "value"), CHANGES)
def test_all_move_generators_agree_where_a_key_matters(tmp_path, key, value):
    toml, variant, positions = changed_game(tmp_path, key, value)
    plain = [pair for position in positions for pair in position.successors()]
    moves = muehle.legal_moves(variant, *as_arrays(positions))
    assert [moves.move(index) for index in range(len(moves))] == [move for move, _ in plain]
    assert np.array_equal(moves.successors(), as_arrays([after for _, after in plain]))
    first_actions = muehle.Actions(variant).of(moves)
    assert len({(origin, *row) for origin, row in zip(moves.origin, first_actions.tolist(), strict=True)}) == len(moves)

    # The solver's generator and the core's are held against the reference solver's, and then against the proof's.
    assert_compact_equals_reference(toml, variant, tmp_path)
    assert muehle.verify(variant, tmp_path, full=True, threads=1).ok
    with muehle.open_database(variant, tmp_path) as database:
        for position in positions:
            values = [entry.value for entry in database.rank_moves(position)]
            assert database.probe(position).sign == max(values, default=position.result()).sign
        # The sampler takes moves back to list the wins.
        assert len(muehle.sample(database, 10**7, value="win")) == sum(table.wins for table in database.stats())


def test_a_variant_file_takes_each_key_with_the_type_of_its_field():
    given = {"stones": 3, "flying": True, "no_placing_on": ["a1"], "move_limit": 40, "blocked": "Pass"}
    assert check_keys({"rules": given})["rules"] == given | {"blocked": "pass"}
    for key in KEYS:
        with pytest.raises(muehle.InputError, match=f"'{key}' must be"):
            check_keys({"rules": {key: 1.5}})
