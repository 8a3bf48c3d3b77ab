"""The game is never lost: variations, links, PGN and the browser's Back."""

import pytest
from playwright.sync_api import expect

import muehle

GAME = '[White "Anna"] [Black "<img src=x>"] 1. a1 b2 2. a3 c2 3. a5xb2 *'


def test_the_better_move_becomes_a_variation_in_the_link_and_the_pgn(explorer, new_explorer):
    explorer.open("?variant=six").paste(GAME)
    explorer.click("text=First mistake: 1… b2?")
    explorer.shows("#comment", "b2 throws away the draw. It loses.")
    explorer.shows("#comment", "It is punished by: 2.")
    better = explorer["#comment .plain"].first.inner_text()
    explorer.click("#comment .plain", "e1")
    assert explorer.moves() == f"a1,b2({better},e1)a3,c2,a5xb2"

    other = new_explorer().open(explorer.page.url)
    other.is_at(f"B:Wa1,e1:B{better}:H4,5")
    other.click("#to-game", "#last")
    other.is_at("B:Wa1,a3,a5:Bc2:H3,4")

    with explorer.page.expect_download() as download:
        explorer.click("#download")
    pgn = download.value.path().read_text()
    assert '[White "Anna"]' in pgn
    assert f"1. a1 b2 (1... {better} 2. e1) 2. a3 c2 3. a5xb2 *" in pgn
    other.open("?variant=three").paste(pgn)
    assert other.moves() == explorer.moves()
    other.shows("#players", "Anna – <img src=x>")


def test_letting_the_database_play_keeps_the_game(explorer):
    explorer.open("?variant=six&moves=a1,b2,a3,c2,a5xb2&ply=1").choose("#opponent", "black")
    explorer.shows("#history .variation", "1…")
    assert explorer.moves().endswith(")a3,c2,a5xb2")


@pytest.mark.parametrize(
    "replace",
    [
        lambda explorer: explorer.click("#new"),
        lambda explorer: explorer.choose("#variant", "three"),
        lambda explorer: explorer.paste("1. e5 e3"),
        lambda explorer: explorer.click("#setup", "#setup-done"),
        lambda explorer: explorer.click("#take-back"),
        lambda explorer: explorer.click("#delete"),
        lambda explorer: explorer.click("#promote"),
        lambda explorer: explorer.click("#drill"),
    ],
    ids=["new", "variant", "paste", "set-up", "take-back", "delete", "promote", "drill"],
)
def test_back_undoes_whatever_replaces_a_game(explorer, replace):
    explorer.open("?variant=six&moves=a1,b2,a3&ply=1").click("c5")
    replace(explorer)
    assert explorer.moves() != "a1,b2(c5)a3"
    explorer.page.go_back()
    explorer.is_at("W:Wa1:Bc5:H5,5")
    expect(explorer["#history button"]).to_have_count(4)


@pytest.mark.parametrize(
    ("link", "reason", "position"),
    [
        ("variant=six&moves=a1,a1,b2", "a1 is taken", "B:Wa1:B:H5,6"),
        ("variant=six&moves=a1(z9)b2", "In the variation 'z9'", "W:Wa1:Bb2:H5,5"),
        ("variant=six&position=nonsense", "is not a position", "W:W:B:H6,6"),
        ("variant=sixx&ply=7&node=x", "Did you mean 'six'?", "W:W:B:H4,4"),
    ],
)
def test_a_bad_link_says_why_and_shows_what_is_sound(explorer, link, reason, position):
    explorer.open(f"?{link}").shows("#alert", reason)
    explorer.is_at(position)
    expect(explorer["#board .active"].first).to_be_visible()


def test_one_bad_game_does_not_block_the_others_and_text_stays_text(explorer):
    explorer.open("?variant=six").paste(f'[Variant "Go"] 1. a1 *\n{GAME}\n1. e5 e5 *')
    explorer.is_at("B:Wa1,a3,a5:Bc2:H3,4")
    explorer.shows("#alert", "when you choose them: 1, 3.")
    expect(explorer["#games option"]).to_have_text(
        ["Game 1 · faulty", "Game 2 · Anna · <img src=x>", "Game 3 · faulty"]
    )
    explorer["#games"].select_option(index=2)
    explorer.shows("#alert", "e5 is taken by White")
    explorer.paste("<script>alert(1)</script>")
    explorer.shows("#alert", "<script>")
    assert explorer.moves() == "e5"
    expect(explorer["body img, body script, select b"]).to_have_count(0)


def test_a_recorded_game_is_neither_lengthened_nor_replaced_by_its_refutations(explorer, six):
    [game] = muehle.read_games("1. a1 b2 2. e5 0-1", "six")
    explorer.open("?variant=six").paste(muehle.analyse(six, game).to_pgn())
    explorer.is_at("B:Wa1,e5:Bb2:H4,5")
    before = explorer.moves()
    explorer.click("#take-back", "#last")
    assert explorer.moves() == before
    explorer.click("c2", "#to-game", "#last")
    explorer.is_at("B:Wa1,e5:Bb2:H4,5")
    assert "c2" in explorer.moves().rpartition("(e5,")[2]


def test_taking_back_leaves_pasted_and_linked_moves_alone(explorer):
    explorer.open("?variant=six&moves=a1,b2").click("#take-back")
    assert explorer.moves() == "a1,b2"
    explorer.paste("1. e5 e3")
    explorer.click("a1", "#take-back", "#take-back")
    explorer.is_at("B:We5:B:H5,6")
    assert explorer.moves() == "e5,e3"


def test_a_new_main_line_is_not_put_down_to_the_players(explorer):
    explorer.open("?variant=six").paste(GAME)
    explorer.click("#first", "e5", "#promote")
    expect(explorer["#players"]).to_be_empty()
    explorer.page.go_back()
    explorer.shows("#players", "Anna")


def test_a_half_built_set_up_survives_the_browsers_back(explorer):
    explorer.open("?variant=six&moves=a1").click("#new", "#setup", "e5")
    expect(explorer["#tools"]).to_be_hidden()
    explorer.page.go_back()
    explorer.is_at("B:Wa1:B:H5,6")
    explorer.click("#setup", "b2", "b2", "#setup-done")
    explorer.is_at("W:We5:Bb2:H5,5")


def test_a_pasted_game_keeps_its_variations_while_another_is_shown(explorer):
    explorer.open("?variant=six").paste("1. a1 b2 *\n1. c5 *")
    explorer.click("#back", "e5")
    for number in (1, 0):
        explorer["#games"].select_option(index=number)
    assert explorer.moves() == "a1,b2(e5)"
    explorer.click("#first", "e1", "#new")
    explorer.page.go_back()
    explorer.is_at("B:We1:B:H5,6")
    explorer.click("e3", "#new")
    explorer["#games"].select_option(index=0)
    assert explorer.moves() == "a1(e1,e3)b2(e5)"


def test_a_faulty_link_is_left_as_it_came(explorer):
    explorer.open("?variant=six&moves=a1,a1&opponent=black").choose("#language", "de")
    explorer.shows("#alert", "a1 ist von Weiß besetzt")
    assert explorer.moves() == "a1,a1"


def test_a_reply_does_not_drop_a_game_that_is_on_its_way(explorer):
    explorer.open("?variant=six&opponent=black&level=1")["#paste"].fill("1. e5 e3")
    held = explorer.hold_requests("**/read")
    # The page asks for Black's traps only once it has the position's answer, and has chosen not to reply.
    with explorer.page.expect_request("**/traps?position=B*"):
        explorer.page.evaluate("""() => {
            document.querySelector("#moves button").click();
            document.querySelector("#load").click();
        }""")
    held().continue_()
    explorer.is_at("W:We5:Be3:H5,5")
