"""The kernels against the reference solver, entry by entry."""

import random

import numpy as np
import pytest

import muehle
from helpers import (
    GRID,
    assert_equals_reference,
    contents,
    rewrite_table,
    run_process,
    save_variant,
    stored_plies,
    variant_toml,
)
from muehle import Sector
from muehle.native.arena import Block, padding_behind
from muehle.tables.full import codes
from muehle.tables.full.folder import FullFolder
from reference import Reference

pytestmark = pytest.mark.slow
WHEEL = ["a1 b2 c3", "a3 b2 c1", "a2 b2 c2", "b1 b2 b3"]
RIM = ["a1 a2", "a2 a3", "a3 b3", "b3 c3", "c3 c2", "c2 c1", "c1 b1", "b1 a1"]
RINGS = ["a5 c5 e5", "b4 c4 d4", "b2 c2 d2", "a1 c1 e1", "a1 a3 a5", "b2 b3 b4", "d2 d3 d4", "e1 e3 e5"]
LINE_WINS = {"stones": 3, "mill": "wins", "no_placing_on": ["b2"]}


@pytest.mark.parametrize(
    ("name", "toml"),
    [
        ("round", variant_toml(WHEEL, RIM, **LINE_WINS)),
        ("three", variant_toml([*GRID, "a1 b2 c3", "a3 b2 c1"], **LINE_WINS)),
    ],
    ids=["round", "three"],
)
def test_the_games_of_three_stones(db, name, toml):
    assert_equals_reference(toml, name, db)


def test_three_against_three_on_two_rings(db):
    toml = variant_toml(RINGS, ["a3 b3", "d3 e3", "c1 c2", "c4 c5"], stones=5)
    assert_equals_reference(toml, "five", db, [Sector(3, 3)])


def random_variant(seed):
    """A small board, often with a symmetry, under a random combination of rules."""
    rng = random.Random(seed)
    size = rng.choice([6, 7, 7, 8, 8])
    turn = rng.choice([0, 1, 2, size // 2])  # lines and edges are repeated under this rotation

    def paths(count, length):
        chosen = [rng.sample(range(size), length) for _ in range(count)]
        turned = ([(p + turn * n) % size for p in path] for path in chosen for n in range(size))
        return [
            " ".join(f"{'abc'[p % 3]}{p // 3 + 1}" for p in path) for path in {frozenset(t): t for t in turned}.values()
        ]

    lines, edges = paths(count := 4 if 2 * turn in (0, size) else 1, 3), paths(count, 2)
    points = sorted({point for path in lines + edges for point in path.split()})
    return variant_toml(
        lines,
        edges,
        stones=rng.choice([3, 4, 4, 5] if size < 8 else [3, 4]),
        flying=rng.random() < 0.5,
        slide_while_placing=rng.random() < 0.4,
        mill=rng.choice(["captures"] * 4 + ["wins"]),
        capture_from_mills=rng.choice(["when-all", "never", "always"]),
        full_board=rng.choice(["loss", "draw"]),
        no_placing_on=rng.sample(points, rng.choice([0, 0, 1])),
    )


@pytest.mark.parametrize("seed", range(32))
def test_random_boards_and_rules(tmp_path, seed):
    variant = save_variant(tmp_path, toml := random_variant(seed))
    muehle.solve(variant, tmp_path, threads=1 + seed % 2)
    # A handicap too: White slides while Black still places.
    muehle.solve(variant, tmp_path, position=muehle.Position(variant, 0b111, 0b1000, 0, 2, "black"))
    values = assert_equals_reference(toml, variant, tmp_path)
    reference, bitboard = Reference(toml), variant.board.bitboard
    for state in random.Random(seed).choices(list(values), k=100):  # the plain rules, on the same occasion
        position = muehle.Position(variant, bitboard(state[0]), bitboard(state[1]), *state[2:])
        expected = sorted((bitboard(a), bitboard(b), *hands) for a, b, *hands in reference.children(state))
        assert sorted(after.sides for _, after in position.successors()) == expected
    assert muehle.verify(variant, tmp_path, full=True).ok


@pytest.mark.parametrize(("mode", "full_board"), [("when-all", "loss"), ("never", "draw"), ("always", "draw")])
def test_every_capture_rule_on_a_board_that_fills_up(tmp_path, mode, full_board):
    lines = ["a1 b1 c1", "a3 b3 c3", "a1 a2 a3", "c1 c2 c3"]
    toml = variant_toml(lines, ["b1 b3"], stones=4, capture_from_mills=mode, full_board=full_board, flying=True)
    muehle.solve(variant := save_variant(tmp_path, toml), tmp_path)
    assert_equals_reference(toml, variant, tmp_path)


def test_values_deeper_than_one_byte(tmp_path):
    """The 3 v 3 table is made about 240 plies deeper, so that the tables above it cross the limit of a byte."""
    toml = variant_toml(GRID, stones=4, slide_while_placing=True)
    variant, base = save_variant(tmp_path, toml), Sector(3, 3)
    muehle.solve(variant, tmp_path, up_to=3)
    with muehle.open_database(variant, tmp_path) as database:
        counts = database.stats()[0].depth_counts
    shift = (253 - len(counts)) // 2 * 2
    rewrite_table(variant, tmp_path, base, lambda p: np.where(p < 0, p, p + shift), depth_counts=(0,) * shift + counts)
    muehle.solve(variant, tmp_path)
    with muehle.open_database(variant, tmp_path) as database:
        states = list(Reference(toml).states(base))
        given = dict(zip(states, stored_plies(database, states), strict=True))
        tables = {table.sector: table for table in database.stats() if table.sector != base}
        deepest = next(muehle.sample(database, 1, seed=0, min_plies=256).positions())
        assert database.probe(deepest).plies >= 256
    assert_equals_reference(toml, variant, tmp_path, tables, given)
    for sector, stats in tables.items():
        with FullFolder(variant, tmp_path).open(sector) as table:
            assert table.values.width == (2 if stats.deepest > 253 else 1)
    assert {problem.sector for problem in muehle.verify(variant, tmp_path, full=True).problems} == {base}


def test_widening_in_the_depth_loop_changes_no_value(db, tmp_path, monkeypatch):
    monkeypatch.setattr(codes, "NARROW_DEPTH", 20)
    monkeypatch.setattr("muehle.tables.folder.catalogue_of", lambda variant, kind: {})  # wide values have other digests
    muehle.solve("five", tmp_path)
    narrow, wide = (FullFolder(muehle.load_variant("five"), root) for root in (db, tmp_path))
    for sector in narrow.sectors():
        with narrow.open(sector) as expected, wide.open(sector) as table:
            assert table.values.width == (2 if table.stats.deepest > 20 else 1)
            assert np.array_equal(codes.recode(table.whole("values"), 1), expected.whole("values"))


def test_the_proof_counts_both_bytes_of_a_wide_entry_when_it_checks_its_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(codes, "NARROW_DEPTH", 0)
    variant = save_variant(tmp_path, variant_toml(stones=3))
    muehle.solve(variant, tmp_path, up_to=3)
    size = 2 * FullFolder(variant, tmp_path).entries(Sector(3, 3))
    monkeypatch.setattr("muehle.support.machine.total_memory", lambda: size)
    assert muehle.verify(variant, tmp_path, full=True).ok
    monkeypatch.setattr("muehle.support.machine.total_memory", lambda: size - 1)
    with pytest.raises(muehle.ResourceError, match="proving 3 v 3 stones needs"):
        muehle.verify(variant, tmp_path, full=True)


def test_the_portable_path_writes_the_same_tables(db, tmp_path):
    env = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    for arguments in (["three"], ["five"], ["nine", "--up-to", 4]):
        assert run_process("solve", *arguments, "--db", tmp_path, env=env).returncode == 0
    files = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.h5")]
    assert len(files) == 7 + 40 + 4
    assert [path for path in files if contents(tmp_path / path) != contents(db / path)] == []


def test_bit_primitives_and_their_portable_twins():
    from muehle.native import bits
    from muehle.native.jit import _OPTIONS, numba

    @numba.njit(**_OPTIONS)
    def four(value, mask):
        portable = bits.portable_compress(value, mask), bits.portable_expand(value, mask)
        return bits.compress(value, mask), bits.expand(value, mask), portable[0], portable[1]

    for value, mask in np.random.default_rng(0).integers(1 << 24, size=(2000, 2)).tolist():
        places = [place for place in range(24) if mask >> place & 1]
        packed = sum((value >> place & 1) << n for n, place in enumerate(places))
        spread = sum((value >> n & 1) << place for n, place in enumerate(places))
        assert four(value, mask) == (packed, spread) * 2


@pytest.mark.parametrize(
    ("name", "value", "longest_win"),
    [("round", "draw", None), ("three", "win in 7", None), ("five", "draw", 75), ("six", "draw", 119)],
)
def test_known_values(db, name, value, longest_win):
    with muehle.open_database(name, db) as database:
        assert str(database.probe(muehle.Position.start(name))) == value
        if longest_win:
            assert max(table.longest_win or 0 for table in database.stats()) == longest_win


def test_seven_is_a_win_and_matches_the_catalogue(tmp_path):
    muehle.solve("seven", tmp_path)
    assert muehle.open_database("seven", tmp_path).probe("W:W:B:H7,7") == muehle.Value("win", 25)
    result = muehle.verify("seven", tmp_path, samples=2)
    assert (result.ok, result.catalogued, result.missing) == (True, 133, [])


def test_leftovers_behind_the_last_row_cause_no_further_depths(tmp_path, monkeypatch):
    take = Block.take

    def take_with_leftovers(block, size, dtype):
        array = take(block, size, dtype)
        # The counts are taken first. Behind them stands "no move left", and behind the values the deepest loss.
        is_first, block.was_used = not hasattr(block, "was_used"), True
        padding_behind(array, 64).fill(0 if is_first else np.iinfo(dtype).max // 2)
        return array

    monkeypatch.setattr(Block, "take", take_with_leftovers)
    muehle.solve("five", tmp_path, up_to=3, threads=1)
    assert muehle.verify("five", tmp_path).catalogued == 1
