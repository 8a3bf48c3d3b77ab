"""No game is lost or changed: not by a second tab, a full storage, an export, an undo or a link."""

import json

from playwright.sync_api import expect

FILLING = """() => { for (let size = 1 << 22, n = 0; size; ) {
    try { localStorage.setItem(`filler${n++}`, "x".repeat(size)); } catch { size >>= 1; } } }"""


def another_tab(explorer):
    return type(explorer)(explorer.page.context.new_page()).open("?variant=six")


def lists(explorer, *titles):
    explorer.click("#tab-import")
    expect(explorer["#games b"].filter(has_not_text="Position")).to_have_text(list(titles))


def test_two_tabs_keep_and_show_each_others_games(explorer):
    second = another_tab(explorer.open("?variant=six"))
    explorer.paste("1. a1 b2")
    explorer.is_at("W:Wa1:Bb2:H5,5")
    second.paste("1. c5 e5")
    lists(explorer, "a1 b2", "c5 e5")
    lists(second, "a1 b2", "c5 e5")
    second.click("#games li:first-child .remove")
    lists(explorer, "c5 e5")
    second.click("#undo")
    lists(explorer, "a1 b2", "c5 e5")
    third = type(explorer)(explorer.page.context.new_page())
    for tab in (explorer, second):
        tab.page.close()
    lists(third.open("?variant=six"), "a1 b2", "c5 e5")


def test_a_full_storage_is_named_and_the_game_survives_a_reload(explorer):
    explorer.open("?variant=six").page.evaluate(FILLING)
    explorer.paste('[White "Anna"] 1. a1 b2')
    explorer.shows("#alert", "storage is full")
    explorer.reload().shows("#players", "Anna")


def test_the_games_that_the_last_release_has_saved_open(explorer):
    game = {"id": "x", "tags": {"White": "Anna"}, "faults": [], "notices": [], "isCutShort": False, "mode": ""}
    game |= {"variant": "six", "position": "W:W:B:H6,6", "link": "?variant=six", "moves": "a1,b2(c5)a3", "place": 3}
    saved = json.dumps({"games": [game, game | {"id": "y", "tags": {}, "moves": "e5", "place": 1}], "variants": []})
    explorer.open("?variant=six").page.evaluate("saved => localStorage.setItem('muehle-1', saved)", saved)
    lists(explorer.reload(), "Anna – Black", "e5")
    second = another_tab(explorer)
    lists(second, "Anna – Black", "e5")
    second.choose_game(0)
    second.is_at("W:Wa1:Bc5:H5,5")
    assert second.moves() == "a1,b2(c5)a3"


def test_a_game_that_is_cut_short_says_so_wherever_it_goes(explorer, new_explorer):
    explorer.open("?variant=six").paste("1. a1 b2 2. a1 c2 1-0")
    explorer.shows("#faults", "cut short")
    other = new_explorer().open(explorer.page.url)
    for pgn in (explorer.download(), other.download()):
        other.paste(pgn)
        other.shows("#faults", "The game is cut short.")
        assert other.download() == pgn


def test_a_move_after_a_nameless_record_is_a_variation(explorer):
    explorer.open("?variant=six").paste("1. a1 b2")
    explorer.click("c5")
    assert explorer.moves() == "a1,b2(b2,c5)"


def test_undo_takes_back_an_import_and_says_and_shows_what_it_changes(explorer):
    explorer.open("?variant=six&moves=e5").paste("1. a1 b2 *\n1. c5 *")
    explorer.click("#undo")
    explorer.shows("#alert", "Undone: the import.")
    lists(explorer, "e5")
    explorer.click("#redo")
    explorer.choose_game(0)
    explorer.click("a1")
    explorer.choose_game(1)
    for button, moves in (("#undo", "e5"), ("#redo", "e5,a1")):
        explorer.click(button)
        explorer.shows("#alert", "a move")
        assert explorer.moves() == moves
        explorer.choose_game(2)


def test_many_games_are_removed_at_once_and_the_list_tells_them_apart(explorer):
    explorer.open("?variant=three").paste('[White "A"] 1. a1 a2 2. b1 c2 3. c1\n[White "A"] 1. c3 *\n1. a3 *')
    explorer.shows("#games li:nth-child(1) small", "1-0 · plies: 5 · Three Men's Morris · a1 a2 b1")
    explorer.click("#tick-all", "#games li:last-child .tick", "#remove-ticked")
    lists(explorer, "a3")
    explorer.click("#undo")
    lists(explorer, "A – Black", "A – Black", "a3")


def test_ones_own_link_adds_no_copy(explorer):
    explorer.open("?variant=six").paste('[White "Anna"] 1. a1 b2 2. a3 0-1')
    link = explorer.settled().page.url
    explorer.click("#first", "c5", "#language", "#language")
    second = another_tab(explorer).open(link)
    second.is_at("B:Wa1,a3:Bb2:H4,5")
    lists(second, "Anna – Black")
