"""Arrays, labelled play and the engine. They need all of a variant's tables."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

import muehle
from common import MUEHLE, measure
from muehle.support.formatting import memory_size

variant_argument = click.argument("variant", default="nine")
tables_option = click.option("--tables", type=click.Choice(["full", "compact"]), default="compact")


def _rate(name: str, count: int, work: Callable[[], object]) -> None:
    started, cpu = time.perf_counter(), time.process_time()
    work()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(f"{name}: {count / seconds:,.0f} positions a second ({seconds:.2f} s, {cpu:.2f} CPU-seconds)", flush=True)


@click.command()
@variant_argument
@tables_option
@click.option("--count", default=1_000_000)
@click.option("--cache", "caches", multiple=True, default=["256M", "5G"], help="May be repeated.")
def arrays(variant: str, tables: str, count: int, caches: tuple[str, ...]) -> None:
    """The calls on arrays, with positions from all tables. Each is made on a new database, and then again."""
    with muehle.open_database(variant, tables=tables, cache="1G") as database:
        drawn = muehle.sample(database, count, seed=0)
        sides = np.array([drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand])
        few, one = sides[:, :2000], sides[:, :1]
        calls = {
            "legal_moves": partial(muehle.legal_moves, variant),
            "symmetric_images": lambda *sides: muehle.symmetric_images(variant, sides[:2]),
        }
        for name, call in calls.items():
            call(*few)  # which loads its kernels
            _rate(name, count, partial(call, *sides))
        for method in (database.probe_many, database.value_moves):
            method(*one)
            _rate(f"{method.__name__}, one position a call", 500, partial(_repeat, 500, method, one))
    for cache in caches:
        for name in ("probe_many", "value_moves"):
            with muehle.open_database(variant, tables=tables, cache=cache) as database:
                for state in ("first call", "second call"):
                    _rate(f"{name}, cache {cache}, {state}", count, partial(getattr(database, name), *sides))


def _repeat(times: int, call: Callable[..., object], sides: np.ndarray) -> None:
    for _ in range(times):
        call(*sides)


_SAMPLES = [
    "-n 1000000 --from-play --moves",
    "-n 1000000 --from-play --moves --unique",
    "-n 12 --value win --min-plies 3 --max-plies 7 --only-move",
    "-n 1000 --value win --min-plies 3 --max-plies 7 --only-move",
]


@click.command(context_settings={"ignore_unknown_options": True})
@variant_argument
@tables_option
@click.argument("options", nargs=-1)
def samples(variant: str, tables: str, options: tuple[str, ...]) -> None:
    """`muehle sample VARIANT OPTIONS` into an .npz, as a whole process. By default, labelled play and puzzles."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [*MUEHLE, "sample", variant, "--tables", tables, "--seed", 0, "-o", Path(scratch, "sample.npz")]
        measure([*command, "--from-play", "--unique", "-n", 100])  # which compiles the kernels
        for each in [" ".join(options)] if options else _SAMPLES:
            cost = measure([*command, *each.split()])
            print(f"{each}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU-seconds, {memory_size(cost.peak_memory)}")


@click.command()
@variant_argument
@tables_option
@click.option("--count", default=300)
def engine(variant: str, tables: str, count: int) -> None:
    """The engine's `go`, for positions from play."""
    with muehle.open_database(variant, tables=tables, cache="2G") as database:
        positions = list(muehle.sample(database, count, seed=0, from_play=True).positions())
    command, times = [*MUEHLE, "engine", variant, "--tables", tables], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for position in positions:
            started = time.perf_counter()
            print(f"position {position}\ngo", file=process.stdin, flush=True)
            assert process.stdout.readline().startswith("info depth")
            times.append(time.perf_counter() - started)
    print(f"engine: median {statistics.median(times) * 1e3:.0f} ms a move, at most {max(times[1:]) * 1e3:.0f} ms")
