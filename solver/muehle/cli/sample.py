"""`muehle sample`."""

import csv
import io
import json
import sys
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

import click
import numpy as np

from muehle.cli.common import OUTPUT_FILE, db_option, json_option, notice, seed_option, tables_option, variant_argument
from muehle.game.variant import Variant
from muehle.probing.database import Database, tables_of
from muehle.sampling.sample import Sample, sample
from muehle.support.output import replacing
from muehle.tables.stats import Kind

_SUFFIXES = {
    "": "csv",
    ".txt": "csv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".json": "jsonl",
    ".ndjson": "jsonl",
    ".npz": "npz",
}


@click.command()
@variant_argument
@click.option("--count", "-n", type=int, metavar="N", help="How many.  [default: 10; with --deepest, 1 of each table]")
@click.option("--table", "tables", multiple=True, metavar="TABLE", help="Such as 5-4 or 5-4-1-2; may be repeated.")
@click.option("--value", type=click.Choice(["win", "draw", "loss"], case_sensitive=False), help="For the side to move.")
@click.option("--min-plies", type=click.IntRange(0), metavar="N")
@click.option("--max-plies", type=click.IntRange(0), metavar="N")
@click.option("--only-move", is_flag=True, help="Only positions in which exactly one move keeps the value.")
@click.option("--deepest", is_flag=True, help="Each table's deepest positions.")
@seed_option
@click.option("--format", "form", type=click.Choice(["csv", "jsonl", "npz"]), help="[default: by the suffix, else csv]")
@click.option("--output", "-o", type=OUTPUT_FILE, metavar="FILE", help="[default: standard output]")
@tables_option
@db_option
@json_option
def command(
    variant: Variant,
    count: int | None,
    tables: tuple[str, ...],
    form: str | None,
    output: Path | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw distinct positions of VARIANT, each matching one as likely as any other."""
    if as_json and form not in (None, "jsonl"):
        raise click.UsageError(f"--json and --format {form} do not go together.")
    form = "jsonl" if as_json else form or _SUFFIXES.get(output.suffix.lower() if output else "")
    if not form:
        raise click.UsageError("the output's suffix is none of .csv, .jsonl and .npz. Give --format.")
    if form == "npz" and not output:
        raise click.UsageError("--format npz needs --output.")
    count = (1 if options["deepest"] else 10) if count is None else count
    with Database(variant, db, tables=kind) as database:
        drawn = sample(database, count, tables=tables, **options)
        has_compact = tables_of(database).has_compact
        best = [str(database.rank_moves(p)[0].move) for p in drawn.positions()] if options["only_move"] else None
    if len(drawn) < (min(count, 1) if options["deepest"] else count):
        notice(f"Found only {len(drawn):,} matching positions, of the {count:,} asked for.")
    if not output:
        _write_text(drawn, best, form, has_compact, sys.stdout)
        return
    with replacing(output) as file:
        if form == "npz":
            extra: dict[str, Any] = {} if best is None else {"best": np.array(best, str)}
            np.savez_compressed(file, variant=variant.name, points=variant.board.points, **drawn.arrays(), **extra)
        else:
            with io.TextIOWrapper(file, "utf-8", newline="") as text:
                _write_text(drawn, best, form, has_compact, text)
    notice(f"Wrote {len(drawn):,} positions to {output}.")


def _rows(drawn: Sample, best: list[str] | None) -> Iterator[dict[str, object]]:
    columns = zip(drawn.positions(), drawn.outcome.data, drawn.plies.data, drawn.quiet_plies.data, strict=True)
    for index, (position, sign, plies, quiet_plies) in enumerate(columns):
        yield {
            "position": str(position),
            "value": ("draw", "win", "loss")[sign],
            "plies": None if plies < 0 else plies,
            "quiet_plies": None if quiet_plies < 0 else quiet_plies,
        } | ({} if best is None else {"best": best[index]})


def _write_text(drawn: Sample, best: list[str] | None, form: str, has_compact: bool, out: TextIO) -> None:
    if form == "csv":
        header = ["position", "value", "plies"] + ["best"] * (best is not None) + ["quiet_plies"] * has_compact
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(itemgetter(*header), _rows(drawn, best)))
    else:
        out.writelines(json.dumps(row) + "\n" for row in _rows(drawn, best))
