"""The plain command does the right thing: its kind of table, its folder, its advice, its names and its terminal."""

import csv
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import muehle
from helpers import MUEHLE, run, run_json, save_variant, variant_toml
from muehle.support import machine, output, progress
from muehle.tables import folder


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ("six", "full"),
        ("nine --up-to 6", "full"),
        ("nine --up-to 8", "compact"),
        ("nine", "compact"),
        ("nine --full", "full"),
        ("six --compact", "compact"),
        ("six --limit 20", "compact"),
    ],
)
def test_the_kind_is_chosen_by_size(arguments, kind, caplog):
    caplog.set_level("INFO", "muehle")
    assert run_json("solve", *arguments.split(), "--dry-run")["kind"] == kind
    if not re.search("--(full|compact|limit)", arguments):
        assert ("--compact" if kind == "full" else "--full") in caplog.text


def test_a_board_that_only_one_kind_can_hold_gets_that_kind(tmp_path, monkeypatch):
    monkeypatch.setattr("muehle.tables.advice.MOST_FULL_BYTES", 0)
    triangle = save_variant(tmp_path, variant_toml(["a1 b1 c1", "a1 a2 a3", "a3 b2 c1"], stones=3))
    assert [muehle.solve(each, dry_run=True).kind for each in (triangle, "three")] == ["full", "compact"]
    assert "only compact tables" in run("solve", "six", "--limit", 20, "--full", status=2).message


def test_the_folder_is_found_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.delenv("MUEHLE_DB")
    monkeypatch.setattr(folder.platformdirs, "user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.setattr(folder, "_CLONE", clone := tmp_path / "clone/databases")
    monkeypatch.chdir(tmp_path)
    Path("databases").mkdir()
    assert str(tmp_path / "data") in run("solve", "three").stdout
    monkeypatch.chdir("databases")
    assert run_json("query", "three")["value"] == "win"
    message = run("query", "five", status=3).message
    assert (str(tmp_path / "data" / "five") in message, "--db" in message) == (True, True)
    (clone / "catalogue").mkdir(parents=True)
    assert str(clone) in run("variants").stdout
    muehle.solve("round", tmp_path / "databases")
    monkeypatch.chdir(tmp_path)
    assert muehle.open_database("round").root == tmp_path / "databases"
    monkeypatch.setenv("MUEHLE_DB", "elsewhere")
    assert muehle.open_database("round").root == Path("elsewhere")


@pytest.mark.parametrize(
    ("variant", "position", "tables", "command"),
    [
        ("six", "W:Wa1,a3,a5:Bb2,b3,c2", None, "six"),
        ("nine", "B:Wd6:B:H8,9", None, "nine"),
        ("nine", "B:Wd6:B:H8,9", "full", "nine --full"),
        ("nine", "W:Wa1,a4,a7,b2:Bb4,b6,c3", None, "nine --up-to 4"),
        ("six", "W:Wa1:Bb2:H5,2", None, "six --position W:Wa1:Bb2:H5,2"),
    ],
)
def test_advice_names_the_whole_game_where_that_costs_about_the_same(variant, position, tables, command):
    with pytest.raises(muehle.MissingTableError) as error:
        muehle.open_database(variant, tables=tables).probe(position)
    assert error.value.command == f"muehle solve {command}"


def test_only_what_cannot_fit_the_machine_is_refused(monkeypatch):
    def refusal(total, **options):
        monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=total << 20, available=100 << 20))
        return muehle.solve("nine", dry_run=True, **options).refusal

    monkeypatch.setattr(machine, "free_disk", lambda path: 1 << 40)
    monkeypatch.setattr(machine, "_cgroup_files", lambda *names: ())
    assert (refusal(8192), refusal(1024, memory="4G")) == (None, None)
    assert "of memory" in refusal(1024)
    assert "of memory" in refusal(8192, memory="1G")


def test_help_is_a_command():
    assert run("help").stdout == run("--help").stdout
    assert run("help", "query").stdout == run("query", "--help").stdout
    assert "Did you mean 'query'" in run("help", "qery", status=2).message


@pytest.mark.parametrize("words", ["a1-a4", "1. a1-a4", "nine a1-a4", "morris a1-a4", "nmm a1-a4"])
def test_without_a_variant_the_game_is_nine(db, words):
    answer = run_json("query", *words.split(), "--position", "W:Wa1,d1,g4:Bb2,d2,f4", "--db", db)
    assert (answer["variant"], answer["position"]) == ("nine", "B:Wa4,d1,g4:Bb2,d2,f4:H0,0")
    assert "unknown variant" in run("query", "nien", "d6", status=2).message


def test_each_size_goes_by_its_number():
    sizes = {3: "three", 5: "five", 6: "six", 7: "seven", 9: "nine", 10: "lasker", 12: "morabaraba"}
    for size, name in sizes.items():
        assert {muehle.load_variant(form.format(size)).name for form in ("{} Men's Morris", "{}-man morris")} == {name}


def test_the_csv_of_compact_tables_ends_with_their_longest_distances(compact_db, compact_six):
    rows = list(csv.DictReader(run("stats", "six", "--csv", "--db", compact_db).stdout.splitlines()))
    assert list(rows[0])[-2:] == ["longest_quiet_win", "longest_quiet_loss"]
    for value in ("win", "loss"):
        deepest = max(part.quiet_plies.max() for part in compact_six.scan("3-3", value=value))
        assert int(rows[0][f"longest_quiet_{value}"]) == deepest


def on_a_terminal(*arguments, columns, **settings):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | settings
    with subprocess.Popen([*MUEHLE, *map(str, arguments)], stdout=theirs, stdin=subprocess.DEVNULL, env=environment):
        os.close(theirs)
        text = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:  # Linux ends it with an error
            while part := terminal.read(4096):
                text += part
    return text.decode()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_lines_that_fit(db):
    asked = "query", "six", "a1", "b2", "--why", "--db", db
    assert "\x1b[32m" in on_a_terminal(*asked, columns=80)
    assert "\x1b" not in run(*asked).stdout
    for columns in (50, 150):
        text = on_a_terminal(*asked, columns=columns, NO_COLOR="1")
        assert ("\x1b" in text, columns - 15 < max(map(len, text.splitlines())) <= columns) == (False, True)


def test_a_log_gets_plain_lines_of_progress(capsys, monkeypatch):
    with progress.progress_bar("quick", 4, True) as bar:
        bar.update(4)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    with progress.progress_bar("slow", 4, True) as bar:
        bar.update(2)
    assert re.fullmatch(r"(slow: +\d+%, \d/4, 00:0\d\n)+", capsys.readouterr().err)


def test_on_windows_a_rename_is_tried_again(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 3, Path.replace

    def in_use(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(output, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "replace", in_use)
    output.write_file(tmp_path / "file", b"new")
    assert ((tmp_path / "file").read_bytes(), refusals) == (b"new", [])


@pytest.mark.slow
def test_it_works_without_isal(tmp_path):
    script = "import sys; sys.modules['isal'] = None; import muehle; muehle.solve('five', compact=True); "
    script += "print(muehle.verify('five').ok)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"
