"""Reading, beside an earlier release. $MUEHLE_DB has to hold the compact tables of nine and the full ones of six."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click
import numba
import numpy as np

import muehle
from common import measure
from muehle.support.formatting import memory_size
from querying import requests_per_second

_GAME_PLIES = 60


def _in_process(name: str, file: Path, python: str) -> float:
    return float(subprocess.check_output([python, Path(__file__).with_name("timed_reads.py"), name, file]))


def _command(arguments: list[object], python: str) -> float:
    cost = measure([python, "-m", "muehle", *arguments])
    print(f"    {cost.seconds:.1f} s, {memory_size(cost.peak_memory)} with {python}", flush=True)
    return cost.cpu_seconds


def _cold_queries(variant: str, file: Path, python: str) -> float:
    times = []
    for text in file.read_text().split()[:3000:50]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([python, "-m", "muehle", "query", variant, "--position", text], check=True, capture_output=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return statistics.median(times)


def _request(variant: str, file: Path, python: str) -> float:
    return 1 / requests_per_second(python, 16, 20, variant, file.read_text().split())


def _work(scratch: Path) -> dict[str, Callable[[str], float]]:
    """Each piece of work takes the Python of a release, and returns its seconds."""
    nine, many, six, games = (scratch / name for name in ("nine.txt", "many.txt", "six.txt", "games.pgn"))
    with muehle.open_database("six") as database:
        six.write_text("\n".join(map(str, muehle.sample(database, 50_000, seed=0).positions())))
    with muehle.open_database("nine") as database:
        nine.write_text("\n".join(map(str, muehle.sample(database, 3000, seed=0, from_play=True).positions())))
        shuffled = muehle.sample(database, 15_000, seed=0, from_play=True)[np.random.default_rng(0).permutation(15_000)]
        many.write_text("\n".join(map(str, shuffled.positions())))
        games.write_text("\n".join(muehle.write_pgn(_game(database, seed)) for seed in range(10)))
    sample = ["sample", "nine", "--from-play", "--moves", "-n", 1_000_000, "--seed", 0, "-o", scratch / "sample.npz"]
    return {
        "probe": partial(_in_process, "probe", nine),
        "rank_moves": partial(_in_process, "rank_moves", nine),
        "batch-no-line": partial(_command, ["query", "nine", "--batch", nine, "--no-line"]),
        "batch": partial(_command, ["query", "nine", "--batch", nine]),
        "batch-shuffled": partial(_command, ["query", "nine", "--batch", many, "--no-line"]),
        "engine": partial(_in_process, "engine", nine),
        "serve": partial(_request, "nine", many),
        "sample": partial(_command, sample),
        "cold-query": partial(_cold_queries, "nine", nine),
        "traps": partial(_in_process, "traps", nine),
        "analyse": partial(_command, ["analyse", games]),
        "openings": partial(_command, ["openings", "nine", "--depth", 3]),
        "puzzles": partial(_command, ["puzzles", "nine", "--seed", 0, "--json"]),
        "full-query": partial(_in_process, "query", six),
        "full-cold-query": partial(_cold_queries, "six", six),
        "full-serve": partial(_request, "six", six),
    }


def _game(database: muehle.Database, seed: int) -> muehle.Game:
    start, player, moves = muehle.Position.start("nine"), muehle.player_at(database, 2, seed), []
    position = start
    while len(moves) < _GAME_PLIES and not position.result():
        moves.append(player.choose(position))
        position = position.play(moves[-1])
    return muehle.Game(start, tuple(moves))


@click.command()
@click.argument("names", nargs=-1)
@click.option("--against", metavar="PYTHON", help="The Python of an environment that has an earlier release.")
def reading(names: tuple[str, ...], against: str | None) -> None:
    """Time each kind of question, or those that are named. Times are CPU time, except that of a request."""
    with tempfile.TemporaryDirectory() as scratch:
        work = _work(Path(scratch))
        for name in names or work:
            ours, theirs = work[name](sys.executable), against and work[name](against)
            print(
                f"{name}: {ours:.3g} s" + (f" against {theirs:.3g} s, {theirs / ours:.2f}x" if theirs else ""),
                flush=True,
            )


@click.command()
@click.option("--against", metavar="PYTHON", help="The Python of an environment that has an earlier release.")
def training(against: str | None) -> None:
    """Time shuffled minibatches from games of nine, a miss of the cache, and loading all tables, in CPU time."""
    script = Path(__file__).with_name("timed_reads.py")
    with tempfile.TemporaryDirectory() as scratch:
        with muehle.open_database("nine", tables="compact") as database:
            games = muehle.sample(database, 300 * 1024, seed=0, from_play=True)
        games = games[np.random.default_rng(0).permutation(len(games))]
        np.save(
            array := Path(scratch, "games.npy"), [games.mover, games.other, games.mover_in_hand, games.other_in_hand]
        )
        (file := Path(scratch, "names")).write_text(str(array))
        for python in filter(None, (sys.executable, against)):
            cold, warm = map(float, subprocess.check_output([python, script, "minibatches", file]).split())
            miss = _in_process("miss", file, python)
            print(
                f"{python}: 300 minibatches {cold:.1f} s, once more {warm:.1f} s; a miss {miss * 1e6:.0f} us",
                flush=True,
            )
    cost = measure([sys.executable, "-c", "import muehle; muehle.open_database('nine', tables='compact').load()"])
    print(f"load(): {cost.cpu_seconds:.1f} CPU-seconds, {cost.seconds:.1f} s, {cost.peak_memory / 1e9:.2f} GB")


@numba.njit(nogil=True)
def _probe_all(outcome, handle, leaves):
    total = 0
    for leaf in leaves:
        total += outcome(handle, leaf[0], leaf[1], leaf[2], leaf[3])
    return total


def search_leaves(games: muehle.Sample, plies: int = 3) -> np.ndarray:
    """List the positions that lie `plies` after every hundredth one of the games, in the order of a search."""
    sides = np.array([games.mover, games.other, games.mover_in_hand, games.other_in_hand], np.int64)[:, ::100]
    for _ in range(plies):
        sides = np.array(muehle.legal_moves("nine", *sides).successors()[:4], np.int64)
    return np.ascontiguousarray(sides.T)


def _fastest(work: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@click.command()
def native() -> None:
    """Probe the leaves of searches of three plies, with their chunks cached, on one thread and on two."""
    with muehle.open_database("nine", cache="2G") as database:
        leaves = search_leaves(muehle.sample(database, 20_000, seed=0, from_play=True))

        def probe(part: np.ndarray) -> None:
            with database.native() as functions:
                _probe_all(functions.outcome, functions.handle, part)

        with ThreadPoolExecutor(2) as pool:
            one, two = (
                _fastest(partial(probe, leaves)),
                _fastest(lambda: list(pool.map(probe, [leaves, leaves[::-1].copy()]))),
            )
    print(f"native.outcome: {len(leaves) / one:,.0f} leaves a second on one thread, {2 * one / two:.2f}x on two")
    for method in ("probe_many", "value_moves"):
        times = []
        for threads in (1, 2):
            with muehle.open_database("nine", cache="2G", threads=threads) as database:
                times.append(
                    _fastest(partial(getattr(database, method), *leaves[:: 1 if method == "probe_many" else 8].T))
                )
        count = len(leaves) // (1 if method == "probe_many" else 8)
        print(f"{method}: {count / times[0]:,.0f} of those a second on one thread, {times[0] / times[1]:.2f}x on two")
