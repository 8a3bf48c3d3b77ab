"""Counting the reachable positions."""

import tempfile

import click

from common import MUEHLE, measure
from muehle.support.formatting import duration


@click.command()
@click.argument("variant", default="nine")
@click.option("--db", help="A folder with the compact tables, to count the outcomes too.")
def count(variant: str, db: str | None) -> None:
    """Time `muehle count VARIANT`."""
    with tempfile.TemporaryDirectory() as empty:
        measure([*MUEHLE, "count", "five", "--db", db or empty])  # so that all kernels are compiled
        cost = measure([*MUEHLE, "count", variant, "--db", db or empty])
    print(f"{variant}: {duration(cost.seconds)}, {cost.cpu_seconds:.0f} CPU-s, {cost.peak_memory / 1e9:.2f} GB")
