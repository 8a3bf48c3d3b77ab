"""`muehle compare`."""

from collections.abc import Sequence
from pathlib import Path

import click

from muehle.cli.common import VARIANT, db_option, json_option, limit_option, notice, print_json
from muehle.cli.terminal import print_table
from muehle.game.position import SIDE_NAMES
from muehle.game.value import Value
from muehle.game.variant import Variant
from muehle.support.errors import as_notice
from muehle.support.formatting import figure
from muehle.support.language import localised, translate
from muehle.support.messages import Message
from muehle.upkeep.comparison import VariantSummary, compare_variants


@click.command()
@click.argument("variants", nargs=-1, type=VARIANT)
@click.option(
    "--up-to", type=click.IntRange(3), metavar="N", help="Count only the endgames of at most N stones a side."
)
@limit_option
@db_option
@json_option
def command(
    variants: tuple[Variant, ...], up_to: int | None, limit: int | None, db: Path | None, as_json: bool
) -> None:
    """Set VARIANTS side by side, or all that are solved: the empty board's value, the outcomes and the longest wins.

    \b
    muehle compare nine nine-limit40 nine-limit100
    """
    if limit and not variants:
        raise click.UsageError(localised("--limit needs VARIANTS."))
    summaries = compare_variants(variants, db, up_to=up_to)
    if as_json:
        print_json({"variants": [summary.to_json() for summary in summaries]})
        return
    outcomes, longest = (
        (localised("Wins"), localised("Draws"), localised("Losses")),
        (localised("Longest win"), localised("Most quiet plies")),
    )
    header = localised("Variant"), localised("Empty board"), localised("Tables"), *outcomes, *longest
    print_table(header, map(_row, summaries), text_columns=2)
    if any(summary.solved < summary.tables for summary in summaries):
        notice(
            as_notice(
                Message("the shares are of the tables that are solved. --up-to compares the same endgames of each.")
            )
        )
    if listed := [summary.variant.name for summary in summaries if summary.longest_win_from_catalogue]:
        text = Message("for {variants}, the longest win is taken from the catalogue.", variants=", ".join(listed))
        notice(as_notice(text))


def _row(summary: VariantSummary) -> list[object]:
    start, counts = summary.start, (summary.wins, summary.draws, summary.losses)
    return [
        summary.variant.name,
        empty_board(start),
        localised("{part:,} of {whole:,}", part=summary.solved, whole=summary.tables),
        *shares(counts),
        summary.longest_win,
        summary.most_quiet_plies,
    ]


def shares(counts: Sequence[int]) -> list[str | None]:
    return [figure(count / sum(counts), ".2%") if any(counts) else None for count in counts]


def empty_board(value: Value | None) -> str:
    if not value or value.outcome == "draw":
        return translate(value) if value else localised("not solved")
    winner = SIDE_NAMES["white" if value.outcome == "win" else "black"]
    return (
        localised("{winner} wins in {plies}", winner=winner, plies=value.plies)
        if value.plies
        else localised("{winner} wins", winner=winner)
    )
