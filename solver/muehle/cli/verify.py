"""`muehle verify`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import (
    db_option,
    for_each_variant,
    json_option,
    print_json,
    say,
    tables_option,
    threads_option,
    variant_or_all,
)
from muehle.game.variant import Variant
from muehle.proof.verification import Verification, verify
from muehle.support.errors import DamagedTableError
from muehle.support.formatting import amount, counted, duration
from muehle.support.language import localised, translate
from muehle.support.messages import Message
from muehle.support.output import closed_pipes
from muehle.tables.advice import advising
from muehle.tables.both_kinds import Folders
from muehle.tables.sector import Sector, first_sector
from muehle.tables.stats import Kind

_SHOWN = 40


@click.command()
@variant_or_all
@click.option("--full", is_flag=True, help="Prove every entry against its successors.")
@click.option("--complete", is_flag=True, help="Fail unless all tables that the empty board needs are there.")
@click.option(
    "--samples", default=16, type=click.IntRange(0), metavar="N", help="Entries of each table.  [default: 16]"
)
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="Picks the sample.  [default: 0]")
@tables_option
@threads_option
@db_option
@json_option
def command(variant: Variant | None, db: Path | None, as_json: bool, kind: Kind | None, **options: Any) -> None:
    """Check the tables of VARIANT: checksums, the catalogue, gaps, and a sample of entries against the rules.

    Without VARIANT, it checks all variants that have tables. Without --tables, it checks every kind that the folder
    holds, and compares the two where a sector has both.
    """

    def verify_one(each: Variant) -> None:
        result = verify(each, db, progress=True, tables=kind, **options)
        with suppress(BrokenPipeError), closed_pipes():  # the status must tell the result even if nobody reads this
            if as_json:
                print_json(result.to_json())
            else:
                print("" if variant else f"\n{each.name}\n", end="")
                _print_report(result, options["full"], Folders(each, db).all[0].commands.line("upgrade"))
            sys.stdout.flush()
        _raise_faults(result, db, kind)

    for_each_variant(variant, db, verify_one, kind)


def _raise_faults(result: Verification, db: Path | None, kind: Kind | None) -> None:
    variant, folders = result.variant, Folders(result.variant, db).by_kind
    if result.problems:
        home = folders["full"].path
        files = dict.fromkeys(str(folders[p.kind].file(p.sector).relative_to(home)) for p in result.problems)
        raise DamagedTableError(
            "damaged or wrong in {path}: {files}.", path=home, files=", ".join(list(files)[:_SHOWN])
        )
    for checked, holding in result.kinds.items():
        if holding.gaps:
            gap = holding.gaps[-1]
            # A table rests on those of its own kind. But the empty board is served by compact ones too, for less.
            may_switch = checked == "full" and gap == first_sector(variant)
            with advising(Folders(variant, db, kind if may_switch else checked), gap):
                raise folders[checked].missing(gap, discarded=gap in holding.discarded)


def _names(sectors: list[Sector]) -> str:
    more = localised(" and {count:,} more", count=len(sectors) - 10) if len(sectors) > 10 else ""
    return ", ".join(sector.name for sector in sectors[:10]) + more


def _tables(count: int, kind: Kind | None) -> str:
    if not kind:
        return counted(count, "table")
    return counted(count, "full table") if kind == "full" else counted(count, "compact table")


def _print_report(result: Verification, full: bool, upgrade_command: str) -> None:
    for problem in result.problems[:_SHOWN]:
        print(translate(problem.message))
    if len(result.problems) > _SHOWN:
        say("... and {count:,} more; --json lists them.", count=len(result.problems) - _SHOWN)
    if any(problem.position for problem in result.problems):
        say("A wrong entry makes those that rest on it look wrong. So begin with the first file named.")
    # The report names the kinds of table only if there are compact ones.
    names_kinds = "compact" in result.kinds
    read = [_tables(holding.tables, kind if names_kinds else None) for kind, holding in result.kinds.items()]
    tables = Message("{first} and {second}", first=read[0], second=read[1]) if read[1:] else read[0]
    if result.catalogued:
        say("Read {tables}; {catalogued:,} agree with the catalogue.", tables=tables, catalogued=result.catalogued)
    else:
        say("Read {tables}; none held against a catalogue.", tables=tables)
    entries, seconds = counted(result.checked_entries, "entry", "entries"), result.checking_seconds
    if full:
        time, rate = duration(seconds), amount(result.checked_entries / max(seconds, 1e-6))
        say(
            "Checked {entries} against their successors in {time}, {rate} a second.",
            entries=entries,
            time=time,
            rate=rate,
        )
    else:
        say("Checked {entries} against their successors.", entries=entries)
    if result.compared_entries:
        entries = counted(result.compared_entries, "entry", "entries")
        say("Compared {entries} of full tables with the compact ones.", entries=entries)
    for kind, holding in result.kinds.items():
        if holding.discarded:
            label = "" if not names_kinds else localised("full ") if kind == "full" else localised("compact ")
            say("Discarded, so only statistics are left: {tables}.", tables=label + _names(holding.discarded))
    if result.without_checksums:
        say(
            "Without checksums, because an earlier release stored them: {tables}. Add those: {command}",
            tables=counted(result.without_checksums, "table"),
            command=upgrade_command,
        )
    if result.missing:
        say("Missing: {tables}.", tables=_names(result.missing))
    if result.ok and result.complete:
        print(localised("Every entry is proved.") if full else localised("No fault found."))
    elif result.ok:
        finding = Message("Every entry is proved") if full else Message("No fault found")
        lacking = counted(len(result.missing), "table")
        say("{finding}, but the game is incomplete: it lacks {tables}.", finding=finding, tables=lacking)
