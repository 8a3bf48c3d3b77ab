"""Asking, playing, analysing and comparing under a move limit and house rules."""

import random
from dataclasses import replace

import pytest

import muehle
from helpers import run, run_json, save_variant

LIMIT = 12


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("limited")
    muehle.solve(muehle.load_variant("five", limit=LIMIT), root)
    rules = 'double_mill = "two"\ncapture = "optional"\nblocked = "pass"\nstones = 5'
    muehle.solve(save_variant(root, f'name = "house"\nextends = "seven"\n[rules]\n{rules}'), root, up_to=5)
    return root


@pytest.fixture(scope="module")
def limited(root):
    with muehle.open_database(f"five-limit{LIMIT}", root) as database:
        yield database


def slow_wins(limited, count=20):
    return list(muehle.sample(limited, count, seed=0, value="win", min_plies=6).positions())


def at_the_last_moment(limited, position):
    return replace(position, quiet_count=LIMIT - 1 - limited.probe(position).quiet_plies)


def play_out(position, players):
    while not position.result():
        position = position.play(players[position.turn](position))
    return position


def test_the_player_wins_in_time_and_holds_out_where_it_can(limited):
    player, rng = muehle.PerfectPlayer(limited, seed=0), random.Random(0)
    for won in (at_the_last_moment(limited, position) for position in slow_wins(limited)):
        for defender in (player.choose, lambda position: rng.choice(position.legal_moves())):
            end = play_out(won, dict.fromkeys(("white", "black"), defender) | {won.turn: player.choose})
            assert (end.result().outcome, end.turn != won.turn) == ("loss", True)
        too_late = replace(won, quiet_count=won.quiet_count + 1)
        assert limited.probe(too_late).outcome == limited.query(too_late).value.outcome == "draw"
        assert play_out(too_late, dict.fromkeys(("white", "black"), player.choose)).result().outcome == "draw"


def test_analyse_marks_the_move_that_lets_the_count_run_out(limited, root):
    position, dawdling = next(
        (at_the_last_moment(limited, position), ranked.move)
        for position in slow_wins(limited, 200)
        for ranked in limited.rank_moves(position)
        if ranked.value.outcome == "win" and ranked.value != limited.probe(position)
    )
    record = f'[Variant "five"]\n[FEN "{position}"]\n\n{dawdling}'
    result = run_json("analyse", "-", "--limit", LIMIT, "--db", root, stdin=record)
    assert (result["moves"][0]["verdict"], result["moves"][0]["ran_out"]) == ("mistake", True)
    assert "notices" not in result
    assert "the count runs out" in run("analyse", "-", "--limit", LIMIT, "--db", root, stdin=record).stdout
    pgn = run("analyse", "-", "--pgn", "--limit", LIMIT, "--db", root, stdin=record).stdout
    assert run_json("analyse", "-", "--db", root, stdin=pgn) == result
    best = muehle.Game(position, (limited.query(position).best,))
    assert not muehle.analyse(limited, best).moves[0].ran_out


def test_a_game_that_has_reached_the_limit_is_over(limited, root):
    over = replace(slow_wins(limited)[0], quiet_count=LIMIT)
    assert "Draw by the move limit" in run("query", "five", "--limit", LIMIT, "--position", over, "--db", root).stdout
    assert limited.probe_many(*over.sides, LIMIT).outcome == 0
    with pytest.raises(muehle.InputError, match="13 quiet plies"):
        limited.probe_many(*over.sides, LIMIT + 1)


def test_a_slow_win_gets_a_remark_that_names_the_limit(kind):
    with muehle.open_database("six", kind.db) as six:
        answers = [six.query(position) for position in muehle.sample(six, 1, seed=0, deepest=True).positions()]
    slow, quick = (choose(answers, key=lambda answer: answer.longest_quiet_run) for choose in (max, min))
    assert slow.longest_quiet_run >= 40
    assert "--limit 40" in run("query", "six", "--position", slow.position, "--db", kind.db).stdout
    assert "--limit 40" in run_json("query", "six", "--position", slow.position, "--db", kind.db)["notices"][0]
    assert "--limit" not in run("query", "six", "--position", quick.position, "--db", kind.db).stdout


def test_samples_count_what_the_tables_count(root):
    """Asking for more than there are lists them all, and that is checked against the table's statistics."""
    with muehle.open_database("house", root) as house:
        table = next(stats for stats in house.stats() if stats.sector == (4, 4, 0, 0))
        drawn = muehle.sample(house, 10**6, tables=["4-4"], value="win", max_plies=1)
    assert len(drawn) == sum(table.quiet_wins[:2]) > 0


@pytest.mark.parametrize(
    ("typed", "taken"), [("none", ""), ("d2\nnone", "xd2"), ("xe1\nd2", "xd2xe1"), ("xd2xe1", "xd2xe1")]
)
def test_play_asks_for_each_capture(root, tmp_path, typed, taken):
    options = "--position", "W:Wa3,b3,d3,c2,c5:Bb4,c4,d2,e1", "--save", tmp_path / "game.pgn", "--db", root
    played = run("play", "house", *options, stdin=f"c2-c3\n{typed}\nquit\n").stdout
    assert "Take which stone (b4 c4 d2 e1; none takes nothing" in played
    assert f"1. c2-c3{taken} " in (tmp_path / "game.pgn").read_text()


def test_variants_side_by_side(db, compact_db, root):
    [three, five] = run_json("compare", "three", "five", "--db", db)["variants"]
    assert (three["start"]["plies"], three["longest_win"], three["most_quiet_plies"]) == (7, 9, None)
    [plain] = muehle.compare_variants("five", compact_db)
    assert (plain.wins, plain.draws, plain.losses) == (five["wins"], five["draws"], five["losses"])
    summaries = {summary.variant.name: summary for summary in muehle.compare_variants(db=root)}
    assert summaries.keys() == {"house", f"five-limit{LIMIT}"}
    assert summaries[f"five-limit{LIMIT}"].wins < plain.wins
    assert summaries[f"five-limit{LIMIT}"].most_quiet_plies == LIMIT - 1
    shown = run("compare", "--db", db)
    assert "White wins in 7" in shown.stdout
    assert "not solved" in shown.stdout
    assert "--up-to" in shown.stderr
    assert "4 of 4" in run("compare", "nine", "--up-to", 4, "--db", db).stdout
    assert "muehle solve lasker" in run("compare", "lasker", "--db", db, status=3).message
