"""The examples in the README and the manual, and those under scripts/."""

import doctest
import random
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pyspiel
import pytest

import muehle
from alpha_beta import choose

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
BOT = ROOT / "scripts" / "openspiel_bot.py"


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/api.md", "docs/arrays.md", "docs/engine.md", "docs/for-programmers.md", "docs/native.md"],
)
def test_python_examples(db, tmp_path, monkeypatch, page):
    shutil.copytree(db, tmp_path / "databases")
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL))
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, page, page, 0))
    assert result.attempted
    assert not result.failed


def test_the_manual_names_the_whole_api():
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in muehle.__all__ if f"`{name}" not in manual] == []


def test_the_openspiel_bot_wins_a_won_endgame_in_time(db):
    script, rng = runpy.run_path(str(BOT)), random.Random(1)
    with muehle.open_database("nine", db) as database:
        value = None
        while not (value and value.outcome == "win" and value.plies > 3):  # play greedily into a solved endgame
            state, position, value = (
                pyspiel.load_game("nine_mens_morris").new_initial_state(),
                muehle.Position.start("nine"),
                None,
            )
            for _ in range(150):
                if not (moves := position.successors()):
                    break
                stones = position.sides[1].bit_count()
                move, position = rng.choice([pair for pair in moves if bool(pair[0].capture) == (stones > 3)] or moves)
                for action in script["actions_of"](move):
                    state.apply_action(action)
                if max(muehle.Sector.of(position.sides)) <= 3 and not any(position.sides[2:]):
                    value = database.probe(position)
                    break
        bot, winner, turns = script["PerfectBot"](database), state.current_player(), 0
        while not state.is_terminal():
            player = state.current_player()
            state.apply_action(bot.step(state))
            turns += state.is_terminal() or state.current_player() != player
    assert (state.returns()[winner], turns) == (1, value.plies)


def test_the_openspiel_script_does_better_with_tables_than_without(db, tmp_path):
    def match(root):
        output = subprocess.check_output([sys.executable, BOT, "--db", root, "--games", "40"], text=True)
        return tuple(map(int, re.findall(r"\d+", output)))

    (*blind, blind_steps), (wins, draws, losses, steps) = match(tmp_path), match(db)
    assert sum(blind) == wins + draws + losses == 40
    assert blind_steps == 0 < steps
    assert wins > blind[0]
    assert losses <= blind[2]


def test_a_deeper_search_makes_fewer_errors(db):
    def errors(depth):
        script = ROOT / "scripts" / "error_rates.py"
        command = [sys.executable, script, "six", "--db", db, "--positions", "600", "--depth", str(depth)]
        rows = re.findall(r"(\w+): (\d+) errors in (\d+) positions", subprocess.check_output(command, text=True))
        assert [phase for phase, *_ in rows] == ["placing", "sliding"]
        assert all(0 < int(wrong) < int(tried) for _, wrong, tried in rows)
        return sum(int(wrong) for _, wrong, _ in rows)

    assert errors(3) < errors(1)


def test_the_alpha_beta_player_sees_wins_that_lie_beyond_its_depth(db, six):
    positions = list(muehle.sample(six, 20, seed=0, tables="4-5", value="win", min_plies=9).positions())
    proved = 0
    for position in positions:
        move, score = choose(six, position, depth=5, up_to=4)
        proved += score == 1000
        assert score != 1000 or six.probe(position.play(move)).outcome == "loss"
        assert choose(six, position, depth=3, up_to=2)[1] < 1000
    with pytest.raises(muehle.MissingTableError):
        choose(
            muehle.open_database("nine", db), muehle.parse_position("nine", "W:Wa1,a4,b2,c3,d6:Bb4,c5,d2,d7,e3"), 2, 5
        )
    assert proved
