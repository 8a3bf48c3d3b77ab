"""`muehle analyse`."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import click

from muehle.cli.common import (
    OUTPUT_FILE,
    VARIANT,
    at_most_one,
    db_option,
    json_option,
    limit_option,
    notice,
    numbering_option,
    open_input,
    print_json,
    print_position,
    print_table,
    tables_option,
)
from muehle.game.variant import Variant
from muehle.notation.games import game_of
from muehle.notation.records import MAX_FILE_BYTES, Record, split_records
from muehle.probing.answer import verdict
from muehle.probing.database import Database
from muehle.study.annotation import Analysis, analyse
from muehle.support.errors import InputError
from muehle.support.formatting import counted
from muehle.support.text import read_stream, without_controls
from muehle.tables.sector import Sector
from muehle.tables.solved_variants import solved_variants
from muehle.tables.stats import Kind


class _Gap(NamedTuple):
    """What missing tables cost one game."""

    stones: int
    plies: int
    advice: str


@click.command()
@click.argument("file")
@click.option("--variant", type=VARIANT, help="The rules.  [default: each game's Variant tag, else nine]")
@limit_option
@click.option("--pgn", is_flag=True, help="Print the games as annotated PGN.")
@click.option("--plot", type=OUTPUT_FILE, metavar="FILE", help="Draw each game's course, as .png, .svg or .pdf.")
@numbering_option
@tables_option
@db_option
@json_option
def command(
    file: str,
    variant: Variant | None,
    limit: int | None,
    pgn: bool,
    plot: Path | None,
    numbering: str | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Value every move of the games in FILE (- is standard input), and find the move that threw away the result.

    It reads numbered moves, PGN, engine lines, and the records of Sanmill, PlayOK, GoldToken and OpenSpiel. A record
    that is only a position gets that position's value.
    """
    at_most_one(pgn=pgn, json=as_json)
    if plot:
        from muehle.study import plots

        plots.check_format(plot)
    with open_input(file) as stream:
        text = read_stream(stream, file, MAX_FILE_BYTES)
    source = "standard input" if file == "-" else file
    status, number, plotted = 0, 0, list[Analysis]()
    gaps: dict[Variant, list[_Gap]] = {}
    for number, (record, analysis) in enumerate(_analyses(text, variant, limit, numbering, kind, db), 1):
        place = f"{source}, game {number}"
        if isinstance(analysis, InputError):
            status = _report_error(place, analysis, {} if as_json else None)
            continue
        game = analysis.game
        for message in game.notices:
            notice(f"Notice: {place}: {message}")
        if analysis.moves or not game.error:
            if pgn:
                _print_pgn(place, record, analysis)
            elif not as_json:
                _print_analysis(number, analysis)
            plotted += [analysis] if plot and len(plotted) < plots.MAX_GAMES else []
        if game.error:
            status = _report_error(place, game.error, analysis.to_json() if as_json else None)
        elif as_json:
            print_json(analysis.to_json())
        if analysis.missing:
            gap = _Gap(sum(Sector.of(game.start.sides)), analysis.unvalued_plies, str(analysis.missing))
            gaps.setdefault(game.start.variant, []).append(gap)
    if not number:
        raise InputError(f"there is no game in {source}.")
    for of_variant in gaps.values():
        _report_gaps(of_variant)
    if plot and plotted:
        plots.plot_games(plotted, plot)
        notice(f"Wrote {plot}" + (f", with {len(plotted)} of {number} games." if len(plotted) < number else "."))
    click.get_current_context().exit(status)


def _analyses(
    text: str, variant: Variant | None, limit: int | None, numbering: str | None, kind: Kind | None, db: Path | None
) -> Iterator[tuple[Record, Analysis | InputError]]:
    """Each record with its analysis, or why it has none: one bad game does not cost the others."""
    databases: dict[Variant, Database] = {}
    own = solved_variants(db)
    with ExitStack() as stack:
        for record in split_records(text):
            try:
                game = game_of(record, variant, own, numbering=numbering, limit=limit)
            except InputError as error:
                yield record, error
                continue
            if (rules := game.start.variant) not in databases:
                databases[rules] = stack.enter_context(Database(rules, db, tables=kind))
            yield record, analyse(databases[rules], game)


def _report_error(place: str, error: InputError, data: dict[str, Any] | None) -> int:
    """Say what is wrong with a game, and return the exit status. Any `data` is printed with it, as the game's JSON."""
    placed = InputError(f"{place}: {error}")
    notice(f"Error: {placed}")
    if data is not None:
        print_json(data | placed.to_json())
    return placed.status


def _report_gaps(gaps: list[_Gap]) -> None:
    """One notice for all games of a variant. The game with the most stones needs what the others need."""
    advice = max(gaps).advice
    if plies := sum(gap.plies for gap in gaps):
        notice(f"{counted(plies, 'ply has', 'plies have')} no value: {advice}")
    else:
        notice(f"{counted(len(gaps), 'position has', 'positions have')} no value: {advice}")


def _print_pgn(place: str, record: Record, analysis: Analysis) -> None:
    click.echo(analysis.to_pgn().encode("utf-8", "replace"))  # a file to keep, whatever the terminal
    if record.has_comments:
        notice(f"Notice: {place}: the record's own comments and variations are not carried over.")


def _print_analysis(number: int, analysis: Analysis) -> None:
    game, variant = analysis.game, analysis.game.start.variant
    names = (without_controls(game.tags.get(side, "?")) for side in ("White", "Black"))
    players = ", {} v {}".format(*names) if {"White", "Black"} & game.tags.keys() else ""
    print(f"Game {number}: {variant.title} ({variant.name}){players}\n")
    if analysis.moves:
        _print_moves(analysis)
    else:
        print_position(game.start)
        print(f"\n{verdict(game.start, analysis.value)}." if analysis.value else "\nNo table has its value.")
    print(flush=True)  # an error in the record follows on the other stream


def _print_moves(analysis: Analysis) -> None:
    rows = [
        (str(move.ply), move.position.turn.title(), move.move, move.value or "no table", judged, better)
        for move in analysis.moves
        for judged in ["mistake: the count runs out" if move.ran_out else move.verdict]
        for better in [move.best if move.verdict in (None, "best") else f"{move.best} ({move.best_value})"]
    ]
    print_table(("Ply", "Side", "Move", "Value", "Verdict", "Best"), rows, text_columns=6)
    valued = "valued " if analysis.unvalued_plies else ""
    if first := analysis.first_mistake:
        print(
            f"\nThe first {valued}mistake is ply {first.ply}: {first.position.turn.title()} played {first.move}", end=""
        )
        print(f" ({first.value}), where {first.best} keeps the {first.best_value}.\n")
        print_position(first.position)
    elif analysis.unvalued_plies < len(analysis.moves):
        print(f"\nNo {valued}move threw away the result.")
    if result := (end := analysis.game.end).result():
        print(f"\nGame over: {verdict(end, result)}.")
