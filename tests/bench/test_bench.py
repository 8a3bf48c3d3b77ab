"""`muehle bench` reports every figure. How good they are is not for a test to say."""

import itertools
import json
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from helpers import run, run_json
from muehle import Sector
from muehle.bench import figures, measurements, solving
from muehle.tables.folder import Folder

REFERENCE = figures.read_report(figures.REFERENCE)


def row(text, label):
    return re.split(r"  +", next(line.strip() for line in text.splitlines() if label in line))[1:]


@pytest.mark.slow
def test_the_figures_follow_from_the_work_and_the_clock(tmp_path, monkeypatch):
    """Under a clock by which everything takes two seconds, each rate is half of the work that was really done."""
    workload, ticks = [Sector(4, 4), Sector(3, 3, 1, 0)], itertools.count(step=2)
    clock = SimpleNamespace(perf_counter=ticks.__next__, process_time=itertools.count(step=3).__next__)
    for module in (solving, measurements):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(solving, "WORKLOADS", {"full": workload, "compact": workload})
    monkeypatch.setattr(measurements, "_SAMPLE", 3200)
    written, write = Counter(), Folder.write
    monkeypatch.setattr(
        Folder,
        "write",
        lambda folder, table: (written.update([(folder.variant.name, folder.kind, table.stats)]), write(folder, table)),
    )
    report = run_json("bench", "--threads", 2, "--db", tmp_path)
    for kind, runs in (("full", report["solving"]), ("compact", report["compact_solving"])):
        timed = [stats for (name, own, stats), times in written.items() if (name, own, times) == ("nine", kind, 2)]
        assert {stats.sector for stats in timed} == set(workload)
        rate = sum(stats.entries for stats in timed) / 2
        assert runs == [{"threads": threads, "stages": {"all": rate}, "cpu_seconds": 3} for threads in (1, 2)]
        predicted = report["predicted_seconds"][kind]
        assert 3 < predicted["nine"] < predicted["morabaraba"] < predicted["lasker"]
    rates = [
        report["probing"][key] for key in ("array_positions_per_second", "batch_lines_per_second", "warm_probe_us")
    ]
    assert rates == pytest.approx([3200 / 2, 100 / 2, 2e6 / 100])
    assert report["probing"]["ranked_from"] == report["compact_probing"]["ranked_from"] == "part of nine"
    assert not list(tmp_path.iterdir())


@pytest.fixture
def measured(monkeypatch):
    """A machine that is just like the reference, until the test changes its report."""
    report = json.loads(json.dumps(REFERENCE))
    monkeypatch.setattr(measurements, "run", lambda threads, db: report)
    return report


def test_each_figure_stands_beside_that_of_the_reference(measured):
    assert (REFERENCE["entries"], REFERENCE["compact_entries"]) == (solving.entries("full"), solving.entries("compact"))
    measured["compact_solving"][0]["stages"]["all"] *= 2
    measured["predicted_seconds"]["full"]["lasker"] *= 4
    result = run("bench")
    assert row(result.stdout, "compact tables, one thread")[2] == "2.00"
    assert row(result.stdout, "lasker, full")[2] == "0.25"
    assert result.stdout.count(" 1.00\n") == 11
    assert f"Reference: {REFERENCE['machine']}" in result.stdout


def test_a_busy_machine_gets_a_warning(measured, caplog):
    measured["other_load"] = 0.05
    run("bench")
    assert not caplog.text
    measured["other_load"] = 0.4
    run("bench", "--json")
    assert "Other programs took 40%" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_run_on_other_tables_is_compared_only_in_its_reading(measured, tmp_path, encoding):
    earlier = {
        "entries": 5,
        "solving": measured["solving"],
        "probing": {"warm_probe_us": 60, "batch_lines_per_second": 0},
    }
    (tmp_path / "old.json").write_text(json.dumps(earlier), encoding)
    measured["probing"]["warm_probe_us"] = 6
    text = run("bench", "--against", tmp_path / "old.json").stdout
    assert row(text, "one position from Python") == ["6.0 us", "60.0 us", "10.00"]
    assert row(text, "full tables, one thread")[1:] == row(text, "lines of a batch")[1:] == ["-", "-"]


@pytest.mark.parametrize("content", ["", "Solving", "[]", "{}", "[" * 100_000], ids=range(5))
def test_a_file_that_is_no_report_is_refused_before_anything_is_measured(tmp_path, monkeypatch, content):
    monkeypatch.delattr(measurements, "run")
    (tmp_path / "other").write_text(content)
    assert "is not the output of muehle bench --json" in run("bench", "--against", tmp_path / "other", status=2).message
