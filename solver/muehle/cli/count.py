"""`muehle count`."""

import csv
import sys
from pathlib import Path

import click

from muehle.cli.common import at_most_one, db_option, json_option, print_json, say, threads_option, variant_argument
from muehle.cli.compare import shares
from muehle.cli.stats import OUTCOMES
from muehle.cli.terminal import print_table
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.solving.counting.count import PositionCount, Tally, count_positions
from muehle.support.formatting import figure
from muehle.support.messages import Message
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.rings import has_rings
from muehle.tables.sector import PHASES

_COLUMNS = "turn", "white_on_board", "black_on_board", "white_in_hand", "black_in_hand", "reachable"


@click.command()
@variant_argument
@click.option("--all", "lists_all", is_flag=True, help="List every table, in place of the summary.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@threads_option
@db_option
@json_option
def command(
    variant: Variant, lists_all: bool, as_csv: bool, threads: int | None, db: Path | None, as_json: bool
) -> None:
    """Count the positions that a game of VARIANT can reach. With its compact tables, also count their outcomes."""
    at_most_one(csv=as_csv, json=as_json)
    count = count_positions(variant, db, threads=threads, progress=True)
    if as_json:
        print_json(count.to_json())
    elif as_csv:
        rows = ([getattr(table, column) for column in _COLUMNS] for table in count.tables)
        csv.writer(sys.stdout, lineterminator="\n").writerows([_COLUMNS, *rows])
    else:
        _print_text(count, lists_all)
        if count.wins is None and has_rings(variant):
            solve = CompactFolder(variant, db).commands.solve()
            say("\nTo count the wins, draws and losses too, first run: {command}", command=solve)


def _print_text(count: PositionCount, lists_all: bool) -> None:
    say(
        "{title} has {reachable:,} reachable positions, or {classes:,} up to symmetry.\n",
        title=title_of(count.variant),
        reachable=count.reachable,
        classes=count.up_to_symmetry,
    )
    outcomes = () if count.wins is None else OUTCOMES
    header = Message("Reachable"), Message("Of all"), Message("Up to symmetry"), *outcomes
    if lists_all:
        rows = [
            (
                table.turn,
                Message("{first} v {second}", first=table.white_on_board, second=table.black_on_board),
                f"{table.white_in_hand}, {table.black_in_hand}",
                *_figures(table),
            )
            for table in count.tables
        ]
        print_table((Message("Turn"), Message("On board"), Message("In hand"), *header), rows, text_columns=3)
    else:
        phases = {PHASES[phase]: tally for phase, tally in count.phases.items()} | {Message("All"): count}
        print_table((Message("Phase"), *header), [(phase, *_figures(tally)) for phase, tally in phases.items()])


def _figures(tally: Tally) -> list[object]:
    outcomes = [count for count in (tally.wins, tally.draws, tally.losses) if count is not None]
    share = figure(tally.reachable / tally.arrangements, ".2%")
    return [tally.reachable, share, tally.up_to_symmetry, *shares(outcomes)]
