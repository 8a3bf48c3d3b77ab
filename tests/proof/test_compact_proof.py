"""Sound compact tables are proved, and each kind of fault is found and named."""

import random

import numba
import numpy as np
import pytest

import muehle
from helpers import GRID, run, run_json, save_variant, variant_toml
from muehle import Sector
from muehle.game.position import from_sides, is_lost, is_quiet, raw_moves
from muehle.native.bits import at
from muehle.proof.compact import move_generator, prover
from muehle.proof.compact.blocks import NOT_LOST, entries_of, stones_at
from muehle.support import machine
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.locating import locate, states_of
from muehle.tables.compact.locator import STATES_BITS, blocks_of, locator_of
from muehle.tables.sector import whole_game
from proof.planting import encoded, images, named_sides, rewrite_datasets, rewrite_plies, sides_by_bit, stored_plies

pytestmark = pytest.mark.slow
DIAGONALS = [*GRID, "a1 b2 c3", "a3 b2 c1"]
RULES = {
    "plain": {"stones": 4},
    "flying": {"stones": 4, "flying": True},
    "lasker": {"stones": 4, "slide_while_placing": True},
    "flying lasker": {"stones": 4, "slide_while_placing": True, "flying": True, "lines": DIAGONALS},
    "a line wins": {"stones": 4, "mill": "wins"},
    "a line wins in flight": {"stones": 3, "mill": "wins", "flying": True, "slide_while_placing": True},
    "mills are safe": {"stones": 5, "capture_from_mills": "never"},
    "mills are not safe": {"stones": 5, "capture_from_mills": "always"},
    "a full board loses": {"stones": 5},
    "a full board draws": {"stones": 5, "full_board": "draw"},
    "closed centre": {"stones": 5, "no_placing_on": ["b2"], "lines": DIAGONALS},
}
SLIDING, PLACING = Sector(4, 4), Sector(3, 3, 1, 1)


def prove(variant, db, **options):
    return muehle.verify(variant, db, **{"full": True, "threads": 1, "tables": "compact"} | options)


def problems_of(result, sector):
    return [problem for problem in result.problems if problem.sector == sector]


@pytest.mark.parametrize("name", ["round", "three"])
def test_the_small_games_are_proved(tmp_path, name):
    muehle.solve(name, tmp_path, compact=True, threads=1)
    report = run("verify", name, "--full", "--complete", "--threads", 1, "--db", tmp_path).stdout
    assert "compact tables" in report
    assert "Every entry is proved" in report


@pytest.mark.parametrize(("name", "up_to"), [("seven", 4), ("nine", 3), ("morabaraba", 3)])
def test_endgames_on_larger_boards_are_proved(tmp_path, name, up_to):
    muehle.solve(name, tmp_path, compact=True, up_to=up_to, threads=1)
    result, folder = prove(name, tmp_path, threads=2), CompactFolder(muehle.load_variant(name), tmp_path)
    assert (result.ok, result.checked_entries) == (True, sum(map(folder.entries, folder.sectors())))
    assert prove(name, tmp_path, full=False).ok


@pytest.mark.parametrize("rules", RULES)
def test_every_rule_is_proved(tmp_path, rules):
    variant = save_variant(tmp_path, variant_toml(**RULES[rules]))
    muehle.solve(variant, tmp_path, compact=True, threads=1)
    result, folder = prove(variant, tmp_path, complete=True), CompactFolder(variant, tmp_path)
    assert (result.problems, result.gaps) == ([], [])
    assert result.checked_entries == sum(map(folder.entries, whole_game(variant)))
    assert prove(variant, tmp_path, full=False, samples=6).problems == []


@pytest.mark.parametrize("position", ["W:Wa1,a3,c2:Bb2:H0,3", "W:Wb2:Ba1,a3,c2:H3,0"])
def test_a_handicap_in_which_only_one_side_slides_is_proved(tmp_path, position):
    variant = save_variant(tmp_path, variant_toml(stones=4))
    muehle.solve(variant, tmp_path, compact=True, position=position, threads=1)
    assert Sector(3, 2, 0, 2) in CompactFolder(variant, tmp_path).sectors()
    assert prove(variant, tmp_path).ok
    assert prove(variant, tmp_path, full=False, samples=20).ok


@numba.njit
def listed_moves(moving, locator, mover, other, out):
    return move_generator.list_moves(moving, locator, mover, other, at(out, 0))


@numba.njit
def states(locator, mover, other):
    return states_of(locator, mover, other)


@numba.njit
def located(locator, table, mover, other):
    return locate(locator, at(table, 0), states_of(locator, mover, other))


@pytest.mark.parametrize("rules", RULES)
def test_the_kernel_lists_the_moves_of_the_plain_rules(tmp_path, rules):
    variant, chance = save_variant(tmp_path, variant_toml(**RULES[rules])), random.Random(0)
    locator, tables, out = (
        locator_of(variant),
        move_generator.line_tables(variant),
        np.zeros(move_generator.MOST_MOVES, np.int64),
    )

    def packed(before, after):
        if is_lost(variant, after):
            return move_generator.WINS
        way = move_generator.sectors_by_way(variant, Sector.of(before)).index(Sector.of(after))
        assert (way == 0) == is_quiet(variant, before, after)
        return (way << STATES_BITS) + states(locator, *after[:2])

    for sector in whole_game(variant):
        for sides in chance.choices(list(sides_by_bit(variant, sector).values()), k=5):
            if variant.rules.mill != "wins" or not any(map(variant.board.in_mills, sides[:2])):
                count = listed_moves(move_generator.moving_of(variant, sector, tables), locator, *sides[:2], out)
                assert set(out[:count].tolist()) == {packed(sides, after) for *_, after in raw_moves(variant, sides)}


@pytest.mark.parametrize(("name", "sector"), [("three", (3, 3)), ("seven", (5, 4)), ("morabaraba", (9, 8))])
def test_a_position_is_located_at_a_bit_that_stands_for_it(name, sector):
    variant, sector, chance = muehle.load_variant(name), Sector(*sector), random.Random(0)
    blocks, table = entries_of(variant).blocks(sector), blocks_of(variant, sector)
    for _ in range(40):
        points = chance.sample(list(variant.board.bit.values()), sector.on_board)
        stones = sum(points[: sector.mover_on_board]), sum(points[sector.mover_on_board :])
        assert stones_at(blocks, located(locator_of(variant), table, *stones)) in images(variant, stones)


def test_the_planting_helpers_write_what_the_solver_does(mine, mixed_db):
    with CompactFolder(mine, mixed_db).open(SLIDING) as table:
        for name, data in encoded(stored_plies(mine, mixed_db, SLIDING)).items():
            assert np.array_equal(table.whole(name), data)


def middle_entry(variant, db, sector, outcome):
    """The bit, position and stored plies of an entry that has this outcome."""
    by_bit, plies = list(sides_by_bit(variant, sector).items()), stored_plies(variant, db, sector)
    with muehle.open_database(variant, db, tables="compact") as database:
        return next(
            (bit, sides, int(plies[bit]))
            for bit, sides in by_bit[len(by_bit) // 2 :]
            if database.probe(from_sides(variant, sides)).outcome == outcome
        )


@pytest.mark.parametrize(
    ("outcome", "change"),
    [
        ("loss", lambda plies: NOT_LOST),
        ("draw", lambda plies: 3),
        ("win", lambda plies: 0),
        ("loss", lambda plies: plies + 2),
        ("loss", lambda plies: 255),
    ],
    ids=["a loss cleared", "a draw set", "a win set", "two plies too many", "as many plies as a byte holds"],
)
def test_the_proof_names_a_planted_entry(mine, endgame_db, outcome, change):
    bit, sides, plies = middle_entry(mine, endgame_db, SLIDING, outcome)
    rewrite_plies(mine, endgame_db, SLIDING, {bit: change(plies)})
    problems = prove(mine, endgame_db).problems
    assert sides in named_sides(mine, problems)
    assert {(problem.sector, problem.kind) for problem in problems} == {(SLIDING, "compact")}


def test_the_proof_names_a_planted_entry_of_a_placing_table(mine, mixed_db):
    bit, sides, _ = middle_entry(mine, mixed_db, PLACING, "loss")
    rewrite_plies(mine, mixed_db, PLACING, {bit: NOT_LOST})
    report = run_json("verify", mine.source, "--full", "--threads", 1, "--db", mixed_db, status=1)
    position, path = str(from_sides(mine, sides)), CompactFolder(mine, mixed_db).file(PLACING)
    assert report["problems"][0] == {
        "table": "3-3-1-1",
        "table_kind": "compact",
        "error": f"{path} is wrong: it has {position} as not lost, but should have it as lost with 0 quiet plies.",
        "position": position,
    }


def test_each_copy_of_a_position_that_is_stored_twice_is_proved(mine, endgame_db):
    by_bit, plies = sides_by_bit(mine, Sector(3, 3)), stored_plies(mine, endgame_db, Sector(3, 3))
    losses = [bit for bit in by_bit if plies[bit] != NOT_LOST]
    copies_of = ([b for b in losses if by_bit[b] in same] for same in (images(mine, by_bit[bit]) for bit in losses))
    for bit in next(copies for copies in copies_of if len(copies) > 1):
        rewrite_plies(mine, endgame_db, Sector(3, 3), {bit: NOT_LOST})
        assert by_bit[bit] in named_sides(mine, prove(mine, endgame_db).problems)
        rewrite_plies(mine, endgame_db, Sector(3, 3), {bit: plies[bit]})


def test_a_circle_of_wrong_losses_is_given_away_by_its_counts(tmp_path):
    variant, sector = save_variant(tmp_path, variant_toml(stones=4)), Sector(3, 4)
    muehle.solve(variant, tmp_path, compact=True, up_to=4, threads=1)
    by_bit = sides_by_bit(variant, sector)
    with muehle.open_database(variant, tmp_path, tables="compact") as database:

        def outcome(sides):
            return database.probe(from_sides(variant, sides)).outcome

        def stays_in(circle, after):
            return outcome(after) == "win" or any(answer in circle for *_, answer in raw_moves(variant, after))

        # The most draws that could be called lost, such that each move from one has an answer that leads to another.
        circle = {image for sides in by_bit.values() if outcome(sides) == "draw" for image in images(variant, sides)}
        while escaping := {
            s for s in circle if not all(stays_in(circle, after) for *_, after in raw_moves(variant, s))
        }:
            circle -= escaping
    assert circle
    rewrite_plies(variant, tmp_path, sector, {bit: 40 for bit, sides in by_bit.items() if sides in circle})
    problems = problems_of(prove(variant, tmp_path), sector)
    assert problems
    assert set(named_sides(variant, problems)) <= circle
    assert all(problem.message.endswith("should have it as lost with 42 quiet plies.") for problem in problems)


def test_an_entry_in_which_a_line_has_won_must_be_clear(tmp_path):
    variant, sector = save_variant(tmp_path, variant_toml(stones=3, mill="wins")), Sector(3, 3)
    muehle.solve(variant, tmp_path, compact=True, up_to=3, threads=1)
    bit = next(bit for bit, sides in sides_by_bit(variant, sector).items() if variant.board.in_mills(sides[0]))
    rewrite_plies(variant, tmp_path, sector, {bit: 0})
    for options in ({}, {"full": False, "samples": 10_000}):
        [problem] = prove(variant, tmp_path, **options).problems
        assert (problem.position, "an unused entry as lost" in problem.message) == (None, True)


@pytest.mark.parametrize("field", ["draws", "quiet_wins", "quiet_losses"])
def test_the_proof_checks_the_statistics(mine, endgame_db, field):
    with CompactFolder(mine, endgame_db).open(SLIDING) as table:
        old = getattr(table.stats, field)
    # The totals of wins and losses stay as they are.
    new = old + 1 if field == "draws" else (old[0] + old[-1], *old[1:-1])
    rewrite_datasets(mine, endgame_db, SLIDING, **{field: new})
    [problem] = prove(mine, endgame_db).problems
    assert (problem.sector, "its counts are not those of its values" in problem.message) == (SLIDING, True)


def test_the_sample_checks_counts_although_losses_are_rare(mine, endgame_db):
    plies = stored_plies(mine, endgame_db, SLIDING)
    rewrite_plies(mine, endgame_db, SLIDING, dict.fromkeys(np.flatnonzero(plies != NOT_LOST), 1))
    result = prove(mine, endgame_db, full=False, samples=80)
    assert result.checked_entries == 4 * 80
    assert len(named_sides(mine, problems_of(result, SLIDING))) == 20
    assert prove(mine, endgame_db, full=False, samples=80).problems == result.problems


def test_at_most_twenty_entries_of_a_table_are_named(mine, endgame_db):
    rewrite_plies(mine, endgame_db, SLIDING, dict.fromkeys(sides_by_bit(mine, SLIDING), 1))
    assert len(prove(mine, endgame_db).problems) == 20


def set_padding(datasets):
    last = entries_of(muehle.load_variant("five")).blocks(SLIDING)[-1]
    assert len(last.column_movers) % 8
    datasets["lost"][-1] |= 128


def set_padding_of_a_list(datasets):
    datasets["not_1"][-1] |= 128


def lengthen_rest(datasets):
    datasets["rest"] = np.append(datasets["rest"], np.uint8(7))


def shorten_a_list(datasets):
    datasets["not_3"] = datasets["not_3"][:1]


def move_a_start(datasets):
    datasets["starts"][3] = 1 << 40


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (set_padding, "a padding bit of its dataset lost"),
        (set_padding_of_a_list, "a padding bit of its dataset not_1"),
        (lengthen_rest, "items that belong to no loss"),
        (shorten_a_list, "not_3 does not have an item for each loss"),
        (move_a_start, "rest does not have an item for each loss"),
    ],
)
def test_datasets_that_do_not_fit_together_are_damage(mine, endgame_db, change, reason, full):
    rewrite_datasets(mine, endgame_db, SLIDING, change)
    assert reason in prove(mine, endgame_db, full=full).problems[0].message


def test_a_list_of_bits_in_wide_items_is_damage(mine, endgame_db):
    rewrite_datasets(mine, endgame_db, SLIDING, lambda datasets: datasets.update(not_1=datasets["not_1"].astype("u2")))
    for options in ([], ["--full"]):
        assert "4-4-0-0.h5" in run("verify", mine.source, "--db", endgame_db, *options, status=1).message


def test_a_bit_that_is_flipped_without_its_count_is_still_named(mine, endgame_db):
    bit, sides, _ = middle_entry(mine, endgame_db, SLIDING, "draw")

    def flip(datasets):
        datasets["lost"][bit >> 3] ^= 1 << bit % 8

    rewrite_datasets(mine, endgame_db, SLIDING, flip)
    assert sides in named_sides(mine, prove(mine, endgame_db).problems)


def test_wins_are_found_once_unless_memory_is_tight(tmp_path, monkeypatch):
    variant = save_variant(tmp_path, variant_toml(stones=3, slide_while_placing=True))
    muehle.solve(variant, tmp_path, compact=True, threads=1)
    found, find_wins = [], prover.Prover._find_wins
    monkeypatch.setattr(prover.Prover, "_find_wins", lambda self, s: found.append(s) or find_wins(self, s))
    assert prove(variant, tmp_path).ok
    assert sorted(found) == sorted(whole_game(variant))
    monkeypatch.setattr(prover, "require_memory", lambda sector, size: 0)
    assert prove(variant, tmp_path).ok
    assert len(found) > 2 * len(whole_game(variant))


def test_too_little_memory_is_said_plainly(mine, endgame_db, monkeypatch):
    monkeypatch.setattr(machine, "total_memory", lambda: 1000)
    with pytest.raises(muehle.ResourceError, match=r"proving 3 v 3 stones needs .* of memory"):
        prove(mine, endgame_db)
