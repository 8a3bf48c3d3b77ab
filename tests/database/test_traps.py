"""The trap figure, against a plain search."""

import math

import numpy as np
import pytest

import muehle
from helpers import run, run_json
from muehle.arrays.generator import successors
from muehle.arrays.packed import pack_all
from muehle.arrays.style import Style
from muehle.game.symmetry import normal_form
from muehle.search import traps
from muehle.search.foresight import move_chances


def score(position, plies, style):
    """Minimax without pruning, for the side to move."""
    mover, other, in_hand, other_in_hand = position.sides
    if mover.bit_count() + in_hand < 3:
        return -10_000
    if plies:
        return max((-score(after, plies - 1, style) for _, after in position.successors()), default=-10_000)
    board = position.variant.board

    def room(stones):
        return sum((board.neighbours[board.points.index(p)] & ~mover & ~other).bit_count() for p in board.names(stones))

    stones = mover.bit_count() + in_hand - other.bit_count() - other_in_hand
    return 100 * stones + style.free_step * (room(mover) - room(other))


def chances(position, style):
    scores = [-score(after, style.plies - 1, style) for _, after in position.successors()]
    worse = [(max(scores) - each) / 10 for each in scores]
    weights = [math.exp(-each) * (each < 4) for each in worse]
    return [weight / sum(weights) for weight in weights]


def figure(database, position, styles):
    total = 0
    for (_, after), chance in zip(position.successors(), chances(position, styles[0]), strict=True):
        if database.probe(after).outcome == "win":
            total += chance
        elif chance and styles[1:]:
            draws = [entry.position for entry in database.rank_moves(after) if entry.value.outcome == "draw"]
            total += 0.9 * chance * max(figure(database, each, styles[1:]) for each in draws)
    return total


def drawn(database, count, table):
    return list(muehle.sample(database, count, seed=0, value="draw", tables=[table]).positions())


@pytest.mark.parametrize("plies", [2, 3, 4])
def test_the_opponent_chooses_as_a_search_without_pruning_would(six, plies):
    style, positions = Style(plies, 14), drawn(six, 6, "5-5") + drawn(six, 2, "5-5-1-1")
    found = successors(six.variant, pack_all(*np.array([position.sides for position in positions]).T), 1)
    expected = [chance for position in positions for chance in chances(position, style)]
    assert move_chances(six.variant, *found, style, 1).tolist() == pytest.approx(expected)


def test_where_every_reply_is_followed_the_figure_is_the_whole_trees(kind, monkeypatch):
    monkeypatch.setattr(traps, "_STYLES", styles := [Style(2, 14)] * 3)
    monkeypatch.setattr(traps, "_FOLLOWED", 10**6)
    with muehle.open_database("six", kind.db) as six:
        ranked = [entry for position in drawn(six, 3, "6-6") for entry in six.rank_moves(position, traps=True)]
        expected = [figure(six, e.position, styles) if e.value.outcome == "draw" else None for e in ranked]
    assert [entry.trap for entry in ranked] == pytest.approx(expected)
    assert any(expected)


def test_symmetric_moves_have_the_same_figure_however_few_replies_are_followed(six, monkeypatch):
    monkeypatch.setattr(traps, "_FOLLOWED", 12)
    start, figures = muehle.Position.start("six"), {}
    for position in (start, *(start.play(corner) for corner in ("a1", "e5", "b4"))):
        for entry in six.rank_moves(position, traps=True):
            figures.setdefault(normal_form(entry.position), set()).add(entry.trap)
    assert {len(found) for found in figures.values()} == {1}
    assert len(set().union(*figures.values())) > 3


def test_a_threat_that_anyone_sees_is_no_trap(six):
    threats = [
        entry
        for position in drawn(six, 40, "2-2-4-4")
        for entry in six.with_traps(six.rank_moves(position), at_once=True)
        if entry.value.outcome == "draw" and six.losing_share(entry.position) > 0.9
    ]
    assert len(threats) > 3
    assert np.median([entry.trap for entry in threats]) == 0


def test_the_player_sets_the_best_trap_but_not_twice(six):
    position, ranked = next(
        (position, ranked)
        for position in drawn(six, 50, "6-6")
        if len(ranked := six.rank_moves(position, traps=True)) > 1
        and 0.9 * (ranked[0].trap or 0) > (ranked[1].trap or 0) > 0.5 * (ranked[0].trap or 0)
    )
    player = muehle.PerfectPlayer(six, seed=0)
    assert player.choose(position) == ranked[0].move
    assert player.choose(position, [ranked[0].position, position]) != ranked[0].move


def test_query_shows_the_figure_only_when_asked(db):
    moves = run_json("query", "six", "a3", "--traps", "--db", db)["moves"]
    figures = [move["trap"] for move in moves if move["value"] == "draw"]
    assert figures == sorted(figures, reverse=True) != figures[::-1]
    assert not any("trap" in move for move in moves if move["value"] != "draw")
    assert f"{moves[0]['move']}({figures[0]:.0%})" in run("query", "six", "a3", "--traps", "--db", db).stdout
    assert not any("trap" in move for move in run_json("query", "six", "a3", "--db", db)["moves"])
