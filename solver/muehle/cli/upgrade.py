"""`muehle upgrade`."""

from pathlib import Path

import click

from muehle.cli.common import db_option, for_each_variant, json_option, print_json, say, threads_option, variant_or_all
from muehle.game.variant import Variant
from muehle.support.formatting import counted
from muehle.upkeep.upgrade import upgrade


@click.command()
@variant_or_all
@threads_option
@db_option
@json_option
def command(variant: Variant | None, threads: int | None, db: Path | None, as_json: bool) -> None:
    """Add checksums to the tables of VARIANT, or of all variants, that an earlier release has stored without them.

    Each table is checked first. Its values do not change, and earlier releases can still read it.
    """

    def upgrade_one(each: Variant) -> None:
        count = upgrade(each, db, threads=threads, progress=True)
        if as_json:
            print_json({"variant": each.name, "upgraded": count})
        elif count:
            say("{variant}: added checksums to {tables}.", variant=each.name, tables=counted(count, "table"))
        else:
            say("{variant}: all tables have their checksums.", variant=each.name)

    for_each_variant(variant, db, upgrade_one)
