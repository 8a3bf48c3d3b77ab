"""The server answers only its own page, and only by the rules that a variant's file has now."""

import http.client
import json
from urllib.parse import urlsplit

import pytest

import muehle
from helpers import save_variant, serving, variant_toml

pytestmark = pytest.mark.slow


def get(address, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(address).port)
    connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    with connection.getresponse() as response:
        answer = response.status, response.read().decode()
    connection.close()
    return answer


def test_another_site_cannot_use_it(db):
    with serving("--db", db) as address:
        own = urlsplit(address).netloc
        for headers in ({}, {"Origin": f"http://{own}"}, {"Host": "localhost:1"}, {"Host": "[::1]:1"}):
            assert get(address, "/api/three", **headers)[0] == 200
        for headers in (
            {"Host": "other.example"},
            {"Host": "localhost.other.example"},
            {"Origin": "http://other.example"},
            {"Origin": "null"},
            {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "image"},
        ):
            status, text = get(address, "/api/lasker", **headers)
            assert (status in (400, 403), db.name in text) == (True, False), headers
        assert get(address, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200


def test_other_machines_are_not_told_where_the_tables_lie(db):
    with serving("--db", db, "--host", "0.0.0.0") as address:
        for path in ("/api/lasker", "/page/lasker/position"):
            text = get(address, path, Host="any.example")[1]
            assert ("--db DIR" in text, db.name in text) == (True, False)


def test_a_changed_variant_file_is_read_again(tmp_path):
    variant = save_variant(tmp_path, variant_toml(stones=3, mill="wins"))
    muehle.solve(variant, tmp_path)
    with serving(variant.source, "--db", tmp_path) as address:
        assert get(address, "/api/custom")[0] == 200
        [listed] = [
            each for each in json.loads(get(address, "/page/variants")[1])["variants"] if each["name"] == "custom"
        ]
        assert listed["solved"] == listed["tables"] > 0
        save_variant(tmp_path, variant_toml(stones=3, mill="wins", no_placing_on=["b2"]))
        status, text = get(address, "/api/custom")
        assert (status, "solved under other rules" in text) == (500, True)
        assert "b2" not in json.loads(get(address, "/api/custom/game")[1])["legal_moves"]
