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
from muehle.game.variant import Variant
from muehle.probing.advice import require_some
from muehle.probing.tables import Tables
from muehle.tables.catalogue import write_catalogue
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
    source = Tables(variant, db, kind)
    require_some(source)
    stored = source.stored()
    tables = [table.stats for table in stored]
    if plot:
        from muehle.study.plots import plot_stats

        plot_stats(variant, tables, plot)
        notice(f"Wrote {plot}.")
    if catalogue:
        write_catalogue(((table.stats, table.full_size) for table in stored), sys.stdout)
    elif as_csv:
        writer = csv.DictWriter(sys.stdout, list(tables[0].to_row()), lineterminator="\n")
        writer.writeheader()
        writer.writerows(stats.to_row() for stats in tables)
    elif as_json:
        rows = [t.to_row() | {"entries": t.entries, "digest": t.digest, "depth_counts": t.depth_counts} for t in tables]
        print_json({"variant": variant.name, "tables": rows})
    elif not plot:
        _print_text(tables)


def _print_text(tables: list[TableStats]) -> None:
    figures = [list(stats.to_row().values())[4:] for stats in tables]
    columns = [[figure for figure in column if figure is not None] for column in zip(*figures, strict=True)]
    totals = [*map(sum, columns[:3]), *(max(column, default=None) for column in columns[3:])]
    names = [("{} v {}".format(*t.sector[:2]), "{}, {}".format(*t.sector[2:])) for t in tables]
    rows = [(*name, *row) for name, row in zip(names, figures, strict=True)]
    header = ("On board", "In hand", "Wins", "Draws", "Losses", "Longest win", "Longest loss")
    print_table(header, [*rows, ("All", "", *totals)], text_columns=2)
