"""`muehle stats`."""

import csv
import sys
from pathlib import Path

import click

from muehle.cli.common import (
    OUTPUT_FILE,
    at_most_one,
    db_option,
    json_option,
    notice,
    print_json,
    print_table,
    tables_option,
    variant_argument,
)
from muehle.database.advice import require_some
from muehle.game.variant import Variant
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.tables.catalogue import write_catalogue
from muehle.tables.folders import Folders
from muehle.tables.stats import Kind, TableStats


@click.command()
@variant_argument
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--catalogue", is_flag=True, help="Print CSV with each table's entries, bytes and digest too.")
@click.option("--plot", type=OUTPUT_FILE, metavar="FILE", help="Draw the outcomes and depths, as .png, .svg or .pdf.")
@tables_option
@db_option
@json_option
def command(
    variant: Variant,
    as_csv: bool,
    catalogue: bool,
    plot: Path | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Count the wins, draws and losses in each table of VARIANT, for the side to move.

    Counts cover every arrangement of the stones, reachable or not, without symmetry reduction.
    """
    at_most_one(csv=as_csv, catalogue=catalogue, json=as_json)
    source = Folders(variant, db, kind)
    require_some(source)
    stored = source.stored()
    tables = [table.stats for table in stored]
    if plot:
        from muehle.study.plots import plot_stats

        plot_stats(variant, tables, plot)
        notice(Message("Wrote {path}.", path=plot))
    if catalogue:
        write_catalogue([(table.stats, table.full_size) for table in stored], sys.stdout)
    elif as_csv:
        writer = csv.DictWriter(sys.stdout, list(tables[0].to_row()), lineterminator="\n")
        writer.writeheader()
        writer.writerows(stats.to_row() for stats in tables)
    elif as_json:
        further = "entries", "digest", "depth_counts", "kind", "quiet_wins", "quiet_losses"
        rows = [stats.to_row() | {name: getattr(stats, name) for name in further} for stats in tables]
        print_json({"variant": variant.name, "tables": rows})
    elif not plot:
        _print_text(tables)


def _print_text(tables: list[TableStats]) -> None:
    longest: dict[str, list[int | None]] = {
        localised("Longest win"): [stats.longest_win for stats in tables],
        localised("Longest loss"): [stats.longest_loss for stats in tables],
    }
    if any(stats.kind == "compact" for stats in tables):
        longest = longest if any(stats.kind == "full" for stats in tables) else {}
        longest[localised("Most quiet plies")] = [
            stats.deepest if stats.kind == "compact" else None for stats in tables
        ]
    outcomes = {localised("Wins"): "wins", localised("Draws"): "draws", localised("Losses"): "losses"}
    counts = {title: [getattr(stats, name) for stats in tables] for title, name in outcomes.items()}
    sectors = [stats.sector for stats in tables]
    names = [(localised("{first} v {second}", first=s[0], second=s[1]), f"{s[2]}, {s[3]}") for s in sectors]
    rows = [(*name, *row) for name, *row in zip(names, *counts.values(), *longest.values(), strict=True)]
    # Each kind has its own measure, so with both kinds no column knows the greatest of all tables.
    is_mixed = len({stats.kind for stats in tables}) > 1
    greatest = (
        None if is_mixed else max((n for n in column if n is not None), default=None) for column in longest.values()
    )
    totals = (localised("All"), "", *map(sum, counts.values()), *greatest)
    print_table((localised("On board"), localised("In hand"), *counts, *longest), [*rows, totals], text_columns=2)
