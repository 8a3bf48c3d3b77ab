"""`muehle sample`."""

import codecs
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO, cast

import click

from muehle.cli.common import (
    OUTPUT_FILE,
    db_option,
    json_option,
    notice,
    seed_option,
    tables_option,
    threads_option,
    variant_argument,
)
from muehle.database.database import Database
from muehle.database.samples import Sample
from muehle.game.variant import Variant
from muehle.notation.records import MAX_PLIES
from muehle.sampling.sample import GAME_PLIES, RANDOM_SHARE, Request, sample_in_parts
from muehle.sampling.sample_files import Columns, write_csv, write_json_lines, write_npz
from muehle.sampling.selection import MAX_COUNT
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.support.result_files import FileKind, refuse_empty_result, result_file
from muehle.tables.stats import Kind

_FORMATS = {
    "csv": FileKind((".csv",), rb"position,value,"),
    "jsonl": FileKind((".jsonl", ".json", ".ndjson"), rb'{"position": '),
    "npz": FileKind((".npz",), rb"(?s)PK.{28}variant\.npy"),
}
_SUFFIXES = {"": "csv", ".txt": "csv"} | {suffix: form for form, kind in _FORMATS.items() for suffix in kind.suffixes}


@click.command()
@variant_argument
@click.option(
    "--count",
    "-n",
    type=click.IntRange(0, MAX_COUNT),
    metavar="N",
    help="How many.  [default: 10; with --deepest, 1 of each table]",
)
@click.option("--table", "tables", multiple=True, metavar="TABLE", help="Such as 5-4 or 5-4-1-2; may be repeated.")
@click.option("--value", type=click.Choice(["win", "draw", "loss"], case_sensitive=False), help="For the side to move.")
@click.option("--min-plies", type=click.IntRange(0), metavar="N")
@click.option("--max-plies", type=click.IntRange(0), metavar="N")
@click.option("--only-move", is_flag=True, help="Only positions in which exactly one move keeps the value.")
@click.option("--with-mistake", is_flag=True, help="Only positions in which some move worsens the outcome.")
@click.option("--deepest", is_flag=True, help="Each table's deepest positions.")
@click.option("--moves", is_flag=True, help="Add every legal move, with its value.")
@click.option("--from-play", is_flag=True, help="Take the positions of games that are played from the empty board.")
@click.option(
    "--random-share",
    type=click.FloatRange(0, 1),
    metavar="P",
    help=f"The share of random moves in those games.  [default: {RANDOM_SHARE}]",
)
@click.option(
    "--game-plies",
    type=click.IntRange(1, MAX_PLIES),
    metavar="N",
    help=f"Cut a game off after N plies.  [default: {GAME_PLIES}]",
)
@click.option("--unique", is_flag=True, help="From play, leave out what has come before, up to symmetry.")
@seed_option
@click.option("--format", "form", type=click.Choice(["csv", "jsonl", "npz"]), help="[default: by the suffix, else csv]")
@click.option("--output", "-o", type=OUTPUT_FILE, metavar="FILE", help="[default: standard output]")
@click.option("--cache", metavar="SIZE", help="The most memory for inflated tables.  [default: what is spare]")
@threads_option
@tables_option
@db_option
@json_option
def command(
    variant: Variant,
    count: int | None,
    moves: bool,
    form: str | None,
    output: Path | None,
    cache: str | None,
    threads: int | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw distinct positions of VARIANT, each matching one as likely as any other, or those of games."""
    if as_json and form not in (None, "jsonl"):
        raise click.UsageError(localised("--json and --format {form} do not go together.", form=form))
    form = "jsonl" if as_json else form or _SUFFIXES.get(output.suffix.lower() if output else "")
    if not form:
        raise click.UsageError(localised("the output's suffix is none of .csv, .jsonl and .npz. Give --format."))
    if form == "npz" and not output:
        raise click.UsageError(localised("--format npz needs --output."))
    count = (1 if options["deepest"] else 10) if count is None else count
    request, written = Request(count, moves=moves or options["only_move"], **options), 0

    def parts() -> Iterator[Sample]:
        nonlocal written
        # On a terminal, a progress bar would run into the results.
        for part in sample_in_parts(database, request, progress=bool(output) or not sys.stdout.isatty()):
            written += len(part)
            yield part
        if output and not written:
            refuse_empty_result(output)

    with Database(variant, db, cache=cache, tables=kind, threads=threads) as database:
        columns = Columns(request.only_move, moves, database.folders.has_compact)
        _write(variant, parts(), columns, form, output)
    if written < (min(count, 1) if request.deepest else count):
        notice(Message("Found only {written:,} of the {count:,} positions asked for.", written=written, count=count))
    if output:
        notice(Message("Wrote {written:,} positions to {output}.", written=written, output=output))


def _write(variant: Variant, parts: Iterator[Sample], columns: Columns, form: str, output: Path | None) -> None:
    write_text = write_csv if form == "csv" else write_json_lines
    if not output:
        write_text(parts, columns, sys.stdout)
        return
    with result_file(output, _FORMATS[form]) as file:
        if form == "npz":
            # The system's folder for temporary files may be small, or in memory.
            write_npz(variant, parts, columns, file, Path(file.name).parent if file.seekable() else None)
        else:
            write_text(parts, columns, cast(TextIO, codecs.getwriter("utf-8")(file)))
