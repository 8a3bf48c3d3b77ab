"""A rule key is declared once, as a field of `Rules`. These tests fail wherever a new one has not been thought of.

Each place below decides something by the rules. It has to use every key, or be listed here as having no need of it.
To add a key, go through the failures: teach that place the key, or add it to those that the place can do without.
"""

import re
from dataclasses import fields
from pathlib import Path

import pytest

import muehle
from muehle.arrays.rules import MOVE_RULES
from muehle.game.variant_schema import check_keys
from muehle.proof import rules as proof_rules

ROOT = Path(__file__).parents[2]
KEYS = [key.name for key in fields(muehle.Rules)]
# Code may use a key through one of these functions and properties.
SPELLINGS = {
    "flying": "flies",
    "slide_while_placing": "may_slide",
    "no_placing_on": "placeable",
    "double_mill": "with_two_captures",
}

# Each place has its job, its files, and the keys that make no difference to it.
PLACES = {
    "the plain rules": ("game/position.py", ""),
    "the positions in which a capture can be owed": (
        "game/owed_capture.py",
        "stones flying slide_while_placing mill capture_from_mills full_board no_placing_on move_limit capture blocked",
    ),
    "the rules in words": ("game/variant.py", ""),
    "the move generator of arrays and of the reading core": ("arrays/rules.py", ""),
    "the rules in an export, which reader/muehle.c has to follow": ("tables/compact/exported.py", ""),
    "Sanmill's settings": ("notation/foreign/sanmill_rules.py", "mill no_placing_on move_limit capture"),
    "the proof": ("proof/rules.py", "stones"),
    "the solver of compact tables": (
        "solving/compact/rules.py solving/compact/ply_loop.py solving/compact/kernels/geometry.py",
        "stones",
    ),
    "which tables a move can lead to": (
        "tables/sector.py",
        "flying capture_from_mills full_board move_limit capture",
    ),
    "the memory of a compact solve, in `block_size`": (
        "solving/compact/solver.py",
        "stones flying slide_while_placing mill capture_from_mills full_board no_placing_on capture",
    ),
    "finding wins by taking moves back, in `_has_to_list_all`": (
        "sampling/compact.py",
        "stones slide_while_placing capture_from_mills full_board no_placing_on move_limit capture",
    ),
    "the numbering of actions, in `_suits_openspiel` too": (
        "arrays/actions.py",
        "stones flying slide_while_placing mill capture_from_mills full_board no_placing_on move_limit",
    ),
}


def source_of(files):
    return "".join((ROOT / "solver/muehle" / file).read_text(encoding="utf-8") for file in files.split())


@pytest.mark.parametrize("place", PLACES)
def test_each_place_uses_each_key_or_is_known_not_to_need_it(place):
    files, needless = PLACES[place]
    source = source_of(files)
    unused = [key for key in KEYS if not re.search(rf"rules\.{key}\b|\b{SPELLINGS.get(key, 'rules.' + key)}\b", source)]
    assert set(unused) == set(needless.split()), f"{files} must use each key, unless PLACES lists it as needless"


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        (MOVE_RULES.names, "arrays/generator.py arrays/search.py database/core/scores.py"),
        (proof_rules.Rules._fields, "proof/rules.py proof/compact/moves.py proof/compact/kernels.py"),
    ],
)
def test_each_flag_that_a_move_generator_is_given_is_read(flags, files):
    source = source_of(files)
    assert [flag for flag in flags if not re.search(rf"(rules\)?)\.{flag}\b", source)] == [], f"{files} must read these"


@pytest.mark.parametrize("file", ["docs/rules.md", "tests/reference.py"])
def test_the_manual_and_the_reference_solver_know_each_key(file):
    text = (ROOT / file).read_text(encoding="utf-8")
    assert [key for key in KEYS if not re.search(rf"[`\".]{key}[`\"]", text)] == []


def test_a_variant_file_takes_each_key_with_the_type_of_its_field():
    given = {"stones": 3, "flying": True, "no_placing_on": ["a1"], "move_limit": 40, "blocked": "Pass"}
    assert check_keys({"rules": given})["rules"] == given | {"blocked": "pass"}
    for key in KEYS:
        with pytest.raises(muehle.InputError, match=f"'{key}' must be"):
            check_keys({"rules": {key: 1.5}})
