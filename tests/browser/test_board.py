"""Entering moves and positions, and a page that keeps still."""

import re

from playwright.sync_api import expect

LONG_GAME = "?variant=six&moves=a1,a3,a5,c1,c5,e5,e1,e3,b2,b3,b4,c2&ply=2"


def test_a_wrong_click_keeps_the_move_and_gives_a_hint(explorer):
    explorer.open("?variant=six")
    expect(explorer["#board .value"]).to_have_count(16)
    explorer.click("a1", "b2", "a3", "c2", "a5")
    explorer.shows("#prompt", "Choose the stone to take")
    explorer.click("e5")
    explorer.shows("#prompt", "There is no enemy stone on e5")
    explorer.click("b2")
    explorer.is_at("B:Wa1,a3,a5:Bc2:H3,4")

    explorer.open("?variant=nine&position=W:Wa1,a4,d7,g7:Bb2,d2,f2,c5")
    explorer.click("d7", "g1")
    explorer.shows("#prompt", "cannot go to g1")
    explorer.click("a7", "b2")
    explorer.shows("#prompt", "b2 stands in a mill")
    explorer.click("c5")
    assert explorer.moves() == "d7-a7xc5"


def test_a_set_up_position_and_a_flight(explorer):
    explorer.open("?variant=nine")
    explorer.shows("#line code", "muehle solve nine")
    explorer.click("#setup", "#setup-clear", "a1", "a4", "g7", "b2", "b2", "d6", "d6", "#setup-done")
    explorer.shows("#alert", "fewer than three")
    explorer["[data-point=f4]"].dblclick()
    explorer.click("#setup-done")
    explorer.is_at("W:Wa1,a4,g7:Bb2,d6,f4:H0,0")
    explorer.shows("#verdict", "White wins in 1 ply")
    explorer.click("g7", "a7", "f4")
    explorer.shows("#verdict", "White has won. Black has fewer than three stones.")


def test_house_rules_can_be_read_and_played_by_clicks(explorer):
    explorer.open("?variant=house&position=W:Wa4,a7,d1,g1:Bb2,d2,f4,f6:H2,2")
    explorer.shows("#rules", "Two mills at once may capture two stones")
    explorer.click("a1", "f6", "b2", "#back", "a1", "f6", "text=Take no more")
    assert explorer.moves() == "a1xb2xf6(a1xf6)"

    explorer.open("?variant=house&position=W:Wa1,a7,g1,g7:Ba4,d1,d7,g4,b4:H0,0").click("#prompt button")
    explorer.shows("#hands", "Quiet plies so far: 1 of 2.")
    explorer.click("b4", "b6")
    explorer.shows("#verdict", "Draw by the move limit. 2 plies have passed")


def test_an_owed_capture_is_one_click(explorer):
    explorer.open("?variant=six&position=W:Wa1,a3,a5:Bb2,c2:H3,4:X")
    explorer.shows("#prompt", "A mill!")
    explorer.click("b2")
    explorer.is_at("B:Wa1,a3,a5:Bc2:H3,4")
    expect(explorer["#board .stone"]).to_have_count(4)


def test_nothing_moves_from_ply_to_ply(explorer):
    def places():
        parts = "#board, #navigation, #moves, #history, #history button, #graph, #new"
        return explorer.settled()[parts].evaluate_all(
            "all => all.map(e => [e.offsetTop, e.offsetLeft, e.clientHeight])"
        )

    explorer.open(LONG_GAME)
    first = places()
    for _ in range(10):
        explorer.page.keyboard.press("ArrowRight")
        assert places() == first
    explorer.shows("#review", "mistake")
    assert places() == first


def test_the_history_follows_the_move_and_lists_start_at_the_top(new_explorer):
    explorer = new_explorer(viewport={"width": 360, "height": 2000}).open(LONG_GAME)
    assert explorer["#moves"].evaluate("box => (box.scrollTop = 99, box.scrollTop)") > 0
    explorer.page.keyboard.press("ArrowLeft")
    assert explorer.settled()["#moves"].evaluate("box => box.scrollTop") == 0
    expect(explorer["#history button"].last).not_to_be_in_viewport(ratio=0.9)
    explorer.page.keyboard.press("End")
    expect(explorer["#history button"].last).to_be_in_viewport(ratio=0.9)


def test_a_double_click_plays_one_move_and_space_none(explorer):
    explorer.open("?variant=six")["#moves button"].first.dblclick(delay=300)
    assert len(explorer.moves()) == 2
    explorer.page.keyboard.press("Space")
    explorer.click("c4")
    explorer.settled().page.keyboard.press("Space")
    assert re.fullmatch("..,c4", explorer.moves())


def test_arrow_keys_in_a_menu_step_through_the_game(explorer):
    explorer.open("?variant=six&moves=a1,c5,e1")
    for menu in ("#variant", "#opponent", "#language"):
        before = explorer[menu].input_value()
        explorer[menu].press("ArrowLeft")
        explorer[menu].press("End")
        explorer[menu].press("ArrowLeft")
        assert explorer[menu].input_value() == before
    explorer.is_at("W:Wa1:Bc5:H5,5")


def test_the_keyboard_plays_and_keeps_its_place(explorer):
    explorer.open("?variant=custom")["[data-point=b2]"].press("Enter")
    explorer.is_at("B:Wb2:B:H3,4")
    explorer.page.keyboard.press("Space")
    explorer.shows("#prompt", "b2 is taken by White.")
