"""The tree of openings, held against the tables move by move."""

import re

import muehle
from helpers import run, run_json
from muehle.game.symmetry import normal_form


def check(database, root, position, moves, depth):
    """Check the moves of one position and all below them, and yield them."""
    values = {entry.move: entry.value for entry in database.rank_moves(position)}
    best = max(values.values()).sign
    listed = [image for move in moves for image in (move.move, *move.symmetric)]
    assert sorted(map(str, listed)) == sorted(map(str, values))
    for move in moves:
        assert {values[image] for image in (move.move, *move.symmetric)} == {move.value}
        assert move.mistake == (move.value.sign < best)
        assert move.only_move == (len(moves) > 1 and [other for other in moves if not other.mistake] == [move])
        assert (move.trap is not None) == (best == move.value.sign == 0)
        if move.transposes_to is not None:
            assert normal_form(muehle.Game(root, move.transposes_to).end) == normal_form(move.position)
        if depth == 1 or move.mistake or move.transposes_to is not None or move.position.result():
            assert move.replies == []
        else:
            yield from check(database, root, move.position, move.replies, depth - 1)
        yield move


def test_the_tree_has_every_move_once_and_follows_each_position_once(database):
    root = muehle.Position.start(database.variant)
    tree = muehle.opening_tree(database, depth=3)
    moves = list(check(database, root, root, tree.moves, 3))
    assert [len(move.symmetric) for move in tree.moves] == [7, 7]  # corners and midpoints
    followed = [normal_form(move.position) for move in moves if not move.mistake and move.transposes_to is None]
    assert len(set(followed)) == len(followed)
    assert any(move.transposes_to for move in moves)
    assert {move.line for move in tree.only_moves} == {move.line for move in moves if move.only_move}
    assert tree.best_traps[0].trap == max(move.trap or 0 for move in moves) > 0
    for trap in tree.best_traps:
        ranked = database.rank_moves(muehle.Game(root, trap.line).end)
        assert set(trap.losing_replies) == {entry.move for entry in ranked if entry.value.outcome == "loss"}


def test_under_a_limit_the_tree_ends_with_the_count(house):
    tree = muehle.opening_tree(house, "W:Wa1,c5,e3,b2:Ba3,c1,e5,d4:Q11", 3)
    assert {(move.value.outcome, move.trap, len(move.replies)) for move in tree.moves} == {("draw", 0, 0)}


def lines_of(pgn):
    """Every line of a game with variations, once its move numbers are seen to be right."""
    line, stack, lines = [], [], set()
    for word in re.findall(r"[()]|[^\s()]+", re.sub(r"\{.*?\}|\[.*?\]|[?!*]", "", pgn, flags=re.DOTALL)):
        if word == "(":
            stack.append(line)
            line = line[:-1]
        elif word == ")":
            line = stack.pop()
        elif word[0].isdigit():
            assert word == f"{len(line) // 2 + 1}{'...' if len(line) % 2 else '.'}"
        else:
            lines.add(tuple(line := [*line, word]))
    return lines


def test_text_json_and_pgn_show_the_same_tree(db):
    def lines(moves, before):
        for move in moves:
            yield (line := (*before, move["move"]))
            yield from lines(move["replies"], line)

    arguments = "openings", "six", "a1", "--depth", 3, "--db", db
    data, pgn, text = run_json(*arguments), run(*arguments, "--pgn").stdout, run(*arguments).stdout
    assert lines_of(pgn) == {("a1",), *lines(data["moves"], ("a1",))}
    [game] = muehle.read_games(pgn)
    assert str(game.moves[1]) == data["moves"][0]["move"]
    assert re.search(r"^Losing: .*b2", text, re.MULTILINE)
    assert f"Only moves:\n  1... {data['only_moves'][0][0]}" in text
    assert f"{data['best_traps'][0]['trap']:.0%}  1... {data['best_traps'][0]['line'][0]}" in text
    assert "muehle solve nine" in run("openings", "nine", "--db", db, status=3).message
