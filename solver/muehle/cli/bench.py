"""`muehle bench`."""

import logging
from pathlib import Path

import click

from muehle.bench import measurements
from muehle.bench.figures import REFERENCE, SECTIONS, Figure, Report, comparable, read_report
from muehle.bench.solving import STAGES
from muehle.cli.common import db_option, json_option, print_json, print_table, threads_option
from muehle.support import machine
from muehle.support.formatting import counted, duration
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
@click.option("--details", is_flag=True, help="Also show each stage of the solvers, and yardsticks of the memory.")
@threads_option
@db_option
@json_option
def command(against: Path | None, details: bool, threads: int | None, db: Path | None, as_json: bool) -> None:
    """Tell how fast this machine solves and reads, beside a reference machine. It takes about half a minute.

    It solves into a temporary folder. If DIR holds all of nine, the details of reading are measured there.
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
    if details:
        _print_details(report)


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


def _print_details(report: Report) -> None:
    lost_time = {"waiting": "for Python's lock or the disk, inside a task", "idle": "between tasks"}
    for kind, prefix in (("compact", "compact_"), ("full", "")):
        runs = report[f"{prefix}solving"]
        print(f"\n{report[f'{prefix}entries']:,} entries of {kind} tables, in millions a second:")
        rows = [
            (stage, job, *(f"{run['stages'][stage] / 1e6:.1f}" for run in runs)) for stage, job in STAGES[kind].items()
        ]
        rows += [(f"threads {state}", why, *(f"{run[state]:.0%}" for run in runs)) for state, why in lost_time.items()]
        print_table(("Stage", "", *(counted(run["threads"], "thread") for run in runs)), rows, text_columns=2)
    print()
    for kind, times in (("compact", report["compact_probing"]), ("full", report["probing"])):
        figures = (f"{what} in {times[f'{key}_from_disk_ms']:.1f} ms" for key, what in _FROM_DISK.items())
        print(f"From {kind} tables of {times['ranked_from']}, with nothing cached: {', '.join(figures)}")
    print(f"One random read in 512 MiB, which full tables wait for: {report['random_read_ns']:.1f} ns")
    print(f"Reading 512 MiB in order, as compact tables do: {report['streamed_bytes_per_second'] / 1e9:.1f} GB/s")
