"""A German user on a small phone."""

import re

import pytest
from playwright.sync_api import expect

SCROLLING_BOXES = """() => [...document.querySelectorAll("main *:not(textarea)")]
    .filter(e => getComputedStyle(e).overflowY !== "visible" && e.scrollHeight > e.clientHeight + 1).map(e => e.id)"""


@pytest.fixture
def phone(new_explorer):
    return new_explorer(viewport={"width": 360, "height": 640}, locale="de-DE", has_touch=True)


def is_in_sight(locator):
    """Tell whether a tap on the top and on the bottom of an element would hit it, and not what covers it."""
    return locator.first.evaluate("""e => {
        const box = e.getBoundingClientRect();
        const isHit = y => e.contains(document.elementFromPoint(box.x + box.width / 2, y));
        return isHit(box.top + 2) && isHit(box.bottom - 2);
    }""")


@pytest.mark.parametrize(
    ("tab", "action"), [("analyse", "#why"), ("play", "#play-new"), ("train", "#puzzle"), ("import", "#load")]
)
def test_what_matters_is_on_one_screen_and_large_enough_to_tap(phone, tab, action):
    phone.open("?variant=nine&position=W:Wa1,d2,g4,b6:Bb2,c5,f6,e3&moves=a1-a4").click(f"#tab-{tab}")
    assert all(is_in_sight(phone[part]) for part in ("#board", "#tabs", action, "#toolbar"))
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= 360
    sizes = phone["button:not(.move):visible, .reach"].evaluate_all(
        "all => all.map(e => e.getBoundingClientRect()).map(box => Math.min(box.width, box.height))"
    )
    assert len(sizes) > 30
    assert min(sizes) >= 40


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1. z9", "'z9' ist kein Punkt von 6er-Mühle."),
        ('[Variant "nine"] 1. e1', "'e1' ist kein Punkt von 9er-Mühle."),
        ('[Variant "Go"] 1. a1', "Go"),
        ("W:Wa1:Bb2:H9,9", "Weiß hat 10 Steine"),
    ],
)
def test_a_refusal_is_in_sight_and_in_a_players_german(phone, text, reason):
    phone.open("?variant=six").paste(text)
    phone.shows("#alert", reason)
    assert is_in_sight(phone["#alert"])
    assert not re.search(r"\b(six|nine|draw)\b|--|muehle", phone["#alert"].inner_text())


def test_a_drill_that_cannot_be_had_is_refused_in_a_players_german(phone):
    phone.open("?variant=nine").click("#tab-train")
    phone["[name=stones]"].fill("9v2")
    phone.click("#drill")
    phone.shows("#alert", "9er-Mühle")
    assert not re.search(r"\b(six|nine|draw|win)\b|--|muehle", phone["#alert"].inner_text())


def test_changing_the_language_keeps_a_set_up_and_the_list_of_games(phone):
    phone.open("?variant=six").paste("1. a1 b2 *\n1. c5 *")
    phone.click("#setup", "e5", "[name=turn][value=B]", "#language", "#setup-done")
    phone.is_at("B:Wa1,e5:Bb2:H4,5")
    phone.click("#tab-import")
    expect(phone["#games b"]).to_have_text(["a1 b2", "c5", "Position"])


def test_a_mistakes_punishment_is_under_the_board_and_nothing_scrolls_inside_the_page(phone):
    phone.open("?variant=six&moves=a1,b2,a3,c2").click("#summary button")
    phone.shows("#verdict .comment", "Die Widerlegung: 2.")
    assert is_in_sight(phone["#verdict .comment .move"])
    assert phone.page.evaluate(SCROLLING_BOXES) == []


def test_the_board_stays_in_sight_when_a_move_far_down_is_tapped(phone):
    phone.open("?variant=six").click("#moves .more")
    phone["#moves li button"].last.click()
    assert len(phone.moves()) == 2
    assert phone.page.evaluate("scrollY") > 0
    assert is_in_sight(phone["#board"])


def test_the_prompt_leaves_the_board_and_the_tabs_in_sight(phone):
    phone.open("?variant=six&moves=a1,b2,a3,c2").click("a5")
    assert all(is_in_sight(phone[part]) for part in ("#prompt", "#board", "#tabs"))


@pytest.mark.parametrize("size", [(360, 640), (640, 360)])
def test_the_result_a_warning_and_a_prompt_are_in_sight_and_cover_nothing(new_explorer, size):
    phone = new_explorer(viewport=dict(zip(("width", "height"), size, strict=True)), has_touch=True)
    for link, words in (("result=1-0", "1-0"), ("ending=cut-short", "cut short")):
        phone.open(f"?variant=six&moves=a1,b2,a3,c2&{link}").shows("#standing", words)
        assert all(is_in_sight(phone[part]) for part in ("#board", "#standing", "#tabs", "#why", "#toolbar"))
    phone.open("?variant=six&moves=a1,b2,a3,c2&opponent=black").click("a5")
    assert all(is_in_sight(phone[part]) for part in ("#board", "#prompt", "#tabs", "#take-back", "#toolbar"))
    phone.paste("1. z9")
    phone.shows("#alert", "z9")
    assert all(is_in_sight(phone[part]) for part in ("#board", "#alert", "#tabs", "#toolbar"))
    phone["#load"].focus()
    assert is_in_sight(phone["#load"])
    assert phone.page.evaluate(SCROLLING_BOXES) == []
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= size[0]


def touch(phone, selector, slip=0):
    """Tap an element with a finger that slips by so many pixels."""
    box, session = phone[selector].bounding_box(), phone.page.context.new_cdp_session(phone.page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, points in (("Start", [x]), *[("Move", [x + slip])] * bool(slip), ("End", [])):
        places = [{"x": each, "y": y} for each in points]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": places})


@pytest.mark.parametrize("slip", [0, 8, 18])
def test_a_tap_that_slips_picks_up_the_stone(phone, slip):
    touch(phone.open("?variant=six&position=W:Wa1,a3,c5,e1:Bb2,d4,d2,e5:H0,0"), "[data-point=a1]", slip)
    phone.page.wait_for_timeout(100)  # a click may follow the touch
    expect(phone["[data-point=a1] .chosen"]).to_have_count(1)


def test_no_quick_tap_or_click_on_an_arrow_is_dropped(phone):
    phone.open("?variant=six&moves=a1,b2,a3,c2,e5,d2xa1,a1,c5")
    for _ in range(5):
        touch(phone, "#back")
    phone.is_at("B:Wa1,a3:Bb2:H4,5")
    phone["#forward"].click(click_count=2)
    phone.is_at("B:Wa1,a3,e5:Bb2,c2:H3,4")
