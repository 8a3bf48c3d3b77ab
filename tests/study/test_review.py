"""The reasons behind mistakes, the decisive one, and the players' totals."""

import json
import random
import re
from dataclasses import replace

import muehle
from helpers import run, run_json

GAME = '[Variant "six"]\n[White "{}"]\n[Black "{}"]\n\n1. a1 b2 2. a3 c2 3. d2 a5 4. e5 {}\n\n'


def careless_game(database, seed):
    position, moves, rng = muehle.Position.start(database.variant), [], random.Random(seed)
    while len(moves) < 14 and not position.result():
        moves.append(rng.choice(position.legal_moves()))
        position = position.play(moves[-1])
    return muehle.Game(muehle.Position.start(database.variant), tuple(moves))


def lead(position, colour):
    white = position.white.bit_count() + position.white_in_hand - position.black.bit_count() - position.black_in_hand
    return white if colour == "white" else -white


def test_each_mistake_has_the_moves_that_held_and_a_perfect_line_that_makes_its_point(database):
    mistakes = [move for seed in range(3) for move in muehle.analyse(database, careless_game(database, seed)).mistakes]
    assert {mistake.value.outcome for mistake in mistakes} == {"draw", "loss"}
    for mistake in mistakes:
        sign, side = database.probe(mistake.position).sign, mistake.position.turn
        holding = {move for move, after in mistake.position.successors() if database.probe(after).sign == -sign}
        assert set(mistake.held) == holding
        position = mistake.position.play(mistake.move)
        for move in mistake.refutation:
            ranked = database.rank_moves(position)
            assert move in [entry.move for entry in ranked if entry.value == ranked[0].value]
            position = position.play(move)
        if mistake.value.outcome == "loss":
            assert position.result() or lead(position, side) < lead(mistake.position, side)


def test_the_last_mistake_decides_unless_the_game_ended_otherwise(six):
    [game] = muehle.read_games(GAME.format("A", "B", "*"))
    analysis = muehle.analyse(six, game)
    last = analysis.mistakes[-1]
    assert analysis.first_mistake.ply == 2 < last.ply
    assert analysis.decisive_mistake is last
    due = "1/2-1/2" if last.value.outcome == "draw" else "0-1" if last.position.turn == "white" else "1-0"
    for result in ("1-0", "0-1", "1/2-1/2"):
        [ended] = muehle.read_games(GAME.format("A", "B", result))
        assert replace(analysis, game=ended).decisive_mistake is (last if result == due else None)
    unvalued = muehle.AnalysedMove(8, game.end, game.end.legal_moves()[0])
    assert replace(analysis, moves=[*analysis.moves, unvalued]).decisive_mistake is None


def test_several_files_are_reviewed_and_totalled_by_player(db, tmp_path):
    files = [tmp_path / name for name in ("one.pgn", "absent.pgn", "two.pgn")]
    files[0].write_text(GAME.format("Ann", "Bob", "*"))
    files[2].write_text(GAME.format("Bob", "Ann", "*") + GAME.format("?", "Ann", "*"))
    lines = [json.loads(line) for line in run("analyse", *files, "--json", "--db", db, status=2).stdout.splitlines()]
    assert [line["file"] for line in lines] == [str(files[n]) for n in (0, 1, 2, 2)]
    assert [line.get("kind") for line in lines] == [None, "bad-input", None, None]
    by_white, by_black = (sum(m["verdict"] == "mistake" for m in lines[0]["moves"][side::2]) for side in (0, 1))
    players = run_json("analyse", files[0], files[2], "--totals", "--db", db)["players"]
    assert [(p["name"], p["colour"], p["games"], p["moves"], p["mistakes"]) for p in players] == [
        ("Ann", None, 3, 10, by_white + 2 * by_black),
        ("Bob", None, 2, 7, by_white + by_black),
        (None, "white", 1, 4, by_white),
    ]
    assert all(p["wins_given_away"] + p["draws_given_away"] == p["mistakes"] for p in players)
    assert sum(p["decisive_mistakes"] for p in players) == 3


def test_the_text_gives_reasons_and_no_other_move_beside_a_best_one(db):
    text = run("analyse", "-", "--db", db, stdin=GAME.format("Ann", "Bob", "*")).stdout
    assert re.search(r"^1 +White +a1 +draw +best$", text, re.MULTILINE)
    assert "Ply 2, 1... b2? Black turns a draw into a loss.\n  The draw was held by: " in text
    assert "It is punished by: 2. " in text
    assert "The mistake that decided the game is ply" in text
    assert [line.split()[0] for line in text.splitlines()[-3:]] == ["Player", "Ann", "Bob"]
