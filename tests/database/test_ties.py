"""Short wins from compact tables, and the choice among moves that those call equally good."""

from dataclasses import replace

import pytest

import muehle
from helpers import run, run_json, save_variant

SHORT = "W:Wa3,c1,c2,c4,c5,d3:Ba1,a5,b2,b3,e1,e3:H0,0"


def assert_ends(answer, plies):
    """`plies` has the true plies to the end of each move, or None where they are more than 7 or a draw."""
    for entry in answer.moves:
        assert entry.ends_in == plies[entry.move] or (entry.ends_in is None and plies[entry.move] > 7), answer.position
        assert entry.wins_in == (entry.ends_in if entry.value.outcome == "win" else None)


@pytest.mark.parametrize("name", ["round", "three", "six", "nine"])
def test_an_end_is_exact_and_is_found_within_seven_plies(db, compact_db, name):
    with muehle.open_database(name, db) as full, muehle.open_database(name, compact_db) as compact:
        drawn = muehle.sample(full, 300, seed=1, max_plies=9), muehle.sample(full, 60, seed=1)
        for position in (each for sample in drawn for each in sample.positions()):
            answer, exact = compact.query(position), full.query(position)
            assert_ends(answer, {entry.move: entry.value.plies for entry in exact.moves})
            assert answer.ends_in == exact.value.plies or (answer.ends_in is None and exact.value.plies > 7)
            assert exact.wins_in == (exact.value.plies if exact.value.outcome == "win" else None)


def wins_within(position, plies):
    if plies < 1:
        return False
    return any(loses_within(after, plies - 1) for _, after in position.successors())


def loses_within(position, plies):
    if result := position.result():
        return result.outcome == "loss"
    return plies > 1 and all(wins_within(after, plies - 1) for _, after in position.successors())


CROWDED = 'extends = "three"\n[rules]\nstones = 5\nmill = "captures"\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    "toml",
    [
        'extends = "five"\n[rules]\nmove_limit = 5',
        'extends = "five"\n[rules]\nblocked = "pass"\ncapture = "optional"',
        'extends = "five"\n[rules]\nstones = 4\nslide_while_placing = true',
        CROWDED + 'double_mill = "two"',
        CROWDED + 'no_placing_on = []\nblocked = "draw"\ncapture_from_mills = "never"',
    ],
)
def test_ends_follow_the_house_rules(tmp_path, toml):
    muehle.solve(variant := save_variant(tmp_path, toml), tmp_path, compact=True)
    with muehle.open_database(variant, tmp_path) as database:
        found = set()
        for number, position in enumerate(muehle.sample(database, 150, seed=1, value="win").positions()):
            position = replace(position, quiet_count=number % 4)
            expected = next((plies for plies in (1, 3, 5) if wins_within(position, plies)), None)
            found.add(wins_in := database.query(position, line=False).wins_in)
            assert wins_in == expected or (not expected and wins_in > 5), position
        assert found >= {1, 3, None} or found >= {1, 3, 5}


def test_the_best_placement_is_mostly_the_fastest(six, compact_six):
    tables = [stats.sector for stats in six.stats() if stats.sector.mover_in_hand]
    for value in ("win", "loss"):
        hits = []
        for position in muehle.sample(six, 400, seed=1, tables=tables, value=value).positions():
            plies = {each.move: each.value.plies for each in six.rank_moves(position) if each.value.outcome == value}
            if len(set(plies.values())) > 1:
                hits.append(plies[compact_six.rank_moves(position)[0].move] == next(iter(plies.values())))
        assert sum(hits) > 0.65 * len(hits) > 50


def test_the_fastest_win_is_named_taken_and_not_called_slower(compact_db, compact_six):
    answer = run_json("query", "six", "--position", SHORT, "--db", compact_db)
    assert (answer["plies"], answer["wins_in"], answer["best"], len(answer["line"])) == (None, 3, "c4-b4", 3)
    assert {move["move"]: move["wins_in"] for move in answer["moves"]}["c4-b4"] == 3
    text = run("query", "six", "--position", SHORT, "--db", compact_db).stdout
    assert "White wins in 3 plies. Best move: c4-b4" in text
    assert ("Main line: 1. c4-b4 e3-e5 2. d3-e3" in text, "quiet" in text) == (True, False)
    position = muehle.parse_position("six", SHORT)
    assert {str(muehle.PerfectPlayer(compact_six, seed).choose(position)) for seed in range(5)} == {"c4-b4"}
    with muehle.Engine("six", compact_db) as engine:
        assert (engine.answer(f"position fen {SHORT}") + engine.answer("go"))[0].endswith("bestmove c4-b4")
    judged = [muehle.TrainingGame(compact_six, SHORT).judge(move) for move in ("c4-b4", "c4-d4")]
    assert [(each.verdict, str(each.best)) for each in judged] == [("best", "c4-b4"), ("slower", "c4-b4")]


def test_a_move_that_could_not_matter_is_not_praised(compact_db):
    rows = run("analyse", "-", "--variant", "six", "--db", compact_db, stdin="1. a1 b2 2. a3 c2 3. a5xb2 e5").stdout
    assert [row.split(maxsplit=4)[-1] for row in rows.splitlines() if row.startswith("6 ")] == ["lost anyway"]
    lost = run("query", "six", "--position", "B:Wa1,a3,a5:Bc2:H3,4", "--db", compact_db).stdout
    assert "White wins. Every move loses." in lost
