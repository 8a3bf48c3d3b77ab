"""A German user on a small phone."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def phone(new_explorer):
    return new_explorer(viewport={"width": 360, "height": 640}, locale="de-DE", has_touch=True, is_mobile=True)


def test_what_matters_is_on_one_screen_and_large_enough_to_tap(phone):
    phone.open("?variant=nine&position=W:Wa1,d2,g4,b6:Bb2,c5,f6,e3&moves=a1-a4")
    for part in ("#board", "#move-number", "#verdict", "#first", "#take-back"):
        expect(phone[part]).to_be_in_viewport(ratio=1)
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 360
    sizes = phone["button:visible, select:visible, .reach"].evaluate_all(
        "all => all.map(e => e.getBoundingClientRect()).map(box => Math.min(box.width, box.height))"
    )
    assert len(sizes) > 40
    assert min(sizes) >= 43.9


def test_a_refusal_is_in_sight_and_in_german(phone):
    phone.open("?variant=six").paste("1. z9")
    phone.shows("#alert", "'z9' ist kein Punkt von six.")
    expect(phone["#alert"]).to_be_in_viewport(ratio=1)
    phone.click("#alert-close")
    phone.click("#setup")
    phone["#white-hand"].fill("9")
    phone.click("#setup-done")
    phone.shows("#alert", "Weiß hat 9 Steine")
    expect(phone["#alert"]).to_be_in_viewport(ratio=1)


def test_changing_the_language_keeps_a_set_up_and_the_list_of_games(phone):
    phone.open("?variant=six").paste("1. a1 b2 *\n1. c5 *")
    phone.click("#setup", "e5")
    phone["#turn"].select_option("B")
    phone.choose("#language", "en")
    expect(phone["#games option"]).to_have_text(["Game 1", "Game 2"])
    phone.click("#setup-done")
    phone.is_at("B:Wa1,e5:Bb2:H4,5")


def test_a_mistake_is_explained_beside_the_board(phone):
    phone.open("?variant=six&moves=a1,b2,a3,c2").click("#review button")
    expect(phone["#move-number"]).to_have_text("1… b2?")
    phone.shows("#prompt", "Stattdessen: ")
    for part in ("#board", "#prompt"):
        expect(phone[part]).to_be_in_viewport(ratio=1)
