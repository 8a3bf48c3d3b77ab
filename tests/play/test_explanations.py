"""Every sentence of an explanation is held against a plain reading of the rules, and against the tables."""

import random
import re
from collections import Counter
from dataclasses import replace

import pytest

import muehle
from helpers import run, run_json
from muehle.play.motifs import deeds

POINT = r"[a-z][0-9]"
MOVE = rf"(?:pass|{POINT}(?:-{POINT})?(?:x{POINT})*)"


def stones(position, side):
    return set(position.variant.board.names(position.white if side == "white" else position.black))


def mills(position, side):
    return {line for line in position.variant.board.lines if set(line) <= stones(position, side)}


def mill_points(position, side):
    """The points at which the side would close a mill, if it were its turn."""
    moves = replace(position, turn=side, quiet_count=0).successors()
    return {move.target for move, after in moves if any(move.target in line for line in mills(after, side))}


def material(position, side):
    return len(stones(position, side)) + getattr(position, f"{side}_in_hand")


def other_of(side):
    return "black" if side == "white" else "white"


def assert_threat(position, side, text):
    points = set(re.findall(POINT, text))
    assert points == mill_points(position, side)
    assert ("mills at" in text) == (len(points) > 1)
    stoppable = any(after.result() or not mill_points(after, side) for _, after in position.successors())
    assert stoppable != ("stop" in text)


def assert_deed(database, position, move, text):
    after, side, points = position.play(move), position.turn, re.findall(POINT, text)
    other = after.turn
    assert not re.search(side.title(), text)
    if text.startswith("closes"):
        assert tuple(points) in mills(after, side)
        assert move.target in points
    elif text.startswith("takes"):
        assert set(points) == stones(position, other) - stones(after, other)
    elif text.startswith("opens"):
        assert tuple(points) in mills(position, side) - mills(after, side)
        assert move.source in mill_points(after, side)
    elif text.startswith(("blocks", "stops")):
        assert set(points) == mill_points(position, other) - mill_points(after, other)
        assert text.startswith("stops") or points == [move.target]
    elif text.startswith("threatens"):
        assert_threat(after, side, text)
    elif text.startswith("builds a running mill"):
        [source], [target] = set(points) & stones(after, side), set(points) - stones(after, side)
        assert tuple(points) in after.variant.board.edges
        assert any(source in line for line in mills(after, side))
        assert target in mill_points(after, side)
    elif text == "wins the game" or text.endswith("without a move"):
        assert (after.result().outcome, after.legal_moves()) == ("loss", [])
    elif text.endswith("only one move"):
        assert len({(each.source, each.target) for each in after.legal_moves()}) == 1
    else:
        assert text == f"leaves {other.title()} no good move, where a pass would hold"
        assert database.probe(after).outcome == "loss"
        assert database.probe(replace(after, turn=side)).outcome != "win"


def test_each_deed_is_true(database):
    rng, kinds = random.Random(1), Counter()
    for position in muehle.sample(database, 1500, seed=1).positions():
        for move in rng.choices(moves, k=2) if (moves := position.legal_moves()) else ():
            for deed in deeds(database, position, move):
                assert_deed(database, position, move, deed.text)
                kinds[deed.text.template] += 1
    assert len(kinds) >= 12


def split_deeds(message):
    """Take the deeds out of the list that a sentence has made of them."""
    parts = [part for part in message.values.values() if hasattr(part, "template")]
    is_list = message.template == "{others} and {last}" or message.template.startswith("{part")
    return [deed for part in parts for deed in split_deeds(part)] if is_list else [message]


def assert_sentences(database, root, sentences):
    ranked, side = database.rank_moves(root), root.turn
    having = {value: {str(e.move) for e in ranked if e.value.outcome == value} for value in ("win", "draw", "loss")}
    best = ranked[0]
    start, line, here, threatened = best.position if having["win"] else root, [], root, None
    for text in sentences:
        moves = re.findall(rf"\b{MOVE}\b", text)
        if text.startswith("If "):
            line, winner = [start], other_of(start.turn)
            for move in moves:
                line.append(line[-1].play(move))
            assert f"and {winner.title()} " in text
            assert {database.probe(each).outcome for each in line[1::2]} == {"win"}
            assert {database.probe(each).outcome for each in line[2::2]} == {"loss"}
            leads = [material(each, winner) - material(each, start.turn) for each in (start, line[-1])]
            assert "gained" not in text or leads[1] > leads[0]
            assert ("has won" in text) == bool(line[-1].result())
            played = list(zip(line, moves, strict=False))
        elif text.startswith("The point is"):
            number = re.match(r"The point is (\S+ \S+):", text)[1]
            first = 2 * bool(start != root and side == "black") + (start.turn == "black")
            ply = 2 * (int(number.split(".")[0]) - 1) + ("..." in number) - first
            assert played[ply][1] == moves[0]
            for deed in split_deeds(text.values["deeds"]):
                assert_deed(database, line[ply], muehle.parse_move(line[ply], moves[0]), deed)
        elif text.startswith("Only"):
            assert set(moves) == having["win"]
        elif text.startswith("Every move holds"):
            assert (set(moves), having["win"]) == (having["loss"], set())
        elif text.startswith(("That has to be", "The draw is held only")):
            assert set(moves) == having["draw"]
            assert "only" in text or not any(mill_points(root.play(move), other_of(side)) for move in moves)
        elif text.startswith(("It is stopped", "The draw is also")):
            stopping = {move for move in having["draw"] if not mill_points(root.play(move), other_of(side))}
            assert set(moves) == (stopping if "stopped" in text else having["draw"] - stopping)
        elif "threatens to win by" in text:
            here = replace(root, turn=other_of(side))
            assert database.probe(here.play(moves[0])).outcome == "loss"
        elif "there is no passing" in text:
            assert database.probe(root).outcome == "loss"
            assert database.probe(replace(root, turn=other_of(side))).outcome != "win"
        elif text.startswith(other_of(side).title()):
            assert_threat(root, other_of(side), text)
        else:
            # Right after a threat to win, the sentence is about the threatened move.
            position = here if text.values["subject"] == threatened else root
            for deed in split_deeds(text.values["deeds"]):
                assert_deed(database, position, text.values["subject"], deed)
        threatened = text.values["move"] if "threatens to win by" in text else None


@pytest.mark.slow
def test_each_sentence_is_true(database):
    kinds = Counter()
    drawn = muehle.sample(database, 500, seed=2), muehle.sample(database, 400, seed=2, from_play=True, unique=True)
    for position in (each for sample in drawn for each in sample.positions() if not each.result()):
        sentences = muehle.explain(database, position)
        assert sentences
        assert_sentences(database, position, sentences)
        assert all(muehle.translate(text, "de") != text for text in sentences)
        kinds.update(text.template for text in sentences)
    assert len(kinds) >= 13


def test_the_commands_give_the_reasons(compact_db):
    question = "query", "six", "a1", "b2", "--why", "--db", compact_db
    sentences = run_json(*question)["why"]
    assert any(text.startswith("If 2... ") for text in sentences)
    assert sentences[-1][:40] in run(*question).stdout
    assert "Wenn 2... " in run("--lang", "de", *question).stdout
    muehle.set_language("en")
    assert "why" in run("query", "six", "--batch", "-", "--why", "--db", compact_db, stdin="a1 b2").stdout
    review = run_json("analyse", "-", "--variant", "six", "--db", compact_db, stdin="1. a1 c1 2. a3 e5")
    assert any("allows White a mill at a5" in text for move in review["moves"] for text in move.get("why", ()))


def test_a_finished_game_and_an_owed_capture(six):
    assert muehle.explain(six, "B:Wa1,a3,a5:Bb2,c2:H0,0") == []
    assert "takes" in muehle.explain(six, "W:Wa1,a3,a5:Bb2,c2:H3,4:X")[0]
