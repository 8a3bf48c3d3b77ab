"""Moves, actions and symmetries of whole arrays, held against the plain API and OpenSpiel."""

import random
from dataclasses import replace

import numpy as np
import pyspiel
import pytest
from hypothesis import given

import muehle
from boards import random_variant
from helpers import as_arrays, save_variant
from strategies import positions


def of_random_games(variant, count, seed=0):
    rng, found = random.Random(seed), []
    while len(found) < count:
        found.append(position := muehle.Position.start(variant))
        for _ in range(50):
            if successors := position.successors():
                found.append(position := rng.choice(successors)[1])
    return found


def assert_plain_moves(variant, positions):
    moves = muehle.legal_moves(variant, *as_arrays(positions))
    expected = [(n, *pair) for n, position in enumerate(positions) for pair in position.successors()]
    assert [(moves.origin[n], moves.move(n)) for n in range(len(moves))] == [each[:2] for each in expected]
    assert np.array_equal(moves.successors(), as_arrays([after for *_, after in expected]))
    return [move for _, move, _ in expected]


@given(positions())
def test_the_moves_of_any_position_are_the_plain_ones_in_their_order(position):
    assert_plain_moves(position.variant, [position])


def test_house_rules_on_random_boards(tmp_path):
    seen = []
    for seed in range(24):
        rng = random.Random(seed)
        rules = {"capture": rng.choice(["compulsory", "optional"]), "blocked": rng.choice(["pass", "loss", "draw"])}
        variant = save_variant(tmp_path, random_variant(seed, stones=5, double_mill="two", move_limit=4, **rules))
        seen += assert_plain_moves(variant, of_random_games(variant, 120, seed))
    assert any(move.second_capture for move in seen)
    assert any(move.target == "pass" for move in seen)


def test_masks_are_openspiels_legal_actions():
    rng, actions = random.Random(0), muehle.Actions("nine", "openspiel")
    state, position, captures = (
        pyspiel.load_game("nine_mens_morris").new_initial_state(),
        muehle.Position.start("nine"),
        0,
    )
    assert actions.count == state.num_distinct_actions()
    while not (state.is_terminal() or position.result()):
        moves = muehle.legal_moves("nine", *position.sides)
        index = rng.choice(np.flatnonzero(moves.capture >= 0).tolist() or range(len(moves)))
        first, capture, _ = actions.of(moves)[index].tolist()
        assert np.flatnonzero(actions.mask(moves)).tolist() == state.legal_actions()
        state.apply_action(first)
        if capture >= 0:
            assert np.flatnonzero(actions.mask(moves, begun=[first])).tolist() == state.legal_actions()
            state.apply_action(capture)
            captures += 1
        position = position.play(moves.move(index))
    assert captures > 3


def test_our_actions_number_passes_and_second_captures():
    seven = muehle.load_variant("seven")
    house = replace(seven, rules=replace(seven.rules, double_mill="two", capture="optional", blocked="pass"))
    actions, point = muehle.Actions(house), house.board.points.index
    moves = muehle.legal_moves(house, *muehle.parse_position(house, "W:Wa3,b3,d3,c2,c5:Bb4,c4,d2,e1").sides)
    slide, no_more = 17 + 17 * point("c2") + point("c3"), actions.count - 1
    assert len(np.unique(actions.of(moves), axis=0)) == len(moves)
    assert np.flatnonzero(actions.mask(moves, begun=[[slide, point("d2")]])).tolist() == [point("e1"), no_more]
    blocked = muehle.legal_moves(house, *muehle.parse_position(house, "W:Wa1,c1,e1:Ba3,c2,e3").sides)
    assert actions.of(blocked).tolist() == [[17 + 17 * 17, -1, -1]]
    with pytest.raises(muehle.InputError, match="do not fit seven"):
        muehle.Actions(house, "openspiel")


@pytest.mark.parametrize(("name", "numbering"), [("six", None), ("nine", "openspiel")])
@pytest.mark.slow
def test_a_symmetric_image_has_the_same_value_and_the_image_of_the_mask(db, name, numbering):
    database, actions = muehle.open_database(name, db), muehle.Actions(name, numbering)
    drawn = muehle.sample(database, 50, seed=0, moves=True)
    hands, optimal = (drawn.mover_in_hand, drawn.other_in_hand), actions.mask(drawn.moves, drawn.moves.optimal)
    movers, others = (muehle.symmetric_images(name, stones) for stones in (drawn.mover, drawn.other))
    assert len(np.unique(movers, axis=0)) == 16
    assert (database.probe_many(movers, others, *hands).plies == drawn.plies).all()
    assert 0 < optimal.sum() < actions.mask(drawn.moves).sum()
    for mover, other, image in zip(movers, others, actions.symmetries(), strict=True):
        moves = database.value_moves(mover, other, *hands)
        assert np.array_equal(actions.mask(moves, moves.optimal)[:, image], optimal)
    points = np.arange(len(database.variant.board.points))
    assert np.array_equal(muehle.symmetric_images(name, 1 << points), 1 << muehle.symmetries(name).astype(int))
