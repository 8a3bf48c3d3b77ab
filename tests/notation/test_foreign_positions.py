"""Other programs' positions, moves behind a position, and positions that owe a capture."""

import csv
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import muehle
from helpers import advised, run, run_json
from muehle import InputError, OwedCapture, Position, parse_position
from muehle.game.owed_capture import in_the_middle_of
from muehle.notation.batch_files import read_batch, read_question
from muehle.notation.position_text import read_position
from muehle.notation.rows import Rows
from strategies import positions

INPUTS = Path(__file__).parent / "inputs"
CASES = [row for row in csv.DictReader((INPUTS / "cases.csv").read_text().splitlines()) if row["kind"] != "game"]
MALOM = (INPUTS / "malom-clipboard.txt").read_text().strip()
ENDGAME = "W:Wa1,a7,b2,b6,d1,d7,g4:Bc5,d5,e4,f2:H0,0"
EMPTY_FEN = "********/********/******** w p p 0 9 0 9 0 0 0 0 0 0 0 0 1"
OWED_FEN = (INPUTS / "capture-owed.txt").read_text().strip()
OWED = "W:Wb2,b4,b6:Bd2,f4:H6,7:X"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_saved_files(case):
    text = (INPUTS / case["file"]).read_text(encoding="utf-8")
    if case["kind"] == "position":
        [(_, text)] = read_batch(Rows([text.splitlines()], live=False))
    read = partial(read_question, numbering=None) if case["kind"] == "position" else read_position
    position, notices = read(muehle.load_variant("nine"), text)
    assert (str(position), notices) == (case["expected"], ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w:w:b:1", "W:W:B:H9,9"),
        ("W: Wa1 a4 d1 : Bb2, d2, f4 : 31", "W:Wa1,a4,d1:Bb2,d2,f4:H0,0"),
        ("b:wa1,a4,d1:bb2,d2,f4:9", "B:Wa1,a4,d1:Bb2,d2,f4:H0,1"),
        ("WB......W.......B......W|B|3|2", "B:Wa7,b6,c4:Bc5,d7:H6,7"),
        ("MOOOOOOOOOOOOOOOOOOOOOOE8811", "W:Wa7:Bg1:H8,8"),
        ("OOOOEOOOOOOOOOOOOOOOOOOO9801-f4", "B:Wd6:B:H8,9"),
        ("MMOMOOOOOOOOOOOOOOOOEEOE0033-b6g7g1", "W:Wa7,b6,d7:Ba1,f2,g1:H0,0"),
        (MALOM.replace("0,0,0,2,9,9", "1,0,0,1,8,7"), "B:Wa1,a7,b2,b6,d1,d7,g4:Bc5,d5,e4,f2:H1,2"),
        ("0,0,1,1,-1,-1,-1,0" + ",-1" * 16 + ",0,0,0,1,3,2,3,2,True,5,0,-1000,3,malom2", "W:Wa1,a4,a7:Bd7,g7:H6,7:X"),
        ("Schwarz am Zug. Schwarz: c5 d5 e4; Weiss: a1, a7, b2.", "B:Wa1,a7,b2:Bc5,d5,e4:H0,0"),
        ("startpos", "W:W:B:H9,9"),
        ("moves d6 f4", "W:Wd6:Bf4:H8,8"),
        (f"position fen {EMPTY_FEN} moves b4 d2 b6 f4 b2 xd2", "B:Wb2,b4,b6:Bf4:H6,7"),
        ("position startpos moves b4 d2 b6 f4 b2", OWED),
        (f"FEN: {OWED_FEN}", OWED),
        (f"{OWED_FEN} moves xf4 g7", "W:Wb2,b4,b6:Bd2,g7:H6,6"),
        (f"{ENDGAME} moves g4-g1xf2", "B:Wa1,a7,b2,b6,d1,d7,g1:Bc5,d5,e4:H0,0"),
    ],
)
def test_each_form(text, expected, caplog):
    assert str(parse_position("nine", text, owed=True)) == expected
    assert not caplog.text
    [game] = muehle.read_games(text)
    assert str(game.end) == expected or "ends before its capture" in game.notices[0]


@pytest.mark.parametrize(
    ("variant", "text", "cause"),
    [
        ("nine", "b:wb4,b6,f4:bd2,a4:2", "3 stones on the board, but has placed only 2"),
        ("nine", "w:w:b:0", "count from 1"),
        ("lasker", "b:wb4:b:1", "does not tell the stones in hand"),
        ("nine", "W" + "." * 22 + "|B|1|0", "has 24 of"),
        ("nine", "W" + "." * 23 + "|B|12|0", "placed 12 stones, but nine has 9"),
        ("six", "W" + "." * 23 + "|B|1|0", "three rings"),
        ("nine", "M" + "O" * 22 + "E8821", "counts 2 white and 1 black stones, but its board shows 1 and 1"),
        ("nine", "M" + "O" * 22 + "E8811 d6 f4", "Bologna"),
        ("nine", MALOM.removesuffix(",malom2"), "ends in malom2"),
        ("morabaraba", MALOM, "placing is over after 9 and 9 stones"),
        ("nine", "Weiß: a1, a4, d1\nSchwarz: b2, d2, f4", "to move"),
        ("nine", f"{EMPTY_FEN} moves d6 f4 d6", r"White's move 2 \(d6\): d6 is occupied"),
        ("nine", "startpos moves b4 d2 b6 f4 b2 g7", r"White's move 3 \(b2\): b2 closes a mill and must capture"),
        ("nine", "startpos moves b4 d2 b6 f4 b2 xd2 xf4", "double capture"),
        ("nine", "startpos moves xd2", "no mill has just been closed"),
        ("nine", f"{OWED} moves g7", "must capture. Choose from xd2, xf4"),
        ("nine", OWED_FEN.replace("7 1 0", "7 2 0"), "double capture"),
        ("nine", "W:Wb2,b4,b6:B:H6,7:X", "no stone that White may take"),
        ("nine", OWED_FEN, "rank the captures with `muehle query`"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(variant, text, cause):
    with pytest.raises(InputError, match=cause):
        parse_position(variant, text)


@pytest.mark.parametrize("text", [f"{EMPTY_FEN} from a book", f"{EMPTY_FEN} {EMPTY_FEN}", f"{EMPTY_FEN} c:w-0-0"])
def test_text_behind_a_position_gets_a_notice(text, caplog):
    assert parse_position("nine", text) == Position.start("nine")
    assert "behind the position was not read" in caplog.text


@given(positions(["nine", "morabaraba"]))
def test_an_owed_capture_reads_back_and_completes_its_move(position):
    for move in [move for move in position.legal_moves() if move.capture][::5]:
        owed = in_the_middle_of(position, muehle.Move(source=move.source, target=move.target))
        assert owed.play(f"x{move.capture}") == position.play(move)
        for text in (str(owed), muehle.to_fen(owed)):
            assert parse_position(position.variant, text, owed=True) == owed


@given(st.sampled_from([MALOM, OWED_FEN, *(case["expected"] for case in CASES)]), st.data())
def test_any_change_to_a_position_is_read_or_refused(text, data):
    place = data.draw(st.integers(0, len(text)))
    changed = text[:place] + data.draw(st.text("-01,: |xrw\n", max_size=2)) + text[place + 1 :]
    try:
        position = parse_position("nine", changed, owed=True)
    except InputError:
        return
    assert parse_position("nine", str(position), owed=True) == position


def test_captures_are_ranked_like_the_whole_moves(kind):
    before = parse_position("nine", "B:Wb2,d2,c5,f6:Ba1,a4,d7,g1")
    whole = muehle.parse_move(before, "d7-a7xb2")
    with muehle.open_database("nine", kind.db) as database:
        ranked = [entry for entry in database.rank_moves(before) if str(entry.move).startswith("d7-a7")]
        answer = database.query(owed := in_the_middle_of(before, muehle.Move(source=whole.source, target=whole.target)))
        assert [(f"d7-a7{entry.move}", entry.value) for entry in answer.moves] == [
            (str(entry.move), entry.value) for entry in ranked
        ]
        assert answer.value == database.probe(muehle.to_fen(owed)) == ranked[0].value
        assert muehle.PerfectPlayer(database).choose(owed) in owed.legal_moves()
        with pytest.raises(InputError, match="still owed"):
            database.losing_share(owed)


def test_query_ranks_owed_captures_and_solves_what_they_need(tmp_path):
    query = "query", "six", "--position", "W:Wa1,a3,a5:Bb2,c2,e5:X", "--db", tmp_path
    answer = run_json(*query)
    assert (answer["value"], answer["plies"], answer["line"]) == ("win", 1, [answer["best"]])
    assert [move["move"] for move in answer["moves"]] == ["xb2", "xc2", "xe5"]
    assert "White has closed a mill, and is to capture" in run(*query).stdout
    assert run_json(*query, "xc2")["position"] == "B:Wa1,a3,a5:Bb2,e5:H0,0"
    query = "query", "six", "--position", "W:Wa1,a3,a5:Bb2,c2,e5,d4:X", "--db", tmp_path
    run(*advised(run(*query, status=3).message), "--threads", 1)
    assert len(run_json(*query)["moves"]) == 4


def test_an_engine_line_as_moves_may_end_with_a_capture_owed(db):
    answer = run_json("query", "six", *["position", "startpos", "moves", "a1", "b2", "a3", "c2", "a5"], "--db", db)
    assert (answer["best"], answer["plies"]) == ("xb2", 19)
    assert isinstance(parse_position("six", answer["position"], owed=True), OwedCapture)
