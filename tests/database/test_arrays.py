"""Values of whole arrays, held against the plain API."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import muehle
from helpers import as_arrays, assert_same_values, assert_valued_as_ranked, in_short_chunks, order_keys, save_variant
from muehle import Value
from muehle.arrays import generator
from muehle.game.owed_capture import in_the_middle_of
from muehle.game.position import is_quiet, taking
from muehle.reading import many
from muehle.tables.chunks import ChunkedDataset


def drawn_positions(database, count, **options):
    return list(muehle.sample(database, count, seed=0, **options).positions())


@pytest.mark.parametrize("name", ["three", "five", "nine"])
@pytest.mark.slow
def test_each_move_has_the_value_that_it_is_ranked_by(kind, name):
    with muehle.open_database(name, kind.db) as database:
        decided = drawn_positions(database, 6, value="win") + drawn_positions(database, 4, value="loss")
        assert_valued_as_ranked(database, decided + drawn_positions(database, 4))


@pytest.mark.parametrize("missing", ["3-4-0-0.h5", "compact/4-4-0-0.h5", "compact/3-4-0-0.h5", "compact/3-3-0-0.h5"])
def test_a_mix_of_both_kinds(db, compact_db, tmp_path, missing):
    shutil.copytree(compact_db / "five", tmp_path / "five")
    for name in ("3-3", "3-4", "4-3", "4-4"):
        shutil.copy(db / "five" / f"{name}-0-0.h5", tmp_path / "five")
    (tmp_path / "five" / missing).unlink()
    tables = ["3-3", "4-3", "4-4"] + ["5-4"] * ("/" not in missing)
    positions = drawn_positions(muehle.open_database("five", db), 80, tables=tables, min_plies=0)
    with muehle.open_database("five", tmp_path) as database:
        assert_valued_as_ranked(database, positions)


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    root = tmp_path_factory.mktemp("house")
    rules = 'double_mill = "two"\ncapture = "optional"\nblocked = "pass"\nstones = 5\nmove_limit = 6'
    muehle.solve(variant := save_variant(root, f'name = "house"\nextends = "seven"\n[rules]\n{rules}'), root)
    with muehle.open_database(variant, root) as database:
        yield database


def test_under_a_move_limit_and_house_rules(house):
    positions = drawn_positions(house, 50, min_plies=1, tables=["4-4", "5-4"]) + drawn_positions(
        house, 50, tables=["5-5", "4-5-1-0"]
    )
    assert_valued_as_ranked(house, [replace(each, quiet_count=n % 7) for n, each in enumerate(positions)])


def ranked_by_the_rules(database, position):
    """The slow twin of `rank_moves`. It takes nothing from the database but the values of single positions."""

    def valued(before):
        for move, after in before.successors():
            reply, quiet = (
                database.probe(replace(after, quiet_count=0)),
                is_quiet(before.variant, before.sides, after.sides),
            )
            value = Value(reply.outcome, None, reply.quiet_plies).one_ply_earlier(quiet).within(before.plies_left)
            yield move, value, after

    def rank(entry):
        _, value, after = entry
        replies = [reply.outcome == "loss" for _, reply, _ in valued(after)] if value.outcome == "draw" else []
        return value, np.mean(replies or [0])

    return {entry: rank(entry) for entry in valued(position)}


def test_the_ranking_and_the_line_follow_the_plain_rules_under_all_house_rules(house):
    positions = drawn_positions(house, 25, tables=["5-5", "4-5", "4-4-1-1"]) + drawn_positions(house, 25, min_plies=1)
    positions = [replace(each, quiet_count=n % 6) for n, each in enumerate(positions)]
    owing = [
        in_the_middle_of(each, taking(move, ()))
        for each in positions + drawn_positions(house, 300, tables="5-5")
        for move in each.legal_moves()
        if move.second_capture or (move.capture and each in positions)
    ]
    assert {each.stones_owed for each in owing} == {1, 2}
    for position in positions + list(dict.fromkeys(owing)):
        answer = house.query(position)
        ranks = ranked_by_the_rules(house, position)
        assert {(each.move, each.value, each.position) for each in answer.moves} == set(ranks)
        keys = [order_keys(house, position, each) for each in answer.moves]
        assert keys == sorted(keys, reverse=True)
        shares = [ranks[each.move, each.value, each.position][1] for each in answer.moves]
        assert shares == pytest.approx([key[-1] for key in keys])
        for move in answer.line:
            assert move == house.rank_moves(position)[0].move
            position = position.play(move)
        assert (position.result() == Value("loss", 0)) == (answer.value.outcome != "draw")
    with house.native() as native:
        found = [native.outcome(native.handle, *each.sides) for each in positions]
    assert found == [house.probe(replace(each, quiet_count=0)).sign for each in positions]


def test_games_under_a_move_limit_count_their_quiet_plies(house):
    drawn = muehle.sample(house, 150, seed=0, from_play=True, moves=True)
    positions = list(drawn.positions())
    assert drawn.quiet_count.max() == 5
    assert drawn.outcome.tolist() == [house.probe(position).sign for position in positions]
    for before, after, ply in zip(positions, positions[1:], drawn.ply[1:], strict=False):
        assert not ply or after in dict(before.successors()).values()


@pytest.mark.slow
def test_neither_cache_nor_threads_nor_chunks_change_a_value(kind, tmp_path, monkeypatch):
    database = muehle.open_database("nine", kind.db)
    arrays = as_arrays(drawn_positions(database, 100) + drawn_positions(database, 100, min_plies=2))
    expected = database.value_moves(*arrays)
    shutil.copytree(kind.db / "nine", tmp_path / "nine")
    for path in tmp_path.glob("nine/**/*.h5"):
        in_short_chunks(path)
    monkeypatch.setattr(generator, "_STEP", 500)
    monkeypatch.setattr(many, "_STEP", 16)
    with muehle.open_database("nine", tmp_path, cache=100_000, threads=2) as other, ThreadPoolExecutor(2) as pool:
        for found in pool.map(lambda _: other.value_moves(*arrays), range(2)):
            assert_same_values(found, expected)


def test_a_call_inflates_each_chunk_once_even_without_a_cache(db, six, monkeypatch):
    drawn = muehle.sample(six, 5000, seed=0, tables=["5-5", "5-6", "6-5", "6-6", "4-5"])
    inflated, inflate = [], ChunkedDataset.joined
    monkeypatch.setattr(ChunkedDataset, "joined", lambda *given: inflated.append(given[::2]) or inflate(*given))
    with muehle.open_database("six", db, cache=0) as database:
        values = database.probe_many(drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand)
    assert np.array_equal(values.plies, drawn.plies)
    assert len(inflated) == len(set(inflated)) > 10


def test_a_table_that_points_beyond_its_end_is_damaged(compact_db, tmp_path):
    arrays = as_arrays(drawn_positions(muehle.open_database("five", compact_db), 50, tables="4-4", value="loss"))
    shutil.copytree(compact_db / "five", tmp_path / "five")
    in_short_chunks(
        tmp_path / "five/compact/4-4-0-0.h5", lambda name, items: items + 10**6 if name == "starts" else items
    )
    with pytest.raises(muehle.DamagedTableError, match=r"4-4-0-0\.h5 is damaged: it points beyond"):
        muehle.open_database("five", tmp_path).probe_many(*arrays)


def test_arrays_go_over_to_compact_tables_when_full_ones_are_removed(own_db, compact_db):
    shutil.copytree(compact_db / "five" / "compact", own_db / "five" / "compact")
    with muehle.open_database("five", own_db, cache=0) as database:
        arrays = as_arrays(drawn_positions(database, 30, value="win", tables=["3-3", "4-3", "4-4"]))
        assert (database.probe_many(*arrays).plies > 0).all()
        muehle.prune("five", own_db, above=2)
        values = database.probe_many(*arrays)
    assert (values.outcome.tolist(), values.plies.tolist()) == ([1] * 30, [-1] * 30)


def test_a_missing_table_is_named_with_its_command(kind):
    with pytest.raises(muehle.MissingTableError, match=r"0 v 0 stones with 9 and 9 in hand.*muehle solve nine"):
        muehle.open_database("nine", kind.db).value_moves(0, 0, 9, 9)
    assert len(muehle.open_database("nine", kind.db).value_moves([], [])) == 0
