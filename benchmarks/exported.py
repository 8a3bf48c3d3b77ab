"""The export of nine, its reader in C, and scans of whole tables. $MUEHLE_DB has to hold the tables of nine."""

import subprocess
import tempfile
import time
from pathlib import Path

import click
import numpy as np

import muehle
from common import MUEHLE, measure
from reading import search_leaves

_READER = Path(__file__).parents[1] / "reader"


def _save_for_c(path: Path, positions: np.ndarray) -> Path:
    """Write rows of four integers as an array of `muehle_position`."""
    np.pad(positions, [(0, 0), (0, 1)]).astype(np.int32).tofile(path)
    return path


@click.command()
def exported() -> None:
    """Export nine, and time the reader in C on the leaves of searches and on positions from play."""
    with tempfile.TemporaryDirectory() as name, muehle.open_database("nine", tables="compact") as database:
        scratch, program = Path(name), Path(name, "exported")
        for options in (["--outcomes-only"], []):
            cost = measure([*MUEHLE, "export", "nine", "-o", file := scratch / "nine.muehle", *options])
            print(f"export {' '.join(options)}: {cost.seconds:.1f} s, {file.stat().st_size:,} bytes")
        sources = Path(__file__).with_suffix(".c"), _READER / "muehle.c"
        subprocess.run(["cc", "-std=c99", "-O2", "-I", _READER, *sources, "-lz", "-o", program], check=True)
        games = muehle.sample(database, 20_000, seed=0, from_play=True)
        played = np.column_stack([games.mover, games.other, games.mover_in_hand, games.other_in_hand])
        lists = _save_for_c(scratch / "leaves", search_leaves(games)), _save_for_c(scratch / "played", played)
        subprocess.run([program, file, *lists], check=True)


@click.command()
@click.argument("tables", nargs=-1)
@click.option("--tables", "kind", type=click.Choice(["full", "compact"]), default="compact")
def scan(tables: tuple[str, ...], kind: str) -> None:
    """Scan some TABLES of nine, for all positions and for the losses alone."""
    with muehle.open_database("nine", tables=kind) as database:
        list(database.scan("3-3"))  # it loads the kernels
        for table in tables or ("5-4", "6-5", "6-6", "5-6-3-2"):
            rates, count = [], 0
            for value in (None, "loss"):
                started, found = time.perf_counter(), sum(map(len, database.scan(table, value=value)))
                count = count or found
                rates.append(count / (time.perf_counter() - started) / 1e6)
            print(f"{table}: {count:,} positions, {rates[0]:.1f} million a second, and {rates[1]:.1f} for the losses")
