"""`muehle verify`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import db_option, json_option, print_json, tables_option, threads_option, variant_argument
from muehle.game.variant import Variant
from muehle.probing.tables import Tables
from muehle.proof.verification import Verification, verify
from muehle.support.errors import DamagedTableError
from muehle.support.formatting import amount, counted, duration
from muehle.support.output import closed_pipes
from muehle.tables.sector import Sector
from muehle.tables.stats import Kind

_SHOWN = 40


@click.command()
@variant_argument
@click.option("--full", is_flag=True, help="Prove every entry against its successors.")
@click.option("--complete", is_flag=True, help="Fail unless all tables that the empty board needs are there.")
@click.option(
    "--samples", default=16, type=click.IntRange(0), metavar="N", help="Entries of each table.  [default: 16]"
)
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="Picks the sample.  [default: 0]")
@tables_option
@threads_option
@db_option
@json_option
def command(variant: Variant, db: Path | None, as_json: bool, kind: Kind | None, **options: Any) -> None:
    """Check the tables of VARIANT: checksums, the catalogue, gaps, and a sample of entries against the rules.

    Without --tables, it checks every kind that the folder holds, and compares the two where a sector has both.
    """
    result = verify(variant, db, progress=True, tables=kind, **options)
    with suppress(BrokenPipeError), closed_pipes():  # the status must tell the result even if nobody reads the report
        if as_json:
            print_json(result.to_json())
        else:
            _print_report(result, options["full"])
    folders = {folder.kind: folder for folder in Tables(variant, db).folders}
    if result.problems:
        home = folders["full"].path
        files = dict.fromkeys(str(folders[p.kind].file(p.sector).relative_to(home)) for p in result.problems)
        raise DamagedTableError(f"damaged or wrong in {home}: {', '.join(list(files)[:_SHOWN])}.")
    for checked, holding in result.kinds.items():
        if holding.gaps:
            raise folders[checked].missing(holding.gaps[-1], discarded=holding.gaps[-1] in holding.discarded)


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
    # The kinds are only named where there is another than the usual one.
    labels = {kind: f"{kind} " if "compact" in result.kinds else "" for kind in result.kinds}
    read = " and ".join(counted(holding.tables, f"{labels[kind]}table") for kind, holding in result.kinds.items())
    print(f"Read {read}; {listed}.")
    entries, seconds = counted(result.checked_entries, "entry", "entries"), result.checking_seconds
    rate = f" in {duration(seconds)}, {amount(result.checked_entries / max(seconds, 1e-6))} a second" if full else ""
    print(f"Checked {entries} against their successors{rate}.")
    if result.compared_entries:
        print(f"Compared {counted(result.compared_entries, 'entry', 'entries')} of full tables with the compact ones.")
    for kind, holding in result.kinds.items():
        if holding.discarded:
            print(f"Discarded, so only statistics are left: {labels[kind]}{_names(holding.discarded)}.")
    if result.missing:
        print(f"Missing: {_names(result.missing)}.")
    if result.ok:
        print("Every entry is proved." if full else "No fault found.")
