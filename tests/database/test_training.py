"""Training from a database: a cache that grows, tables that are loaded ahead, and samples as a data set."""

import multiprocessing
import sys

import numpy as np
import pytest

import muehle
from helpers import as_arrays, run
from muehle.reading import frames, pages
from muehle.support import machine


@pytest.fixture
def inflated(monkeypatch):
    """A list that gets the number of pages each time that some are inflated."""
    counts, inflate = [], pages.Pages.inflate
    monkeypatch.setattr(pages.Pages, "inflate", lambda *given: (counts.append(len(given[2])), inflate(*given)))
    return counts


@pytest.fixture(scope="module")
def scattered(db):
    with muehle.open_database("nine", db) as nine:
        drawn = muehle.sample(nine, 20_000, seed=0)
    return drawn.mover, drawn.other


@pytest.fixture(scope="session")
def large_db(tmp_path_factory):
    """Full tables that take several segments of a cache."""
    muehle.solve("nine", root := tmp_path_factory.mktemp("large"), up_to=5)
    with muehle.open_database("nine", root) as nine:
        drawn = muehle.sample(nine, 30_000, seed=0)
    return root, (drawn.mover, drawn.other), drawn.plies


def a_machine(monkeypatch, total, free):
    monkeypatch.setattr(machine, "total_memory", lambda: total << 20)
    monkeypatch.setattr(machine, "free_memory", lambda: free() << 20)


@pytest.mark.slow
@pytest.mark.parametrize(("free", "cache", "segments"), [(500, None, 5), (100, None, 1), (500, "40M", 3)])
def test_the_cache_grows_while_memory_is_spare_and_no_further(large_db, monkeypatch, inflated, free, cache, segments):
    root, positions, plies = large_db
    a_machine(monkeypatch, 512, lambda: free)
    with muehle.open_database("nine", root, cache=cache) as nine:
        nine.probe("W:Wa1,d1,g4:Bb2,d2,f4")
        assert len(nine._readers.pages().frames.segments) == 1
        for _ in range(2):
            inflated.clear()
            assert np.array_equal(nine.probe_many(*positions).plies, plies)
        grown = nine._readers.pages().frames.segments
    assert (len(grown), not inflated) == (segments, segments == 5)
    assert not cache or sum(segment.nbytes for segment in grown) <= 40 << 20


def test_a_container_counts_with_its_own_free_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    for name, text in (
        ("max", "1000000"),
        ("current", "900000"),
        ("stat", "anon 5\nactive_file 20\ninactive_file 3\n"),
    ):
        (tmp_path / f"memory.{name}").write_text(text)
    assert machine.free_memory() == 100_023


def test_loaded_tables_are_never_inflated_again(kind, scattered, inflated):
    with muehle.open_database("nine", kind.db) as nine:
        expected = nine.value_moves(*scattered).outcome
        nine.close()
        inflated.clear()
        nine.load(["3-3"])
        some = sum(inflated)
        nine.load(up_to=3)
        assert sum(inflated) == some > 0
        nine.load()
        assert sum(inflated) > some
        inflated.clear()
        assert np.array_equal(nine.value_moves(*scattered).outcome, expected)
        assert inflated == []


def test_what_cannot_be_loaded_is_refused_before_anything_is(db, monkeypatch, inflated):
    with pytest.raises(muehle.ResourceError, match="the cache can have"):
        muehle.open_database("nine", db, cache="1M").load()
    with pytest.raises(muehle.MissingTableError, match="--up-to 5"):
        muehle.open_database("nine", db).load(up_to=5)
    a_machine(monkeypatch, 64, lambda: 5)
    with pytest.raises(muehle.ResourceError, match="the cache can have"):
        muehle.open_database("nine", db).load()
    assert inflated == []


def test_a_full_cache_makes_room_for_what_is_loaded(db, scattered, inflated):
    with muehle.open_database("nine", db, cache=40 * frames.BYTES_PER_FRAME) as nine:
        nine.probe_many(*scattered)
        nine.load("3-3")
        inflated.clear()
        nine.rank_moves("W:Wa1,d1,g4:Bb2,d2,f4")
    assert inflated == []


_shared = {}


def _pages_missed(index):
    database, data = _shared["database"], _shared["data"]
    before = database._readers.pages().frames.filled
    outcome = database.probe_many(
        data[index].mover, data[index].other, data[index].mover_in_hand, data[index].other_in_hand
    ).outcome
    return outcome.tolist(), database._readers.pages().frames.filled - before


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it needs fork")
def test_forked_workers_share_what_was_loaded(compact_db):
    with muehle.open_database("six", compact_db) as six:
        six.load()
        _shared.update(database=six, data=(data := muehle.sample(six, 600, seed=0)))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            batches = [slice(0, 300), slice(300, 600)]
            assert pool.map(_pages_missed, batches) == [(data[each].outcome.tolist(), 0) for each in batches]


@pytest.mark.slow
def test_spawned_workers_get_a_database_and_a_sample(compact_six):
    data = muehle.sample(compact_six, 300, seed=0, from_play=True, moves=True)
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert np.array_equal(pool.apply(data[5:9].planes), data.planes()[5:9])
        assert np.array_equal(
            pool.apply(compact_six.value_moves, as_arrays(data.positions())).outcome, data.moves.outcome
        )


@pytest.mark.parametrize(
    "index", [slice(3, 40, 2), slice(None, None, -1), [7, -1, 7, 0], np.arange(50) % 3 == 0, 4, []]
)
def test_a_sample_is_indexed_with_its_moves(six, index):
    data = muehle.sample(six, 50, seed=0, from_play=True, moves=True)
    part, expected = data[index], np.array(list(data.positions()))[np.atleast_1d(np.arange(50)[index])].tolist()
    assert list(part.positions()) == expected
    again = six.value_moves(*as_arrays(expected))
    for name in ("offsets", "source", "target", "capture", "outcome", "plies", "optimal"):
        assert np.array_equal(getattr(part.moves, name), getattr(again, name))


def test_a_wrong_index_is_refused(six):
    data = muehle.sample(six, 5, seed=0)
    for index, error in (("a", muehle.InputError), ([[0]], muehle.InputError), (5, IndexError), ([True], IndexError)):
        with pytest.raises(error):
            data[index]


def test_the_planes_show_the_board_as_it_is_drawn(house):
    data = muehle.sample(house, 200, seed=0, from_play=True)
    assert (data.planes().shape, data.planes().dtype) == ((200, 6, 5, 5), np.float32)
    for planes, position in zip(data.planes(), data.positions(), strict=True):
        drawn = np.array([list(line[3::4].ljust(5)) for line in muehle.diagram(position).splitlines()[:-1:2]])
        marks = "WBo" if position.turn == "white" else "BWo"
        assert np.array_equal(planes[:3], [drawn == mark for mark in marks])
        shares = position.sides[2] / 5, position.sides[3] / 5, position.quiet_count / 12
        assert np.allclose(planes[3:], np.reshape(shares, (3, 1, 1)))


@pytest.mark.parametrize("options", [{}, {"from_play": True}, {"value": "draw"}, {"only_move": True}])
def test_with_mistake_keeps_the_positions_in_which_a_move_worsens_the_outcome(compact_six, options):
    data = muehle.sample(compact_six, 200, seed=0, with_mistake=True, **options)
    assert len(data) == 200
    assert all(len({entry.value.outcome for entry in compact_six.rank_moves(each)}) > 1 for each in data.positions())


def test_with_mistake_leaves_none_of_them_out(db):
    with muehle.open_database("three", db) as three:
        moves = muehle.sample(three, 10**6, moves=True).moves
    rows = run("sample", "three", "--with-mistake", "-n", 10**6, "--db", db).stdout.splitlines()[1:]
    assert len(rows) == len(set(moves.origin[~moves.optimal]))
