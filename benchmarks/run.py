"""The longer runs behind docs/performance.md. Run them on an idle machine.

Without a command it runs all that need neither a peer nor a large database, in about ten minutes.
"""

import click

from arrays import arrays, engine, samples
from counting import count
from exported import exported, scan
from querying import batch, serve
from reading import native, reading, training
from solving import critical_path, paths, peer, solve
from stages import stages
from storing import chunk_size, point_order
from threads import many_cores
from ties import ties
from traps import traps, variety


@click.group(help=__doc__, invoke_without_command=True)
@click.pass_context
def main(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        for variant in ("round", "three", "five", "six", "seven"):
            context.invoke(solve, variant=variant, options=())
        for command in (paths, critical_path, point_order, chunk_size, batch, serve, traps):
            context.invoke(command)


of_solving = solve, count, stages, paths, peer, critical_path, many_cores, point_order, chunk_size
for each in (
    *of_solving,
    reading,
    native,
    training,
    batch,
    serve,
    arrays,
    samples,
    engine,
    traps,
    variety,
    ties,
    exported,
    scan,
):
    main.add_command(each)

if __name__ == "__main__":
    main()
