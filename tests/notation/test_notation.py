"""Positions, moves and games: whatever is printed is read back, and no text gives a traceback."""

import random
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import muehle
from muehle import Game, InputError, Position, parse_move, parse_position, play_moves, read_games, write_pgn
from muehle.notation.tokens import MAX_NESTING
from strategies import games, positions

NEAR_TEXT = st.text('WBHwbh:,abcdgx0123456789-–×.(){}[]"/*O@; \n?!$') | st.text()


@given(positions())
def test_a_printed_position_reads_back(position):
    assert parse_position(position.variant, str(position)) == position
    assert parse_position(position.variant, f' "{str(position).swapcase().replace(",", " , ")}"\r\n') == position
    if len(position.variant.board.points) == 24:
        assert parse_position(position.variant, muehle.to_fen(position)) == position


@given(positions())
def test_a_printed_move_reads_back(position):
    for move in position.legal_moves()[::3]:
        assert parse_move(position, str(move)) == move
        assert parse_move(position, str(move).upper().replace("-", " – ").replace("X", " × ")) == move


@given(games(), st.text())
def test_a_written_game_reads_back(game, name):
    name = "".join(filter(str.isprintable, name))
    [read] = read_games(write_pgn(Game(game.start, game.moves, {"White": name})))
    assert (read.start, read.moves, read.tags["White"]) == (game.start, game.moves, name)


@given(NEAR_TEXT, st.sampled_from(["three", "nine"]))
def test_any_text_is_read_or_refused(text, variant):
    start = Position.start(variant)
    for read in (
        lambda: parse_position(variant, text),
        lambda: parse_position(variant, "W:W" + text),
        lambda: parse_position(variant, "********/********/*******O " + text),
        lambda: parse_move(start, text),
        lambda: play_moves(start, text),
        lambda: read_games(text),
    ):
        with suppress(InputError):
            assert isinstance(read(), Position | muehle.Move | list)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("W:Wa1,a2,a4:Bb2,d2,f4", "'a2' is not a point of nine"),
        ("W:Wa1,a1,a4:Bb2,d2,f4", "a1 is given twice"),
        ("W:Wa1,a4,b2:Bb2,d2,f4", "b2 is used by both"),
        ("W:Wa1:Bb2:H9,8", "White has 10 stones"),
        ("W:Wa1,a4,d1:Bb2", "Black is not to move and has fewer than three"),
        ("W:W:B:H9", "stones in hand"),
        ("a1,a4", "not a position"),
        ("*X*OOO*@/*O*@O@*X/*O*@@@O@ b p p 7 4 7 4 0 1 9", "banned point"),
        ("OOO*****/@@@*****/******** w m r 3 0 3 0 0 0 1", "capture is still owed"),
        ("OOO*O***/@@@*****/******** w m s 3 0 4 0 0 0 1", "Black's counts first"),
        ("MFEN/1.0 mill24-state-v1", "MFEN"),
        ("W:W" + " " * 5000, "at most 4096"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_position("nine", text)


def test_sanmill_fen():
    fen = "********/********/*******O b p p 1 8 0 9 0 0 0 0 0 0 0 0 1"
    assert muehle.to_fen(play_moves(Position.start("nine"), "a7")) == fen


@pytest.mark.parametrize(
    ("position", "text", "message"),
    [
        ("W:W:B:H9,9", "d6 f4 d6", r"^White's move 2 \(d6\): d6 is occupied by White. Legal moves: a1, a4"),
        ("W:W:B:H9,9", "d6 f4 d6-d5", "must place all stones"),
        ("W:Wf2,a1,a4,g7:Bd2,b4,c5", "f2-d2", "d2 is occupied by Black. Legal moves from f2: f2-f4"),
        ("W:Wf2,a1,a4,g7:Bd2,b4,c5", "f2-f6", "f2 is not next to f6"),
        ("W:Wf2,a1,a4,g7:Bd2,b4,c5", "d2-d1", "White has no stone on d2"),
        ("W:Wf2,a1,a4,g7:Bd2,b4,c5", "d1", "no stone left to place"),
        ("W:Wa1,a4:Bb2,d2:H7,7", "a7", "must capture. Choose from a7xb2, a7xd2"),
        ("W:Wa1,a4:Bb2,d2,f2,g7:H5,5", "a7xb2", "b2 stands in a mill and is safe"),
        ("W:Wa1,a4:Bb2,d2:H7,7", "d7xb2", "d7 captures nothing"),
        ("W:Wa1,a4:Bb2,d2,f4", "a1-d1", "already over"),
        ("W:W:B:H9,9", "d6 hello", "'hello' is not a move"),
        ("W:W:B:H9,9", "1. d6 f4 1. d2 b4", "more than one game"),
    ],
)
def test_an_illegal_move_gets_its_number_and_reason(position, text, message):
    with pytest.raises(InputError, match=message):
        play_moves(parse_position("nine", position), text)


@pytest.mark.parametrize(
    "text",
    [
        "a1 b2 a4 d2 a7xb2",
        "A1,B2,A4,D2,A7×B2",
        "a1;b2;a4;d2;a7 x b2",
        " 1.    a1    b2\r\n 2.    a4    d2\r\n 3.    a7 xb2",
        "1.a1 1... b2 2) a4 d2 3: a7xb2 *",
        "1\ta1\tb2\n2\ta4\td2\n3\ta7xb2",
        '[Event "x"]\n1. a1 {a (note} b2?! (1... c4? {} (1... c3) 2. d2) 2. a4 $1 d2 ; g7\n3. a7xb2! 1-0',
        "1) 22 19 2) 10 20 3) 1x19",
        "1. a1 2. b2 3. a4 4. d2 5. a7xb2",
        '[Event "x"]\n1. a1 b2; 2. a4 d2; 3. a7xb2',
        '[Site "PlayOK"]\n1. 22 19 2.\n10 20 3. 1x19 1-0',
        "1. (3,6) (2,6) 2. (3,7) (2,5) 3. (3,8)-(2,6)",
        "1. (3,6) (2,6) 2. (3,7) (2,5) 3. (3,8) -(2,6)",
    ],
)
def test_every_form_of_record_gives_the_same_game(text):
    [game] = read_games(text)
    assert str(game.end) == "B:Wa1,a4,a7:Bd2:H6,7"


@pytest.mark.parametrize("slide", ["d6-d5xb2", "d6 — d5 xb2", "5-8x19", "(2,1)->(1,1)-(2,6)", "(2,1) -> (1,1) -(2,6)"])
def test_every_form_of_a_capturing_slide(slide):
    [game] = read_games(f'[FEN "W:Wc5,e5,d6,a1:Bb2,d2,f4,g7"]\n1. {slide}')
    assert str(game.moves[0]) == "d6-d5xb2"


def test_several_games_and_their_variants():
    text = '[Variant "Morabaraba"]\n1. a1 *\n[Variant "Twelve Men\'s Morris"]\n1. a4\n\n[Event "?"]\n1. a7 d7\n1. g7 d7'
    found = [(game.start.variant.name, str(game.moves[0])) for game in read_games(text)]
    assert found == [("morabaraba-draw", "a1"), ("morabaraba", "a4"), ("nine", "a7"), ("nine", "g7")]


def test_a_game_inherits_nothing_from_the_one_before():
    first, second, third = read_games(b'[Event "a"] [Variant "Lasker Morris"]\n[Event "b"] 1. d6\n\n1. f4 d2')
    assert (first.start.variant.name, second.start.variant.name, len(third.moves)) == ("lasker", "nine", 2)


def test_positions_take_numpy_integers_and_text():
    position = Position("six", np.uint32(3), np.int64(8), np.uint8(4), 5, "black")
    assert position.play("e5") == play_moves(position, ["e5"]) == parse_position("six", "W:Wa1,a3:Bb2,e5:H4,4")
    with pytest.raises(InputError, match="must be an integer"):
        Position("six", 3, 8, 1.5, 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. a1 {open", "comment that never ends"),
        ("1. a1 (b2", "variation that never ends"),
        ("1. a1 ) b2", "closes no variation"),
        ("(" * (MAX_NESTING + 1), "nest more than"),
        ("a1 " * 30000, "more than 10,000 plies"),
        ('[Variant "../x.toml"] 1. a1', "names no built-in variant"),
        ("d6 4 d2", "4 is neither a move nor a move number"),
        ("1. d6 f4 2. 4 b4", "4 is neither a move nor a move number"),
        ("1. d6 f4 2. d2 3. b4 g7", "number 3 does not fit"),
        ("1. d6 2. f4 d2 3. b4", "number 3 does not fit"),
        ("1. d6 f4 2. d2 b4 4. g7", "number 4 does not fit"),
        ("5, 13, 10.", "number 10 does not fit"),
        ("1. 5 13 2. 100 10", "100 is not one of PlayOK's points"),
        ("1 5 13\n2 10 11", "could count the turns"),
        ("(2,1) (4,1) (2,3)", r"'\(4,1\)' is not a move"),
        ('[Event "a"]\n1. d6 {open\n[Event "b"]\n1. a1 {x} b2', "comment that never ends"),
        ("1. 25", "not one of PlayOK's points"),
        ("1. a1 d1 2. b2 d2 3. c3xd1", "read as nine. With --variant morabaraba, its moves are legal"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_games(text)


@pytest.mark.parametrize("name", muehle.BUILT_IN)
def test_a_diagram_shows_every_point(name):
    variant = muehle.load_variant(name)
    white, black = random.Random(0).sample(list(variant.board.bit.values()), 2)
    drawing = muehle.diagram(Position(variant, white, black, 2, 2))
    assert drawing.isascii()
    assert [drawing.count(mark) for mark in "WBo"] == [1, 1, len(variant.board.points) - 2]
    assert ("/" in drawing) == (name in ("round", "three", "morabaraba", "morabaraba-draw"))
