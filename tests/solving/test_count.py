"""The reachable positions, held against a plain search over `Position.successors()`."""

from collections import Counter, defaultdict
from dataclasses import replace

import pytest

import muehle
from helpers import GRID, run, run_json, save_variant, variant_toml
from muehle.game.symmetry import normal_form
from muehle.solving.compact import ply_loop
from muehle.solving.counting import count
from muehle.support import machine
from rule_changes import CHANGES, SQUARES

LOPSIDED = ["a1 b1 c1", "a1 a2 a3", "a3 b3 c3"], ["c1 c3"]
"""A board with too few symmetries for compact tables."""
TOGETHER = [
    {"double_mill": "two", "capture": "optional"},
    {"double_mill": "two", "capture_from_mills": "never", "blocked": "pass"},
    {"flying": True, "slide_while_placing": True, "capture_from_mills": "never", "stones": 3},
    {"mill": "wins", "flying": True, "blocked": "pass", "no_placing_on": ["b2", "b3", "c2", "c3"]},
]


def searched(variant):
    """Return the reachable positions by turn and numbers of stones."""
    seen = {start := muehle.Position.start(variant)}
    waiting, rows = [start], defaultdict(list)
    while waiting:
        at = waiting.pop()
        stones = at.white.bit_count(), at.black.bit_count(), at.white_in_hand, at.black_in_hand
        rows[at.turn[0].upper(), *stones].append(at)
        new = {replace(after, quiet_count=0) if after.quiet_count else after for _, after in at.successors()} - seen
        seen |= new
        waiting += new
    return rows


def by_row(counted, *names):
    stones = "turn", "white_on_board", "black_on_board", "white_in_hand", "black_in_hand"
    return {
        tuple(getattr(table, name) for name in stones): tuple(getattr(table, name) for name in names)
        for table in counted.tables
    }


def sizes(rows):
    return {row: (len(positions), len(set(map(normal_form, positions)))) for row, positions in rows.items()}


@pytest.mark.slow
@pytest.mark.parametrize("rules", [{key: value} for key, value in CHANGES] + TOGETHER, ids=str)
def test_each_rule_gives_what_a_plain_search_finds(tmp_path, monkeypatch, rules):
    board = (GRID, ()) if "capture_from_mills" in rules and len(rules) == 1 else SQUARES
    variant = save_variant(tmp_path, variant_toml(*board, **{"stones": 5 if "double_mill" in rules else 4} | rules))
    rows = searched(variant)
    alone = muehle.count_positions(variant, tmp_path, threads=1)
    assert by_row(alone, "reachable", "up_to_symmetry") == sizes(rows)
    assert (alone.wins, alone.draws, alone.losses) == (None, None, None)

    muehle.solve(variant, tmp_path, compact=True, threads=1)
    monkeypatch.setattr(ply_loop, "WORDS_PER_POSITION", 1 / 64)  # so single positions are followed where they can be
    with muehle.open_database(variant, tmp_path) as database:
        outcomes = {row: Counter(database.probe(at).outcome for at in positions) for row, positions in rows.items()}
    expected = {row: (found["win"], found["draw"], found["loss"]) for row, found in outcomes.items()}
    assert by_row(muehle.count_positions(variant, tmp_path, threads=1), "wins", "draws", "losses") == expected


@pytest.mark.parametrize("name", ["round", "three"])
def test_the_smallest_games_give_what_a_plain_search_finds(name):
    assert by_row(muehle.count_positions(name), "reachable", "up_to_symmetry") == sizes(searched(name))


@pytest.mark.slow
def test_the_sets_and_the_search_agree_on_three_rings(tmp_path, monkeypatch):
    corners = '["a1", "a7", "g1", "g7", "c3", "c5", "e3", "e5"]'
    toml = f'name = "custom"\nextends = "morabaraba"\n[rules]\nstones = 3\nflying = false\nno_placing_on = {corners}'
    by_sets = muehle.count_positions(variant := save_variant(tmp_path, toml), tmp_path)
    monkeypatch.setattr(count, "has_rings", lambda variant: False)
    assert muehle.count_positions(variant, tmp_path) == by_sets


def test_a_board_without_rings_is_searched_or_refused(tmp_path, monkeypatch):
    variant = save_variant(tmp_path, variant_toml(*LOPSIDED, stones=4, flying=True))
    assert by_row(muehle.count_positions(variant), "reachable", "up_to_symmetry") == sizes(searched(variant))
    monkeypatch.setattr(machine, "total_memory", lambda: 1000)
    with pytest.raises(muehle.ResourceError, match="each position would have to be listed"):
        muehle.count_positions(variant)


def test_a_game_that_cannot_fit_is_refused_beforehand(monkeypatch):
    monkeypatch.setattr(machine, "total_memory", lambda: 1 << 30)
    assert "of memory" in run("count", "lasker", status=4).message


def test_the_command_gives_the_published_count_of_five(compact_db, tmp_path):
    found = run_json("count", "five", "--db", compact_db)
    assert found["reachable"] == found["wins"] + found["draws"] + found["losses"] == 17_844_721
    assert sum(phase["up_to_symmetry"] for phase in found["phases"].values()) == found["up_to_symmetry"]
    header, first, *rows = run("count", "five", "--csv", "--db", tmp_path).stdout.splitlines()
    assert header == "turn,white_on_board,black_on_board,white_in_hand,black_in_hand,reachable"
    assert (first, len(rows) + 1) == ("W,0,0,5,5,1", len(found["tables"]))
    text = run("count", "five", "--all", "--db", tmp_path).stdout
    assert "17,844,721 reachable positions" in text
    assert "first run: muehle solve five --compact" in text
