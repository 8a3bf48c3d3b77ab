"""Every way of asking gives the same best move and the same review."""

import json
import re
import shutil
import urllib.parse
import urllib.request
from dataclasses import replace
from itertools import pairwise

import pytest

import muehle
from helpers import order_keys, run, run_json, serving

REPEATED = """[White "Anna"]
[Result "1/2-1/2"]
[Variant "six"]
[FEN "B:Wa3,b3,c4,c5,d3:Bb2,c1,c2,d2,d4,e3"]

1... c1-e1 2. b3-b4 e1-c1 3. b4-b3 c1-e1 4. b3-b4 e1-c1 5. b4-b3"""


@pytest.fixture(scope="session")
def both_kinds(db, compact_db, tmp_path_factory):
    root = tmp_path_factory.mktemp("both")
    for source in (db, compact_db):
        shutil.copytree(source / "six", root / "six", dirs_exist_ok=True)
    with muehle.open_database("six", root) as database:
        yield database


@pytest.fixture(params=["six", "compact_six", "house", "both_kinds"])
def database(request):
    return request.getfixturevalue(request.param)


def seeded_positions(database, count):
    """Draw positions from play and from all tables. Under a move limit, they have had some quiet plies."""
    drawn = [*muehle.sample(database, 6 * count, seed=3, from_play=True, random_share=0.5).positions()][::6]
    drawn += muehle.sample(database, count, seed=3, min_plies=0).positions()
    limit = database.variant.rules.move_limit or 1
    return [replace(each, quiet_count=number % limit) for number, each in enumerate(drawn) if not each.result()]


def fetched(address, route, **parameters):
    with urllib.request.urlopen(f"{address}{route}?{urllib.parse.urlencode(parameters)}") as response:
        return json.load(response)


def test_moves_are_in_the_order_of_the_keys(database):
    decided_by = set()
    for position in seeded_positions(database, 80):
        keys = [order_keys(database, position, entry) for entry in database.rank_moves(position)]
        assert keys == sorted(keys, reverse=True), position
        for better, worse in pairwise(keys):
            decided_by.add(next((number for number in range(5) if better[number] != worse[number]), None))
    kinds = {table.kind for table in database.stats()}
    assert decided_by >= ({0, 1, 2, 3, 4} if kinds == {"compact"} else {0, 1, 4})


def test_the_line_follows_the_first_move_and_is_as_long_as_a_known_end(database):
    lengths = set()
    for position in seeded_positions(database, 60):
        answer = database.query(position)
        assert answer.ends_in in (None, len(answer.line)), position
        lengths.add(answer.ends_in)
        for move in answer.line:
            assert move == database.rank_moves(position)[0].move, position
            position = position.play(move)
        assert answer.value.outcome == "draw" or position.result().outcome == "loss"
    assert lengths > {None, 1, 2, 3, 5}


@pytest.mark.slow
def test_all_fronts_name_the_same_move(database):
    name, root = database.variant.name, database.root
    with muehle.Engine(name, root, traps=False, seed=0) as engine, serving("--db", root) as address:
        for position in seeded_positions(database, 12):
            ranked = database.rank_moves(position)
            moves, best = [str(entry.move) for entry in ranked], ranked[0].move
            asked = "query", name, "--position", position, "--db", root
            for data in (run_json(*asked), fetched(address, f"api/{name}", position=position)):
                assert (data["best"], [each["move"] for each in data["moves"]]) == (str(best), moves)
            page = fetched(address, f"page/{name}/position", position=position)
            assert ([each["move"] for each in page["moves"]], page["line"]) == (moves, data["line"])
            assert re.findall(r"Best move: (\S+)", run(*asked).stdout) in ([str(best)], [])
            [review] = muehle.analyse(database, muehle.Game(position, (best,))).moves
            assert (review.best, review.verdict) == (best, "best")
            assert muehle.opening_tree(database, position, 1).moves[0].move == best or not ranked[0].value.sign

            # In a draw, a player chooses at random among the moves that only the tie search tells apart.
            share = database.losing_share(ranked[0].position)
            equals = [e.move for e in ranked if not e.value.sign and database.losing_share(e.position) == share]
            allowed = [best] if ranked[0].value.sign else equals
            assert muehle.PerfectPlayer(database, 1, traps=False).choose(position) in allowed
            [said] = engine.answer(f"position fen {position}") + engine.answer("go")
            assert any(str(move).startswith(said.split()[-1]) for move in allowed), position


def test_of_two_captures_the_one_that_leaves_fewer_quiet_plies_comes_first(compact_db):
    differing = 0
    with muehle.open_database("six", compact_db) as six, muehle.Engine("six", compact_db) as engine:
        for position in muehle.sample(six, 150, seed=0, tables=["6-5", "5-5"], value="win", max_plies=0).positions():
            ranked = [entry for entry in six.rank_moves(position) if entry.value.outcome == "win"]
            later = [six.probe(entry.position).quiet_plies for entry in ranked if entry.move.capture]
            if not ranked[0].ends_in and len(set(later)) > 1:
                differing += 1
                assert later == sorted(later), position
                closing = str(ranked[0].move).partition("x")[0]
                [said] = engine.answer(f"position fen {position} moves {closing}") + engine.answer("go")
                chosen = six.query(position.play(f"{closing}{said.split()[-1]}"))
                assert chosen.value.quiet_plies == later[0] or chosen.ends_in
    assert differing > 10


@pytest.mark.parametrize("tables", ["six", "compact_six"])
def test_the_move_that_allows_a_third_repetition_decides_the_game(request, tables):
    database = request.getfixturevalue(tables)
    [game] = muehle.read_games(REPEATED)
    analysis = muehle.analyse(database, game)
    mistake = analysis.decisive_mistake
    assert (mistake.ply, mistake.value.outcome, list(map(str, mistake.refutation))) == (7, "draw", ["b4-b3"])
    assert mistake.why[0] == "e1-c1 lets White draw by a third repetition, with b4-b3."
    assert [move.verdict for move in analysis.moves[6:]] == ["mistake", "best"]
    assert "Draw by the third repetition" in run("analyse", "-", "--db", database.root, stdin=REPEATED).stdout

    def first_reason(plies):
        return muehle.explain(database, replace(game, moves=game.moves[:plies]))[0]

    assert first_reason(6) == mistake.why[0]
    assert first_reason(7) == "b4-b3 draws by repeating a position for the third time."
    assert first_reason(8) == "This position has occurred for the third time, so the game is drawn."
    asked = "query", "six", *game.moves[:7], "--position", game.start, "--why", "--db", database.root
    assert run_json(*asked)["why"][0] == first_reason(7)


def test_repetitions_do_not_count_if_the_players_played_on(six):
    [game] = muehle.read_games(REPEATED.replace('[Result "1/2-1/2"]\n', "") + " c1-e1")
    assert (len(game.moves), muehle.analyse(six, game).mistakes) == (9, [])
    assert "repetition" not in " ".join(muehle.explain(six, game))


@pytest.mark.slow
def test_the_explorer_reviews_as_analyse_does(six):
    with serving("--db", six.root) as address:
        for record in (REPEATED, REPEATED + " c1-e1"):
            [game] = muehle.read_games(record)
            about = {"position": game.start, "moves": ",".join(map(str, game.moves))}
            expected = muehle.analyse(six, game).to_json()["moves"]
            for known in (0, 6):
                page = fetched(address, "page/six/review", **about, known=known)["moves"]
                assert [(each["verdict"], each["value"], each["best"]) for each in page] == [
                    (each["verdict"], each["value"], each["best"]) for each in expected[known:]
                ]
            why = fetched(address, "page/six/why", **about)["why"]
            assert [each["text"]["en"] for each in why] == muehle.explain(six, game)
