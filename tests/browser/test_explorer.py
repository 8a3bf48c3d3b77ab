"""The explorer in a real Chromium: the one on PATH, or in $CHROMIUM, or else Playwright's own."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import save_variant, serving, variant_toml

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def address(db, tmp_path_factory):
    variant = save_variant(tmp_path_factory.mktemp("variant"), 'title = "<b>Mine</b>"\n' + variant_toml(stones=4))
    rules = 'move_limit = 2\ndouble_mill = "two"\ncapture = "optional"\nblocked = "pass"'
    house = save_variant(tmp_path_factory.mktemp("house"), f'name = "house"\nextends = "nine"\n[rules]\n{rules}')
    with serving(variant.source, house.source, "--db", db) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def page(browser, address):
    """A page that must neither throw nor load anything from elsewhere."""
    with browser.new_context(base_url=address, locale="en-GB") as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        yield page
    assert faults == []


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def click(page, *points):
    for point in points:
        settled(page)
        page.locator(f"[data-point={point}]").click()


def expect_position(page, text):
    expect(page.locator("#position")).to_have_text(text)


def test_a_game_with_a_capture_and_the_way_back(page):
    page.goto("?variant=six")
    expect(page.locator("#verdict")).to_have_text("Draw")
    expect(page.locator("#board .value")).to_have_count(16)
    click(page, "a1", "b2", "a3", "c2", "a5")
    expect(page.locator("#prompt")).to_contain_text("Choose the stone to take")
    expect(page.locator("#board .value")).to_have_text([re.compile(r"^(\+\d+|=|−\d+)$")] * 2)
    click(page, "b2")
    expect_position(page, "B:Wa1,a3,a5:Bc2:H3,4")
    expect(page.locator("#history")).to_contain_text("a5xb2")
    page.keyboard.press("ArrowLeft")
    expect_position(page, "W:Wa1,a3:Bb2,c2:H4,4")
    page.keyboard.press("Home")
    expect_position(page, "W:W:B:H6,6")
    page.keyboard.press("End")
    expect_position(page, "B:Wa1,a3,a5:Bc2:H3,4")


def test_a_set_up_position_and_a_flight(page):
    page.goto("?variant=nine")
    expect(page.locator("#error code")).to_contain_text("muehle solve nine")
    settled(page)
    page.click("#setup")
    page.click("#setup-clear")
    click(page, "a1", "a4", "g7", "b2", "b2", "d6", "d6")
    page.click("#setup-done")
    expect(page.locator("#error")).to_contain_text("fewer than three")
    click(page, "f4", "f4")
    page.click("#setup-done")
    expect_position(page, "W:Wa1,a4,g7:Bb2,d6,f4:H0,0")
    expect(page.locator("#verdict")).to_have_text("White wins in 1 ply")
    click(page, "g7", "a7", "f4")
    expect(page.locator("#verdict")).to_have_text("White has won")


def test_a_pasted_game_has_its_mistake_marked_and_its_text_stays_text(page):
    page.goto("?variant=six")
    settled(page)
    game = '[Variant "Rota"] [White "<img src=x>"] 1. a1 a2 2. a3 *\n'
    page.fill("#paste", game * 2)
    page.click("#load")
    expect(page.locator("#variant")).to_have_value("round")
    expect(page.locator("#history .mistake")).to_have_text("a2?")
    expect(page.locator("#games option").first).to_have_text("Game 1 · <img src=x>")
    page.click("#mistake button")
    expect(page.locator("#forward")).to_be_enabled()
    page.fill("#paste", "<script>alert(1)</script>")
    page.click("#load")
    expect(page.locator("#error")).to_contain_text("<script>")
    expect(page.locator("main img, main script, select b")).to_have_count(0)


def test_a_link_reproduces_the_state(page):
    page.goto("?variant=five&position=W:Wa1:Bb2:H4,4")
    click(page, "c5", "e1", "d3")
    settled(page)
    page.select_option("#language", "de")
    page.click("#back")
    expect_position(page, "W:Wa1,c5:Bb2,e1:H3,3")
    other = page.context.new_page()
    other.goto(page.url)
    expect_position(other, "W:Wa1,c5:Bb2,e1:H3,3")
    expect(other.locator("#hands")).to_contain_text("Weiß am Zug")
    expect(other.locator("#history button")).to_have_count(3)


def test_the_database_wins_three_against_anything(page):
    page.goto("?variant=three&opponent=white&values=off")
    for _ in range(4):
        settled(page)
        if page.locator("#moves-part").is_visible():
            expect(page.locator("#board .value")).to_have_count(0)
            page.locator("#moves button").first.click()
    expect(page.locator("#verdict")).to_have_text("White has won")


def test_a_users_variant_at_phone_width_by_keyboard(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto("?variant=custom")
    settled(page)
    page.locator("[data-point=b2]").press("Enter")
    expect_position(page, "B:Wb2:B:H3,4")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_bad_link_says_why_and_leads_back(page):
    page.goto("?variant=six&moves=a1,a1")
    expect(page.locator("#error")).to_contain_text("a1 is taken")
    page.keyboard.press("ArrowLeft")
    expect_position(page, "B:Wa1:B:H5,6")


def test_a_whole_game_from_compact_tables(page, compact_db):
    with serving("--db", compact_db) as served:
        page = page.context.new_page()
        page.goto(f"{served}?variant=nine&position=W:Wa1,d2,g4,b6:Bb2,c5,f6,e3")
        expect(page.locator("#verdict")).to_have_text("Draw")
        page.goto(f"{served}?variant=three&opponent=white")
        settled(page)
        expect(page.locator("#verdict")).to_have_text("White wins")
        expect(page.locator("#board .value").first).to_have_text("−")
        while page.locator("#moves-part").is_visible():
            expect(page.locator("#moves dt").first).to_have_text(re.compile(r"^loss(, \d+ quiet pl(y|ies))?$"))
            page.locator("#moves button").first.click()
            settled(page)
        expect(page.locator("#verdict")).to_have_text("White has won")


def test_house_rules_can_be_played_by_clicks(page):
    page.goto("?variant=house&position=W:Wa4,a7,d1,g1:Bb2,d2,f4,f6:H2,2")
    click(page, "a1", "f6", "b2")
    expect(page.locator("#history")).to_contain_text("a1xb2xf6")
    page.keyboard.press("ArrowLeft")
    click(page, "a1", "f6")
    page.get_by_role("button", name="Take no more").click()
    expect_position(page, "B:Wa1,a4,a7,d1,g1:Bb2,d2,f4:H1,2:Q0")

    page.goto("?variant=house&position=W:Wa1,a7,g1,g7:Ba4,d1,d7,g4,b4:H0,0")
    page.get_by_role("button", name="Pass", exact=True).click()
    expect(page.locator("#hands")).to_contain_text("Quiet plies so far: 1 of 2.")
    click(page, "b4", "b6")
    expect(page.locator("#verdict")).to_have_text("Draw by the move limit")
