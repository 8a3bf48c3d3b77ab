import json
import shutil
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from helpers import run_json, save_variant, serving, variant_toml


@pytest.fixture(scope="module")
def served(db, tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    shutil.copytree(db / "three", root / "three")
    (root / "three" / "3-3-0-0.h5").write_bytes(b"")
    shutil.copytree(db / "six", root / "six")
    variant = save_variant(root, variant_toml(stones=4))
    with serving(variant.source, "--db", root) as address:
        yield address, variant


@pytest.fixture
def ask(served):
    def request(path, body=None, **parameters):
        try:
            response = build_opener(ProxyHandler({})).open(f"{served[0]}{path}?{urlencode(parameters)}", body)
        except HTTPError as error:
            response = error
        with response:
            return response.status, json.load(response)

    return request


def test_it_listens_on_loopback_and_answers_like_query(served, ask, db):
    assert served[0].startswith("http://127.0.0.1:")
    expected = run_json("query", "six", "b2", "c4", "--position", "W:Wa1:Ba3:H5,5", "--db", db)
    assert ask("api/6", position="W:Wa1:Ba3:H5,5", moves="b2,c4") == (200, expected)
    assert ask("api/six/analyse", moves="a1,b2")[1] == run_json(
        "analyse", "-", "--variant", "six", "--db", db, stdin="a1 b2"
    )


@pytest.mark.parametrize(
    ("path", "parameters", "status", "kind"),
    [
        ("api/six", {"moves": "a1,a1"}, 400, "bad-input"),
        ("api/six", {"postion": "W:W:B:H6,6"}, 400, "bad-input"),
        ("api/six", {"moves": "a1," * 6000}, 400, "bad-input"),
        ("api/sixx", {}, 400, "bad-input"),
        ("api/nine", {}, 404, "missing-table"),
        ("api/three", {"position": "W:Wa1,b1,c2:Ba3,b3,a2"}, 500, "damaged-table"),
        ("static/app.py", {}, 404, "bad-input"),
    ],
)
def test_failures(ask, path, parameters, status, kind):
    found, error = ask(path, **parameters)
    assert (found, error["kind"]) == (status, kind)
    assert error["error"]


def test_a_request_names_a_variant_and_never_a_file(served, ask):
    assert ask("api/custom/game")[1]["end"] == "W:W:B:H4,4"
    assert ask("api")[1]["variants"][-1]["name"] == "custom"
    assert ask("api/variant.toml")[0] == 400
    assert ask(f"api/{quote(served[1].source, safe='')}")[0] in (400, 404)
    assert ask("api/six/read", f'[Variant "{served[1].source}"] 1. a1'.encode())[0] == 400


def test_reading_pasted_text(ask):
    assert ask("api/six/read", b" w:wa1:b:h5,6\n")[1]["games"] == [
        {"variant": "six", "position": "W:Wa1:B:H5,6", "moves": []}
    ]
    [game] = ask("api/six/read", b'[Site "PlayOK"]\n1. 5 13')[1]["games"]
    assert (game["variant"], game["moves"]) == ("nine", ["d6", "e4"])
    assert ask("api/six/read", b" " * 270_000)[0] == 413


def test_answers_carry_the_notices_on_their_input(ask):
    [game] = ask("api/six/read", b"My game\n1. a1 b2")[1]["games"]
    assert (game["moves"], game["notices"]) == (
        ["a1", "b2"],
        ["line 1: 'My game' was taken for a remark, and skipped."],
    )
    for route in ("", "/game", "/reply", "/analyse"):
        assert "begins at move 5" in ask(f"api/six{route}", moves="5. a1")[1]["notices"][0]
    assert ask("api/six/read", b"position startpos moves a1 b2")[1]["games"][0]["moves"] == ["a1", "b2"]
    assert ask("api/six/read", b"1. a1 b2 2. a1")[0] == 400


def test_the_rules_need_no_table(ask):
    game = ask("api/nine/game", position="W:Wa1,c3,e5,g7:Bb2,d6,f2,g4", moves="a1-a4 b2-b4 a4-a1 b4-b2 " * 2)[1]
    assert game["result"] == {"value": "draw", "plies": None, "quiet_plies": None, "repetition": True}


def test_a_refusal_comes_in_each_language(ask):
    error = ask("api/six", moves="a1,a1")[1]
    assert error["text"]["en"] == error["error"]
    assert "a1 ist von Weiß besetzt" in error["text"]["de"]


@pytest.mark.parametrize(("language", "title"), [("en", "Six Men's Morris"), ("de", "6er-Mühle")])
def test_the_page_is_told_a_variants_title_and_no_option(ask, language, title):
    texts = [
        ask("page/six/read", text)[1]["games"][0]["faults"][0]["text"][language]
        for text in (b"1. d6 f4", b'[Variant "Go"] 1. a1')
    ]
    assert title in texts[0]
    assert not any("--" in text or "six" in text for text in texts)
    assert " six" in ask("api/six", moves="d6")[1]["text"][language]  # a program is told the name


def test_traps_and_levels(ask, db):
    assert ask("api/six", moves="a1", traps=1)[1] == run_json("query", "six", "a1", "--traps", "--db", db)
    assert ask("api/six/reply", moves="a1,b2,a3,e5", level=2)[1]["move"].startswith("a5x")
    assert ask("api/six/reply", level=9)[0] == ask("api/six", traps="yes")[0] == 400
    assert ask("api/six/reply", level=0)[1]["error"] == "level must be one of 1, 2, 3, 4, 5, not '0'."


@pytest.mark.parametrize("body", [b"", b"[]", b'{"position": 1, "moves": "", "tags": {}}', b"[" * 100_000])
def test_the_pages_own_routes_refuse_nonsense(ask, body):
    assert ask("page/six/tree", body)[0] == ask("page/six/review", moves="a1", known=body[:2])[0] == 400


def test_variations_are_kept_as_far_as_they_are_legal(ask):
    text = "1. a1 (1. c5 b2 (1... e5 {why}) 2. c5) (1. e1) b2 (a remark) 2. a3"
    [game] = ask("page/six/read", text.encode())[1]["games"]
    assert game["moves"] == "1. a1 (1. c5 b2 (1... e5)) (1. e1) 1... b2 2. a3"
    assert [fault["text"]["en"].split(":")[0] for fault in game["faults"]] == [
        "in the variation '1. c5 b2 (1... e5 {why}) 2. c5'",
        "in the variation 'a remark'",
    ]
    assert game["notices"][0]["text"]["en"] == "the record's comments are not carried over."


def test_the_server_starts_without_numba():
    program = "import sys; from muehle.web import app; app.create_app(app.Games(None, [], None), [], []); "
    program += "print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
