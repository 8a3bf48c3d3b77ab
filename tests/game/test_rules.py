"""The rules, one at a time: the moves that they allow, and the values that the solver gives them."""

import random

import pyspiel
import pytest

import muehle
from helpers import save_variant, variant_toml
from muehle import InputError, Position, Value, parse_position, play_moves
from muehle.game.symmetry import MAX_SYMMETRIES, symmetries
from muehle.notation.points import READING_ORDER


def moves(variant, text):
    return {str(move) for move in parse_position(variant, text).legal_moves()}


@pytest.mark.parametrize(
    ("name", "figures"),
    {
        "round": (9, 16, 4, 16),
        "three": (9, 16, 8, 8),
        "six": (16, 20, 8, 16),
        "seven": (17, 24, 14, 8),
        "nine": (24, 32, 16, 16),
        "morabaraba": (24, 40, 20, 16),
    }.items(),
)
def test_points_edges_lines_and_symmetries(name, figures):
    variant = muehle.load_variant(name)
    board = variant.board
    assert (len(board.points), len(board.edges), len(board.lines), len(symmetries(variant))) == figures


def test_a_huge_symmetry_group_is_cut_to_a_subgroup(tmp_path):
    variant = save_variant(tmp_path, variant_toml([f"{file}1 {file}2 {file}3" for file in "abcdefgh"], stones=3))
    group = symmetries(variant)
    assert 1 < len(group) <= MAX_SYMMETRIES
    assert {tuple(a[point] for point in b) for a in group for b in group} == set(group)


def test_a_double_mill_takes_one_stone():
    assert {m for m in moves("nine", "W:Wa4,a7,d1,g1:Bb2,c3,f6:H1,1") if m.startswith("a1")} == {
        "a1xb2",
        "a1xc3",
        "a1xf6",
    }


def test_stones_in_a_mill_are_safe_unless_all_are(tmp_path):
    assert {m for m in moves("nine", "W:Wa4,a7:Bb2,b4,b6,f6:H1,0") if "x" in m} == {"a1xf6"}
    all_in_mills = "W:Wa4,a7:Bb2,b4,b6:H1,1"
    assert {m for m in moves("nine", all_in_mills) if "x" in m} == {"a1xb2", "a1xb4", "a1xb6"}
    older = save_variant(tmp_path, 'name = "old"\nextends = "nine"\n[rules]\ncapture_from_mills = "never"')
    assert "a1" in moves(older, all_in_mills)


def test_a_mill_takes_nothing_from_an_empty_board():
    assert "a1" in moves("nine", "W:Wa4,a7:B:H1,3")


def test_a_mill_by_the_last_placement(six):
    answer = six.query("B:Wb2,c4,e3:Ba1,a3:H0,1")
    assert (answer.value, str(answer.best)[:3]) == (Value("win", 1), "a5x")


def test_white_blocked_straight_after_placing(six):
    position = parse_position("six", "B:Wa1,a3,a5,c1,c5,e1:Bb3,c2,c4,e3,d3:H0,1")
    assert six.query(position).line == [muehle.Move(target="e5")]
    assert play_moves(position, "e5").result() == six.probe(play_moves(position, "e5")) == Value("loss", 0)


@pytest.mark.parametrize(("name", "value"), [("morabaraba", Value("loss", 0)), ("morabaraba-draw", Value("draw"))])
def test_the_full_board(tmp_path, name, value):
    position = Position(muehle.load_variant(name), 0x555555, 0xAAAAAA)
    muehle.solve(name, tmp_path, position=position)
    answer = muehle.open_database(name, tmp_path).query(position)
    assert (position.result(), answer.value, answer.best, answer.line_complete) == (value, value, None, True)


def test_flying_counts_the_stones_in_hand():
    assert {"a1-g7", "g7", "a1-d1"} <= moves("lasker", "W:Wa1,c3:Bb2,d2,f6:H1,0")
    assert "a1-g7" not in moves("lasker", "W:Wa1,c3,e5:Bb2,d2,f6:H1,0")
    assert "a1-d1" not in moves("nine", "W:Wa1,c3:Bb2,d2,f6:H1,0")


def test_a_handicap_where_one_side_slides_and_the_other_places(own_db):
    position = parse_position("five", "W:Wa1,c2,e5,d3:Bb3:H0,3")
    muehle.solve("five", own_db, position=position)
    answer = muehle.open_database("five", own_db).query(position)
    assert all(ranked.move.source for ranked in answer.moves)
    assert not any(move.source for move in answer.moves[0].position.legal_moves())
    assert muehle.verify("five", own_db, full=True).ok


def test_the_centre_is_closed_to_placing_and_a_line_wins():
    assert "b2" not in moves("round", "W:W:B:H3,3")
    end = play_moves(parse_position("round", "W:Wa1,c3,b1:Ba2,a3,c1"), "b1-b2")
    assert (end.result(), end.black.bit_count()) == (Value("loss", 0), 3)
    with pytest.raises(InputError, match="already holds a line"):
        parse_position("round", "W:Wa1,b2,c3:Ba2,a3,c1")


@pytest.mark.slow
def test_move_counts_from_the_empty_board():
    level, counts = {Position.start("nine"): 1}, []
    for _ in range(4):
        following = {}
        for position, ways in level.items():
            for _, after in position.successors():
                following[after] = following.get(after, 0) + ways
        level = following
        counts.append(sum(level.values()))
    counts.append(sum(ways * len(position.legal_moves()) for position, ways in level.items()))
    assert counts == [24, 552, 12144, 255024, 5140800]


def spiel_turns(state):
    """OpenSpiel's whole turns, in our notation."""
    turns = {}
    for action in state.legal_actions():
        points = [action] if action < 24 else divmod(action - 24, 24)
        text, after = "-".join(READING_ORDER[point] for point in points), state.child(action)
        if not after.is_terminal() and after.current_player() == state.current_player():
            turns |= {f"{text}x{READING_ORDER[taken]}": after.child(taken) for taken in after.legal_actions()}
        else:
            turns[text] = after
    return turns


def test_random_games_agree_with_openspiel():
    game, rng, finished = pyspiel.load_game("nine_mens_morris"), random.Random(0), 0
    for _ in range(60):
        state, position = game.new_initial_state(), Position.start("nine")
        for _ in range(170):  # OpenSpiel calls a draw at 200
            theirs, ours = spiel_turns(state), {str(move): after for move, after in position.successors()}
            assert theirs.keys() == ours.keys(), position
            if not ours:
                assert state.returns()[position.turn == "black"] == -1
                finished += 1
                break
            move = rng.choice(sorted(ours))
            state, position = theirs[move], ours[move]
    assert finished > 20
