"""Training games: the coach, drills, starting lines, resigning and offering a draw."""

import pytest

import muehle
from helpers import run


def test_the_coach_explains_and_takes_back_only_if_asked(db, tmp_path):
    typed = "b2\nwhy\nyes\nb2\nno\ndraw\nresign\nquit\n"
    text = run("play", "six", "a1", "--coach", "--save", tmp_path / "g.pgn", "--db", db, stdin=typed).stdout
    assert text.count("Coach: b2 throws away the draw") == 2
    assert text.count("It is punished by: 2. ") == text.count("It is taken back") == text.count("White plays") == 1
    assert "declines the draw" in text
    [game] = muehle.read_games((tmp_path / "g.pgn").read_text())
    assert ([str(move) for move in game.moves[:2]], game.tags["Black"], game.tags["Result"]) == (
        ["a1", "b2"],
        "You",
        "1-0",
    )
    assert "Coach" not in run("play", "six", "a1", "--level", 1, "--db", db, stdin="b2\n").stdout


def test_taking_back_stops_at_the_starting_line_and_reopens_a_game(six):
    [line] = muehle.read_games("a1 a3", "six")
    game = muehle.TrainingGame(six, line, seed=0)
    assert game.reply() is None
    game.play(six.rank_moves(line.end)[0].move)
    with pytest.raises(muehle.InputError, match="not your turn"):
        game.play("e5")
    assert game.reply() == game.game.moves[3]
    assert game.offer_draw()
    assert game.ending == muehle.Ending("1/2-1/2", "agreement")
    with pytest.raises(muehle.InputError, match="over"):
        game.resign()
    game.take_back()
    assert (game.ending, len(game.game.moves)) == (None, 4)
    game.take_back()
    assert game.position == line.end
    with pytest.raises(muehle.InputError, match="no move to take back"):
        game.take_back()


def test_the_coach_sees_a_win_thrown_away_by_repetition(six):
    def shuffles(start):
        """Four moves that lead back to `start`."""
        for first, middle in start.successors():
            for second, _ in middle.successors():
                back = [muehle.Move(source=move.target, target=move.source) for move in (first, second)]
                try:
                    if muehle.Game(start, (first, second, *back)).end == start:
                        yield first, second, *back
                except muehle.InputError:
                    continue

    lost = muehle.sample(six, 20, seed=0, tables=["4-4"], value="loss", min_plies=8).positions()
    start, cycle = next((start, cycle) for start in lost for cycle in shuffles(start))
    game = muehle.TrainingGame(six, muehle.Game(start, (cycle * 2)[:-1]))
    assert muehle.analyse(six, muehle.Game(start, cycle)).moves[-1].value.outcome == "win"
    judged = game.judge(cycle[-1])
    assert judged.value.outcome == "draw"
    assert cycle[-1] not in judged.held
    assert (judged.verdict == "mistake") == (sum(m.value.sign > 0 for m in six.rank_moves(game.position)) > 1)
    game.play(cycle[-1])
    assert game.ending == muehle.Ending("1/2-1/2", "repetition")


@pytest.mark.parametrize("goal", ["win", "draw"])
def test_a_drill_can_be_failed_and_perfect_play_passes_it(database, goal):
    start = muehle.drill_position(database, "5v5", goal, colour="black", seed=1)
    assert (start.turn, muehle.Sector.of(start.sides), database.probe(start).outcome) == ("black", (5, 5, 0, 0), goal)
    assert database.rank_moves(start)[-1].value.outcome != goal
    game, pupil = muehle.TrainingGame(database, start, goal=goal, seed=0), muehle.PerfectPlayer(database, 0)
    game.resign()
    assert game.reached_goal is False
    game.take_back()
    while not game.ending:
        assert game.reached_goal is None
        if goal == "draw" and game.offer_draw():
            assert len(game.game.moves) == 30
            break
        game.play(pupil.choose(game.position))
        game.reply()
    assert game.reached_goal


def test_drills_at_the_prompt(db):
    text = run("play", "six", "--drill", "5v5", "--goal", "draw", "--db", db, stdin="draw\nresign\n").stdout
    assert "Moves still to hold: 15" in text
    assert "not passed" in text
    for options, said in [
        (["--drill", "3v6", "--goal", "draw"], "no position"),
        (["--drill", "7 gegen 7"], "a side has 3 to 6"),
        (["--drill", "many"], "'many' gives no numbers of stones"),
        (["--drill", "5v5", "a1"], "no MOVES"),
        (["--goal", "win"], "--drill"),
    ]:
        assert said in run("play", "six", *options, "--db", db, status=2).message


def test_the_coach_sees_that_the_opponent_can_repeat_for_the_third_time(six):
    start, there_and_back = muehle.parse_position("six", "W:Wa1,a3,c5,e1:Bb2,d4,d2"), "e1-e3 d4-c4 e3-e1 c4-d4"
    [line] = muehle.read_games(f"{start}\n{there_and_back} e1-e3 d4-c4", "six")
    assert six.probe(line.end.play("e3-e1")).outcome == "loss"
    judged = muehle.TrainingGame(six, line).judge("e3-e1")
    assert (judged.verdict, judged.value.outcome, *map(str, judged.refutation)) == ("mistake", "draw", "c4-d4")
    losing = line.end.play("e3-e1")
    assert str(muehle.PerfectPlayer(six).choose(losing, [*line.positions(), losing])) == "c4-d4"
