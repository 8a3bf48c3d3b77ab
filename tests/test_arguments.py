"""A wrong argument of the public API is an InputError that names it."""

import numpy as np
import pytest

import muehle

CALLS = {
    "six.probe(None)": "position",
    "six.query(5)": "position",
    "six.rank_moves([])": "position",
    "six.losing_share(b'W:W:B')": "position",
    "six.probe_many(None, 7)": "integers",
    "open_database(None)": "variant",
    "open_database('six', 5)": "db",
    "open_database('six', 'a\\0b')": "db",
    "open_database('six', cache='lots')": "cache",
    "load_variant(9)": "variant",
    "solve('three', db, up_to='3')": "up_to",
    "solve('three', db, threads='2')": "threads",
    "solve('three', db, threads=1.5)": "threads",
    "solve('three', db, memory=[])": "memory",
    "solve('three', db, position=3)": "position",
    "verify('three', db, seed=-1)": "seed",
    "verify('three', db, samples=None)": "samples",
    "verify('three', db, threads=0)": "threads",
    "upgrade('three', db, threads=0)": "threads",
    "sample('six', 1)": "database",
    "sample(six, '1')": "count",
    "sample(six, 1, seed=-1)": "seed",
    "sample(six, 1, seed='a')": "seed",
    "sample(six, 1, tables=5)": "tables",
    "sample(six, 1, tables=[(5,)])": "a table",
    "sample(six, 1, min_plies='2')": "min_plies",
    "sample(six, 1, max_plies=[])": "max_plies",
    "sample(six, 1, from_play=True, random_share='half')": "random_share",
    "sample(six, 1, from_play=True, random_share=float('nan'))": "random_share",
    "open_database('six', threads=0)": "threads",
    "six.value_moves(7, 7)": "used by both",
    "legal_moves('six', [[7], [7, 7]], 56)": "integers",
    "legal_moves('six', 7, 56).move(99)": "index",
    "symmetric_images('six', -1)": "beyond the 16 points",
    "Actions('nine', 'playok')": "numbering",
    "Actions('nine').of(legal_moves('six', 7, 56))": "belong to six",
    "Actions('six').mask(legal_moves('six', 7, 56), [True])": "chosen",
    "Actions('six').mask(legal_moves('six', 7, 56), begun=[1, 2])": "begun",
    "Engine('six', level=0)": "level",
    "Engine('six').answer(b'go')": "line",
    "analyse(six, '1. a1')": "game",
    "analyse('six', Game(start))": "database",
    "PerfectPlayer('six')": "database",
    "PerfectPlayer(six, seed=[])": "seed",
    "PerfectPlayer(six).choose(None)": "position",
    "PerfectPlayer(six).choose(start, 5)": "history",
    "player_at(six, 6)": "level",
    "player_totals([5])": "an analysis",
    "opening_tree(six, 5)": "position",
    "opening_tree(six, depth=0)": "depth",
    "TrainingGame(six, colour='red')": "colour",
    "TrainingGame(six).play(5)": "move",
    "drill_position(six, '5v5', 'loss')": "goal",
    "find_puzzles(six, difficulty=1)": "difficulty",
    "puzzle_sheet([])": "puzzle",
    "parse_position('six', None)": "position",
    "parse_move('W:W:B:H6,6', 'a1')": "position",
    "parse_move(start, 5)": "move",
    "play_moves(None, 'a1')": "start",
    "play_moves(start, None)": "moves",
    "read_games(None)": "text",
    "read_games('5', numbering='chess')": "numbering",
    "play_moves(start, '', numbering=[])": "numbering",
    "write_pgn('1. a1')": "game",
    "write_pgn(read_games('a1 a4')[0], ['!'])": "notes",
    "diagram('W:W:B:H6,6')": "position",
    "to_fen(None)": "position",
    "Sector.parse(54)": "table",
    "Position('six', '1', 2)": "white",
}


@pytest.mark.parametrize(("call", "name"), CALLS.items())
def test_a_wrong_argument_is_named(db, six, call, name):
    scope = {name: getattr(muehle, name) for name in muehle.__all__}
    with pytest.raises(muehle.InputError, match=name):
        eval(call, scope | {"db": db, "six": six, "start": muehle.Position.start("six")})


@pytest.mark.parametrize("cache", ["1G", 1e9, np.int64(1000), float("inf")])
def test_a_cache_is_any_number_or_size(db, cache):
    with muehle.open_database("three", db, cache=cache) as database:
        assert len(muehle.sample(database, np.int32(2), seed=np.int64(1), tables="3-3")) == 2
        assert database.probe("W:W:B:H3,3").plies == 7
