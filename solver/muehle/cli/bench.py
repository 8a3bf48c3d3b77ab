"""`muehle bench`."""

from pathlib import Path
from typing import Any

import click

from muehle.bench import measurements
from muehle.cli.common import db_option, json_option, print_json, print_table, threads_option
from muehle.support import machine
from muehle.support.formatting import counted

_FROM_DISK = {"value": "moves valued", "rank": "ranked", "query": "a whole answer"}


@click.command()
@threads_option
@db_option
@json_option
def command(threads: int | None, db: Path | None, as_json: bool) -> None:
    """Measure each stage of both solvers, and probing, in about a minute.

    It solves into a temporary folder. If DIR holds all of nine, moves are ranked from there.
    """
    report = measurements.run(threads or machine.usable_cores(), db)
    if as_json:
        print_json(report)
        return
    print(
        f"Code path: {report['code_path']}\n\n"
        f"Solving {report['entries']:,} entries of nine, million entries a second:\n"
    )
    _print_solving("Full tables", report["solving"])
    _print_solving("Compact tables", report["compact_solving"])
    probing = report["probing"]
    rows = [
        ("one warm probe", f"{probing['warm_probe_us']:.1f} us"),
        ("arrays, on loaded tables", f"{probing['array_positions_per_second'] / 1e6:.1f} million a second"),
        ("query --batch --values-only, on six", f"{probing['batch_lines_per_second']:,.0f} lines a second"),
    ]
    for kind, times in (("full", probing), ("compact", report["compact_probing"])):
        figures = (f"{what} in {times[f'{key}_from_disk_ms']:.1f} ms" for key, what in _FROM_DISK.items())
        rows.append((f"from disk, {times['ranked_from']}, {kind}", ", ".join(figures)))
    rows.append(("yardstick: one random read in 512 MiB", f"{report['random_read_ns']:.1f} ns"))
    rows.append(("yardstick: reading 512 MiB in order", f"{report['streamed_bytes_per_second'] / 1e9:.1f} GB a second"))
    print_table(("Probing", ""), rows, text_columns=2)


def _print_solving(title: str, runs: list[dict[str, Any]]) -> None:
    rows = [(stage, *(f"{run['stages'][stage] / 1e6:.1f}" for run in runs)) for stage in runs[0]["stages"]]
    rows += [(f"threads {state}", *(f"{run[state]:.0%}" for run in runs)) for state in ("waiting", "idle")]
    print_table((title, *(counted(run["threads"], "thread") for run in runs)), rows)
    print()
