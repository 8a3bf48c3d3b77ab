"""`muehle solve`."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import (
    at_most_one,
    db_option,
    json_option,
    not_empty,
    notice,
    print_json,
    say,
    threads_option,
    variant_argument,
)
from muehle.database.answer import position_json
from muehle.database.database import Database
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.notation.position_text import parse_position
from muehle.notation.wording import verdict
from muehle.reading.core.library import compiling_meanwhile, core
from muehle.solving.solve import SolveReport, solve
from muehle.support.formatting import amount, counted, disk_size, duration, memory_size
from muehle.support.language import localised, translate
from muehle.support.messages import Message


@click.command()
@variant_argument
@click.option("--compact", is_flag=True, help="Compact tables: far faster and smaller, but no plies to the end.")
@click.option(
    "--full", is_flag=True, help="Full tables, which know the fastest win.  [default: if they take under 1 GB]"
)
@click.option("--up-to", type=int, metavar="N", help="Only the endgames: empty hands, at most N stones a side.")
@click.option("--position", metavar="POS", help="Only what this position needs.")
@click.option("--dry-run", is_flag=True, help="Estimate memory, disk and time, and write nothing.")
@threads_option
@click.option("--memory", metavar="SIZE", help="Such as 4G.  [default: what is free, and more if the solve needs it]")
@click.option("--discard", is_flag=True, help="Drop the values of new large tables once nothing needs them.")
@click.option("--repair", is_flag=True, help="Read all tables first, and solve the damaged ones again.")
@click.option(
    "--scheduler", callback=not_empty, metavar="ADDRESS", help="Run on this Dask cluster, whose workers share DIR."
)
@db_option
@json_option
def command(variant: Variant, db: Path | None, as_json: bool, compact: bool, full: bool, **options: Any) -> None:
    """Solve every table that the empty board of VARIANT needs, skipping those that exist."""
    at_most_one(compact=compact, full=full)
    with nullcontext() if options["dry_run"] else compiling_meanwhile():
        report = solve(variant, db, progress=True, compact=compact if compact or full else None, **options)
    if options["dry_run"]:
        _print_estimate(variant, report, as_json)
        if options["scheduler"]:
            notice(Message("The cluster was not asked: memory and time are those of this machine."))
        return
    core()  # so that the first query need not compile
    done = report.estimate
    facts = {"variant": variant.name, **_place_json(report), "tables": done.tables, "entries": done.entries}
    facts |= {
        "existing_tables": done.existing_tables,
        "discarded_tables": done.discarded_tables,
        "seconds": round(report.seconds, 3),
    }
    lines = [localised("Nothing to solve: the tables exist ({count:,}).", count=done.existing_tables)]
    if done.tables:
        tables, entries, time = counted(done.tables, "table"), amount(done.entries), duration(report.seconds)
        lines = [localised("Solved {tables}, {entries} entries, in {time}.", tables=tables, entries=entries, time=time)]
    lines.append(localised("The tables are in {path}.", path=report.folder))
    if done.discarded_tables:
        lines.append(localised("Discarded the values of {tables}.", tables=counted(done.discarded_tables, "table")))
    if options["up_to"] is None:
        text = options["position"]
        position = Position.start(variant) if text is None else parse_position(variant, text)
        with Database(variant, db, tables="compact" if report.kind == "compact" else None) as database:
            value = database.value_in_both_measures(position)
        facts |= position_json(position, value)
        subject = title_of(variant) if text is None else position
        lines.append(f"{translate(subject)}: {translate(verdict(position, value))}.")
    if as_json:
        print_json(facts)
    else:
        print("\n".join(lines))


def _place_json(report: SolveReport) -> dict[str, str]:
    return {"kind": report.kind, "folder": str(report.folder)}


def _print_estimate(variant: Variant, report: SolveReport, as_json: bool) -> None:
    cost = report.estimate
    if as_json:
        print_json({"variant": variant.name, **_place_json(report), **asdict(cost), "refusal": report.refusal})
    else:
        say(
            "Tables   {tables:,} to solve, {existing_tables:,} exist",
            tables=cost.tables,
            existing_tables=cost.existing_tables,
        )
        if cost.discarded_tables:
            size = disk_size(cost.freed_disk)
            freed = localised(", which frees {size} that is in use now", size=size) if cost.freed_disk else ""
            print(localised("Discards the values of {tables}", tables=counted(cost.discarded_tables, "table")) + freed)
        say("Folder   {path}", path=report.folder)
        say("Entries  {entries:,}", entries=cost.entries)
        say("Memory   {size} (at least {least})", size=memory_size(cost.memory), least=memory_size(cost.least_memory))
        size = disk_size(cost.temporary_disk)
        meanwhile = localised(", and up to {size} more while it runs", size=size) if cost.temporary_disk else ""
        print(localised("Disk     {size}", size=disk_size(cost.disk)) + meanwhile)
        time, threads = duration(cost.seconds), counted(cost.threads, "thread")
        say("Time     {time} on {threads}, once the kernels are compiled", time=time, threads=threads)
    if report.refusal:
        notice(Message("A solve would be refused: {refusal}", refusal=report.refusal))
