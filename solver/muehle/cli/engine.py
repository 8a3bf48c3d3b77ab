"""`muehle engine`."""

import sys
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import db_option, open_input, seed_option, tables_option, variant_argument
from muehle.game.variant import Variant
from muehle.play.engine.protocol import MAX_LINE, Engine
from muehle.play.levels import LEVELS
from muehle.support.text import stream_lines
from muehle.tables.stats import Kind


@click.command()
@variant_argument
@seed_option
@click.option("--traps/--no-traps", default=True, help="Among drawing moves, prefer those that invite a mistake.")
@click.option(
    "--level",
    type=click.IntRange(LEVELS[0], LEVELS[-1]),
    metavar="N",
    help="Play weaker: 1 is the weakest.  [default: perfect play]",
)
@tables_option
@db_option
def command(variant: Variant, kind: Kind | None, db: Path | None, **options: Any) -> None:
    """Play VARIANT as an engine, in Sanmill's protocol on standard input and output.

    \b
    position startpos moves d6 f4
    go
    """
    with Engine(variant, db, tables=kind, **options) as engine:
        blocks = stream_lines(open_input("-"), sys.stdout.flush, MAX_LINE)
        for line in (line for block in blocks for line in block):
            for reply in engine.answer(line):
                print(reply, flush=True)
            if engine.has_quit:
                break
    click.get_current_context().exit(engine.status)
