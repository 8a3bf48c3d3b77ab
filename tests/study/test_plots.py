import pytest

from helpers import run


@pytest.mark.parametrize(("name", "has_maps"), [("three", False), ("five", True)])
def test_a_game_without_captures_gets_bars_in_place_of_maps_of_one_cell(db, tmp_path, name, has_maps):
    run("stats", name, "--plot", tmp_path / "plot.svg", "--db", db)
    picture = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert ("Wins, %" in picture, "2 v 3" in picture) == (has_maps, not has_maps)
