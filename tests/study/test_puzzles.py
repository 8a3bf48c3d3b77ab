"""Puzzles and their sheet."""

import json
import re
from xml.etree import ElementTree

import pytest

import muehle
from helpers import run
from muehle.game.symmetry import normal_form
from muehle.notation.svg import svg_diagram


def test_each_puzzle_is_new_and_has_one_right_move(database):
    puzzles = muehle.find_puzzles(database, 3, seed=2)
    assert [puzzle.difficulty for puzzle in puzzles] == ["easy", "medium", "hard"]
    assert len({normal_form(puzzle.position) for puzzle in puzzles}) == 3
    assert len(puzzles[0].line) <= 6 < 10 < len(puzzles[2].line)
    for puzzle in puzzles:
        position, sign = puzzle.position, puzzle.value.sign
        assert database.probe(position).sign == sign >= 0
        right = {move: after for move, after in position.successors() if database.probe(after).sign == -sign}
        assert set(right) == {puzzle.solution, *puzzle.symmetric}
        assert len(set(map(normal_form, right.values()))) == 1
        assert (puzzle.line[0] == puzzle.solution) == (sign == 1)
        assert database.probe(muehle.Game(position, puzzle.line).end).outcome != "draw"


def test_the_sheet_stands_alone_and_keeps_text_as_text(house):
    puzzles = muehle.find_puzzles(house, 2, difficulty="easy", seed=0)
    sheet = muehle.puzzle_sheet(puzzles, "<script>A & B")
    assert "&lt;script&gt;A &amp; B" in sheet
    assert not re.search(r"<script|<i>|src=|href=|url\(", sheet)
    diagrams, solutions = sheet.split("<h2>Solutions")
    assert diagrams.count("<svg") == diagrams.count("to move and") == diagrams.count(" of 12.") == 2
    assert re.findall("<li><b>(.*?)</b>", solutions) == [str(puzzle.solution) for puzzle in puzzles]


@pytest.mark.parametrize("name", muehle.BUILT_IN)
def test_a_diagram_has_every_point_edge_and_stone(name):
    board = muehle.load_variant(name).board
    svg = ElementTree.fromstring(svg_diagram(muehle.Position(name, 0b011, 0b100, 1, 2)))
    fills = [circle.get("fill") for circle in svg.findall("{*}circle")]
    assert fills == ["#fff", "#fff", "#000"] + [None] * (len(board.points) - 3)
    path = svg.find("{*}path").get("d")
    assert (path.count("M"), path.count("A")) == (len(board.edges), 8 if name == "round" else 0)


def test_the_command_repeats_under_a_seed_and_says_what_it_cannot_find(db, tmp_path, caplog):
    arguments = "puzzles", "three", "-n", 2, "--seed", 3, "--db", db
    run(*arguments, "--difficulty", "easy", "-o", tmp_path / "sheet.html")
    lines = run(*arguments, "--difficulty", "easy", "--json").stdout.splitlines()
    drawn = re.findall("<title>([WB]:.*?)</title>", (tmp_path / "sheet.html").read_text(encoding="utf-8"))
    assert drawn == [json.loads(line)["position"] for line in lines]
    assert len(drawn) == 2
    assert "no such puzzle" in run(*arguments, "--difficulty", "hard", "-o", tmp_path / "none.html", status=2).message
    assert "only 0 of 2" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == ["sheet.html"]
    assert "muehle solve" in run("puzzles", "nine", "--db", db, status=3).message


def test_the_suffix_of_the_output_says_what_it_holds(db, tmp_path):
    arguments = "puzzles", "three", "-n", 1, "--seed", 3, "--db", db, "-o"
    run(*arguments, tmp_path / "one.json")
    assert json.loads((tmp_path / "one.json").read_text(encoding="utf-8"))["variant"] == "three"
    assert "is HTML" in run(*arguments, tmp_path / "one.pdf", status=2).message
    assert not (tmp_path / "one.pdf").exists()
