"""`muehle engine`, as a process that a match runner talks to, and as a class."""

import itertools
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
    for cause in ("d6 is occupied by White", "'hello' is unknown", "Level must be", "muehle solve nine", "at most"):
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


@pytest.fixture(scope="module")
def limit_db(tmp_path_factory):
    """The small endgames of `five`, without a move limit and with one of 4 plies."""
    root = tmp_path_factory.mktemp("limit")
    for limit in (None, 4):
        muehle.solve(muehle.load_variant("five", limit=limit), root, up_to=4, compact=True)
    return root


def test_the_move_limit_can_be_set_and_taken_away(limit_db):
    with muehle.open_database("five-limit4", limit_db) as limited:
        won = next(muehle.sample(limited, 1, seed=0, value="win", min_plies=2).positions())
    with muehle.Engine("five-limit4", limit_db) as engine:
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


def test_rule_options_are_accepted_or_stop_the_engine(db):
    flying = "W:Wa1,d2,g4:Bb2,c5,f6"
    with muehle.Engine("nine", db) as engine:
        ours = "PiecesCount 9", "HasDiagonalLines false", "May Fly on", "BoardFullAction 4", "EndgameNMoveRule 100"
        for option in ours:
            assert engine.answer("setoption name {} value {}".format(*option.rsplit(" ", 1))) == []
        assert go(engine, flying)[1] != "none"
        assert "Error: the setting 'MayFly = false'" in engine.answer("setoption name MayFly value false")[0]
        error, result = engine.answer("go")
        assert ("MayFly" in error, result.endswith("bestmove none")) == (True, True)
        assert engine.answer("setoption name mayfly value true") == []
        assert go(engine, flying)[1] != "none"


def test_the_runners_limit_selects_its_tables_or_is_named_once(limit_db):
    with muehle.open_database("five", limit_db) as unlimited:
        slow = next(muehle.sample(unlimited, 1, seed=0, value="win", min_plies=8).positions())
    with muehle.Engine("five", limit_db) as engine:
        assert engine.answer("setoption name NMoveRule value 4") == []
        assert go(engine, slow)[0] == 0
        assert "muehle solve five --limit 20" in engine.answer("setoption name NMoveRule value 20")[0]
        assert engine.answer("setoption name NMoveRule value 20") == []
        assert go(engine, slow)[0] > 0
        assert "not followed" in engine.answer("setoption name EndgameNMoveRule value 10")[0]


@pytest.mark.parametrize("level", [None, 1, 5])
def test_searchmoves_and_topn(db, level):
    with muehle.Engine("six", db, level=level, seed=1) as engine:
        engine.answer("position startpos moves a1 b2 a3 c2")
        assert engine.answer("go searchmoves e5 movetime 50")[0].endswith("bestmove e5")
        *top, result = engine.answer("go topn 3 searchmoves a5 e5")
        assert [line.split()[2:6] for line in top] == [["rank", "1", "move", "a5"], ["rank", "2", "move", "e5"]]
        assert (top[0].endswith("score cp 9981"), result.endswith("bestmove a5")) == (True, True)
        assert len(engine.answer("go topn 3")) == 4
        engine.answer("position startpos moves a1 b2 a3 c2 a5")
        assert engine.answer("go searchmoves xc2")[0].endswith("bestmove xc2")
        assert engine.answer("go searchmoves d4")[-1].endswith("bestmove none")
        assert "'logical'" in engine.answer("go logical nodes 500")[0]
        assert len(engine.answer("go depth 3 infinite wtime 1000 btime -5")) == 1


def test_a_search_for_traps_stops_when_its_time_is_up(db, six, monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr("time.monotonic", lambda: next(clock) / 1000)

    def ticks(command):
        with muehle.Engine("six", db, seed=1) as engine:
            assert engine.answer("isready") == ["readyok"]
            before, [line] = next(clock), engine.answer(command)
        assert six.probe(muehle.Position.start("six").play(line.split()[-1])).outcome == "draw"
        return next(clock) - before

    assert max(ticks("go movetime 30"), ticks("go wtime 900 btime 90000")) < 40 < ticks("go movetime 9999")


def test_a_game_beyond_the_limit_is_refused(db):
    with muehle.Engine("six", db) as engine:
        line = "position W:Wa1,c2,e3:Bb4,c5,d2 moves" + " a1-a3 b4-b3 a3-a1 b3-b4" * 2500
        assert engine.answer(line) == []
        assert "10,000 plies" in engine.answer(line + " a1-a3")[0]
