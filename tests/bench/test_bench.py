"""`muehle bench` reports every figure. How good they are is not for a test to say."""

from helpers import run, run_json
from muehle import Sector
from muehle.bench import measurements


def test_it_measures_every_stage_and_leaves_the_folder_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(measurements, "_WORKLOAD", [Sector(3, 3, 1, 0)])
    monkeypatch.setattr(measurements, "_SAMPLE", 3000)
    report = run_json("bench", "--threads", 2, "--db", tmp_path)
    assert [solving["threads"] for solving in report["solving"]] == [1, 2]
    for solving in report["solving"]:
        assert list(solving["stages"]) == ["captures", "placements", "slides", "depths", "packing", "writing", "all"]
        assert min(solving["stages"].values()) == solving["stages"]["all"] > 0
    assert report["probing"].pop("ranked_from") == "part of nine"
    assert {"warm_probe_us", "array_positions_per_second", "batch_lines_per_second", "rank_from_disk_ms"} <= {
        name for name, figure in report["probing"].items() if figure > 0
    }
    assert min(report["entries"], report["random_read_ns"]) > 0
    assert not list(tmp_path.iterdir())

    monkeypatch.setattr(
        measurements, "run", lambda threads, db: report | {"probing": report["probing"] | {"ranked_from": "x"}}
    )
    text = run("bench").stdout
    assert report["code_path"] in text
    assert f"{report['solving'][1]['stages']['depths'] / 1e6:.1f}" in text
