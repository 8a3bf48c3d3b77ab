"""`muehle verify`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import db_option, json_option, print_json, threads_option, variant_argument
from muehle.game.variant import Variant
from muehle.proof.verification import Verification, verify
from muehle.support.errors import DamagedTableError
from muehle.support.formatting import amount, counted, duration
from muehle.support.output import closed_pipes
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector

_SHOWN = 40


@click.command()
@variant_argument
@click.option("--full", is_flag=True, help="Prove every entry against its successors.")
@click.option("--complete", is_flag=True, help="Fail unless all tables that the empty board needs are there.")
@click.option(
    "--samples", default=16, type=click.IntRange(0), metavar="N", help="Entries of each table.  [default: 16]"
)
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="Picks the sample.  [default: 0]")
@threads_option
@db_option
@json_option
def command(variant: Variant, db: Path | None, as_json: bool, **options: Any) -> None:
    """Check the tables of VARIANT: checksums, the catalogue, gaps, and a sample of entries against the rules."""
    folder, result = FullFolder(variant, db), verify(variant, db, progress=True, **options)
    with suppress(BrokenPipeError), closed_pipes():  # the status must tell the result even if nobody reads the report
        if as_json:
            print_json(result.to_json())
        else:
            _print_report(result, options["full"])
    if result.problems:
        files = ", ".join(list(dict.fromkeys(folder.file(problem.sector).name for problem in result.problems))[:_SHOWN])
        raise DamagedTableError(f"damaged or wrong in {folder.path}: {files}.")
    if result.gaps:
        raise folder.missing(result.gaps[-1], discarded=result.gaps[-1] in result.discarded)


def _names(sectors: list[Sector]) -> str:
    more = f" and {len(sectors) - 10:,} more" if len(sectors) > 10 else ""
    return ", ".join(sector.name for sector in sectors[:10]) + more


def _print_report(result: Verification, full: bool) -> None:
    for problem in result.problems[:_SHOWN]:
        print(problem.message)
    if len(result.problems) > _SHOWN:
        print(f"... and {len(result.problems) - _SHOWN:,} more; --json lists them.")
    if any(problem.position for problem in result.problems):
        print("A wrong entry makes those that rest on it look wrong. So begin with the first file named.")
    listed = f"{result.catalogued:,} agree with the catalogue" if result.catalogued else "none held against a catalogue"
    print(f"Read {counted(result.tables, 'table')}; {listed}.")
    entries, seconds = counted(result.checked_entries, "entry", "entries"), result.checking_seconds
    rate = f" in {duration(seconds)}, {amount(result.checked_entries / max(seconds, 1e-6))} a second" if full else ""
    print(f"Checked {entries} against their successors{rate}.")
    if result.discarded:
        print(f"Discarded, so only statistics are left: {_names(result.discarded)}.")
    if result.missing:
        print(f"Missing: {_names(result.missing)}.")
    if result.ok:
        print("Every entry is proved." if full else "No fault found.")
