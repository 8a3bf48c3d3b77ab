"""Input that could pass for something else is read rightly, or refused with its cause."""

import pytest

import muehle
from helpers import run

STONES = "White: d6, d2, a4\nBlack: f4, b4, g7\nWhite to move"


def both_readings(text, variant="nine"):
    """Return the ways to read a text as a position, and as a game record."""
    return lambda: muehle.parse_position(variant, text), lambda: muehle.read_games(text, variant)[0].end


@pytest.mark.parametrize(
    "text",
    [
        f"{STONES}\nIn hand: White 6, Black 6",
        f"Stones in hand: Black 6, White 6.\n{STONES}",
        "Weiß: d6 d2 a4\nSchwarz: f4 b4 g7\nWeiß am Zug. Noch zu setzen: Weiß 6, Schwarz 6.",
        "Hell: d6 d2 a4\nDunkel: f4 b4 g7\nIn der Hand: Hell 6, Dunkel 6\nHell am Zug",
    ],
)
def test_a_diagram_has_its_stones_in_hand(text):
    assert [str(read()) for read in both_readings(text)] == ["W:Wa4,d2,d6:Bb4,f4,g7:H6,6"] * 2


@pytest.mark.parametrize(
    "line",
    ["In hand: 6 each", "Both sides have six stones to place", "In hand: White 6", "Reserve: 6/6", "Vorrat: je 6"],
)
def test_a_line_about_the_hands_is_never_passed_over(line):
    for text in (f"{STONES}\n{line}", f"{line}\n{STONES}", f"W:Wa4,d2,d6:Bb4,f4,g7\n{line}"):
        for read in both_readings(text):
            with pytest.raises(muehle.InputError):
                read()


def test_moves_behind_a_position_are_not_passed_over():
    with pytest.raises(muehle.InputError, match="could change its value"):
        muehle.parse_position("nine", "********/********/******** w p p 0 9 0 9 0 0 0 1 d6 f4")


@pytest.mark.parametrize("names", [("Rot", "Blau"), ("Red", "Black"), ("Anna", "Bernd")])
def test_sides_that_do_not_say_who_began_are_refused(names):
    for read in both_readings("{0}: a4, c4, g4\n{1}: c3, d7, e5, g1\n{1} am Zug".format(*names)):
        with pytest.raises(muehle.InputError, match="who moved first"):
            read()


@pytest.mark.parametrize("moves", ["1. a7a4 d5d6", "A7A4, D5D6", "7a4a 5d6d", "Moves: a7a4 d5d6"])
def test_a_slide_needs_no_dash(moves):
    [game] = muehle.read_games(f"W:Wa1,a7,b2,b6,d1,d7,g4:Bc5,d5,e4,f2\n{moves}")
    assert list(map(str, game.moves)) == ["a7-a4", "d5-d6"]


@pytest.mark.parametrize(
    ("text", "numbering", "moves"),
    [
        ("E1 E2 A4 R3", None, "a7 d7 f4 e5"),
        ("e1 r1 e2 r2 e3xr1", None, "a7 c5 d7 d5 g7xc5"),
        ("A4 A7", "morabaraba", "f4 b2"),
        ("a4 a7", None, "a4 a7"),
        ("A4 D7", None, "a4 d7"),
        ("E3 A1 E4 A4 E5xA1", "morabaraba", "g7 b6 g4 f4 g1xb6"),
    ],
)
def test_morabarabas_own_names(text, numbering, moves):
    [game] = muehle.read_games(text, "morabaraba", numbering=numbering)
    assert " ".join(map(str, game.moves)) == moves


def test_names_that_are_legal_both_ways_are_ambiguous_only_in_morabaraba():
    with pytest.raises(muehle.InputError, match="ambiguous"):
        muehle.read_games("1. A4 A7", "morabaraba")
    assert list(map(str, muehle.read_games("1. A4 A7", "nine")[0].moves)) == ["a4", "a7"]
    diagram = "White: A1, A4, {}\nBlack: A7, E3, E4\nWhite to move"
    assert str(muehle.parse_position("morabaraba", diagram.format("R1"))) == "W:Wb6,c5,f4:Bb2,g4,g7:H0,0"
    with pytest.raises(muehle.InputError, match="own names or ours"):
        muehle.parse_position("morabaraba", diagram.format("E5"))


def test_a_game_under_other_rules_is_judged_only_on_request(db):
    record = "MayFly = false\n1. d6 f4"
    assert "contradicts the rules of nine" in run("analyse", "-", "--db", db, stdin=record, status=2).message
    assert "contradicts the rules" in run("analyse", "-", "--variant", "nine", "--db", db, stdin=record).stderr


def test_sanmill_can_import_the_tags():
    tags = {"Site": "PlayOK", "Weiß": "Anna", "Größe": "1", "Год": "2", "Café": "3", "_x": "4"}
    lines = muehle.write_pgn(muehle.Game(muehle.Position.start("nine"), (), tags)).splitlines()
    assert lines[:6] == [
        '[Site "playok.com"]',
        '[Weiss "Anna"]',
        '[Groesse "1"]',
        '[u0413u043eu0434 "2"]',
        '[Cafe "3"]',
        '[Tag_x "4"]',
    ]


@pytest.mark.parametrize("rest", ["1. a3 c2 4. e1 d4", "1. a1-a3 c2"])
def test_a_move_number_that_is_mistyped_as_1_cuts_the_game_short(rest):
    [game] = muehle.read_games(f"1. a1 b2\n2. c5 e5\n{rest}", "six", partial=True)
    assert (len(game.moves), str(game.error)) == (
        4,
        "line 3: the move number is 1 where 3 is due, and no new game begins here.",
    )
    assert len(muehle.read_games("1. a1 b2\n2. c5 e5\n1. a3 c2 2. e1", "six")) == 2


def test_a_game_that_is_cut_short_stays_so_in_its_pgn():
    [game] = muehle.read_games("1. a1 b2 2. a1 1-0", "six", partial=True)
    [again] = muehle.read_games(pgn := muehle.write_pgn(game), partial=True)
    assert str(game.error) in str(again.error)
    assert muehle.write_pgn(again) == pgn
    assert "1-0" not in pgn
