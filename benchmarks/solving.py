"""The solver: whole games, the code paths, a peer, and the limit of a cluster."""

import os
import shlex
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from threading import Barrier

import click

import muehle
from common import MUEHLE, Cost, measure
from muehle.native.target import code_path
from muehle.solving.full.solver import FullSolver
from muehle.solving.planning.plan import Goal, make_plan
from muehle.solving.running.schedule import dependencies
from muehle.support.formatting import disk_size, duration, memory_size
from muehle.tables import costs
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import whole_game

PATHS = {
    "this CPU": {},
    "AVX2 and BMI2": {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+popcnt"},
    "this CPU's vectors, no pext": {"MUEHLE_PORTABLE": "1"},
    "portable": {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""},
}


def _endgames(up_to: int, env: dict[str, str] | None = None) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        return measure([*MUEHLE, "solve", "nine", "--full", "--up-to", up_to, "--threads", 1, "--db", scratch], env)


def _whole_solve(python: str, variant: str, options: tuple[str, ...], ready: Barrier | None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        command = [python, "-m", "muehle", "solve"]
        for kind in ((), ("--compact",)):  # so that the kernels of both solvers are compiled
            measure([*command, "five", *kind, "--db", Path(scratch, "warm-up")])
        seat = ready and ready.wait()
        cost = measure([*command, variant, *options, "--db", Path(scratch, "db")], seat=seat)
        disk = sum(path.stat().st_size for path in Path(scratch, "db").rglob("*.h5"))
    times = f"{duration(cost.seconds)}, {cost.cpu_seconds:.1f} CPU-s, {cost.cpu_seconds / cost.seconds:.2f} cores busy"
    return f"{variant}: {times}, {memory_size(cost.peak_memory)}, {disk_size(disk)} with {python}"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("variant")
@click.argument("options", nargs=-1)
@click.option("--against", metavar="PYTHON", help="The Python of an environment that has an earlier release.")
def solve(variant: str, options: tuple[str, ...], against: str | None) -> None:
    """Solve VARIANT from nothing in a temporary folder, with the OPTIONS of `muehle solve`.

    With --against, both releases solve at the same time, on one thread each. So the machine's drift affects them alike.
    """
    if not against:
        print(_whole_solve(sys.executable, variant, options, None))
        return
    run = partial(_whole_solve, variant=variant, options=(*options, "--threads", "1"), ready=Barrier(2, timeout=120))
    with ThreadPoolExecutor() as pool:
        print(*pool.map(run, [sys.executable, against]), sep="\n")


@click.command()
def paths() -> None:
    """Compile each code path from nothing, and solve nine up to 6 stones with it on one thread."""
    fastest = 0.0
    for name, env in PATHS.items():
        if "v3" in env.get("NUMBA_CPU_NAME", "") and "AVX2" not in code_path() and "AVX-512" not in code_path():
            continue
        with tempfile.TemporaryDirectory() as cache:
            own = env | {"NUMBA_CACHE_DIR": cache}
            compiling = measure([*MUEHLE, "solve", "five", "--db", cache], own).seconds
            cpu = _endgames(6, own).cpu_seconds
        fastest = fastest or cpu
        print(f"{name}: {cpu:.1f} CPU-s, {cpu / fastest:.2f}x; the first solve of five takes {compiling:.0f} s")


@click.command()
@click.argument("command")
@click.option("--up-to", default=6)
def peer(command: str, up_to: int) -> None:
    """Time another solver's COMMAND for the endgames of nine, and ours about once a minute on another core."""
    _endgames(3)
    with ThreadPoolExecutor() as pool:
        theirs, ours = pool.submit(measure, shlex.split(command)), [_endgames(up_to).cpu_seconds]
        while not wait([theirs], timeout=50).done:
            ours.append(_endgames(up_to).cpu_seconds)
    mean, other = statistics.mean(ours), theirs.result().cpu_seconds
    print(f"peer {other:.0f} CPU-s; muehle {mean:.1f} ({min(ours):.1f} to {max(ours):.1f}); {other / mean:.0f}x")


@click.command()
def critical_path() -> None:
    """How many equal workers the graph of units can keep busy: all the work over that of the longest chain."""
    for name in ("nine", "morabaraba", "lasker"):
        solver = FullSolver(FullFolder(variant := muehle.load_variant(name), os.devnull))
        finish = {}
        for unit, before in dependencies(make_plan(solver, Goal(whole_game(variant)), {})).items():
            finish[unit] = costs.work(solver.folder, unit) + max(map(finish.get, before), default=0)
        total = sum(costs.work(solver.folder, unit) for unit in finish)
        print(f"{name}: {len(finish)} units, at most {total / max(finish.values()):.1f}x one worker")
