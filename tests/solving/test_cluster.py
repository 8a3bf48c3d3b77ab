"""A real Dask cluster on loopback."""

import json
import logging
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
from distributed import LocalCluster

import muehle
from helpers import MUEHLE
from muehle.solving.compact.solver import CompactSolver
from muehle.solving.full.solver import FullSolver
from muehle.solving.planning.unit import unit_of
from muehle.solving.running import cluster as cluster_module

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="1GiB", **options) as started:
        yield started


def test_a_worker_is_killed_on_the_way(cluster, kind, tmp_path, caplog):
    caplog.set_level(logging.INFO, "muehle")
    with ThreadPoolExecutor() as pool:
        solving = pool.submit(muehle.solve, "six", tmp_path, scheduler=cluster.scheduler_address, compact=kind.compact)
        while "worker was lost" not in caplog.text:
            assert not solving.done(), solving.exception()
            busy = [worker.name for worker in list(cluster.scheduler.workers.values()) if worker.processing]
            if busy and len(list(tmp_path.glob("six/**/*.h5"))) >= 5:
                psutil.Process(cluster.workers[busy[0]].pid).kill()
                time.sleep(1)
            time.sleep(0.005)
        solving.result()
    assert kind.files(tmp_path, "six") == kind.files(kind.db, "six")
    assert not list(tmp_path.glob("six/**/*.tmp"))


def test_a_unit_that_fits_no_worker_is_refused_before_the_start(cluster, tmp_path):
    with pytest.raises(muehle.ResourceError, match="no worker has the memory"):
        muehle.solve("nine", tmp_path, up_to=7, scheduler=cluster.scheduler_address)
    assert not list(tmp_path.rglob("*.h5"))


def test_a_task_can_run_twice_at_once(kind):
    folder = kind.folder(kind.own_db, "five")
    solver = (CompactSolver if kind.compact else FullSolver)(folder)
    job = solver, folder.file(muehle.Sector(3, 3)), unit_of(folder.variant, muehle.Sector(4, 5)), 1 << 20, 1
    with ThreadPoolExecutor() as pool:
        for task in [pool.submit(cluster_module._solve_on_worker, *job) for _ in range(2)]:
            task.result()
    assert kind.files(kind.own_db, "five") == kind.files(kind.db, "five")


def test_no_scheduler(tmp_path):
    with pytest.raises(muehle.InputError, match="no Dask scheduler answers"):
        muehle.solve("three", tmp_path, scheduler="nonsense://127.0.0.1")


def test_the_scheduler_is_killed_on_the_way(tmp_path):
    dask, address_file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    where = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        address_file,
    ]
    with ExitStack() as stack:

        def launch(*command, stderr=subprocess.DEVNULL):
            process = stack.enter_context(subprocess.Popen(command, stderr=stderr, text=True, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        scheduler = launch(*dask, "scheduler", "--port", "0", *where)
        launch(*dask, "worker", "--no-nanny", "--nthreads", "1", *where)
        while not (address_file.exists() and address_file.read_text().strip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(address_file.read_text())["address"]
        solve = launch(*MUEHLE, "solve", "seven", "--db", tmp_path, "--scheduler", address, stderr=subprocess.PIPE)
        while len(list(tmp_path.glob("seven/*.h5"))) < 3:
            assert solve.poll() is None
            time.sleep(0.005)
        scheduler.kill()
        errors = solve.communicate()[1]
    assert solve.returncode == 4, errors
    assert "the Dask scheduler is gone" in errors
    assert "Traceback" not in errors, errors
