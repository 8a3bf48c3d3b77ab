"""Entering moves and positions, with the mouse and with the keyboard."""

import re

import pytest
from playwright.sync_api import expect

LONG_GAME = "?variant=six&moves=a1,a3,a5,c1,c5,e5,e1,e3,b2,b3,b4,c2&ply=2"


def drag(explorer, start, end):
    boxes = [explorer.settled()[selector].first.bounding_box() for selector in (start, end)]
    (x, y), (to_x, to_y) = ((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes)
    mouse = explorer.page.mouse
    mouse.move(x, y)
    mouse.down()
    mouse.move(to_x, to_y, steps=4)
    mouse.up()


def test_a_wrong_click_keeps_the_move_and_gives_a_hint(explorer):
    explorer.open("?variant=six")
    expect(explorer["#board .mark"]).to_have_count(16)
    explorer.click("a1", "b2", "a3", "c2", "a5")
    explorer.shows("#prompt", "Choose the stone to take")
    expect(explorer["#board .in-mill"]).to_have_count(3)
    explorer.click("e5")
    explorer.shows("#prompt", "There is no enemy stone on e5")
    explorer.click("b2")
    explorer.is_at("B:Wa1,a3,a5:Bc2:H3,4")
    expect(explorer["#player-W .hand i"]).to_have_count(3)
    expect(explorer["#player-W .spoils i"]).to_have_count(1)

    explorer.open("?variant=nine&position=W:Wa1,a4,d7,g7:Bb2,d2,f2,c5")
    explorer.click("d7", "g1")
    explorer.shows("#prompt", "cannot go to g1")
    explorer.click("a7", "b2")
    explorer.shows("#prompt", "b2 stands in a mill")
    explorer.click("c5")
    assert explorer.moves() == "d7-a7xc5"


def test_stones_are_dragged_from_the_hand_and_on_the_board(explorer):
    drag(explorer.open("?variant=six"), "#player-W .hand i", "[data-point=c4]")
    explorer.is_at("B:Wc4:B:H5,6")

    explorer.open("?variant=nine&position=W:Wa1,a4,d7,g7:Bb2,d2,f2,c5")
    drag(explorer, "[data-point=d7]", "#tabs")
    drag(explorer, "[data-point=d7]", "[data-point=g1]")
    explorer.shows("#prompt", "cannot go to g1")
    drag(explorer, "[data-point=d7]", "[data-point=a7]")
    explorer.click("c5")
    assert explorer.moves() == "d7-a7xc5"


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_a_stone_glides_unless_the_user_prefers_less_motion(new_explorer, motion, glides):
    explorer = new_explorer(reduced_motion=motion).open("?variant=six&moves=a1")
    assert (explorer["#board .stone"].evaluate("e => getComputedStyle(e).transitionDuration") != "0s") == glides


def test_arrows_show_the_best_move_and_the_one_under_the_pointer(explorer):
    explorer.open("?variant=nine&position=W:Wa1,a4,g7:Bb2,d6,f4")
    expect(explorer["#board .arrow.best"]).to_have_count(1)
    explorer["#moves button"].nth(4).hover()
    expect(explorer["#board .arrow.pointed"]).to_have_count(1)


def test_a_set_up_position_and_a_flight(explorer):
    explorer.open("?variant=nine").click("#tab-import", "#setup", "a1", "a4", "g7", "[name=brush][value=B]", "b2", "d6")
    explorer.click("#setup-done")
    explorer.shows("#alert", "fewer than three")
    explorer.click("f4", "#setup-done")
    explorer.is_at("W:Wa1,a4,g7:Bb2,d6,f4:H0,0")
    explorer.shows("#verdict", "White wins in 1 ply")
    explorer.click("g7", "a7", "f4")
    explorer.shows("#verdict h2", "White has won")
    explorer.shows("#verdict", "Black has fewer than three stones.")


def test_a_set_up_says_that_stones_are_left_in_hand(explorer):
    explorer.open("?variant=six&moves=a1,b2").click("#tab-import", "#setup", "c5")
    expect(explorer["#setup-done"]).to_have_text("Done, with 4 and 5 stones in hand")
    explorer.click("#setup-clear")
    expect(explorer["#setup-done"]).to_have_text("Done")


def test_a_set_up_keeps_the_count_of_a_move_limit(new_explorer, limited):
    position = "W:Wa3,c1,c4,d2,e5:Ba5,b3,b4,e3:H0,0"
    explorer = new_explorer(limited).open(f"?variant=six-limit10&position={position}:Q6")
    explorer.click("#tab-import", "#setup", "#setup-done")
    explorer.is_at(f"{position}:Q6")
    explorer.shows("#verdict h2", "Draw")
    explorer.shows("#moves", "draw: too slow for the move limit")
    explorer.click("#tab-import", "#setup")
    explorer["[name=quiet]"].focus()
    explorer.press("Control+a", "0")
    explorer.click("#setup-done")
    explorer.shows("#verdict h2", "White wins")


def test_house_rules_can_be_read_and_played_by_clicks(explorer):
    explorer.open("?variant=house&position=W:Wa4,a7,d1,g1:Bb2,d2,f4,f6:H2,2").click("#variant")
    explorer.shows(".rules", "Two mills at once may capture two stones")
    explorer.press("Escape")
    explorer.click("a1", "f6", "b2", "#back", "a1", "f6", "text=Take no more")
    assert explorer.moves() == "a1xb2xf6(a1xf6)"

    explorer.open("?variant=house&position=W:Wa1,a7,g1,g7:Ba4,d1,d7,g4,b4:H0,0").click("#prompt button")
    explorer.shows("#verdict", "1 of 2")
    explorer.click("b4", "b6")
    explorer.shows("#verdict", "2 plies have passed")


def test_an_owed_capture_is_one_click(explorer):
    explorer.open("?variant=six&position=W:Wa1,a3,a5:Bb2,c2:H3,4:X")
    explorer.shows("#prompt", "A mill!")
    explorer.click("b2")
    explorer.is_at("B:Wa1,a3,a5:Bc2:H3,4")
    expect(explorer["#board .stone:not(.gone)"]).to_have_count(4)


@pytest.mark.parametrize("size", [(1280, 800), (1366, 650)])
def test_nothing_moves_from_ply_to_ply_and_the_page_does_not_scroll(new_explorer, size):
    def places():
        parts = explorer.settled()["#board, #toolbar, #moves, #record, #course"]
        return parts.evaluate_all("all => all.map(e => e.getBoundingClientRect()).map(b => [b.x, b.y, b.height])")

    explorer = new_explorer(viewport=dict(zip(("width", "height"), size, strict=True))).open(LONG_GAME)
    first = places()
    for _ in range(9):
        explorer.press("ArrowRight")
        assert places() == first
        expect(explorer["#record [aria-current]"]).to_be_in_viewport(ratio=0.9)
    assert explorer.page.evaluate("document.documentElement.scrollHeight") == size[1]


def test_a_double_click_plays_one_move_and_space_none(explorer):
    explorer.open("?variant=six")["#moves button"].first.dblclick(delay=100)
    assert len(explorer.moves()) == 2
    explorer.press("Space")
    explorer.click("#board .point.active")
    explorer.press("Space")
    assert re.fullmatch("..,..", explorer.moves())


def test_the_keyboard_plays_and_a_screen_reader_is_told(explorer):
    explorer.open("?variant=custom").page.get_by_role("button", name="b2, empty").press("Enter")
    explorer.is_at("B:Wb2:B:H3,4")
    expect(explorer["#announcement"]).to_contain_text("1. b2. Black to move")
    explorer.press("Space")
    explorer.shows("#prompt", "b2 is occupied by White.")


@pytest.mark.parametrize("tab", ["analyse", "play", "train", "import"])
def test_every_control_has_a_name(explorer, tab):
    explorer.open(LONG_GAME).click(f"#tab-{tab}")
    controls = re.findall(r"- (?:button|radio|checkbox|textbox|img)(.*)", explorer["main"].aria_snapshot())
    assert len(controls) > 25
    assert [control for control in controls if not control.startswith(' "')] == []
