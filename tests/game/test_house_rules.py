"""The move limit and the house rules in the rules of play and in the notation."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import muehle
from helpers import run, run_json, save_variant, variant_toml
from muehle import InputError, Position, parse_move, parse_position
from muehle.game.match import Match
from reference import reference_for

DOUBLE = "W:Wa4,a7,d1,g1:Bb2,d2,f2,f6:H2,2"
"""a1 closes two mills. Black's f6 is exposed, and the other three stand in a mill."""
BLOCKED = "W:Wa1,a7,g1,g7:Ba4,d1,d7,g4:H0,0"
LINES = [" ".join(line) for line in muehle.load_variant("morabaraba").board.lines]


def nine(tmp_path, rules):
    return save_variant(tmp_path, f'name = "house"\nextends = "nine"\n[rules]\n{rules}')


def moves_to(position, target):
    return [str(move) for move in position.legal_moves() if move.target == target]


def test_a_double_mill_takes_one_stone_after_the_other(tmp_path):
    position = parse_position(nine(tmp_path, 'double_mill = "two"'), DOUBLE)
    assert moves_to(position, "a1") == ["a1xb2xf6", "a1xd2xf6", "a1xf2xf6"]
    assert parse_move(position, "a1 xf6 xb2") == parse_move(position, "a1xb2xf6")
    assert str(position.play("a1xb2xf6")) == "B:Wa1,a4,a7,d1,g1:Bd2,f2:H1,2"
    refusals = {"a1": "must capture", "a1xf6": "a second stone", "a1xb2": "b2 stands in a mill"}
    refusals |= {"a1xb2xd2": "b2 stands in a mill", "a1xf6xf6": "twice", "a1xf6xb2xd2": "more than two"}
    for text, reason in refusals.items():
        with pytest.raises(InputError, match=reason):
            parse_move(position, text)


def test_a_double_mill_takes_only_as_many_as_there_are(tmp_path):
    position = parse_position(nine(tmp_path, 'double_mill = "two"\ncapture_from_mills = "never"'), DOUBLE)
    assert moves_to(position, "a1") == ["a1xf6"]


def test_an_engine_line_can_stop_before_either_capture(tmp_path):
    variant = nine(tmp_path, 'double_mill = "two"')
    owes_two = parse_position(variant, f"{DOUBLE} moves a1", owed=True)
    assert str(owes_two) == "W:Wa1,a4,a7,d1,g1:Bb2,d2,f2,f6:H1,2:X2"
    assert [str(move) for move in owes_two.legal_moves()] == ["xb2xf6", "xd2xf6", "xf2xf6"]
    owes_one = parse_position(variant, f"{DOUBLE} moves a1 xf6", owed=True)
    assert owes_one.play("xb2") == owes_two.play("xb2xf6")
    for position in (owes_one, owes_two):
        for text in (str(position), muehle.to_fen(position)):
            assert parse_position(variant, text, owed=True) == position


def test_an_optional_capture_may_take_nothing_or_one_of_two(tmp_path):
    position = parse_position(nine(tmp_path, 'capture = "optional"\ndouble_mill = "two"'), DOUBLE)
    assert sorted(moves_to(position, "a1")) == ["a1", "a1xb2xf6", "a1xd2xf6", "a1xf2xf6", "a1xf6"]


def test_a_blocked_side_passes_or_draws(tmp_path):
    assert parse_position(nine(tmp_path, 'blocked = "draw"'), BLOCKED).result().outcome == "draw"
    position = parse_position(muehle.load_variant(nine(tmp_path, 'blocked = "pass"'), limit=9), BLOCKED)
    assert str(muehle.play_moves(position, "1. PASS a4-b4")) == "W:Wa1,a7,g1,g7:Bb4,d1,d7,g4:H0,0:Q2"
    with pytest.raises(InputError, match="Black has a move, and may not pass"):
        muehle.play_moves(position, "pass pass")
    with pytest.raises(InputError, match="nine has no passing"):
        muehle.play_moves(Position.start("nine"), "pass")


def test_on_the_last_ply_a_mill_is_in_time_and_a_blockade_is_not():
    assert parse_position("nine-limit40", "W:Wa1,a4,d7:Bb2,d2,f4:Q39").play("d7-a7xb2").result().outcome == "loss"
    for count, outcome in ((38, "loss"), (39, "draw")):
        end = parse_position("nine-limit40", f"B:Wa1,a7,g1,g7:Bb4,d1,d7,g4:Q{count}").play("b4-a4")
        assert (end.result().outcome, end.legal_moves()) == (outcome, [])


def test_the_count_is_kept_only_under_a_limit():
    text, fen = "W:Wa1,a4,d7:Bb2,d2,f4:H0,0", "********/**@*@@**/O****OO* w m s 3 0 3 0 0 0 0 0 0 0 0 12 1"
    assert parse_position("nine", f"{text}:Q12") == parse_position("nine", fen) == parse_position("nine", text)
    assert str(parse_position("nine", f"{text}:Q12")) == text
    limited = parse_position("nine-limit40", fen)
    assert (str(limited), muehle.to_fen(limited)) == (f"{text}:Q12", fen)
    assert limited != parse_position("nine-limit40", text)
    for count, reason in (("41", "40 draw a game"), ("-1", "like Q12"), ("", "like Q12")):
        with pytest.raises(InputError, match=reason):
            parse_position("nine-limit40", f"{text}:Q{count}")


def test_a_repetition_does_not_depend_on_the_count():
    match = Match(parse_position("nine-limit40", "W:Wa1,a4,b4,d7:Bb2,d2,f4,g7"))
    for text in ["a1-d1", "f4-f6", "d1-a1", "f6-f4"] * 2:
        match.play(parse_move(match.position, text))
    assert match.is_repeated


def test_a_limit_names_a_variant_of_its_own(tmp_path):
    limited = muehle.load_variant("Mühle", limit=40)
    assert limited == muehle.load_variant("9er-limit40") == muehle.load_variant("nine-limit50", limit=40)
    assert (limited.name, limited.rules.move_limit) == ("nine-limit40", 40)
    assert run_json("variants", "nine", "--limit", 40)["rules"]["move_limit"] == 40
    assert "After 40 plies" in run("variants", "--limit", 40, "nine").stdout
    assert nine(tmp_path, 'move_limit = "none"').rules == muehle.load_variant("nine").rules
    for limit in (1, 251):
        with pytest.raises(InputError, match="from 2 to 250"):
            nine(tmp_path, f"move_limit = {limit}")
        with pytest.raises(InputError, match="from 2 to 250"):
            muehle.load_variant("nine", limit=limit)


@given(st.data())
def test_moves_are_the_references_and_games_survive_pgn(tmp_path_factory, data):
    rules = {
        "stones": 12,
        "move_limit": data.draw(st.integers(2, 9)),
        "double_mill": data.draw(st.sampled_from(["one", "two"])),
        "capture": data.draw(st.sampled_from(["compulsory", "optional"])),
        "blocked": data.draw(st.sampled_from(["loss", "pass", "draw"])),
        "capture_from_mills": data.draw(st.sampled_from(["when-all", "never", "always"])),
    }
    variant = save_variant(tmp_path_factory.mktemp("variant"), toml := variant_toml(LINES, name="house", **rules))
    bits, hand = data.draw(st.permutations(list(variant.board.bit.values()))), data.draw(st.integers(0, 1))
    start = position = Position(
        variant, sum(bits[:11]), sum(bits[11 : data.draw(st.integers(14, 22))]), hand, hand, quiet_count=1
    )
    reference, moves = reference_for(toml), []

    def state(position):
        mover, other, *hands = position.sides
        return *(frozenset(variant.board.names(stones)) for stones in (mover, other)), *hands, position.quiet_count

    for _ in range(6):
        successors = position.successors()
        assert Counter(state(after) for _, after in successors) == Counter(reference.children(state(position)))
        if successors:
            move, position = data.draw(st.sampled_from(successors))
            moves.append(move)
    [game] = muehle.read_games(muehle.write_pgn(muehle.Game(start, tuple(moves))), variant)
    assert (game.start, list(game.moves)) == (start, moves)
