"""`muehle analyse`."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import click

from muehle.cli.common import (
    OUTPUT_FILE,
    VARIANT,
    at_most_one,
    db_option,
    json_option,
    notice,
    open_input,
    print_json,
    print_position,
    print_table,
    tables_option,
)
from muehle.game.variant import Variant
from muehle.notation.games import game_of
from muehle.notation.records import MAX_FILE_BYTES, split_records
from muehle.probing.database import Database
from muehle.study.annotation import Analysis, analyse
from muehle.support.errors import InputError
from muehle.support.formatting import counted
from muehle.support.text import read_stream
from muehle.tables.sector import Sector
from muehle.tables.solved_variants import solved_variants
from muehle.tables.stats import Kind


@click.command()
@click.argument("file")
@click.option("--variant", type=VARIANT, help="The rules.  [default: each game's Variant tag, else nine]")
@click.option("--pgn", is_flag=True, help="Print the games as annotated PGN.")
@click.option("--plot", type=OUTPUT_FILE, metavar="FILE", help="Draw each game's course, as .png, .svg or .pdf.")
@tables_option
@db_option
@json_option
def command(
    file: str, variant: Variant | None, pgn: bool, plot: Path | None, kind: Kind | None, db: Path | None, as_json: bool
) -> None:
    """Value every move of the games in FILE (- is standard input), and find the move that threw away the result.

    It reads numbered moves, PGN, PlayOK's numbers and old Sanmill records.
    """
    at_most_one(pgn=pgn, json=as_json)
    if plot:
        from muehle.study import plots

        plots.check_format(plot)
    with open_input(file) as stream:
        text = read_stream(stream, file, MAX_FILE_BYTES)
    status, number, plotted = 0, 0, list[Analysis]()
    unvalued: dict[Variant, list[tuple[int, int, str]]] = {}
    for number, analysis in enumerate(_analyses(text, variant, kind, db), 1):
        if isinstance(analysis, InputError):
            status, error = (
                analysis.status,
                InputError(f"{'standard input' if file == '-' else file}, game {number}: {analysis}"),
            )
            notice(f"Error: {error}")
            if as_json:
                print_json(error.to_json())
            continue
        if as_json:
            print_json(analysis.to_json())
        elif pgn:
            click.echo(analysis.to_pgn().encode("utf-8", "replace"))  # a file to keep, whatever the terminal
        else:
            _print_analysis(number, analysis)
        if analysis.missing:
            stones = sum(Sector.of(analysis.game.start.sides))
            need = stones, analysis.unvalued_plies, str(analysis.missing)
            unvalued.setdefault(analysis.game.start.variant, []).append(need)
        plotted += [analysis] if plot and len(plotted) < plots.MAX_GAMES else []
    if not number:
        raise InputError(f"there is no game in {'standard input' if file == '-' else file}.")
    for needs in unvalued.values():
        notice(f"{counted(sum(need[1] for need in needs), 'ply has', 'plies have')} no value: {max(needs)[2]}")
    if plot and plotted:
        plots.plot_games(plotted, plot)
        notice(f"Wrote {plot}" + (f", with {len(plotted)} of {number} games." if len(plotted) < number else "."))
    click.get_current_context().exit(status)


def _analyses(
    text: str, variant: Variant | None, kind: Kind | None, db: Path | None
) -> Iterator[Analysis | InputError]:
    """Each game's analysis, or why it cannot be read: one bad game does not cost the others."""
    databases: dict[Variant, Database] = {}
    own = solved_variants(db)
    with ExitStack() as stack:
        for record in split_records(text):
            try:
                game = game_of(record, variant, own)
            except InputError as error:
                yield error
                continue
            if (rules := game.start.variant) not in databases:
                databases[rules] = stack.enter_context(Database(rules, db, tables=kind))
                if rules.name.startswith("morabaraba") and not variant:
                    outcome = "is a draw" if rules.rules.full_board == "draw" else "loses for the side to move"
                    notice(f"By its Variant tag, a game is read as {rules.name}: a full board {outcome}.")
            yield analyse(databases[rules], game)


def _print_analysis(number: int, analysis: Analysis) -> None:
    game, variant = analysis.game, analysis.game.start.variant
    names = ("".join(filter(str.isprintable, game.tags.get(side, "?"))) for side in ("White", "Black"))
    players = ", {} v {}".format(*names) if {"White", "Black"} & game.tags.keys() else ""
    print(f"Game {number}: {variant.title} ({variant.name}){players}\n")
    rows = [
        (str(move.ply), move.position.turn.title(), move.move, move.value or "no table", move.verdict, better)
        for move in analysis.moves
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
    print()
