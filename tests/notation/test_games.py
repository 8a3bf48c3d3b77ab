"""`analyse` and `play`."""

import json
import random

import pytest

import muehle
from helpers import run, run_json
from muehle import Game, InputError, PerfectPlayer, Position, parse_move, play_moves, read_games, write_pgn
from muehle.game.match import Match

GAME = '[Variant "Three Men\'s Morris"]\n[White "A \\"$x_$\\" }"]\n[Black "B"]\n1. a1 c3 2. a3 a2 3. c1 b1 4. a1-b2 *\n'


def spoilt_game(database):
    """A game of the fastest wins, except for one slower move and then one mistake."""
    position, moves, wanted = (
        next(muehle.sample(database, 1, seed=4, min_plies=31, value="win").positions()),
        [],
        [1, 0],
    )
    start = position
    while wanted:
        ranked = database.rank_moves(position)
        worse = [r for r in ranked if r.value != ranked[0].value and (r.value.sign == 1) == wanted[0]]
        choice = worse[0] if ranked[0].value.sign == 1 and worse else ranked[0]
        wanted = wanted[choice is not ranked[0] :]
        moves.append(choice.move)
        position = choice.position
    return muehle.Game(start, tuple(moves))


def test_verdicts_and_the_first_mistake(db, six):
    game = spoilt_game(six)
    report = run_json("analyse", "-", "--db", db, stdin=muehle.write_pgn(game))
    assert (report["variant"], report["position"]) == ("six", str(game.start))
    assert (report["first_mistake"], report["unvalued_plies"]) == (len(game.moves), 0)
    assert [move["verdict"] for move in report["moves"] if move["verdict"] != "best"] == ["slower", "mistake"]
    for ply, (move, after) in enumerate(zip(report["moves"], list(game.positions())[1:], strict=True), 1):
        value = six.probe(after).one_ply_earlier()
        assert (move["ply"], move["value"], move["plies"]) == (ply, value.outcome, value.plies)
    text = run("analyse", "-", "--db", db, stdin=muehle.write_pgn(game)).stdout
    assert f"first mistake is ply {len(game.moves)}" in text
    assert muehle.diagram(list(game.positions())[-2]) in text


def test_annotated_pgn_reads_back_and_a_plot_is_drawn(db, six, tmp_path):
    text = GAME + muehle.write_pgn(spoilt_game(six))
    annotated = run(
        "analyse", "-", "--pgn", "--plot", tmp_path / "g.svg", "--db", db, stdin=text.encode("utf-16")
    ).stdout
    assert "? {" in " ".join(annotated.split())
    for ours, theirs in zip(muehle.read_games(annotated), muehle.read_games(text), strict=True):
        assert (ours.start, ours.moves, ours.tags.get("White")) == (
            theirs.start,
            theirs.moves,
            theirs.tags.get("White"),
        )
    assert '"$x_$"' in (tmp_path / "g.svg").read_text(encoding="utf-8")


def test_with_only_endgames_it_values_what_it_can(db):
    result = run("analyse", "-", "--json", "--db", db, stdin='[FEN "B:Wa1,a4,d2:Bb2,b4:H0,1"] 1... g7 2. d2-a7xg7')
    report = json.loads(result.stdout)
    assert report["moves"][0] == {"ply": 1, "move": "g7", "ends_in": None} | dict.fromkeys(
        ["value", "plies", "quiet_plies", "best", "verdict"]
    )
    assert (report["moves"][1]["plies"], report["unvalued_plies"]) == (1, 1)
    assert result.stderr.count("muehle solve nine --position") == 1


def test_a_bad_game_does_not_cost_the_others(db):
    result = run("analyse", "-", "--json", "--db", db, stdin=GAME.replace("c3", "a1") + GAME, status=2)
    assert [json.loads(line).get("kind") for line in result.stdout.splitlines()] == ["bad-input", None]
    assert "game 1: line 4: Black's move 1 (a1)" in result.stderr
    assert "no game" in run("analyse", "-", stdin="\n", status=2).message
    assert "cannot read" in run("analyse", db / "absent.pgn", status=2).message


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_the_perfect_player_keeps_every_draw_and_every_win(six, seed):
    [start] = muehle.sample(six, 1, seed=seed, value=["win", "draw"][seed % 2]).positions()
    match, player, rng = Match(start), PerfectPlayer(six, seed), random.Random(seed)
    while not match.result() and len(match.moves) < 300:
        ours = match.position.turn == start.turn
        match.play(player.choose(match.position, match.positions) if ours else rng.choice(match.position.legal_moves()))
    final = six.probe(match.position).sign * (1 if match.position.turn == start.turn else -1)
    assert final >= six.probe(start).sign
    assert seed % 2 or (match.result().plies == 0 and len(match.moves) <= six.probe(start).plies)


def test_the_seed_decides_among_equal_moves_and_traps_come_first(six):
    start = Position.start("six")
    moves = [PerfectPlayer(six, seed).choose(start) for seed in (*range(8), 0)]
    assert moves[0] == moves[-1]
    assert len(set(moves)) > 1
    traps = {entry.move: entry.trap for entry in six.rank_moves(start, traps=True)}
    assert min(map(traps.get, moves)) >= 0.97 * max(trap or 0 for trap in traps.values()) > 0


def test_a_sitting(tmp_path):
    record = tmp_path / "games.pgn"
    record.write_text("1. d6 *")
    lines = ["undo", "zz", "b2", "hint", "moves", "c2", "undo", "a5", "a1", "c4xb2", "c4", f"save {record}", "quit"]
    start = "W:Wa1,a3:Bb2,c4:H1,1"
    muehle.solve("six", tmp_path, position=start)
    text = run("play", "six", "--position", start, "--seed", 1, "--db", tmp_path, stdin="\n".join(lines)).stdout
    for said in ("no move to take back", "is not a move", "b2 is occupied by Black", "Best: a5x", "Black plays"):
        assert said in text
    assert "Take which stone (b2 c4" in text
    assert text.count("not one of the stones") == 2
    assert "Game over: White has won" in text
    earlier, saved = muehle.read_games(record.read_text())
    assert (len(earlier.moves), str(saved.start), str(saved.moves[0]), saved.tags["Result"]) == (
        1,
        start,
        "a5xc4",
        "1-0",
    )


def test_playing_black_and_the_end_of_input(db, tmp_path):
    text = run("play", "three", "--colour", "black", "--save", tmp_path / "g.pgn", "--db", db, stdin="").stdout
    assert "White plays" in text
    assert len(muehle.read_games((tmp_path / "g.pgn").read_text())[0].moves) == 1


def test_the_third_repetition_is_a_draw():
    match = Match(muehle.parse_position("nine", "W:Wa1,c3,e5,g7:Bb2,d6,f2,g4"))
    for text in ["a1-a4", "b2-b4", "a4-a1", "b4-b2"] * 2:
        assert match.result() is None
        match.play(muehle.parse_move(match.position, text))
    assert match.result() == muehle.Value("draw")


@pytest.mark.parametrize("name", ["muehle", "12", "twelve", "Rota", "standard_9mm", "Custom"])
def test_a_game_of_a_users_variant_never_reads_back_as_a_built_in_one(tmp_path, name):
    (path := tmp_path / "own.toml").write_text(f'name = "{name}"\nextends = "nine"\n[rules]\nflying = false')
    start = Position.start(path)
    text = write_pgn(game := Game(start, (parse_move(start, "d6"),)))
    with pytest.raises(InputError, match="give that as --variant"):
        read_games(text)
    assert read_games(text, path)[0].end == play_moves(start, text) == game.end


def test_a_game_that_is_cut_short_is_written_so_whatever_the_case_of_its_tag():
    game = muehle.Game(muehle.Position.start("six"), tags={"cutshort": "a slip", "Result": "1-0"})
    written = muehle.write_pgn(game)
    assert written.lower().count("cutshort") == 1
    assert '[CutShort "a slip"]' in written
    assert "1-0" not in written
