"""`muehle puzzles`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from muehle.cli.common import (
    OUTPUT_FILE,
    at_most_one,
    db_option,
    json_option,
    notice,
    seed_option,
    tables_option,
    variant_argument,
)
from muehle.database.database import Database
from muehle.game.variant import Variant
from muehle.study.puzzles import DIFFICULTIES, MAX_PUZZLES, Difficulty, find_puzzles
from muehle.study.sheet import puzzle_sheet
from muehle.support.errors import InputError
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.support.result_files import HTML, FileKind, refuse_empty_result, result_file
from muehle.tables.stats import Kind

_JSON = FileKind((".json", ".jsonl"), rb'{"variant": ')


@click.command()
@variant_argument
@click.option("--count", "-n", type=click.IntRange(1, MAX_PUZZLES), default=12, metavar="N", help="[default: 12]")
@click.option("--difficulty", type=click.Choice(DIFFICULTIES, case_sensitive=False), help="[default: a third of each]")
@click.option("--title", metavar="TEXT", help="The heading of the sheet.")
@click.option("--output", "-o", type=OUTPUT_FILE, metavar="FILE", help="[default: standard output]")
@seed_option
@tables_option
@db_option
@json_option
def command(
    variant: Variant,
    count: int,
    difficulty: Difficulty | None,
    title: str | None,
    output: Path | None,
    seed: int | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Make a sheet of puzzles in VARIANT, as HTML to print, with the solutions on the last page.

    \b
    muehle puzzles nine -o sheet.html
    """
    suffix = output.suffix.lower() if output else ""
    as_json |= suffix in (".json", ".jsonl")
    at_most_one(title=title, json=as_json)
    if suffix not in ("", ".html", ".htm") and not as_json:
        raise click.UsageError(localised("the sheet is HTML, so name it like sheet.html. A browser prints it as PDF."))
    if not (output or as_json) and sys.stdout.isatty():
        raise click.UsageError(localised("the sheet is a page for a browser. Name its file, like: --output sheet.html"))
    # The file is opened first, so that a wrong path is reported before the search and not after it.
    with (
        Database(variant, db, tables=kind) as database,
        result_file(output, _JSON if as_json else HTML) if output else nullcontext(sys.stdout.buffer) as file,
    ):
        puzzles = find_puzzles(database, count, difficulty=difficulty, seed=seed, progress=True)
        if output and not puzzles:
            refuse_empty_result(output)
        if as_json:
            text = "".join(json.dumps(puzzle.to_json()) + "\n" for puzzle in puzzles)
        elif puzzles:
            text = puzzle_sheet(puzzles, title)
        else:
            raise InputError(
                "no such puzzle turned up in games of {variant}, so there is no sheet.", variant=variant.name
            )
        file.write(text.encode("utf-8", "replace"))
    if output:
        notice(Message("Wrote {path}.", path=output))
