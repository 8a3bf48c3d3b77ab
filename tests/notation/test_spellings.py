"""Whatever one command reads, every command reads, in English and in German. That includes what muehle writes."""

import json
import shutil
from pathlib import Path

import pytest

import muehle
from helpers import run, run_json, run_process, save_variant, variant_toml
from muehle.tables import advice

INPUTS = Path(__file__).parent / "inputs"
FEN = "********/********/******** w p p 0 9 0 9 0 0 0 1"
MOVES = "b4 d2 b6 f4 b2xd2"
END = muehle.play_moves(muehle.Position.start("nine"), MOVES)
PLAYED = muehle.read_games(MOVES)[0].moves


@pytest.fixture(autouse=True)
def _advice_names_the_position(monkeypatch):
    monkeypatch.setattr(advice, "_goal", lambda folders, sector, changed: (sector, ""))


def batch(text, variant="nine", status=0, db="none"):
    output = run("query", variant, "--batch", "-", "--values-only", "--db", db, stdin=text, status=status).stdout
    return [json.loads(line) for line in output.splitlines()]


def positions_of(text):
    """The positions that a batch asks about. No table is needed, since the advice on each row names its position."""
    return [row["command"].split("--position ")[1].split()[0] for row in batch(text, status=3)]


@pytest.mark.parametrize(
    "moves",
    [
        "(2,7) (2,5) (2,8) (2,3) (2,6) -(2,5)",
        "4b 2d 6b 4f 2bx2d",
        "1. 4B 2D 2. 6B 4F 3. 2B x2D",
        "Place to b4 Place to d2 Place to b6 Place to f4 Place to b2, take d2",
        json.dumps(MOVES.split()),
        str(MOVES.split()),
        str(tuple(MOVES.split())),
        str(list(PLAYED)),
        str(PLAYED),
        "[b4, d2, b6, f4, b2xd2]",
    ],
)
def test_a_spelling_works_everywhere(moves, tmp_path):
    [game] = muehle.read_games(moves)
    assert (game.end, game.notices) == (END, ())
    for line in (f"position fen {FEN} moves {moves}", f"12:00:01.5 <Engine(1): position startpos moves {moves}"):
        assert muehle.parse_position("nine", line) == muehle.read_games(line)[0].end == END
    cell = '"' + moves.replace('"', '""') + '"'
    assert positions_of(moves) == positions_of(f"id,moves,note\n7,{cell},x") == [str(END)]
    with muehle.Engine("nine", tmp_path) as engine:
        assert engine.answer(f"position startpos moves {moves}") == []
        assert str(END) in engine.answer("go")[0]


def test_single_moves_and_slides():
    position = muehle.parse_position("nine", "W:Wa1,a7,b2,b6,d1,d7,g4:Bc5,d5,e4,f2")
    for text in ("g4→g1xf2", "4g-1gx2f", "(3,3)->(3,4) -(2,4)", "g4 -> g1, take f2"):
        assert str(muehle.parse_move(position, text)) == "g4-g1xf2"
        assert muehle.parse_position("nine", f"{position} moves {text}") == position.play("g4-g1xf2")


@pytest.mark.parametrize("gap", ["1.—", "1. –", "1. --", "1. …", "1..."])
def test_marks_for_the_move_that_white_does_not_have(gap):
    [game] = muehle.read_games(f"B:Wa1:B:H8,9\n{gap} d2 2. b4 *")
    assert (list(map(str, game.moves)), game.notices) == (["d2", "b4"], ())


def test_a_log_is_read_without_its_talk():
    lines = ["uci", "id name X 1.0", "setoption name MayFly value false", f"position startpos moves {MOVES}"]
    lines += ["go movetime 100", "info depth 3 score cp 5 nodes 77 bestmove d2"]
    [game] = muehle.read_games("\n".join(f"2026-01-02 10:11:12.013 [uci] > {line}" for line in lines), "nine")
    assert game.end == END
    assert ["MayFly = false' contradicts" in notice for notice in game.notices] == [True]
    assert muehle.read_games(f"# position startpos moves a1\n{MOVES}")[0].end == END


def test_a_tag_or_a_remark_keeps_its_digits_and_letters():
    [game] = muehle.read_games(f'[Round "1a"]\nBoard: 3d\n{MOVES}')
    assert (game.tags, game.end) == ({"Round": "1a", "Board": "3d"}, END)


def test_both_languages(tmp_path):
    for name in ("english-diagram.txt", "german-diagram.txt"):
        assert run_json("analyse", INPUTS / name, "--db", tmp_path)["moves"] == []
    assert muehle.parse_position("nine", "Black to play. White: a1 a4 a7, Black: b2 b4 d6").turn == "black"
    [game] = muehle.read_games(
        f'[Variante "Mill"]\n[Ergebnis "0:1"]\n{(INPUTS / "german-players.txt").read_text("utf-8")}'
    )
    assert (game.tags["White"], game.tags["Black"], '[Result "0-1"]' in muehle.write_pgn(game)) == (
        "Anna",
        "Bernd",
        True,
    )
    assert muehle.parse_position("nine", f"Stellung: W:W:B:H9,9 Züge: {MOVES}") == END


def test_a_batch_reads_the_json_that_muehle_writes(db):
    calls = ["sample six --moves -n 3 --json", "query six a1 --json", "puzzles six -n 1 --seed 1 --json"]
    text = "".join(run(*call.split(), "--db", db).stdout for call in calls)
    text += run("query", "nine", "--position", "W:Wa1,d2,g4:Bb2,c5,f6", "--json", "--db", db).stdout
    *rows, other = map(json.loads, text.splitlines())
    *answers, refusal = batch(text, "six", 2, db)
    assert [(each["position"], each["value"]) for each in answers] == [(row["position"], row["value"]) for row in rows]
    assert "belongs to 'nine'" in refusal["error"]
    assert len(long := json.dumps(other, sort_keys=True)) > 4096
    assert batch(long, "nine", db=db)[0]["position"] == other["position"]
    game = run("analyse", "-", "--json", "--db", "none", stdin=MOVES).stdout
    assert positions_of(game + json.dumps({"moves": MOVES.split()})) == [str(END)] * 2
    assert [row["kind"] for row in batch('{"position": 1}\n{"a": 1}\n{"position": "W', status=2)] == ["bad-input"] * 3


def test_finished_fens():
    blocked = muehle.parse_position("nine", "B:Wa7,b4,d2,g4:Ba1,a4,d1,g1")
    assert muehle.parse_position("nine", muehle.to_fen(blocked).replace("b m s", "w o ?")) == blocked
    drawn = muehle.to_fen(muehle.parse_position("nine", "W:Wa1,d2,g4:Bb2,c5,f6")).replace("w m s", "w o ?")
    assert "game is over, but not why" in muehle.read_games(drawn)[0].notices[0]


def test_patterns_are_expanded_and_redirected_text_keeps_its_names(tmp_path):
    for name in ("a.pgn", "b.pgn", "[b].pgn"):
        (tmp_path / name).write_text('[White "Łukasz 李"]\n1. d6', encoding="utf-8")
    done = run_process("analyse", tmp_path / "*.pgn", "--db", tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert done.stdout.count("Łukasz 李 v") == 3
    assert "[b].pgn" in run("analyse", tmp_path / "[b].pgn", tmp_path / "a.pgn", "--db", tmp_path).stdout
    assert "*.txt" in run("analyse", tmp_path / "*.txt", status=2).message


def test_advice_is_possible(db, tmp_path):
    for name, words in (("variant-dooz.pgn", "no variant file can hold"), ("ten-stones.txt", "No built-in variant")):
        message = run("analyse", INPUTS / name, "--db", tmp_path, status=2).message
        assert (words in message, "--variant" in message) == (True, False)
    ten = run("analyse", "-", "--db", tmp_path, stdin=FEN.replace("9", "10") + " moves d6", status=2).message
    assert "--variant lasker" in ten
    triangle = variant_toml(["a1 b1 c1", "a1 a2 a3", "a3 b2 c1"], stones=3, move_limit=10)
    with pytest.raises(muehle.InputError, match="without such rules") as error:
        muehle.solve(save_variant(tmp_path, triangle), tmp_path)
    assert "--compact" not in str(error.value)
    shutil.copytree(db / "six", tmp_path / "above/tables/six")
    for command, status in ((["query", "six"], 3), (["stats", "six"], 3), (["verify", "six"], 3), (["verify"], 2)):
        message = run(*command, "--db", tmp_path / "typo", status=status).message
        assert message.index("typo does not exist") < (message + "Solve").index("Solve")
        assert f"--db {tmp_path / 'above/tables'}" in run(*command, "--db", tmp_path / "above", status=status).message


def test_arguments_that_mean_nothing_are_refused(db, six):
    moves = muehle.legal_moves("six", 0, 0, 6, 6)
    for call in (
        lambda: muehle.open_database("six", db, cache=-1),
        lambda: muehle.Actions("six").mask(moves, [[True], [True, False]]),
    ):
        with pytest.raises(muehle.InputError):
            call()
