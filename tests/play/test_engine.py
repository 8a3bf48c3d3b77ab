"""`muehle engine`, as a process that a match runner talks to, and as a class."""

import random
import re
import subprocess
from dataclasses import replace

import pytest

import muehle
from helpers import MUEHLE, run_process, save_variant

RESULT = re.compile(r"info depth (\d+) score cp (-?\d+) nodes (\d+) bestmove (\S+)")


def go(engine, position):
    """The score and the word."""
    assert engine.answer(f"position {position}") == []
    [line] = engine.answer("go")
    return int(RESULT.fullmatch(line)[2]), RESULT.fullmatch(line)[4]


@pytest.mark.slow
def test_a_runner_plays_whole_games_against_the_process(kind):
    command, rng = [*MUEHLE, "engine", "six", "--seed", "1", "--db", kind.db], random.Random(0)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(text, last):
            print(text, file=process.stdin, flush=True)
            lines = [process.stdout.readline().strip()]
            while last not in lines[-1]:
                assert lines[-1], "the engine has ended"
                lines.append(process.stdout.readline().strip())
            return lines

        options = [line.split()[2] for line in ask("uci", "uciok") if line.startswith("option")]
        assert options == ["Seed", "Traps", "Level", "MoveLimit"]
        assert ask("setoption name Hash value 16\nisready", "readyok")[-1] == "readyok"
        for side, sign in (("white", 1), ("black", -1)):
            assert ask("ucinewgame\nstop\nisready", "readyok") == ["readyok"]
            position, words, scores = muehle.Position.start("six"), [], []
            while not position.result():
                if position.turn == side:
                    [line] = ask(f"position startpos moves {' '.join(words)}\ngo movetime 100", "bestmove")
                    words.append(RESULT.fullmatch(line)[4])
                    scores.append(sign * int(RESULT.fullmatch(line)[2]))
                    assert "x" not in words[-1][1:]
                else:
                    words += str(rng.choice(position.legal_moves())).replace("x", " x").split()
                position = muehle.parse_position("six", f"startpos moves {' '.join(words)}", owed=True)
            assert (position.result().outcome, position.turn == side, min(scores)) == ("loss", False, 0)
            over = ask(f"position startpos moves {' '.join(words)}\ngo", "bestmove")
            assert over == [f"info depth 0 score cp {sign * 10000} nodes 0 bestmove none"]
        print("quit", file=process.stdin, flush=True)
        assert process.wait(60) == 0


def test_every_go_is_answered_whatever_went_wrong(db):
    fen = "OO*O****/@@*@****/******** w m s 3 0 3 0 0 0 1"
    lines = ["position startpos moves d6 d6", "go", "hello", "setoption name Level value 99", "position startpos", "go"]
    lines += [f"position fen {fen}", f"position fen {fen} moves {'d5 ' * 60_000}", "go", f"position fen {fen}", "go"]
    result = run_process("engine", "nine", "--db", db, input="\r\n".join(lines))
    answers = [RESULT.fullmatch(line)[4] for line in result.stdout.splitlines() if not line.startswith("info string")]
    assert [answer == "none" for answer in answers] == [True, True, True, False]
    for cause in ("d6 is taken by White", "'hello' is unknown", "Level must be", "muehle solve nine", "at most"):
        assert cause in result.stdout
    assert (result.returncode, result.stderr) == (2, "")


def test_options_do_what_the_arguments_do(db):
    def game(engine):
        words = []
        for _ in range(10):
            words.append(go(engine, f"startpos moves {' '.join(words)}")[1])
        return tuple(words)

    games = set()
    for name, value, option in (
        ("Seed", 2, "seed"),
        ("Traps", False, "traps"),
        ("Level", 1, "level"),
        ("seed", 1, "seed"),
    ):
        with muehle.Engine("six", db, seed=1) as engine, muehle.Engine("six", db, **{"seed": 1, option: value}) as twin:
            assert engine.answer(f"setoption name {name} value {value}") == []
            games.add(played := game(engine))
            assert played == game(twin)
    assert len(games) == 4


def test_the_move_limit_can_be_set_and_taken_away(tmp_path):
    for limit in (None, 4):
        muehle.solve(muehle.load_variant("five", limit=limit), tmp_path, up_to=4, compact=True)
    with muehle.open_database("five-limit4", tmp_path) as limited:
        won = next(muehle.sample(limited, 1, seed=0, value="win", min_plies=2).positions())
    with muehle.Engine("five-limit4", tmp_path) as engine:
        assert go(engine, won)[0] == 9998
        assert go(engine, late := replace(won, quiet_count=2))[0] == 0
        assert go(engine, replace(won, quiet_count=4)) == (0, "none")
        engine.answer("setoption name MoveLimit value 0")
        assert go(engine, late)[0] == 9998
        engine.answer("setoption name MoveLimit value 9")
        assert "muehle solve five" in engine.answer("go")[0]


def shuffles(database, outcome):
    """Positions with an outcome, each with four plies that lead back to it, and the first of those as ranked."""
    for position in muehle.sample(database, 300, seed=0, tables=["5-5"], value=outcome, min_plies=6).positions():
        ranked = database.rank_moves(position)
        for first in ranked:
            for second in first.position.legal_moves():
                line = [
                    first.move,
                    second,
                    *(muehle.Move(source=m.target, target=m.source) for m in (first.move, second)),
                ]
                try:
                    if muehle.play_moves(position, line) == position:
                        yield position, " ".join(map(str, line)), first, ranked
                except muehle.InputError:
                    continue


def test_a_loser_takes_a_third_repetition_and_a_winner_avoids_it(db, six):
    engine = muehle.Engine("six", db, seed=0)
    position, cycle, first, _ = next(shuffles(six, "loss"))
    assert go(engine, f"{position} moves {cycle}")[0] < 0
    assert go(engine, f"{position} moves {cycle} {cycle}") == (0, str(first.move))
    position, cycle, first, ranked = next(
        each for each in shuffles(six, "win") if each[2].value > each[3][1].value > muehle.Value("draw")
    )
    assert go(engine, position)[1] == str(first.move)
    assert go(engine, f"{position} moves {cycle} {cycle}")[1] in [str(e.move) for e in ranked[1:] if e.value.sign == 1]


@pytest.mark.parametrize(("capture", "count"), [("compulsory", 3), ("optional", 1)])
def test_a_double_capture_comes_word_by_word_unless_it_could_be_declined(tmp_path, capture, count):
    rules = f'double_mill = "two"\ncapture = "{capture}"\nstones = 5'
    variant = save_variant(tmp_path, f'name = "house"\nextends = "seven"\n[rules]\n{rules}')
    muehle.solve(variant, tmp_path, up_to=5)
    engine, start, words = muehle.Engine(variant, tmp_path, seed=0), "W:Wa3,b3,d3,c2,c5:Bb4,c4,d2,e1", []
    for _ in range(count):
        words.append(go(engine, f"{start} moves {' '.join(words)}")[1])
    assert muehle.play_moves(muehle.parse_position(variant, start), "".join(words)).result().outcome == "loss"
