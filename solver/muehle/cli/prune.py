"""`muehle prune`."""

from pathlib import Path

import click

from muehle.cli.common import db_option, json_option, print_json, say, variant_argument
from muehle.game.variant import Variant
from muehle.support.formatting import counted, disk_size
from muehle.support.language import localised
from muehle.tables.advice import advising
from muehle.tables.both_kinds import Folders
from muehle.tables.sector import first_sector
from muehle.upkeep.prune import prune


@click.command()
@variant_argument
@click.option(
    "--above", default=6, type=click.IntRange(0), metavar="N", help="Stones a side, in hand too.  [default: 6]"
)
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@db_option
@json_option
def command(variant: Variant, above: int, dry_run: bool, db: Path | None, as_json: bool) -> None:
    """Remove the full tables of VARIANT above N stones a side, where sound compact tables cover them.

    Those positions then keep their outcome and their perfect moves, and lose the plies to the end.
    """
    with advising(Folders(variant, db, "compact"), first_sector(variant)):
        report = prune(variant, db, above=above, dry_run=dry_run, progress=True)
    if as_json:
        print_json(report.to_json())
    elif not report.removed:
        say("Nothing to remove: no full table has more than {stones} a side.", stones=counted(above, "stone"))
    else:
        tables, size = counted(len(report.removed), "full table"), disk_size(report.freed_disk)
        print(
            localised("Would remove {tables} and free {size}.", tables=tables, size=size)
            if dry_run
            else localised("Removed {tables} and freed {size}.", tables=tables, size=size)
        )
        if report.uncovered:
            say("{count:,} more must stay, for want of compact tables.", count=len(report.uncovered))
