"""`muehle openings --for`."""

import pytest

import muehle
from helpers import run, run_json
from muehle.game.symmetry import normal_form


def assert_repertoire(database, position, moves, colour, plies_left):
    ranked = database.rank_moves(position)
    sound = {normal_form(entry.position) for entry in ranked if entry.value.sign == ranked[0].value.sign}
    listed = {normal_form(move.position) for move in moves if not move.mistake}
    if position.turn == colour:
        assert len(moves) == len(listed & sound) == bool(ranked)
    else:
        assert listed == (sound if plies_left else set())
    for move in moves:
        if move.mistake:
            assert move.value.sign < ranked[0].value.sign
            assert database.probe(muehle.play_moves(move.position, move.refutation[:1])).sign == move.value.sign
        elif move.transposes_to is None:
            assert_repertoire(database, move.position, move.replies, colour, plies_left - 1)


@pytest.mark.parametrize(("colour", "depth"), [("white", 5), ("black", 4)])
def test_one_move_answers_every_sound_reply(database, colour, depth):
    tree = muehle.opening_tree(database, depth=4, colour=colour)
    assert (tree.depth, tree.colour) == (depth, colour)
    assert_repertoire(database, tree.game.end, tree.moves, colour, depth)
    [game] = muehle.read_games(tree.to_pgn(), database.variant)
    assert game.moves[0] == tree.moves[0].move


@pytest.mark.parametrize("start", ["W:Wa1,a3:Bb2,c2:H4,4", "B:Wa1,a3,a5:Bb2,c2:H0,0"])
@pytest.mark.parametrize("colour", ["white", "black"])
def test_a_decided_or_finished_start(six, start, colour):
    tree = muehle.opening_tree(six, start, 2, colour=colour)
    assert_repertoire(six, tree.game.end, tree.moves, colour, tree.depth)
    assert "</html>" in muehle.repertoire_sheet(tree)


def test_text_json_and_sheet(db, six, tmp_path):
    command = "openings", "six", "--for", "white", "--db", db
    assert "A repertoire for White" in run(*command).stdout
    assert "? " in run(*command).stdout
    [first] = run_json(*command)["moves"]
    run(*command, "-o", tmp_path / "sheet.html")
    sheet = (tmp_path / "sheet.html").read_text(encoding="utf-8")
    assert sheet.count("<svg") == 1 + sum(len(reply["replies"]) for reply in first["replies"])
    run(*command, "-o", tmp_path / "sheet.pdf", status=2)
    run("openings", "six", "-o", tmp_path / "sheet.html", "--db", db, status=2)
    assert "&lt;b&gt;" in muehle.repertoire_sheet(muehle.opening_tree(six, colour="black"), "<b>")
    with pytest.raises(muehle.InputError, match="colour"):
        muehle.repertoire_sheet(muehle.opening_tree(six, depth=1))
