"""`muehle bench`."""

import logging
from pathlib import Path

import click

from muehle.bench import measurements
from muehle.bench.figures import REFERENCE, SECTIONS, Figure, Report, comparable, read_report
from muehle.cli.common import db_option, json_option, print_json, threads_option
from muehle.cli.terminal import print_table
from muehle.support import machine
from muehle.support.formatting import duration
from muehle.support.text import without_controls

_BUSY = 0.1
"""The share of the machine's CPU time that other programs may take before the figures are called spoilt."""
_FROM_DISK = {"value": "moves valued", "rank": "ranked", "query": "a whole answer"}
_log = logging.getLogger("muehle")


@click.command()
@click.option(
    "--against",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Compare with the output of an earlier --json run, and not with the reference machine.",
)
@threads_option
@db_option
@json_option
def command(against: Path | None, threads: int | None, db: Path | None, as_json: bool) -> None:
    """Tell how fast this machine solves and reads, beside a reference machine. It takes about half a minute.

    It solves into a temporary folder. If DIR holds all of nine, reading with nothing cached is measured there.
    """
    theirs = read_report(against or REFERENCE)
    report = measurements.run(threads or machine.usable_cores(), db)
    if report["other_load"] > _BUSY:
        share = f"{report['other_load']:.0%}"
        _log.warning("Other programs took %s of this machine's CPU time, so it is faster than these figures.", share)
    if as_json:
        print_json(report)
        return
    _print_comparison(report, comparable(theirs, report), "Earlier" if against else "Reference")
    print()
    for kind, times in (("compact", report["compact_probing"]), ("full", report["probing"])):
        figures = (f"{what} in {times[f'{key}_from_disk_ms']:.1f} ms" for key, what in _FROM_DISK.items())
        print(f"From {kind} tables of {times['ranked_from']}, with nothing cached: {', '.join(figures)}")


def _print_comparison(ours: Report, theirs: Report, name: str) -> None:
    for title, report in (("Here", ours), (name, theirs)):
        described = "; ".join(str(report[key]) for key in ("machine", "code_path") if key in report)
        print(f"{title}: {without_controls(described)}")
    rows: list[tuple[str, ...]] = []
    for title, figures in SECTIONS.items():
        rows += [("", "", "", ""), (title, "", "", "")] if rows else [(title, "", "", "")]
        for figure in figures:
            here, there = figure.within(ours), figure.within(theirs)
            ratio = f"{figure.times_as_fast(here, there):.2f}" if here and there else "-"
            rows.append((f"  {figure.label}", _shown(figure, here), _shown(figure, there), ratio))
    print()
    print_table(("", "Here", name, "Times as fast"), rows)


def _shown(figure: Figure, value: float | None) -> str:
    if value is None:
        return "-"
    return {
        "M/s": f"{value / 1e6:,.1f} million/s",
        "/s": f"{value:,.0f}/s",
        "us": f"{value:.1f} us",
        "s": duration(value),
    }[figure.unit]
