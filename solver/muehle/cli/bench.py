"""`muehle bench`."""

from pathlib import Path

import click

from muehle.bench import measurements
from muehle.cli.common import db_option, json_option, print_json, print_table, threads_option
from muehle.support import machine
from muehle.support.formatting import counted


@click.command()
@threads_option
@db_option
@json_option
def command(threads: int | None, db: Path | None, as_json: bool) -> None:
    """Measure each stage of the solver, and probing, in under a minute.

    It solves into a temporary folder. If DIR holds all of nine, moves are ranked from there.
    """
    report = measurements.run(threads or machine.usable_cores(), db)
    if as_json:
        print_json(report)
        return
    print(
        f"Code path: {report['code_path']}\n\nSolving {report['entries']:,} entries of nine, million entries a second:"
    )
    runs, probing = report["solving"], report["probing"]
    rows = [(stage, *(f"{run['stages'][stage] / 1e6:.1f}" for run in runs)) for stage in runs[0]["stages"]]
    print_table(("Stage", *(counted(run["threads"], "thread") for run in runs)), rows)
    print()
    print_table(
        ("Probing", ""),
        [
            ("one warm probe", f"{probing['warm_probe_us']:.1f} us"),
            ("arrays, on loaded tables", f"{probing['array_positions_per_second'] / 1e6:.1f} million a second"),
            ("query --batch --values-only, on six", f"{probing['batch_lines_per_second']:,.0f} lines a second"),
            (f"all moves ranked from disk, {probing['ranked_from']}", f"{probing['rank_from_disk_ms']:.1f} ms"),
            ("yardstick: one random read in 512 MiB", f"{report['random_read_ns']:.1f} ns"),
        ],
        text_columns=2,
    )
