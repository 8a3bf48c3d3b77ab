"""Answers from compact tables, alone and beside full ones."""

import csv
import json
import shutil

import pytest
from hypothesis import given

import muehle
from helpers import advised, run, run_json, save_variant, variant_toml
from muehle import MissingTableError, Value
from strategies import positions

DEEP = "W:Wa1,a3,c2,e5:Bb2,b3,c4"


@pytest.fixture(scope="module")
def deep(compact_db):
    """A win of six with many quiet plies."""
    with muehle.open_database("six", compact_db) as database:
        return next(muehle.sample(database, 1, seed=0, tables=["5-5"], value="win", deepest=True).positions())


@pytest.fixture
def mixed(db, compact_db, tmp_path):
    """All of six as compact tables, and its endgames up to four stones as full ones."""
    shutil.copytree(compact_db / "six", tmp_path / "six")
    for name in ("3-3", "3-4", "4-3", "4-4"):
        shutil.copy(db / "six" / f"{name}-0-0.h5", tmp_path / "six")
    return tmp_path


def test_values_compare_and_print_by_their_own_measure():
    assert Value("win", 5, 2) == Value("win", 5) != Value("win", None, 5)
    assert hash(Value("win", 5, 2)) == hash(Value("win", 5))
    assert (str(Value("win", 5, 2)), repr(Value("win", 5, 2))) == ("win in 5", "Value(outcome='win', plies=5)")
    rising = [
        Value("loss", None, 0),
        Value("loss", None, 7),
        Value("draw"),
        Value("win", None, 2),
        Value("win", None, 0),
    ]
    assert sorted(rising[::2] + rising[1::2]) == rising
    assert list(map(str, rising)) == ["loss", "loss, 7 quiet plies", "draw", "win, 2 quiet plies", "win"]


def test_a_query_in_json_and_in_words(compact_db, deep):
    answer = run_json("query", "six", "--position", deep, "--db", compact_db)
    assert (answer["value"], answer["plies"], answer["line_complete"]) == ("win", None, True)
    assert answer["quiet_plies"] == answer["moves"][0]["quiet_plies"] > 10
    assert {move["plies"] for move in answer["moves"]} == {None}
    assert ["x" in move for move in answer["line"]].index(True) == answer["quiet_plies"]
    assert muehle.play_moves(deep, answer["line"]).result() == Value("loss", 0)
    text = run("query", "six", "--position", deep, "--db", compact_db).stdout
    assert f"White wins. There is a capture within {answer['quiet_plies'] // 2 + 1} moves." in text
    assert "White wins in 7 plies. Best move" in run("query", "three", "--db", compact_db).stdout


@given(positions(["three", "five"]))
def test_the_ranking_agrees_with_the_full_tables(db, compact_db, position):
    with (
        muehle.open_database(position.variant, db) as full,
        muehle.open_database(position.variant, compact_db) as compact,
    ):
        try:
            expected, answer = full.query(position), compact.query(position)
        except MissingTableError:  # a handicap
            return
        assert {m.move: m.value.outcome for m in answer.moves} == {m.move: m.value.outcome for m in expected.moves}
        order = [(-m.value.sign, m.value.sign * (m.value.quiet_plies or 0)) for m in answer.moves]
        assert order == sorted(order)
        assert answer.value == compact.probe(position)
        assert compact.losing_share(position) == full.losing_share(position)
        for move in answer.line:
            assert compact.rank_moves(position)[0].move == move
            position = position.play(move)
        assert (position.result() == Value("loss", 0)) == (answer.value.outcome != "draw")


def test_a_win_at_once_comes_before_other_placements(compact_db):
    answer = muehle.open_database("three", compact_db).query("W:Wa3,b3:Ba1,c2:H1,1")
    assert [str(move) for move in answer.line] == ["c3"]


def test_a_mix_uses_full_tables_where_they_cover(mixed, db, deep):
    covered = run_json("query", "six", "--position", DEEP, "--db", mixed)
    alone = run_json("query", "six", "--position", DEEP, "--db", db)
    assert [(m["move"], m["plies"]) for m in covered["moves"]] == [(m["move"], m["plies"]) for m in alone["moves"]]
    assert {m["quiet_plies"] for m in alone["moves"]} == {None}
    assert [m["quiet_plies"] is None for m in covered["moves"]] == [m["value"] == "draw" for m in covered["moves"]]
    assert run_json("query", "six", "--position", DEEP, "--tables", "full", "--db", mixed) == alone
    compact = run_json("query", "six", "--position", DEEP, "--tables", "compact", "--db", mixed)
    assert (compact["plies"], compact["quiet_plies"]) == (None, covered["quiet_plies"])

    beyond = run_json("query", "six", "--position", deep, "--db", mixed)
    assert (beyond["plies"], beyond["line_complete"]) == (None, True)
    assert muehle.play_moves(deep, beyond["line"]).result()
    assert (
        "--compact" not in run("query", "six", "--position", deep, "--tables", "full", "--db", mixed, status=3).message
    )


def test_a_value_needs_its_own_full_table_and_a_ranking_all_successors(mixed):
    (mixed / "six" / "3-4-0-0.h5").unlink()
    with muehle.open_database("six", mixed) as database:
        position = next(muehle.sample(database, 1, seed=0, tables=["4-3"], value="win").positions())
        assert database.probe(position).plies
        assert {move.value.plies for move in database.rank_moves(position)} == {None}


def test_arrays_and_single_probes_agree_on_a_mix(mixed, six):
    drawn = muehle.sample(six, 600, seed=1)
    with muehle.open_database("six", mixed) as database:
        values = database.probe_many(drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand)
        single = [database.probe(position) for position in drawn.positions()]
    assert values.outcome.tolist() == drawn.outcome.tolist()
    for name in ("plies", "quiet_plies"):
        assert getattr(values, name).tolist() == [-1 if getattr(v, name) is None else getattr(v, name) for v in single]
        assert (getattr(values, name) > 0).any()


def test_analyse_play_and_stats(compact_db, db, tmp_path):
    game = "1. a1 b2 2. a3 c2 3. a5xb2"
    full, compact = (
        run_json("analyse", "-", "--variant", "six", "--db", root, stdin=game) for root in (db, compact_db)
    )
    assert compact["first_mistake"] == full["first_mistake"] == 2
    assert [move["value"] for move in compact["moves"]] == [move["value"] for move in full["moves"]]
    run("analyse", "-", "--variant", "six", "--plot", tmp_path / "game.png", "--db", compact_db, stdin=game)
    played = run("play", "three", "--colour", "black", "--seed", 0, "--db", compact_db, stdin="hint\nquit\n").stdout
    assert "White wins in 6 plies. Every move loses." in played

    full, compact = (
        list(csv.reader(run("stats", "six", "--csv", "--db", root).stdout.splitlines())) for root in (db, compact_db)
    )
    assert [row[:-2] for row in compact] == [full[0], *([*row[:7], "", ""] for row in full[1:])]
    assert "Most quiet plies" in run("stats", "six", "--all", "--db", compact_db).stdout
    run("stats", "six", "--plot", tmp_path / "six.png", "--db", compact_db)
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("six.png", "game.png"))


def test_a_batch_gives_quiet_plies(compact_db, deep):
    lines = run("query", "six", "--batch", "-", "--values-only", "--db", compact_db, stdin=f"{deep}\nW:W:B:H6,6").stdout
    won, drawn = map(json.loads, lines.splitlines())
    assert (won["plies"], won["quiet_plies"] > 10, drawn["quiet_plies"]) == (None, True, None)


def test_advice_gives_the_cheapest_command_with_its_cost_and_the_known_value(tmp_path):
    message = run("query", "morabaraba", "--db", tmp_path, status=3).message
    assert "known to be a win for White" in message
    assert "GB): muehle solve morabaraba --db" in message
    small = run("query", "nine", "--position", "W:Wa1,d2,g4:Bb2,c5,f6", "--db", tmp_path, status=3).message
    assert "kB): muehle solve nine --up-to 3 --db" in small
    assert "known" not in small


def test_advice_follows_the_kind_that_is_insisted_on(tmp_path):
    query = "query", "five", "--position", DEEP, "--tables", "compact", "--db", tmp_path
    run(*advised(run(*query, status=3).message))
    assert run_json(*query)["line_complete"]
    assert not list(tmp_path.glob("five/*.h5"))


@pytest.mark.parametrize(("name", "verdict"), [("morabaraba", "Black has won"), ("morabaraba-draw", "Draw")])
def test_a_full_board_needs_no_table(tmp_path, name, verdict):
    points = muehle.load_variant(name).board.points
    position = f"W:W{','.join(points[::2])}:B{','.join(points[1::2])}"
    for options in ([], ["--values-only"]):
        assert verdict in run("query", name, "--position", position, *options, "--db", tmp_path).stdout


def test_db_may_name_the_variants_own_folder(kind):
    assert "White wins" in run("query", "three", "--db", kind.own_db / "three").stdout
    assert "Nothing to solve" in run("solve", "three", *kind.options, "--db", kind.own_db / "three").stdout


@pytest.mark.parametrize("compact", [False, True])
def test_a_users_solved_variant_is_listed_and_goes_by_its_name(tmp_path, compact):
    variant = save_variant(tmp_path, variant_toml(name="mine", stones=3, flying=True))
    muehle.solve(variant, root := tmp_path / "db", compact=compact)
    expected = run_json("query", variant.source, "--db", root)
    (tmp_path / "variant.toml").unlink()
    assert run_json("query", "mine", "--db", root) == expected
    assert muehle.open_database("mine", root).variant == variant
    facts = run_json("variants", "--db", root)["variants"][-1]
    state = facts["compact"] if compact else facts
    assert (facts["name"], state["solved"]) == ("mine", facts["tables"])
    assert state["disk"] == sum(path.stat().st_size for path in root.rglob("*.h5"))
    assert f"({state['disk'] / 1000:.1f} kB)" in run("variants", "--db", root).stdout
    assert "unknown variant" in run("query", "yours", "--db", root, status=2).message


def test_an_open_database_goes_over_to_compact_tables_when_full_ones_are_removed(mixed):
    with muehle.open_database("six", mixed, cache=0) as database:
        position = next(muehle.sample(database, 1, seed=0, tables=["4-3"], value="win").positions())
        share = database.losing_share(position)
        assert database.probe(position).plies
        database.probe("W:W:B:H6,6")
        assert muehle.prune("six", mixed, above=2).removed
        assert (database.probe(position).plies, database.probe(position).outcome) == (None, "win")
        assert database.losing_share(position) == share


def test_solving_for_a_query_does_nothing_where_a_mix_has_the_answer(own_db):
    muehle.solve("five", own_db, up_to=3, compact=True)
    assert run_json("query", "five", "--solve", "--db", own_db)["value"] == "draw"
    assert len(list(own_db.glob("five/compact/*.h5"))) == 1


def test_the_player_takes_a_win_at_once(compact_db):
    database, position = (
        muehle.open_database("three", compact_db),
        muehle.parse_position("three", "W:Wa3,b3:Ba1,c2:H1,1"),
    )
    assert sum(move.value.outcome == "win" for move in database.rank_moves(position)) > 1
    assert {str(muehle.PerfectPlayer(database, seed).choose(position)) for seed in range(10)} == {"c3"}


def test_every_kind_of_question_gets_the_cheapest_command(compact_db):
    nine = muehle.open_database("nine", compact_db)
    for ask in (
        lambda: nine.probe_many(0x5555, 0xAAAA),
        lambda: nine.losing_share("W:W:B:H9,9"),
        lambda: muehle.sample(nine, 1, tables=["9-9"]),
    ):
        with pytest.raises(MissingTableError, match=r"\(about .*B\): muehle solve nine --db"):
            ask()


def test_a_solved_variant_by_name_takes_the_positions_and_games_of_its_file(tmp_path):
    variant = save_variant(tmp_path, 'name = "mine"\nextends = "round"')
    muehle.solve(variant, tmp_path)
    assert muehle.open_database("mine", tmp_path).probe(muehle.Position.start(variant)).outcome == "draw"
    game = muehle.write_pgn(muehle.read_games("a1 a2", variant)[0])
    assert run_json("analyse", "-", "--db", tmp_path, stdin=game)["variant"] == "mine"
