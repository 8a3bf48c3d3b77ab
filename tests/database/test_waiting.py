"""An array's positions wait for their pages, which are then fetched together."""

import shutil

import h5py
import numpy as np
import pytest

import muehle
from helpers import assert_same_values, in_short_chunks
from muehle.reading import many
from muehle.reading.frames import BYTES_PER_FRAME
from muehle.reading.pages import Pages


@pytest.fixture(scope="module", params=["full", "compact"])
def root(request, db, tmp_path_factory):
    """Endgames of nine that take some hundred pages."""
    if request.param == "full":
        return db
    muehle.solve("nine", folder := tmp_path_factory.mktemp("pages"), up_to=5, compact=True)
    return folder


@pytest.fixture
def copied(root, tmp_path):
    """The files of a copy of those endgames in `tmp_path`, by name."""
    return {path.name: path for path in shutil.copytree(root / "nine", tmp_path / "nine").rglob("*.h5")}


@pytest.fixture(scope="module")
def drawn(root):
    with muehle.open_database("nine", root) as nine:
        return muehle.sample(nine, 300, seed=0, moves=True)


@pytest.fixture
def rounds(monkeypatch):
    """A list that gets the number of wanted pages each time that the core asks Python for some."""
    counts, fetch = [], Pages.fetch
    monkeypatch.setattr(Pages, "fetch", lambda *given: (counts.append(len(given[1])), fetch(*given)))
    return counts


def test_an_array_needs_no_more_pages_than_single_probes_and_far_fewer_rounds(root, drawn, rounds):
    with muehle.open_database("nine", root) as single, muehle.open_database("nine", root) as nine:
        assert_same_values(nine.probe_many(drawn.mover, drawn.other), drawn)
        together = len(rounds)
        assert [single.probe(position).sign for position in drawn.positions()] == drawn.outcome.tolist()
        assert nine._readers.pages().frames.filled == single._readers.pages().frames.filled
    assert together < (len(rounds) - together) / 3


@pytest.mark.parametrize("threads", [1, 3])
def test_pages_that_are_pushed_out_meanwhile_change_no_value(drawn, copied, tmp_path, monkeypatch, rounds, threads):
    in_short_chunks(copied["4-3-0-0.h5"])
    monkeypatch.setattr(many, "_STEP", 200)
    with muehle.open_database("nine", tmp_path, cache=64 * BYTES_PER_FRAME, threads=threads) as nine:
        assert_same_values(nine.value_moves(drawn.mover, drawn.other), drawn.moves)
    assert sum(rounds) > 64
    assert max(rounds) == 2


def test_a_missing_table_leaves_nothing_waiting_for_the_next_call(drawn, copied, tmp_path):
    copied["3-3-0-0.h5"].unlink()
    rest = drawn[(np.bitwise_count(drawn.mover) > 3) & (np.bitwise_count(drawn.other) > 3)]
    with muehle.open_database("nine", tmp_path, threads=1) as nine:
        with pytest.raises(muehle.MissingTableError):
            nine.value_moves(drawn.mover, drawn.other)
        assert [nine.probe(position).sign for position in rest.positions()] == rest.outcome.tolist()
        assert_same_values(nine.probe_many(rest.mover, rest.other), rest)


def test_tables_that_are_replaced_meanwhile_change_no_value(drawn, copied, tmp_path, monkeypatch):
    caches, fetch = set(), Pages.fetch

    def replacing_once(pages, wanted, files):
        if len(wanted) > 1:
            if not caches:
                files.close()
                for path in copied.values():
                    shutil.copyfile(path, tmp_path / "copy").replace(path)
            caches.add(pages)
        fetch(pages, wanted, files)

    monkeypatch.setattr(Pages, "fetch", replacing_once)
    with muehle.open_database("nine", tmp_path, threads=1) as nine:
        assert_same_values(nine.value_moves(drawn.mover, drawn.other), drawn.moves)
    assert len(caches) == 2


def test_each_chunk_of_a_round_is_checked(drawn, copied, tmp_path, rounds):
    with h5py.File(path := copied[max(copied)], "r+") as file:
        dataset = file["values" if "values" in file else "lost"]
        dataset[len(dataset) // 2 :] ^= 1
    with pytest.raises(muehle.DamagedTableError, match=f"{path.name} is damaged: .* fails its checksum"):
        muehle.open_database("nine", tmp_path).probe_many(drawn.mover, drawn.other)
    assert rounds[-1] > 1
