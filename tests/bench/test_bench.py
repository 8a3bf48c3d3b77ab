"""`muehle bench` reports every figure. How good they are is not for a test to say."""

import json
import re

import pytest

from helpers import run, run_json
from muehle import Sector
from muehle.bench import figures, measurements, solving

REFERENCE = figures.read_report(figures.REFERENCE)


def row(text, label):
    return re.split(r"  +", next(line.strip() for line in text.splitlines() if label in line))[1:]


@pytest.mark.slow
def test_it_measures_every_stage_and_leaves_the_folder_alone(tmp_path, monkeypatch):
    workload = [Sector(4, 4), Sector(3, 3, 1, 0)]
    monkeypatch.setattr(solving, "_WORKLOADS", {"full": workload, "compact": workload})
    monkeypatch.setattr(measurements, "_SAMPLE", 3000)
    report = run_json("bench", "--threads", 2, "--db", tmp_path)
    assert " ".join(report["solving"][0]["stages"]) == "captures placements slides depths packing writing all"
    for runs in (report["solving"], report["compact_solving"]):
        assert [each["threads"] for each in runs] == [1, 2]
        for each in runs:
            assert each["stages"]["packing"] > each["stages"]["all"] > 0
            assert min(each["stages"].values()) > 0
            assert 0 < each["waiting"] + each["idle"] < 1
    assert report["probing"]["ranked_from"] == report["compact_probing"]["ranked_from"] == "part of nine"
    assert report["probing"]["rank_from_disk_ms"] > 0
    assert min(report["entries"], report["random_read_ns"], report["streamed_bytes_per_second"]) > 0
    assert all(figure.within(report) for section in figures.SECTIONS.values() for figure in section)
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
    assert "sweeps" not in result.stdout


def test_details_explain_each_stage(measured):
    rates = [f"{run['stages']['depths'] / 1e6:.1f}" for run in measured["solving"]]
    assert row(run("bench", "--details").stdout, "depths") == [solving.STAGES["full"]["depths"], *rates]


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
