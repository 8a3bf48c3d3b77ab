"""Games against the database, drills and puzzles."""

import re

from playwright.sync_api import expect

import muehle
from helpers import serving


def test_you_never_move_its_stones_and_can_take_a_move_back(explorer):
    explorer.open("?variant=six&opponent=black&level=1").click("a1")
    reply = explorer.moves().split(",")[1]
    explorer.click("#back")
    explorer.is_at("W:W:B:H6,6")
    explorer.click("#history button")
    explorer.shows("#prompt", "Here it is the database's turn.")
    expect(explorer["#board .active"]).to_have_count(0)
    explorer.click("#last")
    explorer.is_at(f"W:Wa1:B{reply}:H5,5")
    explorer.click("#take-back")
    assert explorer.moves() == ""
    explorer.click("a1", "#history button", "#prompt button:text('Analyse')")
    expect(explorer["#board .value"]).to_have_count(15)


def test_its_games_vary(explorer):
    explorer.open("?variant=six&opponent=white")
    openings = {explorer.moves()}
    for _ in range(20):
        explorer.click("#new")
        if len(openings := openings | {explorer.moves()}) > 1:
            break
    assert len(openings) > 1


def test_a_whole_game_from_compact_tables(new_explorer, compact_db):
    with serving("--db", compact_db) as served:
        explorer = new_explorer(served).open("?variant=three&opponent=white")
        expect(explorer["#verdict"]).to_have_text("White wins")
        while explorer.settled()["#moves button"].count():
            expect(explorer["#moves dt"].first).to_have_text(re.compile(r"^loss(, \d+ quiet pl(y|ies))?$"))
            explorer.click("#moves button")
        explorer.shows("#verdict", "White has won. Three in a line win at once.")
        explorer.shows("#review", "No mistake.")
        expect(explorer["#graph .W"]).to_have_count(len(explorer.moves().split(",")))


def test_a_move_that_repeats_for_the_third_time_is_a_draw(explorer):
    start, there_and_back = "B:Wa1,a3,c5,e1:Bb2,d4,d2:H0,0", "d4-c4,e1-e3,c4-d4,e3-e1"
    explorer.open(f"?variant=six&position={start}&moves={there_and_back},{there_and_back}&ply=3")
    explorer.shows("#moves dt:text('win in 3') + dd", "e3-e1")
    explorer.click(*["#forward"] * 4)
    explorer.shows("#moves dt:text('draw by repetition') + dd", "e3-e1")
    explorer.click("#forward")
    explorer.shows("#verdict", "Draw. This position has occurred for the third time.")


def test_a_puzzle_tells_wrong_from_right(explorer, six):
    explorer.open("?variant=six").click("#puzzle")
    explorer.shows("#prompt", "Puzzle: find the only move")
    expect(explorer["#board .value"]).to_have_count(0)
    ranked = six.rank_moves(muehle.parse_position("six", explorer.settled()["#position"].inner_text()))
    explorer.click(f"#moves button:text-is('{ranked[-1].move}')")
    explorer.shows("#prompt", "throws away")
    explorer.click("#take-back", f"#moves button:text-is('{ranked[0].move}')")
    explorer.shows("#prompt", f"Solved: {ranked[0].move} is right.")


def test_a_drill_is_played_to_its_end(explorer, db):
    explorer.open("?variant=three")["#stones"].fill("9v9")
    explorer.click("#drill")
    explorer.shows("#alert", "no drill with the stones 9v9")
    explorer["#stones"].fill("")
    explorer.click("#drill")
    explorer.shows("#prompt", "Drill: this position is won.")
    with muehle.open_database("three", db) as three:
        while ranked := three.rank_moves(explorer.settled()["#position"].inner_text()):
            explorer.click(f"#moves button:text-is('{ranked[0].move}')")
    explorer.shows("#prompt", "You have passed the drill.")
