"""How well compact tables choose among equal placements, as judged by the full tables."""

import tempfile

import click

import muehle


@click.command()
@click.argument("name", default="seven")
@click.option("--positions", default=20_000)
def ties(name: str, positions: int) -> None:
    """Count how often the best placement from compact tables is the fastest win, or the longest defence.

    The positions are drawn evenly from the tables in which the mover has one to five stones in hand. Only those count
    in which the choice matters: the moves that keep the outcome differ in their plies to the end.
    """
    with tempfile.TemporaryDirectory() as db:
        for compact in (False, True):
            muehle.solve(name, db, compact=compact)
        full, compact = (muehle.open_database(name, db, tables=kind) for kind in ("full", "compact"))
        tables = [stats.sector for stats in full.stats() if 1 <= stats.sector.mover_in_hand <= 5]
        for value in ("win", "loss"):
            hits = []
            for position in muehle.sample(full, positions, seed=0, tables=tables, value=value).positions():
                plies = {
                    each.move: each.value.plies for each in full.rank_moves(position) if each.value.outcome == value
                }
                if len(set(plies.values())) > 1:
                    hits.append(plies[compact.rank_moves(position)[0].move] == next(iter(plies.values())))
            print(f"{value}: the best in {sum(hits) / len(hits):.1%} of {len(hits):,} positions")
