"""`muehle solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import db_option, json_option, not_empty, notice, print_json, threads_option, variant_argument
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.positions import parse_position
from muehle.probing.answer import position_json, verdict
from muehle.probing.database import Database, value_in_both_measures
from muehle.retrograde.solve import SolveReport, solve
from muehle.support.formatting import amount, counted, disk_size, duration, memory_size


@click.command()
@variant_argument
@click.option("--compact", is_flag=True, help="Compact tables: far faster and smaller, but no plies to the end.")
@click.option("--up-to", type=int, metavar="N", help="Only the endgames: empty hands, at most N stones a side.")
@click.option("--position", metavar="POS", help="Only what this position needs.")
@click.option("--dry-run", is_flag=True, help="Estimate memory, disk and time, and write nothing.")
@threads_option
@click.option("--memory", metavar="SIZE", help="Such as 4G.  [default: the memory that this process may use]")
@click.option("--discard", is_flag=True, help="Drop the values of large tables once nothing left to solve needs them.")
@click.option("--repair", is_flag=True, help="Read all tables first, and solve the damaged ones again.")
@click.option(
    "--scheduler", callback=not_empty, metavar="ADDRESS", help="Run on this Dask cluster, whose workers share DIR."
)
@db_option
@json_option
def command(variant: Variant, db: Path | None, as_json: bool, **options: Any) -> None:
    """Solve every table that the empty board of VARIANT needs, skipping those that exist."""
    report = solve(variant, db, progress=True, **options)
    if options["dry_run"]:
        _print_estimate(variant, report, as_json)
        if options["scheduler"]:
            notice("The cluster was not asked: memory and time are those of this machine.")
        return
    done = report.estimate
    facts = {"variant": variant.name, "tables": done.tables, "entries": done.entries}
    facts |= {
        "existing_tables": done.existing_tables,
        "discarded_tables": done.discarded_tables,
        "seconds": round(report.seconds, 3),
    }
    lines = [f"Nothing to solve: the tables exist ({done.existing_tables:,})."]
    if done.tables:
        lines = [
            f"Solved {counted(done.tables, 'table')}, {amount(done.entries)} entries, in {duration(report.seconds)}."
        ]
    if done.discarded_tables:
        lines.append(f"Discarded the values of {counted(done.discarded_tables, 'table')}.")
    if options["up_to"] is None:
        text = options["position"]
        position = Position.start(variant) if text is None else parse_position(variant, text)
        with Database(variant, db, tables="compact" if options["compact"] else None) as database:
            value = value_in_both_measures(database, position)
        facts |= position_json(position, value)
        lines.append(f"{variant.title if text is None else position}: {verdict(position, value)}.")
    if as_json:
        print_json(facts)
    else:
        print("\n".join(lines))


def _print_estimate(variant: Variant, report: SolveReport, as_json: bool) -> None:
    cost = report.estimate
    if as_json:
        print_json({"variant": variant.name, **asdict(cost), "refusal": report.refusal})
    else:
        print(f"Tables   {cost.tables:,} to solve, {cost.existing_tables:,} exist")
        if cost.discarded_tables:
            freed = f", which frees {disk_size(cost.freed_disk)} that is in use now" if cost.freed_disk else ""
            print(f"Discards the values of {counted(cost.discarded_tables, 'table')}{freed}")
        print(f"Entries  {cost.entries:,}")
        print(f"Memory   {memory_size(cost.memory)} (at least {memory_size(cost.least_memory)})")
        meanwhile = f", and up to {disk_size(cost.temporary_disk)} more while it runs" if cost.temporary_disk else ""
        print(f"Disk     {disk_size(cost.disk)}{meanwhile}")
        print(f"Time     {duration(cost.seconds)} on {counted(cost.threads, 'thread')}, once the kernels are compiled")
    if report.refusal:
        notice(f"A solve would be refused: {report.refusal}")
