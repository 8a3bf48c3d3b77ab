"""Games against the database, drills and puzzles."""

import re

from playwright.sync_api import expect

import muehle
from helpers import serving

WON_FOR_WHITE = "W:Wa3,c1,c2,c4,c5,d3:Ba1,a5,b2,b3,e1,e3:H0,0"


def test_you_never_move_its_stones_and_see_no_values(explorer):
    explorer.open("?variant=six").click("#tab-play", "#play-new", "a1")
    reply = explorer.moves().split(",")[1]
    expect(explorer["#board .mark"]).to_have_count(0)
    explorer.click("#back")
    explorer.shows("#prompt", "This is an earlier position.")
    expect(explorer["#board .active"]).to_have_count(0)
    explorer.click("#prompt button")
    explorer.is_at(f"W:Wa1:B{reply}:H5,5")
    explorer.click("#tab-analyse")
    expect(explorer["#board .mark"]).to_have_count(14)


def test_a_link_to_a_game_against_the_database_goes_on_with_it(explorer):
    explorer.open("?variant=six&opponent=white&level=1")
    assert len(explorer.moves()) == 2
    explorer.shows("#player-W", "muehle level 1")
    expect(explorer["#board .mark"]).to_have_count(15)


def test_a_resignation_ends_the_game_and_a_rematch_exchanges_the_colours(explorer, new_explorer):
    explorer.open("?variant=six&opponent=black&level=1").click("a1", "#resign")
    explorer.shows("#status", "You have lostWhite has resigned.")
    expect(explorer["#board .active"]).to_have_count(0)
    assert '[Result "0-1"]' in explorer.download()
    new_explorer().open(explorer.page.url).shows("#status", "White has resigned.")
    explorer.click("#review")
    explorer.shows("#players", "You – muehle level 1 · 0-1")
    explorer.click("#tab-play", "#rematch")
    explorer.shows("#status", "You play Black against")
    assert len(explorer.moves()) == 2


def test_a_draw_is_accepted_unless_the_opponent_wins(explorer):
    explorer.open(f"?variant=six&position={WON_FOR_WHITE}&opponent=white").click("#offer")
    explorer.shows("#status", "Your opponent declines the draw.")
    explorer.open("?variant=six&position=W:Wa1,a3,c5,e1:Bb2,d4,d2,e5:H0,0&opponent=black").click("#offer")
    explorer.shows("#status", "A draw was agreed.")
    assert '[Result "1/2-1/2"]' in explorer.download()
    explorer.click("#undo")
    explorer.shows("#status", "Your move")


def test_a_whole_game_from_compact_tables(new_explorer, compact_db):
    with serving("--db", compact_db) as served:
        explorer = new_explorer(served).open("?variant=three&opponent=white")
        while explorer.settled()["#board .active"].count():
            explorer.click("#board .active")
        explorer.shows("#status", "You have lostThree in a line win at once.")
        explorer.click("#review")
        explorer.shows("#summary", "The game has no mistake.")
        expect(explorer["#course .W"]).to_have_count(len(explorer.moves().split(",")))


def test_a_move_that_repeats_for_the_third_time_is_a_draw(explorer):
    start, there_and_back = "B:Wa1,a3,c5,e1:Bb2,d4,d2:H0,0", "d4-c4,e1-e3,c4-d4,e3-e1"
    explorer.open(f"?variant=six&position={start}&moves={there_and_back},{there_and_back}&ply=3")
    explorer.shows("[data-move=e3-e1]", "win in 3")
    explorer.click(*["#forward"] * 4)
    explorer.shows("[data-move=e3-e1]", "draw by repetition")
    explorer.click("#forward")
    explorer.shows("#verdict", "This position has occurred for the third time.")


def test_a_puzzle_tells_wrong_from_right(explorer, six):
    explorer.open("?variant=six").click("#tab-train", "#puzzle")
    explorer.shows("#status", "Find the only move")
    expect(explorer["#board .mark"]).to_have_count(0)
    ranked = six.rank_moves(explorer.position())
    explorer.enter(ranked[-1].move)
    explorer.shows("#status", re.compile("That is not it.*throws away"))
    explorer.click("#review")
    explorer.shows("#moves li:first-child", str(ranked[0].move))
    explorer.click("#moves button", "#tab-train", "#again")
    explorer.shows("#status", "Find the only move")
    explorer.enter(ranked[0].move)
    explorer.shows("#status", re.compile(f"Solved.*{ranked[0].move} is right."))


def test_a_drill_is_played_to_its_end(explorer, db):
    explorer.open("?variant=three").click("#tab-train", "#drill")
    explorer.shows("#status", "This position is won for")
    with muehle.open_database("three", db) as three:
        while ranked := three.rank_moves(explorer.position()):
            explorer.enter(ranked[0].move)
    explorer.shows("#status", "Drill passed")


def test_a_lost_drill_says_that_it_has_failed(explorer, six):
    explorer.open(f"?variant=six&position={WON_FOR_WHITE}&opponent=black&task=drill&goal=win")
    explorer.enter(six.rank_moves(WON_FOR_WHITE)[-1].move)
    explorer.shows("#status", re.compile("Drill failed.*throws away the win"))
    explorer.click("#again")
    explorer.is_at(WON_FOR_WHITE)


def test_moves_that_are_tried_in_the_analysis_are_not_played(explorer):
    explorer.open(f"?variant=six&position={WON_FOR_WHITE}&opponent=black&task=drill&goal=win")
    explorer.click("#review", "#moves li:last-child button", "#tab-train")
    explorer.is_at(WON_FOR_WHITE)
    explorer.shows("#status", "Win it.")
    explorer.open("?variant=six&values=off&moves=a1").click("#tab-import", "b2")
    explorer.shows("#record .variation", "b2")
    explorer.click("#tab-play")
    explorer.is_at("B:Wa1:B:H5,6")


def test_enter_twice_on_take_back_hits_no_other_button(explorer):
    explorer.open("?variant=six&moves=a1,b2&opponent=black")["#take-back"].press("Enter")
    explorer.press("Enter", "Tab")
    explorer.shows("#status", "Your move")
    expect(explorer["#board .active"].first).to_be_focused()


def test_the_game_waits_while_another_is_being_chosen(explorer):
    explorer.open("?variant=six&opponent=black").page.route("**/reply?*", lambda route: None)
    explorer.click("a1")
    explorer["#another"].dblclick()
    explorer.page.unroute("**/reply?*")
    expect(explorer.settled()["[name=opponent][value=black]"]).to_be_checked()
    explorer.click("#resume")
    assert len(explorer.moves()) == 5


def test_a_game_from_a_position_keeps_to_it(explorer):
    explorer.open("?variant=six&moves=a1,e5").click("#tab-play", "#play-here")
    explorer.lacks("#take-back")
    explorer.click("c1", "#take-back")
    explorer.reload().lacks("#take-back")
    explorer.click("#resign", "#rematch")
    assert explorer.moves().startswith("a1,e5,")
    explorer.lacks("#take-back")


def test_the_opponent_answers_while_an_earlier_position_is_shown(explorer):
    explorer.open("?variant=six&opponent=black&level=1").click("a1")
    explorer["#back"].click()
    explorer.shows("#status", "Your move")
    explorer.is_at("W:W:B:H6,6")
    assert len(explorer.moves()) == 5
