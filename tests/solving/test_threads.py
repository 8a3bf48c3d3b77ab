"""Any number of threads gives the tables of the catalogue, and memory and estimates follow that number."""

import pytest

import muehle
from muehle.solving.compact import algebra, ply_loop
from muehle.solving.compact.kernels import growth, matrices, packing, positions
from muehle.solving.compact.warm_up import warm_up
from muehle.solving.full import context
from muehle.support import machine


@pytest.mark.parametrize("threads", [3, 8, 32])
def test_many_threads_give_the_tables_of_the_catalogue(kind, tmp_path, monkeypatch, threads):
    # Small tasks, so that many threads really work on one table at once.
    monkeypatch.setattr(context.DepthContext, "rows_per_task", lambda self, sector, multiple=1, entries=0: 4 * multiple)
    monkeypatch.setattr(algebra, "TASK_WORDS", 4096)
    monkeypatch.setattr(ply_loop, "_MOST_POSITIONS", 64)
    muehle.solve("nine", tmp_path, position="W:Wa1,d2,g4:Bb2,c5,f6:H1,1", threads=threads, compact=kind.compact)
    result = muehle.verify("nine", tmp_path, samples=0)
    assert (result.ok, result.catalogued) == (True, result.tables)


@pytest.mark.parametrize("compact", [False, True])
def test_a_large_machine_is_used_and_the_gain_is_not_taken_for_linear(tmp_path, monkeypatch, compact):
    def estimate(cores, memory):
        monkeypatch.setattr(machine, "usable_cores", lambda: cores)
        monkeypatch.setattr(machine, "usable_memory", lambda: memory << 30)
        return muehle.solve("morabaraba", tmp_path, dry_run=True, compact=compact).estimate

    small, large, cramped = estimate(2, 512), estimate(64, 512), estimate(64, 8)
    assert large.memory > 4 * small.memory
    assert cramped.memory <= 8 << 30
    assert 4 < small.seconds / large.seconds < 24


def test_the_warm_up_compiles_kernels_for_the_very_types_that_a_solve_passes(tmp_path):
    warm_up()
    muehle.solve("five", tmp_path, compact=True)
    kernels = matrices.mirror, growth.add_set, positions.open_origins, positions.keep_cornered, packing.pack
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
