"""Games as people save them: all that is legal is read, and nothing is skipped or guessed without a word."""

import csv
import json
import random
from pathlib import Path

import pyspiel
import pytest

import muehle
from helpers import run, run_json
from muehle import Game, InputError, Position, read_games, write_pgn

INPUTS = Path(__file__).parent / "inputs"
CASES = [row for row in csv.DictReader((INPUTS / "cases.csv").read_text().splitlines()) if row["kind"] == "game"]
MOVES = "b4 d2 b6 f4 b2xd2 d2"
NUMBERED = "1. b4 d2\n2. b6 f4\n3. b2xd2 d2"


def moves_of(game):
    return " ".join(map(str, game.moves))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_saved_files(case, tmp_path):
    report = run_json("analyse", INPUTS / case["file"], "--db", tmp_path)
    assert " ".join(move["move"] for move in report["moves"]) == case["expected"]


@pytest.mark.parametrize(
    "text",
    [
        *(NUMBERED.replace("x", before) for before in ("?!x", " $1 x", " {good}\nx", "/x", " / x", " (3. g7) x")),
        f"```text\n{NUMBERED}\n```\n",
        f"`{MOVES}`",
        f"---\n> {NUMBERED}\n---".replace("\n2", "\n> 2"),
        f"White: Anna\nSchwarz = Bernd\nDatum: 11.03.2024\n{NUMBERED}",
        "moves b4 d2 b6 f4 b2 xd2 d2",
        f"Position: W:W:B:H9,9\nMoves: {MOVES}",
        "position fen ********/********/******** w p p 0 9 0 9 0 0 1 moves b4 d2 b6 f4 b2 xd2 d2",
        "********/********/******** w p p 0 9 0 9 0 0 1\n" + NUMBERED,
        "1\tPlace to b4\tPlace to d2\n2\tPlace to b6\tPlace to f4\n3\tPlace to b2, take d2\tPlace to d2",
    ],
)
def test_forms_that_need_no_notice(text):
    [game] = read_games(text)
    assert (moves_of(game), game.notices) == (MOVES, ())


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (f"Why did I lose (again)?\n{NUMBERED}", "line 1: 'Why did I lose (again)?' was taken for a remark"),
        (f"Here is my game: {MOVES}", "'Here is my game:'"),
        (f"I played 1. {MOVES}", "'I played'"),
        (f"{NUMBERED} and then I lost", "line 3: 'and then I lost'"),
        (f"{NUMBERED} 1-0 Zeit", "'Zeit'"),
        (f"{NUMBERED}\nI think d6 was better.", "line 4: 'I think d6 was better.'"),
        (f"{NUMBERED}\nd6 was better", "'d6 was better'"),
        (f"12. März 2024\n{NUMBERED}", "'12. März 2024'"),
        (f"Aufgabe 3\n{NUMBERED}", "'Aufgabe 3'"),
        (f"11.03.2024\n{NUMBERED}", "'11.03.2024'"),
        (f"2024-03-11\n{NUMBERED}", "'2024-03-11'"),
        (f"**Anna - Bernd 1:0**\n{NUMBERED}", "Anna - Bernd"),
        (f"这是我的棋局\n{NUMBERED}", "这是我的棋局"),
        (f"https://example.org/7\n{NUMBERED}", "example.org"),
        (f'[Variant "Custom"]\n{NUMBERED}', "does not say which rules differ, so nine was used"),
        (f'[Variant "morabaraba"]\n{NUMBERED}', "read as morabaraba-draw"),
        (f'[Variant "twelve_mens_morris"]\n{NUMBERED}', "read as morabaraba:"),
        (f'[Event "x"]\n{NUMBERED}; d6 g7', "'; d6 g7' was skipped"),
        (f'[Result "0-1"]\n{NUMBERED} 1-0', "the result 1-0 was skipped"),
        (f"7. {MOVES}", "begins at move 7"),
        (f"1... {MOVES}", "read as White's"),
        (f"{NUMBERED}\n4. d6 g7\n5. f6", "line 5: the last move (f6) closes a mill"),
    ],
)
def test_what_is_skipped_or_guessed_gets_a_notice(text, notice):
    [game] = read_games(text)
    assert moves_of(game).removesuffix(" d6 g7" * ("5." in text)) == MOVES
    [said] = game.notices
    assert notice in said


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        *(
            (ending, "1-0")
            for ending in ("1:0", "1 : 0", "Schwarz gibt auf", "resign 1-0", "Aufgabe 1:0", "\nResult: 1:0")
        ),
        *((ending, "0-1") for ending in ("0:1", "4. White resigns", "\n\nBlack wins.", "0–1 (time)")),
        *((ending, "1/2-1/2") for ending in ("½:½", "½-½", "0,5:0,5", "Remis", "draw")),
        *((ending, "*") for ending in ("aufgegeben", "4. resign")),
    ],
)
def test_results(ending, result):
    games = read_games(f"{NUMBERED} {ending}\n{NUMBERED}")
    assert [(moves_of(game), game.notices) for game in games] == [(MOVES, ())] * 2
    assert write_pgn(games[0]).split()[-1] == result
    assert not games[1].tags


@pytest.mark.parametrize("divider", ["***", "-----", "```\n\n```"])
def test_a_divider_parts_games_unless_their_numbers_go_on(divider):
    assert list(map(moves_of, read_games(f"b4 d2\n{divider}\nb6 f4"))) == ["b4 d2", "b6 f4"]
    assert list(map(moves_of, read_games(f"1. b4 d2\n{divider}\n2. b6 f4"))) == ["b4 d2 b6 f4"]


def test_each_game_keeps_its_own_heading():
    text = f"Variant: Lasker\nWhite: A\n{NUMBERED} well played indeed\n\nGame 2\nWhite: B\n{NUMBERED}\nNote: close"
    first, second = read_games(text)
    assert (first.start.variant.name, first.tags["White"], len(first.notices)) == ("lasker", "A", 1)
    assert (second.start.variant.name, second.tags) == ("nine", {"White": "B", "Note": "close"})
    assert "Game 2" in second.notices[0]


@pytest.mark.parametrize(
    ("text", "legal", "error"),
    [
        ((INPUTS / "illegal-fourth-move.txt").read_text(), 6, r"line 4: White's move 4 \(b4\): b4 is occupied"),
        ("1. b4\n2. d2\n3. b6\n4. b6", 3, r"line 4: Black's move 4 \(b6\)"),
        ('[FEN "B:Wa1:B:H8,9"]\n17... d6\n18. g7 g7', 2, r"line 3: Black's move 18 \(g7\)"),
        ("1. b4 d2 2. b6 f4 3. b2 g7", 4, r"White's move 3 \(b2\): b2 closes a mill and must capture"),
        *((NUMBERED.replace("xd2", two), 4, "double capture") for two in ("xd2xf4", " xd2 xf4", "xd2!xf4")),
        ("1. b4 d2\n2. b6 ff4\n3. g7", 3, "line 2: 'ff4' is not a move"),
        ("b4 d2\nbb6 f4\ng7", 2, "line 2: 'bb6' is not a move"),
        ("1. b4 d2\n2. oops", 2, "line 2: '2. oops' is not a move"),
        ("1. b4 d2\nhere I thought\n2. b6", 2, "line 2: 'here I thought' is not a move. Between moves"),
        ("1. b4 d2\n2. b6\n3. g7 f4", 2, "line 3: the number 3 does not fit"),
        ("1. b4 d2 *\n2. b6 f4", 2, "line 2: the moves go on after the result"),
        ("1. b4 b4 2. b6 ff4", 1, "Black's move 1"),
        ('[FEN "W:W:B:H9,9]\n1. b4', 0, "line 1: .* is not a move"),
        ("no game here", 0, "'no game here' is not a move"),
    ],
)
def test_a_record_that_goes_wrong_keeps_its_legal_plies(text, legal, error):
    [game] = read_games(text, partial=True)
    assert len(game.moves) == legal
    with pytest.raises(InputError, match=error) as raised:
        read_games(text)
    assert str(raised.value) == f"game 1: {game.error}"


def test_analyse_gives_the_legal_plies_with_a_notice_or_an_error(db):
    text = "1. a1 b2 2. a3 c2 3. a5\n1. a1 b2 2. a1"
    result = run("analyse", "-", "--variant", "six", "--json", "--db", db, stdin=text, status=2)
    unfinished, wrong = map(json.loads, result.stdout.splitlines())
    assert (len(unfinished["moves"]), unfinished["first_mistake"], "error" in unfinished) == (4, 2, False)
    assert f"Notice: standard input, game 1: {unfinished['notices'][0]}" in result.stderr
    assert (len(wrong["moves"]), wrong["first_mistake"], wrong["kind"]) == (2, 2, "bad-input")
    assert f"Error: {wrong['error']}" in result.stderr
    table = run("analyse", "-", "--variant", "six", "--db", db, stdin=text, status=2).stdout
    assert table.count("The first mistake is ply 2") == 2


@pytest.mark.parametrize("form", ['[FEN "{}"]\n[SetUp "1"]\n', '[FEN "{}"] *', "{}", "Position: {}"])
def test_a_record_that_is_only_a_position_gives_its_value(db, tmp_path, form):
    arguments, text = ("analyse", "-", "--variant", "six", "--db"), form.format("W:Wa1,a3:Bb2,c2:H4,4")
    report = run_json(*arguments, db, stdin=text)
    assert (report["value"], report["plies"], report["moves"]) == ("win", 19, [])
    assert "White wins in 19 plies." in run(*arguments, db, stdin=text).stdout
    assert '[Value "White wins in 19 plies"]' in run(*arguments, db, "--pgn", stdin=text).stdout
    assert "1 position has no value" in run(*arguments, tmp_path, stdin=text).stderr


def test_a_game_may_start_with_a_capture_owed(six):
    [game] = read_games("W:Wa1,a3,a5:Bb2,c2:H3,4:X moves xc2 e5", "six")
    assert muehle.analyse(six, game).moves[0].verdict == "slower"
    assert read_games(write_pgn(game))[0].end == game.end


def test_a_full_board_ends_the_game_without_a_table(tmp_path):
    path = INPUTS / "full-board.txt"
    assert run_json("query", "morabaraba", path.read_text(), "--db", tmp_path)["plies"] == 0
    assert "Game over: Black has won." in run("analyse", path, "--variant", "12", "--db", tmp_path).stdout


def test_numbers_that_are_legal_both_ways_name_the_other_reading(tmp_path):
    path = INPUTS / "numbers-ambiguous.txt"
    [game] = read_games(path.read_text())
    assert moves_of(game) == "b6 e4 b2 a4"
    assert "--numbering openspiel" in game.notices[0]
    report = run_json("analyse", path, "--numbering", "openspiel", "--db", tmp_path)
    assert ([move["move"] for move in report["moves"]], "notices" in report) == (["d6", "f4", "d2", "b4"], False)
    assert "--numbering openspiel" in run("query", "nine", "4, 13", "--db", tmp_path, status=3).stderr
    assert str(muehle.play_moves(game.start, [4, 13], numbering="openspiel")) == "W:Wd6:Bf4:H8,8"
    assert not any(read_games(text)[0].notices for text in ("1. 4 13", '[Site "PlayOK"] 4 13'))


@pytest.mark.parametrize("seed", range(5))
def test_a_history_of_openspiel_gives_its_game(seed):
    state, rng = pyspiel.load_game("nine_mens_morris").new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
    [game] = read_games(str(state.history()))
    assert "read as OpenSpiel's" in game.notices[0]
    assert len(game.moves) + sum(bool(move.capture) for move in game.moves) == len(state.history())
    board = str(state).split("Current")[0]
    assert (board.count("W"), board.count("B")) == (game.end.white.bit_count(), game.end.black.bit_count())


def test_tags_in_any_script_survive(tmp_path):
    tags = {
        "Spieler_ä": "x",
        "Spieler_ö": "y",
        "白方": "李\u3000明",
        "खिलाड़ी": "²",
        "Name": "\U0001f469\u200d\U0001f52c",
    }
    text = "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + "1. d6 f4"
    [game] = read_games(run("analyse", "-", "--pgn", "--db", tmp_path, stdin=text).stdout_bytes)
    assert list(game.tags.values())[:5] == list(tags.values())
    assert all(map(str.isascii, game.tags))
    [game] = read_games(write_pgn(Game(Position.start("nine"), tags={"a b": "1", "a]b": "2", "a\nb": "3"})))
    assert list(game.tags.values())[:3] == ["1", "2", "3"]


def test_what_pgn_output_or_a_chosen_variant_leaves_out_is_said(tmp_path):
    text = '[Variant "Lasker Morris"]\n1. d6 {mine} f4'
    said = run("analyse", "-", "--pgn", "--variant", "nine", "--db", tmp_path, stdin=text).stderr
    assert "comments and variations are not carried over" in said
    assert "the Variant tag says 'Lasker Morris', but the game is read as nine" in said
