"""`muehle export`."""

import json
from pathlib import Path

import click

from muehle.cli.common import OUTPUT_FILE, db_option, json_option, notice, threads_option, variant_argument
from muehle.game.variant import Variant
from muehle.support.errors import as_notice
from muehle.support.formatting import counted, disk_size
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.support.result_files import standard_stream
from muehle.upkeep.export import export


@click.command()
@variant_argument
@click.option("-o", "--output", type=OUTPUT_FILE, metavar="FILE", required=True, help="The file to write.")
@click.option("--up-to", type=click.IntRange(3), metavar="N", help="Only the endgames of at most N stones a side.")
@click.option("--outcomes-only", is_flag=True, help="Leave out the quiet plies, which makes the file smaller.")
@threads_option
@db_option
@json_option
def command(
    variant: Variant,
    output: Path,
    up_to: int | None,
    outcomes_only: bool,
    threads: int | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Write the compact tables of VARIANT as one file, which a small reader in C can probe without Python."""
    report = export(variant, output, db, up_to=up_to, outcomes_only=outcomes_only, threads=threads, progress=True)
    tables, size = counted(report.tables, "table"), disk_size(report.size)
    said = localised("Wrote {tables} to {path}: {size}.", tables=tables, path=output, size=size)
    click.echo(json.dumps(report.to_json()) if as_json else said, err=standard_stream(output) == 1)
    if not report.complete and up_to is None:
        notice(as_notice(Message("the game is only partly solved, so the file cannot answer for the empty board.")))
    if outcomes_only:
        notice(as_notice(Message("this file tells who wins, but a program that plays by it may never finish a win.")))
