"""The user's work is never lost: by taking back, by a key, by a reload or by the browser's Back."""

import pytest
from playwright.sync_api import expect

import muehle

GAME = '[White "Anna"] [Black "<img src=x>"] 1. a1 b2 2. a3 c2 3. a5xb2 *'


def test_the_better_move_becomes_a_variation_in_the_link_and_the_pgn(explorer, new_explorer):
    explorer.open("?variant=six").paste(GAME)
    explorer.click("#summary button")
    comment = "#record .comment >> nth=0"
    explorer.shows(comment, "b2 throws away the draw. It loses. It is punished by: 2.")
    better = explorer["#record .instead"].first.inner_text()
    explorer.click("#record .instead", "e1")
    assert explorer.moves() == f"a1,b2({better},e1)a3,c2,a5xb2"

    other = new_explorer().open(explorer.page.url)
    other.is_at(f"B:Wa1,e1:B{better}:H4,5")
    other.click("#to-game", "#last")
    other.is_at("B:Wa1,a3,a5:Bc2:H3,4")

    pgn = explorer.download()
    assert '[White "Anna"]' in pgn
    assert f"1. a1 b2 (1... {better} 2. e1) 2. a3 c2 3. a5xb2 *" in pgn
    other.open("?variant=three").paste(pgn)
    assert other.moves() == explorer.moves()
    other.shows("#players", "Anna – <img src=x>")


def test_a_double_click_takes_back_one_move(explorer):
    explorer.open("?variant=six&moves=a1,b2,a3")["#take-back"].dblclick(delay=100)
    assert explorer.moves() == "a1,b2"
    explorer.open("?variant=six&moves=a1,b2,c5,e5&opponent=black")["#take-back"].dblclick(delay=100)
    assert explorer.moves() == "a1,b2"


def test_taking_back_a_half_entered_mill_keeps_the_move_before(explorer):
    explorer.open("?variant=six&moves=a1,b2,a3,c2").click("a5", "#take-back")
    explorer.lacks("#prompt")
    assert explorer.moves() == "a1,b2,a3,c2"


def test_taking_back_works_alike_after_a_reload(explorer):
    explorer.open("?variant=six").click("a1", "b2")
    explorer.reload().click("#take-back")
    assert explorer.moves() == "a1"
    explorer.reload().click("#undo")
    assert explorer.moves() == "a1,b2"


def test_taking_back_never_makes_a_variation_the_game(explorer):
    explorer.open("?variant=six&moves=a1,b2(c5,e5)").click("#take-back")
    expect(explorer["#record .text > .played"]).to_have_text(["1.a1"])
    explorer.shows("#record .variation", "c5")
    explorer.open("?variant=six&moves=a1(c5,e5)").click("#take-back")
    explorer.shows("#alert", "a game of their own")
    assert explorer.moves() == ""
    explorer.choose_game(-1)
    assert explorer.moves() == "c5,e5"


def test_no_key_changes_the_variant_or_the_sides_unless_their_menu_is_open(explorer):
    explorer.open("?variant=six&moves=a1,c5")["#variant"].press("Enter")
    explorer.press("Escape", "ArrowUp", "n", "ArrowDown")
    explorer.is_at("W:Wa1:Bc5:H5,5")
    explorer.click("#tab-play", "[name=opponent][value=black]", "#play-here")
    explorer.press("ArrowUp", "w")
    explorer.shows("#status", "You play White against muehle level 2.")
    assert explorer.moves() == "a1,c5"


@pytest.mark.parametrize(
    "clicks",
    [
        "#tab-import #new",
        "#variant [data-variant=three]",
        "#tab-import .remove",
        "#take-back",
        "#delete",
        "#promote",
        "#tab-train #drill",
        "#tab-play #play-new",
    ],
)
def test_whatever_removes_moves_from_the_board_can_be_undone(explorer, clicks):
    explorer.open("?variant=six&moves=a1,b2,a3&ply=1").click("c5", *clicks.split())
    assert explorer.moves() != "a1,b2(c5)a3"
    explorer.press("Control+z")
    explorer.is_at("W:Wa1:Bc5:H5,5")
    assert explorer.moves() == "a1,b2(c5)a3"


def test_undo_goes_back_change_by_change_and_redo_forward(explorer):
    explorer.open("?variant=six&moves=a1,b2").click("#take-back", "e5", "#tab-import", "#new", "c5")
    for moves in ("", "a1,e5", "a1", "a1,b2"):
        explorer.click("#undo")
        assert explorer.moves() == moves
    explorer.press(*["Control+y"] * 4)
    assert explorer.moves() == "c5"
    explorer.choose_game(0)
    assert explorer.moves() == "a1,e5"


def test_undo_takes_a_set_up_back_stone_by_stone(explorer):
    explorer.open("?variant=six&moves=a1").click("#tab-import", "#setup", "#setup-clear", "b2", "c5", "#undo")
    expect(explorer["#board .stone:not(.gone)"]).to_have_count(1)
    explorer.click("#undo", "#undo", "#setup-done")
    explorer.is_at("B:Wa1:B:H5,6")


def test_a_set_up_follows_the_variant_that_is_chosen(explorer):
    explorer.open("?variant=nine").click("#tab-import", "#setup", "d6", "#variant", "[data-variant=six]")
    explorer.shows("#editor", "Set up a position")
    expect(explorer["#board .point"]).to_have_count(16)
    explorer.click("#undo")
    expect(explorer["[data-point=d6]"]).to_have_attribute("aria-label", "d6, White")


def test_a_new_tab_has_the_games_and_a_known_link_adds_none(explorer):
    explorer.open("?variant=six").paste(GAME)
    link = explorer.settled().page.url
    later = type(explorer)(explorer.page.context.new_page())
    explorer.page.close()
    later.open(link).click("#tab-import")
    expect(later["#games b"]).to_have_text(["Anna – <img src=x>"])


def test_the_browsers_back_changes_no_game(explorer):
    explorer.open("?variant=six").paste("1. a1 b2 *\n1. c5 *\n1. e5 *")
    explorer.choose_game(1)
    explorer.choose_game(0)
    explorer.click("#back", "e5")
    for position in ("B:Wc5:B:H5,6", "W:Wa1:Be5:H5,5"):
        explorer.page.go_back()
        explorer.is_at(position)
    explorer.choose_game(1)
    explorer.choose_game(0)
    assert explorer.moves() == "a1,b2(e5)"


def test_a_reload_keeps_the_games_the_text_and_a_half_made_set_up(explorer):
    explorer.open("?variant=six").paste(f"{GAME}\n1. c5 *")
    explorer.click("#setup", "e5")
    explorer.reload().click("[name=turn][value=W]", "#setup-done")
    explorer.is_at("W:Wa1,a3,a5,e5:Bc2:H2,4")
    explorer.click("#tab-import")
    expect(explorer["#games b"]).to_have_text(["Anna – <img src=x>", "c5", "Position"])
    expect(explorer["#paste"]).to_have_value(f"{GAME}\n1. c5 *")


@pytest.mark.parametrize(
    ("link", "position"),
    [
        ("moves=a1,b2(c5,e5)a3&ply=2", "W:Wa1:Bb2:H5,5"),
        ("moves=a1,b2(c5,e5)a3&node=3", "W:Wa1:Bc5:H5,5"),
        ("moves=a1,b2(c5,e5)a3&ply=0&values=off&lang=de", "W:W:B:H6,6"),
        ("position=B:Wa1:B:H5,6&moves=b2&opponent=black&level=3", "W:Wa1:Bb2:H5,5"),
    ],
)
def test_a_link_opens_its_game_at_its_place(explorer, link, position):
    explorer.open(f"?variant=six&{link}").is_at(position)
    assert f"moves={explorer.moves()}&" in link


@pytest.mark.parametrize(
    ("link", "reason", "position"),
    [
        ("variant=six&moves=a1,a1,b2", "a1 is occupied", "B:Wa1:B:H5,6"),
        ("variant=six&moves=a1(z9)b2", "In the variation 'z9'", "W:Wa1:Bb2:H5,5"),
        ("variant=six&position=nonsense", "is not a position", "W:W:B:H6,6"),
        ("variant=sixx&ply=7&node=x", "Did you mean 'six'?", "W:W:B:H4,4"),
    ],
)
def test_a_faulty_link_says_why_shows_what_is_sound_and_stays_as_it_came(explorer, link, reason, position):
    explorer.open(f"?{link}").shows("#faults", reason)
    explorer.is_at(position)
    explorer.click("#language")
    assert explorer.page.url.endswith(link)


def test_one_bad_game_does_not_block_the_others_and_text_stays_text(explorer):
    explorer.open("?variant=six").paste(f'[Variant "Go"] 1. a1 *\n{GAME}\n1. e5 e5 *')
    explorer.is_at("B:Wa1,a3,a5:Bc2:H3,4")
    explorer.shows("#alert", "Game 1: ")
    explorer.shows("#games li:last-child", "faulty")
    explorer.choose_game(1)
    explorer.shows("#faults", "e5 is occupied by White")
    explorer.paste("<script>alert(1)</script>")
    explorer.shows("#alert", "<script>")
    assert explorer.moves() == "e5"
    expect(explorer["body img, body script, b b"]).to_have_count(0)


def test_a_file_is_read_as_pasted_text_is(explorer):
    file = {"name": "game.pgn", "mimeType": "text/plain", "buffer": GAME.replace("Anna", "Jörg").encode("utf-16")}
    explorer.open("?variant=six")["#file"].set_input_files(file)
    explorer.shows("#players", "Jörg")


def test_a_recorded_game_is_neither_lengthened_nor_shortened(explorer, six):
    [game] = muehle.read_games("1. a1 b2 2. e5 0-1", "six")
    explorer.open("?variant=six").paste(muehle.analyse(six, game).to_pgn())
    explorer.is_at("B:Wa1,e5:Bb2:H4,5")
    explorer.lacks("#take-back")
    explorer.click("c2", "#to-game", "#last")
    explorer.is_at("B:Wa1,e5:Bb2:H4,5")
    assert "c2" in explorer.moves().rpartition("(e5,")[2]


def test_a_new_main_line_is_not_put_down_to_the_players(explorer):
    explorer.open("?variant=six").paste(GAME)
    explorer.click("#first", "e5", "#promote")
    expect(explorer["#players"]).to_have_text("Game")
    explorer.click("#undo")
    explorer.shows("#players", "Anna")
