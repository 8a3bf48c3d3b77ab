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
    say,
    tables_option,
    variant_argument,
)
from muehle.cli.compare import empty_board, shares
from muehle.cli.terminal import print_table
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.support.formatting import counted
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.tables.advice import require_some
from muehle.tables.both_kinds import Folders
from muehle.tables.catalogue import write_catalogue
from muehle.tables.sector import PHASES, phase_of
from muehle.tables.stats import Kind, TableStats
from muehle.upkeep.comparison import VariantSummary, summarise

OUTCOMES = Message("Wins"), Message("Draws"), Message("Losses")


@click.command()
@variant_argument
@click.option("--all", "lists_all", is_flag=True, help="List every table, in place of the summary.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--catalogue", is_flag=True, help="Print CSV with each table's entries, bytes and digest too.")
@click.option("--plot", type=OUTPUT_FILE, metavar="FILE", help="Draw the outcomes and depths, as .png, .svg or .pdf.")
@tables_option
@db_option
@json_option
def command(
    variant: Variant,
    lists_all: bool,
    as_csv: bool,
    catalogue: bool,
    plot: Path | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Count the wins, draws and losses of VARIANT for the side to move: by phase and endgame, or in each table.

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
        has_compact = any(stats.kind == "compact" for stats in tables)
        rows = [stats.to_row() | (_longest_quiet(stats) if has_compact else {}) for stats in tables]
        writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    elif as_json:
        further = "entries", "digest", "depth_counts", "kind", "quiet_wins", "quiet_losses"
        rows = [
            stats.to_row() | _longest_quiet(stats) | {name: getattr(stats, name) for name in further}
            for stats in tables
        ]
        summary, _ = summarise(variant, db, kind=kind, known=tables)
        print_json({"variant": variant.name, "tables": rows, "summary": summary.to_json()})
    elif lists_all:
        _print_tables(sorted(tables, key=lambda stats: (stats.sector.in_hand, *stats.sector[2:], *stats.sector)))
    elif not plot:
        _print_summary(*summarise(variant, db, kind=kind, known=tables), len(tables))


def _longest_quiet(stats: TableStats) -> dict[str, int | None]:
    """Return the columns with a compact table's most quiet plies of a win and of a loss."""
    by_plies = {"longest_quiet_win": stats.quiet_wins, "longest_quiet_loss": stats.quiet_losses}
    return {
        name: max((plies for plies, n in enumerate(counts) if n), default=None) for name, counts in by_plies.items()
    }


def _print_summary(summary: VariantSummary, tables: list[TableStats], stored: int) -> None:
    variant = summary.variant
    say("{title}, from the empty board: {value}.", title=title_of(variant), value=empty_board(summary.start))
    say("Solved: {solved:,} of the game's {tables:,} tables.", solved=summary.solved, tables=summary.tables)
    if further := stored - summary.solved:
        say("Not counted, because that start does not lead there: {tables}.", tables=counted(further, "table"))
    if summary.longest_win:
        source = Message(" (from the catalogue)") if summary.longest_win_from_catalogue else ""
        say("Longest win, in plies: {plies}{source}.", plies=summary.longest_win, source=source)
    print()
    groups = {PHASES[phase]: [each for each in tables if phase_of(variant, each.sector) == phase] for phase in PHASES}
    rows = []
    for phase, group in (groups | {Message("All"): tables}).items():
        if any(counts := [sum(each) for each in zip(*map(_counts, group), strict=True)]):
            rows.append((phase, sum(counts), *shares(counts)))
    print_table((Message("Phase"), Message("Positions"), *OUTCOMES), rows)
    _print_endgames({stats.sector[:2]: stats for stats in tables if not stats.sector.in_hand and any(_counts(stats))})
    say("\nAll shares are for the side to move. --all lists every table.")


def _counts(stats: TableStats) -> tuple[int, int, int]:
    return stats.wins, stats.draws, stats.losses


def _print_endgames(tables: dict[tuple[int, int], TableStats]) -> None:
    def cell(stats: TableStats | None) -> str | None:
        total = sum(_counts(stats)) if stats else 0
        return f"{100 * stats.wins / total:.0f}/{100 * stats.losses / total:.0f}" if stats else None

    movers, others = (sorted({stones[side] for stones in tables}) for side in (0, 1))
    say("\nEndgames, in % won/lost. A row is the mover's stones, and a column the other side's:")
    print_table(("", *map(str, others)), [(m, *(cell(tables.get((m, o))) for o in others)) for m in movers], 0)


def _print_tables(tables: list[TableStats]) -> None:
    longest: dict[str, list[int | None]] = {
        localised("Longest win"): [stats.longest_win for stats in tables],
        localised("Longest loss"): [stats.longest_loss for stats in tables],
    }
    if any(stats.kind == "compact" for stats in tables):
        longest = longest if any(stats.kind == "full" for stats in tables) else {}
        longest[localised("Most quiet plies")] = [
            stats.deepest if stats.kind == "compact" else None for stats in tables
        ]
    rows = [
        (Message("{first} v {second}", first=s[0], second=s[1]), f"{s[2]}, {s[3]}", *_counts(stats), *distances)
        for s, stats, *distances in zip((stats.sector for stats in tables), tables, *longest.values(), strict=True)
    ]
    print_table((Message("On board"), Message("In hand"), *OUTCOMES, *longest), rows, text_columns=2)
