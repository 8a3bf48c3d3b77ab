"""The weaker levels, and what they see."""

import itertools
from dataclasses import replace

import pytest

import muehle
from helpers import save_variant
from muehle.arrays.style import STONE
from muehle.game.match import Match
from muehle.game.position import is_lost
from muehle.game.symmetry import normal_form
from muehle.search.foresight import foresee


def score_of_the_stronger(database, weaker, stronger, games):
    score = 0
    for seed in range(games):
        own = ("white", "black")[seed % 2]
        players = [muehle.player_at(database, level, seed) for level in (weaker, stronger)]
        match = Match(muehle.Position.start(database.variant))
        while not match.result() and len(match.moves) < 16:
            match.play(players[match.position.turn == own].choose(match.position, match.positions))
        score += database.probe(match.position).sign * (1 if match.position.turn == own else -1)
    return score


@pytest.mark.parametrize(("weaker", "stronger"), [(1, 2), (2, 3), (3, 4), (4, None)])
def test_a_higher_level_comes_out_ahead(six, weaker, stronger):
    assert score_of_the_stronger(six, weaker, stronger, 10) > 0


def test_the_lowest_levels_close_a_mill_and_only_the_first_overlooks_a_threat(six):
    for level, seed in itertools.product(muehle.LEVELS[:2], range(4)):
        player = muehle.player_at(six, level, seed)
        assert player.choose("W:Wa1,a3:Bb2,c4:H4,4").target == "a5"
        assert level == 1 or player.choose("B:Wa1,a3:Bc4:H4,5").target == "a5"
    assert len({muehle.player_at(six, 1, seed).choose("B:Wa1,a3:Bc4:H4,5") for seed in range(12)}) > 1


@pytest.mark.parametrize("level", muehle.LEVELS)
def test_a_level_takes_an_owed_capture_and_refuses_a_finished_game(database, level):
    owed = muehle.parse_position(database.variant, "W:Wa1,a3,a5:Bb2,c2,d4,e1:X", owed=True)
    player = muehle.player_at(database, level, seed=0)
    assert player.choose(owed) in owed.legal_moves()
    with pytest.raises(muehle.InputError, match="over"):
        player.choose("W:Wa1,a3:Bb2,c2,d2:H0,0")


def test_looking_ahead_knows_the_limit_and_the_rule_on_blockades(tmp_path):
    ahead = muehle.parse_position("six-limit10", "B:Wa1,a3,c5,e5,e1:Bb2,c2,d4")
    assert foresee(ahead, 2) > STONE
    assert foresee(replace(ahead, quiet_count=9), 2) == 0
    blocked = "B:Wa5,b3,c2,e1:Ba1,a3,c1"
    drawing = save_variant(tmp_path, 'extends = "six"\n[rules]\nblocked = "draw"')
    assert foresee(muehle.parse_position("six", blocked), 2) > 10 * STONE
    assert foresee(muehle.parse_position(drawing, blocked), 2) == 0


def minimax(position, plies):
    """The slow twin of the compiled search, for the side to move."""
    if result := position.result():
        if result.sign == 0 and (plies or position.plies_left == 0):
            return 0
        if plies or is_lost(position.variant, position.sides):
            return -STONE * (100 + plies)
    if plies:
        return max(-minimax(after, plies - 1) for _, after in position.successors())
    board, (mover, other, in_hand, other_in_hand) = position.variant.board, position.sides

    def worth(stones, hand):
        empty = board.everywhere & ~mover & ~other
        open_mills = sum((line & stones).bit_count() == 2 for line in board.line_bits if line & empty)
        steps = sum((board.neighbours[board.points.index(name)] & empty).bit_count() for name in board.names(stones))
        return STONE * (stones.bit_count() + hand) + 8 * open_mills + 2 * steps

    return worth(mover, in_hand) - worth(other, other_in_hand)


@pytest.mark.parametrize("plies", [1, 2, 3, 4])
def test_the_compiled_search_scores_as_one_without_pruning(database, plies):
    drawn = [
        each for table in ("3-4", "5-5") for each in muehle.sample(database, 6, seed=plies, tables=table).positions()
    ]
    for number, position in enumerate(drawn):
        position = replace(position, quiet_count=8 + number % 5)
        expected = -minimax(position, plies - 1)
        assert (foresee(position, plies), foresee(position, plies, floor=5)) == (expected, max(expected, 5))


def test_the_perfect_player_varies_its_openings(six):
    def opening(seed):
        player, position = muehle.PerfectPlayer(six, seed), muehle.Position.start("six")
        for _ in range(4):
            position = position.play(player.choose(position))
        assert six.probe(position).outcome == "draw"
        return normal_form(position)

    assert len(set(map(opening, range(20)))) >= 3
