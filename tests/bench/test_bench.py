"""`muehle bench` reports every figure. How good they are is not for a test to say."""

import pytest

from helpers import run, run_json
from muehle import Sector
from muehle.bench import measurements, solving

pytestmark = pytest.mark.slow


def test_it_measures_every_stage_and_leaves_the_folder_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(solving, "_WORKLOAD", [Sector(4, 4), Sector(3, 3, 1, 0)])
    monkeypatch.setattr(measurements, "_SAMPLE", 3000)
    report = run_json("bench", "--threads", 2, "--db", tmp_path)
    assert list(report["solving"][0]["stages"]) == [
        "captures",
        "placements",
        "slides",
        "depths",
        "packing",
        "writing",
        "all",
    ]
    for runs in (report["solving"], report["compact_solving"]):
        assert [each["threads"] for each in runs] == [1, 2]
        for each in runs:
            assert each["stages"]["packing"] > each["stages"]["all"] > 0
            assert min(each["stages"].values()) > 0
            assert 0 < each["waiting"] + each["idle"] < 1
    assert report["probing"]["ranked_from"] == report["compact_probing"]["ranked_from"] == "part of nine"
    for name in ("warm_probe_us", "array_positions_per_second", "batch_lines_per_second", "rank_from_disk_ms"):
        assert report["probing"][name] > 0
    assert min(report["entries"], report["random_read_ns"], report["streamed_bytes_per_second"]) > 0
    assert not list(tmp_path.iterdir())

    monkeypatch.setattr(measurements, "run", lambda threads, db: report)
    text = run("bench").stdout
    assert report["code_path"] in text
    assert f"{report['solving'][1]['stages']['depths'] / 1e6:.1f}" in text
    assert f"{report['compact_probing']['query_from_disk_ms']:.1f} ms" in text
