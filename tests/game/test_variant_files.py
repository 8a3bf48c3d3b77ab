import codecs
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import muehle
from helpers import save_variant, variant_toml
from muehle import InputError, load_variant

SIX_FLYING = '# Mühle, fliegend\nname = "six-flying"\nextends = "six"\n\n[rules]\nflying = true\n'


@pytest.mark.parametrize("name", ["9", "NINE", "9er-Mühle", "9er muehle", "muehle", "Mu\u0308hle", "Nine Men’s Morris"])
def test_other_names(name):
    assert load_variant(name).name == "nine"


def test_german_names():
    names = "3er 5er 6er 7er 9er 12er Dreiermühle Fuenfermuehle Sechser-Mühle Siebenermühle Neunermühle Zwoelfermühle"
    assert [load_variant(name).rules.stones for name in names.split()] == [3, 5, 6, 7, 9, 12] * 2


def test_a_joined_emoji_is_no_control_character(tmp_path):
    title = "Mühle \U0001f468\u200d\U0001f469\u200d\U0001f467"
    assert save_variant(tmp_path, f'extends = "six"\ntitle = "{title}"').title == title
    with pytest.raises(InputError, match="control character"):
        save_variant(tmp_path, 'extends = "six"\ntitle = "a\u202eb"')


def test_a_misspelt_variant_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'morabaraba'"):
        load_variant("morabarba")


@pytest.mark.parametrize(
    "data",
    [
        SIX_FLYING.encode("utf-8-sig"),
        SIX_FLYING.encode("utf-16"),
        codecs.BOM_UTF16_BE + SIX_FLYING.encode("utf-16-be"),
        SIX_FLYING.encode("utf-16-le"),
        SIX_FLYING.replace("\n", "\r\n").encode("cp1252"),
        SIX_FLYING.replace('"six"', "“SIX ”")
        .replace("[rules]", "[Rules]")
        .replace("flying =", "Flying\u00a0=")
        .encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "v.toml").write_bytes(data)
    variant = load_variant(tmp_path / "v.toml")
    assert (variant.name, variant.rules.stones, variant.rules.flying) == ("six-flying", 6, True)
    assert variant.board == load_variant("six").board


def test_extends_takes_a_file_beside_it_and_the_name_defaults_to_the_stem(tmp_path):
    (tmp_path / "base.toml").write_text(SIX_FLYING, encoding="utf-8")
    variant = save_variant(tmp_path, 'extends = "base.toml"\nrules.stones = 4')
    assert (variant.name, variant.rules.stones, variant.rules.flying) == ("variant", 4, True)


def test_extends_takes_the_name_of_a_variant_under_a_limit(tmp_path):
    variant = save_variant(tmp_path, 'extends = "six-limit40"\nrules.flying = true')
    assert (variant.rules.stones, variant.rules.move_limit, variant.rules.flying) == (6, 40, True)
    assert save_variant(tmp_path, 'extends = "six-limit40"\nrules.move_limit = "none"').rules.move_limit is None
    with pytest.raises(InputError, match="from 2 to 250"):
        save_variant(tmp_path, 'extends = "six-limit1"')


def test_three_without_diagonals_is_a_draw(tmp_path):
    variant = save_variant(tmp_path, variant_toml(stones=3, mill="wins", no_placing_on=["b2"]))
    muehle.solve(variant, tmp_path)
    assert muehle.open_database(variant, tmp_path).probe("W:W:B:H3,3").outcome == "draw"


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('extends = "six"\n[rules]\nflyng = true', "unknown key 'flyng'. Did you mean 'flying'"),
        ('extends = "six"\nflying = true', r"belongs under \[rules\]"),
        ('extends = "six"\n[rules]\nflying = "yes"', "must be true or false"),
        ('extends = "six"\n[rules]\nstones = true', "whole number"),
        ('extends = "six"\n[rules]\nstones = 33', "from 3 to 32"),
        ('extends = "six"\n[rules]\nmill = "win"', "Did you mean 'wins'"),
        ('extends = "six"\n[rules]\nno_placing_on = ["c3"]', "c3, which is not on the board"),
        ('extends = "sex"', "Did you mean 'six'"),
        ('extends = "variant.toml"', "goes in a circle"),
        ('extends = "a\\u0000.toml"', "control character"),
        ('extends = "absent.toml"', "variant.toml: cannot read 'absent.toml'"),
        ('name = "Nine"\nextends = "five"', "built-in variant with other rules"),
        ('extends = "six"\nrules.stones = 0x' + "f" * 9000, "a huge number"),
        (variant_toml(["w1 x1 y1"], stones=3), "'x1' is not a point"),
        ('name = "six"\nextends = "five"', "built-in variant with other rules"),
        *((f'name = "{name}"\nextends = "six"', "cannot name a folder") for name in ("../up", "/a", "..", "", "NUL")),
        ("[rules]\nstones = 3", r"no \[board\]"),
        ("name = ", "not valid TOML"),
        ("a = " + "[" * 5000, "nest too deeply"),
        ("#" * 70000, "larger than the limit"),
        (variant_toml(["a1 a2"], stones=3), "must have three points"),
        (variant_toml(["a1 a2 a10"], stones=3), "'a10' is not a point"),
        (variant_toml([f"{file}1 {file}2 {file}3" for file in "abcdefghi"], stones=3), "27 points; the limit is 24"),
        (variant_toml([f"a1 b{i} c{j}" for i in range(1, 7) for j in range(1, 7)], stones=3), "36 lines"),
        (variant_toml(edges=[f"d{i} e{j}" for i in range(1, 8) for j in range(1, 9)], stones=3), "68 edges"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, toml, cause):
    with pytest.raises(InputError, match=cause):
        save_variant(tmp_path, toml)


def test_extends_has_a_depth_limit(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.toml").write_text(f'extends = "{number + 1}.toml"' if number < 19 else 'extends = "six"')
    assert load_variant(tmp_path / "10.toml").rules.stones == 6
    with pytest.raises(InputError, match="more than 16 files deep"):
        load_variant(tmp_path / "0.toml")


@given(st.integers(0, 150), st.integers(0, 5), st.binary(max_size=6))
def test_any_change_to_a_file_is_read_or_refused(tmp_path, place, cut, inserted):
    data = variant_toml(stones=4, mill="wins", no_placing_on=["b2"]).encode()
    (tmp_path / "v.toml").write_bytes(data[:place] + inserted + data[place + cut :])
    with suppress(InputError):
        assert muehle.Position.start(tmp_path / "v.toml").legal_moves()
