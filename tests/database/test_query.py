"""Probing and ranking, through the API and `muehle query`."""

import json
import subprocess

import numpy as np
import pytest
from hypothesis import given

import muehle
from helpers import MUEHLE, advised, run, run_json, run_process
from muehle import InputError, MissingTableError, Position, Value
from strategies import positions

WIN, OTHER = "W:Wa1,b1:Ba3,b3:H1,1", "W:Wa1,b2:Ba3,b3:H1,1"


def test_the_json_of_a_query(db):
    answer = run_json("query", "three", "--position", WIN, "--db", db)
    assert answer | {"moves": answer["moves"][:1]} == {
        "variant": "three",
        "position": WIN,
        "turn": "white",
        "value": "win",
        "plies": 1,
        "quiet_plies": None,
        "wins_in": 1,
        "ends_in": 1,
        "best": "c1",
        "moves": [
            {
                "move": "c1",
                "value": "win",
                "plies": 1,
                "quiet_plies": None,
                "wins_in": 1,
                "ends_in": 1,
                "position": "B:Wa1,b1,c1:Ba3,b3:H0,1",
            }
        ],
        "line": ["c1"],
        "line_complete": True,
    }
    assert list(run_json("query", "three", "--values-only", "--db", db)) == [
        "variant",
        "position",
        "turn",
        "value",
        "plies",
        "quiet_plies",
    ]


def test_the_text_of_a_query(db, monkeypatch):
    monkeypatch.setenv("MUEHLE_DB", str(db))
    text = run("query", "3", "1. A1", "c3").stdout
    assert "W:Wa1:Bc3:H2,2" in text
    assert "White wins in 5 plies" in text
    assert "Main line: 2." in text
    fen = "OO*O****/@@*@****/******** w m s 3 0 3 0 0 0 0 0 0 0 0 0 1"
    assert run_json("query", "nine", "--position", fen, "--fen")["fen"] == fen


@given(positions(["five"]))
def test_following_best_ends_the_game_in_exactly_the_stated_plies(db, position):
    with muehle.open_database("five", db) as database:
        try:
            answer = database.query(position)
        except MissingTableError:  # a handicap
            return
        assert {ranked.move for ranked in answer.moves} == set(position.legal_moves())
        assert [m.value for m in answer.moves] == sorted((m.value for m in answer.moves), reverse=True)
        for move in answer.line:
            assert database.rank_moves(position)[0].move == move
            position = position.play(move)
        assert len(answer.line) == (answer.value.plies or 0)
        assert (position.result() == Value("loss", 0)) == (answer.value.outcome != "draw")


def test_draws_are_ordered_by_the_share_of_losing_replies(six):
    draws = [ranked for ranked in six.rank_moves("W:Wb2:Bc4:H5,5") if ranked.value.outcome == "draw"]
    shares = [np.mean([reply.value.outcome == "loss" for reply in six.rank_moves(draw.position)]) for draw in draws]
    assert shares == sorted(shares, reverse=True)
    assert shares[0] > shares[-1]


def test_a_query_needs_only_the_tables_of_the_position_and_its_successors(own_db):
    (own_db / "three" / "1-1-2-2.h5").unlink()
    answer = run_json("query", "three", "--db", own_db)
    assert (answer["plies"], len(answer["line"]), answer["line_complete"]) == (7, 1, False)
    assert run_json("query", "three", "--solve", "--db", own_db)["line_complete"]


@pytest.mark.parametrize("position", ["W:W:B:H5,5", "B:Wa1,a3,c2,e5:Bb2,b3,c4", "W:Wa1,a3,e5:Bb2:H0,2"])
def test_a_missing_table_names_the_command_that_solves_it(tmp_path, position):
    query = "query", "five", "--position", position, "--db", tmp_path / "a b"
    message = run(*query, status=3).message
    assert str(tmp_path / "a b" / "five") in message
    run(*advised(message))
    assert run_json(*query)["line_complete"]


def test_a_finished_game_needs_no_table(tmp_path):
    answer = run_json("query", "nine", "--position", "W:Wa1,a4:Bb2,d2,f4", "--db", tmp_path)
    assert (answer["value"], answer["plies"], answer["best"], answer["moves"]) == ("loss", 0, None, [])


def batch(db, data, status=0):
    lines = run("query", "three", "--batch", "-", "--values-only", "--db", db, stdin=data, status=status).stdout
    return [json.loads(line) for line in lines.splitlines()]


@pytest.mark.parametrize(
    "data",
    [
        f"{WIN}\n{OTHER}".encode(),
        f"{WIN}\r\n\r\n{OTHER}\r\n".encode("utf-8-sig"),
        f"{WIN}\r{OTHER}\r".encode("utf-16"),
        f"# Übung\n\u00a0{WIN.lower()} \n“{OTHER}”\n".encode("cp1252"),
        f'Position\n"{WIN}"\n{OTHER}\n,,\n'.encode(),
        f'position,value,plies\n"{WIN}",win,1\n"{OTHER}",draw,\n'.encode(),
        f"nr,position\n#1,{WIN}\n#2,{OTHER}\n".encode(),
        f"sep=;\nid;Position\n1;{WIN}\n2;{OTHER}\n".encode(),
        f'Stellungen\n"Club night,\nMay";;\n\n"Note,\nif any";Stellung\n"a\n\n# b";{WIN}\n;{OTHER}'.encode(),
        f'note,position\n"not\n{OTHER}\nbut “this, one”","{WIN}"\n5" board,"{OTHER}\n"\n'.encode(),
        f'size,note,position\n5" board,"two\nlines","{WIN}"\nsize,note,position\n,,"{OTHER}"'.encode(),
        f"nr,position,note\n1,“{WIN}”,a\n2,“{OTHER}”,b".encode(),
        f'"{WIN}\n"{OTHER}\n'.encode(),
        f',position\na\u2028b,"{WIN}"\na\vb,"{OTHER}"'.encode(),
        f'```csv\nposition,moves,startpos\n"{WIN}",,fen\n"{OTHER}",,position\n```'.encode(),
        f"nr,position\n1,startpos moves a1,a3,b1,b3\n2,{OTHER}".encode(),
    ],
)
def test_batch_files_as_people_save_them(db, data):
    assert [reply["position"] for reply in batch(db, data)] == [WIN, OTHER]


def test_a_batch_goes_on_after_a_failure_and_exits_with_the_first(own_db):
    (own_db / "three" / "0-0-3-3.h5").unlink()
    (own_db / "three" / "1-1-2-2.h5").write_bytes(b"")
    replies = batch(own_db, f"W:W:B:H3,3\nnonsense\n{'x' * 200_000}\nW:Wa1:Ba2:H2,2\n{WIN}\n", status=3)
    assert [reply.get("kind") for reply in replies] == [
        "missing-table",
        "bad-input",
        "bad-input",
        "damaged-table",
        None,
    ]


def test_a_title_is_an_error_only_if_no_header_follows(db, caplog):
    [reply] = batch(db, f'\r\nMy positions\r\nnr,position\r\n1,"{WIN}"')
    assert reply["position"] == WIN
    assert "line 2: 'My positions' was taken for a title" in caplog.text
    title, reply = batch(db, f"\r\nMy positions\r\n{WIN}", status=2)
    assert (title["error"][:8], reply["position"]) == ("line 2: ", WIN)


def test_each_row_of_a_csv_file_gets_one_answer_and_errors_name_its_line(db):
    rows = ["note,position", f'"two\nlines","{WIN}"', "#4,mistyped", f'"open,"{WIN}"', f'last,"{OTHER}"']
    replies = batch(db, "\n".join(rows), status=2)
    assert [reply.get("position") or reply["error"][:6] for reply in replies] == [WIN, "line 4", "line 5", OTHER]


@pytest.mark.parametrize(
    "data",
    [
        f"a1 a3 b1 b3\n{OTHER}\nstartpos",
        f"1. A1 a3 2. b1 b3\n{OTHER}\nW:W:B:H3,3",
        f'My games\nnr,Moves,note\n1,"a1, a3, b1, b3",a2\n2,"{OTHER}"\n3,,a2',
        f"Züge\na1,a3,b1,b3\n{OTHER}\nstartpos",
    ],
)
def test_a_batch_takes_lists_of_moves(db, data):
    assert [reply["position"] for reply in batch(db, data.encode())] == [WIN, OTHER, "W:W:B:H3,3"]


def test_a_batch_takes_nothing_else_for_moves(db):
    illegal, empty, number = batch(db, "id,position\n1,a1 a1\na1,\n3,5", status=2)
    assert illegal["error"].startswith("line 2: Black's move 1 (a1): a1 is occupied")
    assert ["is not a position" in reply["error"] for reply in (empty, number)] == [True, True]
    reply = run_json("query", "nine", "--batch", "-", "--numbering", "playok", "--db", db, stdin="5 13", status=3)
    assert "1 v 1 stones with 8 and 8 in hand" in reply["error"]


def test_moves_can_be_ranked_without_the_main_line(kind, monkeypatch):
    whole = run_json("query", "three", "a1", "--db", kind.db)
    assert whole.pop("line")
    assert whole.pop("line_complete")
    monkeypatch.delattr("muehle.database.single.main_line")
    assert run_json("query", "three", "--batch", "-", "--no-line", "--db", kind.db, stdin="a1") == whole


def test_a_batch_answer_carries_its_notices(db):
    fen = "OO*O****/@@*@****/******** w m s 3 0 3 0 0 0 1"
    lines = run("query", "nine", "--batch", "-", "--db", db, stdin=f"{fen}\n{fen} from a book").stdout.splitlines()
    plain, noted = map(json.loads, lines)
    assert "'from a book' behind the position was not read" in noted.pop("notices")[0]
    assert noted == plain


def test_a_share_of_losing_moves_is_not_guessed(tmp_path):
    with pytest.raises(MissingTableError):
        muehle.open_database("six", tmp_path).losing_share("W:W:B:H6,6")


@pytest.mark.parametrize(("command", "status"), [(["solve", "round"], 0), (["verify", "three"], 1)])
@pytest.mark.slow
def test_closed_pipes_neither_stop_a_solve_nor_hide_damage(own_db, command, status):
    (own_db / "three" / "3-3-0-0.h5").write_bytes(b"")
    with subprocess.Popen(
        [*MUEHLE, *command, "--db", own_db], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        process.stdout.close()
    assert (process.returncode, len(list(own_db.glob(f"{command[1]}/*.h5")))) == (status, 7)


def test_an_unquoted_position_among_commas_is_not_cut_short(db):
    [reply] = batch(db, f"position,value\n{WIN},win\n", status=2)
    assert reply["kind"] == "bad-input"


def test_a_batch_serves_as_a_coprocess(db):
    command = [*MUEHLE, "query", "three", "--batch", "-", "--db", db]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for line, position in (("nonsense", None), (WIN, WIN), (f'"{OTHER}', OTHER), ('"nonsense', None)):
            print(line, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline()).get("position") == position
    assert process.returncode == 2


@pytest.mark.slow
def test_output_survives_a_closed_pipe_and_an_ascii_terminal(db):
    command = [*MUEHLE, "sample", "six", "-n", "100000", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    shown = run_process("variants", "nine", env={"PYTHONIOENCODING": "ascii"})
    assert (shown.returncode, shown.stderr) == (0, "")
    assert "9er-M" in shown.stdout


def test_errors_reach_the_shell_without_a_traceback(tmp_path):
    for arguments, status in ((["query", "nein"], 2), (["qeury"], 2), (["query", "nine", "--db", tmp_path], 3)):
        result = run_process(*arguments)
        assert (result.returncode, result.stdout) == (status, "")
        assert "Error: " in result.stderr
        assert "Traceback" not in result.stderr


@pytest.mark.parametrize("cache", [0, 1 << 30])
def test_arrays_and_single_probes_agree(db, cache):
    with muehle.open_database("six", db, cache=cache) as six:
        drawn = muehle.sample(six, 400, seed=3)
        values = six.probe_many(drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand)
        single = [six.probe(position) for position in drawn.positions()]
    assert values.outcome.tolist() == drawn.outcome.tolist() == [value.sign for value in single]
    assert values.plies.tolist() == drawn.plies.tolist() == [-1 if v.plies is None else v.plies for v in single]


def test_arrays_keep_their_shape_and_refuse_what_is_no_position(six):
    assert six.probe_many([[3], [11]], [0b1110000, 0b11100000]).plies.shape == (2, 2)
    assert six.probe_many(3, 0b1110000).outcome == -1
    assert six.probe_many([], []).plies.shape == (0,)
    for sides, cause in [
        (([7, 7], [56, 14]), "position 1.*used by both"),
        ((1 << 16, 7), "beyond the 16 points"),
        ((-1, 7), "beyond the 16 points"),
        ((7, 56, 2**63 - 1), "stones"),
        ((7, 56, 0, -1), "in hand"),
        ((7.0, 56), "integers"),
        (([7] * 2, [56] * 3), "do not fit"),
    ]:
        with pytest.raises(InputError, match=cause):
            six.probe_many(*sides)
    with pytest.raises(InputError, match="belongs to five"):
        six.probe(Position.start("five"))


def test_every_public_name_imports():
    assert "solve" in muehle.__all__
    assert all(getattr(muehle, name) for name in muehle.__all__)


def test_stats_and_variants(db, tmp_path):
    lines = run("stats", "five", "--csv", "--db", db).stdout.splitlines()
    assert lines[:2] == [
        "mover_on_board,other_on_board,mover_in_hand,other_in_hand,wins,draws,losses,longest_win,longest_loss",
        "3,3,0,0,70696,58952,30512,15,14",
    ]
    assert lines[-1] == "0,0,5,5,0,1,0,,"
    assert "70,696" in run("stats", "five", "--all", "--db", db).stdout
    assert "muehle solve five" in run("stats", "five", "--db", tmp_path, status=3).message
    run("stats", "five", "--plot", tmp_path / "five.png", "--db", db)
    assert (tmp_path / "five.png").read_bytes().startswith(b"\x89PNG")
    listed = {
        facts["name"]: (facts["solved"], facts["tables"]) for facts in run_json("variants", "--db", db)["variants"]
    }
    assert (len(listed), listed["six"], listed["nine"]) == (9, (77, 77), (4, 318))
    assert "flies" in run("variants", "lasker", "--db", db).stdout
