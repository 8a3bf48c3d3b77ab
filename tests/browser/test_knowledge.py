"""The page says what it knows, and no more."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from helpers import serving


def test_a_pasted_game_on_partial_tables(explorer):
    game = "W:Wa1,a4,d7,g7:Bb2,d2,f4,c5,e3\n1. d7-a7xe3 f4-f2xg7 2. a1-g1 d2-d1 3. a4-g4"
    explorer.open("?variant=nine").paste(game)
    explorer.shows("#review", "No table has the value of 1 of 5 plies.")
    explorer.shows("#review", "First known mistake:")
    expect(explorer["#history .unvalued"]).to_have_count(1)
    expect(explorer["#graph .unvalued"]).to_have_count(1)
    explorer.click("#first")
    explorer.shows("#verdict", "No value: a table is missing.")


@pytest.mark.parametrize("retry", ["#review button", "#back"])
def test_a_review_that_works_fails_or_finds_nothing_looks_different_each_time(explorer, retry):
    held = explorer.hold_requests("**/review?*")
    explorer.open("?variant=six&moves=a1").shows("#review", "Reviewing: 0 of 1")
    held().abort()
    explorer.shows("#review", "The review has failed.")
    explorer.page.unroute("**/review?*")
    explorer.click(retry)
    expect(explorer["#review"]).to_have_text("No mistake.")


def test_a_failed_request_keeps_the_move_and_the_board_alive(explorer):
    explorer.open("?variant=six").page.route("**/position?*", lambda route: route.abort())
    explorer.click("a1")
    expect(explorer["#prompt span"]).to_have_text("The server does not answer.")
    expect(explorer["#board .stone"]).to_have_count(1)
    explorer.page.unroute("**/position?*")
    explorer.click("c5")
    explorer.is_at("W:Wa1:Bc5:H5,5")


def test_the_wrong_side_to_move_is_named(explorer):
    explorer.open("?variant=six&position=W:Wa1:B:H5,6").shows("#verdict", "it is never White's turn")
    explorer.click("text=Give Black the move")
    expect(explorer["#verdict"]).to_have_text("Draw")


def test_drawn_moves_get_their_trap_figure(explorer):
    explorer.open("?variant=six&moves=a1")
    expect(explorer["#moves .sharpest"].first).to_have_text(re.compile(r"^[1-9]\d?%$"))


def test_the_menu_opens_on_the_given_variant_and_stays_current(new_explorer, db, tmp_path):
    shutil.copytree(db / "nine", tmp_path / "nine")
    with serving("five", "--db", tmp_path, "--lang", "de") as served:
        explorer = new_explorer(served).open("")
        explorer.shows("#variant option:checked", "5er-Mühle (nicht gelöst)")
        explorer.shows("#variant option[value=nine]", "(4 von 318 Tabellen)")
        shutil.copytree(db / "five", tmp_path / "five")
        explorer.page.evaluate("dispatchEvent(new Event('focus'))")
        explorer.shows("#variant option:checked", "5er-Mühle (gelöst)")
        expect(explorer["#verdict"]).to_have_text("Remis")
