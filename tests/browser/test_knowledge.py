"""The page says what it knows, and no more."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import muehle
from helpers import save_variant, serving
from muehle.play.explanations import explain


def test_a_pasted_game_on_partial_tables(explorer):
    game = "W:Wa1,a4,d7,g7:Bb2,d2,f4,c5,e3\n1. d7-a7xe3 f4-f2xg7 2. a1-g1 d2-d1 3. a4-g4"
    explorer.open("?variant=nine").paste(game)
    explorer.shows("#summary", "No table has the value of 1 of 5 plies.")
    explorer.shows("#summary", "mistake:")
    expect(explorer["#record .unvalued"]).to_have_count(1)
    expect(explorer["#course .unvalued"]).to_have_count(1)
    explorer.click("#first")
    explorer.shows("#verdict", "A table is missing.")


def test_a_game_that_a_slip_cuts_short_never_passes_for_the_whole(explorer, new_explorer):
    explorer.open("?variant=six").paste('[Result "1-0"] 1. b2 b4 2. b4 c2 1-0')
    explorer.shows("#summary", "No mistake is known.")
    explorer.click("#back")
    explorer.reload().shows("#faults", re.compile(r"The game is cut short\..*b4 is occupied"))
    expect(explorer["#players"]).to_have_text("Game")
    new_explorer().open(explorer.page.url).shows("#faults", "The game is cut short.")
    pgn = explorer.download()
    assert '[Result "*"]' in pgn
    assert '[Termination "unterminated"]' in pgn
    assert "b4 is occupied" in pgn


def test_the_review_names_the_deciding_mistake_also_inside_a_variation(explorer, six):
    moves = "a1 b2 a3 c2 e5"
    [game] = muehle.read_games(moves, "six")
    mistakes = [move for move in muehle.analyse(six, game).moves if move.verdict == "mistake"]
    assert len(mistakes) > 1
    named = re.compile(rf"First mistake:\S+ {mistakes[0].move}\? The deciding mistake:\S+ {mistakes[-1].move}\?")
    explorer.open("?variant=six").paste(f'[White "Anna"] [Black "Bernd"] {moves}')
    explorer.shows("#summary", named)
    explorer.click("#first", "b4")
    explorer.shows("#record .variation", "b4")
    explorer.shows("#summary", named)


def test_each_move_says_in_words_what_it_is_worth(explorer):
    explorer.open("?variant=six&position=W:Wa3,c1,c2,c4,c5,d3:Ba1,a5,b2,b3,e1,e3:H0,0")
    explorer.shows("#verdict h2", "White wins in 3")
    explorer.shows("#moves li:first-child", re.compile("c4-b4 *win in 3"))
    explorer.click("#moves button")
    explorer.shows("#moves li:first-child", "loss in 2")


def test_why_gives_the_reasons_and_a_line_that_can_be_played(explorer, six):
    explorer.open("?variant=six&moves=a1,b2").click("#why")
    [game] = muehle.read_games("a1 b2", "six")
    for sentence in explain(six, game):
        explorer.shows(".reasons", str(sentence))
    explorer[".reasons p:last-child .move"].nth(2).click()
    assert explorer.moves().count(",") == 4


def test_a_missing_table_gets_the_command_for_the_whole_game_with_its_cost(explorer):
    explorer.open("?variant=lasker&moves=d6,f4")
    explorer.shows("#verdict", re.compile(r"\(about [\d.]+ min, [\d.]+ GB\)"))
    expect(explorer["#verdict code"]).to_have_text(re.compile(r"^muehle solve lasker --db \S+$"))


@pytest.mark.parametrize("retry", ["#prompt button", "#back"])
def test_a_review_that_works_fails_or_finds_nothing_looks_different_each_time(explorer, retry):
    held = explorer.hold_requests("**/review?*")
    explorer.open("?variant=six&moves=a1").shows("#summary", "Reviewing: 0 of 1")
    held().abort()
    explorer.shows("#summary", "The review has failed.")
    explorer.page.unroute("**/review?*")
    explorer.click(retry)
    expect(explorer["#summary"]).to_have_text("The game has no mistake.")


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
    expect(explorer["#verdict h2"]).to_have_text("Draw")


def test_the_best_trap_comes_first_and_is_named(new_explorer, tmp_path):
    position = "W:Wb2,c4,e3:Bd2,d3,e5,f2,f6:H0,0"
    muehle.solve("nine", tmp_path, position=position, compact=True)
    with muehle.open_database("nine", tmp_path) as nine, serving("--db", tmp_path) as served:
        traps = {str(entry.move): entry.trap or 0 for entry in nine.rank_moves(position, traps=True)}
        explorer = new_explorer(served).open(f"?variant=nine&position={position}")
        explorer.shows("#moves li:first-child", f"trap {max(traps.values()):.0%}")
        explorer.shows("#verdict", f"{explorer['#moves b'].first.inner_text()} sets the best trap.")
        expect(explorer["#moves li:first-child"]).to_be_in_viewport(ratio=0.9)


def test_the_menu_opens_on_the_given_variant_and_stays_current(new_explorer, db, tmp_path):
    shutil.copytree(db / "nine", tmp_path / "nine")
    with serving("five", "--db", tmp_path, "--lang", "de") as served:
        explorer = new_explorer(served).open("")
        explorer.click("#variant")
        explorer.shows("#variants [aria-current]", "5er-Mühlenicht gelöst")
        explorer.shows("[data-variant=nine]", "4 von 318 Tabellen")
        shutil.copytree(db / "five", tmp_path / "five")
        explorer.page.evaluate("dispatchEvent(new Event('focus'))")
        explorer.shows("#variants [aria-current]", "5er-Mühlegelöst")
        expect(explorer["#verdict h2"]).to_have_text("Remis")


def test_a_line_of_the_reasons_stands_beside_the_moves_and_can_be_played_through(explorer):
    explorer.open("?variant=six&moves=a1,b2").click("#why")
    line = explorer[".reasons p"].filter(has_text="If ").first.locator(".move")
    expect(line.nth(2)).to_be_visible()
    expect(explorer["#moves li"].first).to_be_visible()
    moves = line.all_inner_texts()
    line.nth(1).click()
    assert explorer.moves().split(",")[3:] == moves
    expect(explorer["#record [aria-current]"]).to_contain_text(moves[1])


def test_the_values_follow_an_edit_of_the_variants_rules(new_explorer, tmp_path):
    variant = save_variant(tmp_path, 'name = "mine"\nextends = "three"')
    muehle.solve(variant, tmp_path)
    with serving(variant.source, "--db", tmp_path) as served:
        explorer = new_explorer(served).open("?variant=mine&moves=a1")
        explorer.shows("#verdict", "White wins")
        shutil.rmtree(tmp_path / "mine")
        muehle.solve(save_variant(tmp_path, 'name = "mine"\nextends = "three"\n[rules]\nno_placing_on = []'), tmp_path)
        explorer.page.evaluate("dispatchEvent(new Event('focus'))")
        explorer.shows("#verdict", "Draw")
