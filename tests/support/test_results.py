"""A result replaces only what it may, and a saved game never spoils its file."""

import os
import stat
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest

import muehle
from helpers import MUEHLE, run, run_process
from muehle.notation.saving import add_game

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs modes, /dev/stdout or a limit on a file's size")
COMMANDS = {
    "sample": ["sample", "three", "--format", "csv", "--seed", 1],
    "arrays": ["sample", "three", "--format", "npz", "--seed", 1],
    "export": ["export", "three"],
    "puzzles": ["puzzles", "five", "--json", "-n", 1, "--seed", 1],
    "sheet": ["openings", "three", "--for", "white", "--depth", 1],
}
GAMES = '[White "Jürgen"]\n[Variant "three"]\n\n1. a1 c3 *'


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_of_another_kind_stays_and_an_earlier_result_is_replaced(compact_db, tmp_path, command):
    table = (compact_db / "three/compact/3-3-0-0.h5").read_bytes()
    for name, content in (
        ("my.toml", b'extends = "five"'),
        ("3-3-0-0.h5", table),
        ("games.pgn", b"1. d6"),
        ("log", b"x"),
    ):
        (path := tmp_path / name).write_bytes(content)
        run(*COMMANDS[command], "--db", compact_db, "-o", path, status=2)
        assert path.read_bytes() == content
    for _ in range(2):
        run(*COMMANDS[command], "--db", compact_db, "-o", tmp_path / "result")
    assert len(list(tmp_path.iterdir())) == 5


@posix
@pytest.mark.parametrize("command", COMMANDS)
def test_a_result_keeps_its_mode_and_a_link_to_a_table_is_not_followed(compact_db, tmp_path, command):
    (path := tmp_path / "result").touch(0o600)
    run(*COMMANDS[command], "--db", compact_db, "-o", path)
    assert (stat.S_IMODE(path.stat().st_mode), path.stat().st_size > 0) == (0o600, True)
    (table := tmp_path / "table.h5").write_bytes(b"\x89HDF")
    (link := tmp_path / "link.csv").symlink_to(table)
    run(*COMMANDS["sample"], "--db", compact_db, "-o", link, status=2)


@posix
@pytest.mark.slow
@pytest.mark.parametrize("command", ["sample", "arrays", "export"])
def test_standard_output_is_written_as_a_stream(compact_db, tmp_path, command):
    run(*COMMANDS[command], "--db", compact_db, "-o", whole := tmp_path / "whole")
    (log := tmp_path / "log").write_bytes(b"earlier\n")
    with log.open("ab") as file:
        arguments = [*COMMANDS[command], "--db", compact_db, "-o", "/dev/stdout"]
        subprocess.run([*MUEHLE, *map(str, arguments)], stdout=file, check=True)
    assert log.read_bytes().startswith(b"earlier\n")
    (streamed := tmp_path / "streamed").write_bytes(log.read_bytes().removeprefix(b"earlier\n"))
    if command == "arrays":  # a zip file that cannot go back has its sizes elsewhere
        assert list(muehle.Sample.load(streamed).positions()) == list(muehle.Sample.load(whole).positions())
    else:
        assert streamed.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.npz"])
def test_an_empty_result_does_not_replace_a_good_one(db, tmp_path, name):
    run("sample", "three", "--db", db, "-o", path := tmp_path / name)
    good = path.read_bytes()
    assert "left as it was" in run("sample", "three", "--min-plies", 99, "--db", db, "-o", path, status=2).message
    assert path.read_bytes() == good


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_game_is_added_in_the_encoding_of_its_file(db, tmp_path, encoding):
    (path := tmp_path / "games.pgn").write_bytes(earlier := GAMES.encode(encoding))
    run("play", "three", "--db", db, "--save", path, stdin="a1\nresign\n")
    first, second = muehle.read_games(path.read_bytes())
    assert path.read_bytes().startswith(earlier)
    assert (first.tags["White"], len(first.moves), len(second.moves), second.tags["Result"]) == ("Jürgen", 2, 2, "0-1")


@pytest.mark.parametrize(
    ("name", "content"), [("my.toml", b'extends = "five"\n'), ("table.h5", b"\x89HDF\r\n\x1a\n\0")]
)
def test_a_game_is_not_added_to_another_kind_of_file(db, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    assert "not a file of games" in run("play", "three", "--db", db, "--save", path, stdin="a1\n", status=2).message
    assert path.read_bytes() == content


def test_a_game_is_not_added_where_it_would_run_into_the_last_one(tmp_path):
    (path := tmp_path / "games.pgn").write_text('[Event "no moves yet"]\n')
    with pytest.raises(muehle.InputError, match="not a file of games"):
        add_game(path, muehle.read_games("1. d6 f4")[0])


@posix
@pytest.mark.slow
def test_a_full_disk_leaves_no_fragment_and_the_game_is_printed(db, tmp_path):
    import resource

    (path := tmp_path / "games.pgn").write_text(GAMES)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 20,) * 2)

    done = run_process(
        "play", "three", "--level", 1, "--db", db, "--save", path, input="a1\nresign\n", preexec_fn=limit
    )
    assert (done.returncode, path.read_text()) == (4, GAMES)
    assert '[Result "0-1"]' in done.stdout


@pytest.mark.slow
def test_control_characters_in_a_tag_leave_the_plot_valid(db, tmp_path):
    game = '[White "A\x01\x1b\ufffe<b>"]\n[Black "B"]\n[Variant "three"]\n\n1. a1 c3'
    run("analyse", "-", "--db", db, "--plot", plot := tmp_path / "plot.svg", stdin=game)
    assert ET.parse(os.fspath(plot)).getroot().tag.endswith("svg")
