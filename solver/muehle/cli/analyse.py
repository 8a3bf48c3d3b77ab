"""`muehle analyse`."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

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
    tables_option,
)
from muehle.cli.review import print_analysis, print_totals
from muehle.database.database import Database
from muehle.game.variant import Variant
from muehle.notation.games import game_of
from muehle.notation.records import MAX_FILE_BYTES, Record, split_records
from muehle.study.analysis import Analysis, analyse
from muehle.study.totals import player_totals
from muehle.support.errors import InputError, as_error, as_notice
from muehle.support.language import translate
from muehle.support.messages import Message, Plural, joined
from muehle.support.text import read_stream
from muehle.tables.sector import Sector
from muehle.tables.solved_variants import solved_variants
from muehle.tables.stats import Kind

_PLOTTED_GAMES = 12


class _Gap(NamedTuple):
    """The plies of one game that have no value because tables are missing, and the advice on solving those."""

    stones: int
    plies: int
    advice: str


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--variant", type=VARIANT, help="The rules.  [default: each game's Variant tag, else nine]")
@limit_option
@click.option("--pgn", is_flag=True, help="Print the games as annotated PGN.")
@click.option("--totals", "only_totals", is_flag=True, help="Print only each player's totals over all games.")
@click.option("--plot", type=OUTPUT_FILE, metavar="FILE", help="Draw each game's course, as .png, .svg or .pdf.")
@numbering_option
@tables_option
@db_option
@json_option
def command(
    files: tuple[str, ...],
    variant: Variant | None,
    limit: int | None,
    pgn: bool,
    only_totals: bool,
    plot: Path | None,
    numbering: str | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Value every move of the games in FILES (- is standard input), explain each mistake, and total them by player.

    It reads numbered moves, PGN, engine lines, and the records of Sanmill, PlayOK, GoldToken and OpenSpiel. A record
    that is only a position gets that position's value.
    """
    at_most_one(pgn=pgn, json=as_json)
    at_most_one(pgn=pgn, totals=only_totals)
    if plot:
        from muehle.study import plots

        plots.check_format(plot)
    files = tuple(match for name in files for match in _matching(name))
    report = _Report("totals" if only_totals else "json" if as_json else "pgn" if pgn else "text", len(files) > 1)
    with _Analyser(variant, limit, numbering, kind, db) as analyser:
        totals = player_totals(report.on_files(files, analyser))
    if only_totals and as_json:
        print_json({"players": [player.to_json() for player in totals]})
    elif totals and not (as_json or pgn):
        print_totals(totals)
    sys.stdout.flush()
    for of_variant in report.gaps.values():
        _report_gaps(of_variant)
    if plot and (shown := report.first_games):
        plots.plot_games(shown, plot)
        if len(shown) < report.games:
            notice(
                Message("Wrote {path}, with {shown} of {games} games.", path=plot, shown=len(shown), games=report.games)
            )
        else:
            notice(Message("Wrote {path}.", path=plot))
    click.get_current_context().exit(report.status)


def _matching(name: str) -> list[str]:
    """Expand a pattern like *.pgn, as the shells of Windows do not. The name of a file stays as it is."""
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]  # noqa: PTH207 - it may be absolute


class _Analyser(ExitStack):
    """An analyser of records that opens each variant's tables once, for all files."""

    def __init__(
        self, variant: Variant | None, limit: int | None, numbering: str | None, kind: Kind | None, db: Path | None
    ) -> None:
        super().__init__()
        self._read = partial(game_of, variant=variant, own=solved_variants(db), numbering=numbering, limit=limit)
        self._open = cache(lambda rules: self.enter_context(Database(rules, db, tables=kind)))

    def analyse(self, record: Record) -> Analysis | InputError:
        """Analyse a record, or return the error that keeps it from being read."""
        try:
            game = self._read(record)
        except InputError as error:
            return error
        return analyse(self._open(game.start.variant), game)


class _Report:
    """The command's output, which is printed game by game. A bad game or file does not stop the others."""

    def __init__(self, form: Literal["text", "json", "pgn", "totals"], several_files: bool) -> None:
        self._form, self._several_files = form, several_files
        self.status, self.games = 0, 0
        self.first_games: list[Analysis] = []
        self.gaps: dict[Variant, list[_Gap]] = {}

    def on_files(self, files: Iterable[str], analyser: _Analyser) -> Iterator[Analysis]:
        for file in files:
            source = Message("standard input") if file == "-" else file
            origin = {"file": file} if self._several_files else {}
            try:
                with open_input(file) as stream:
                    text = read_stream(stream, file, MAX_FILE_BYTES)
                if not next(split_records(text), None):
                    raise InputError("there is no game in {source}.", source=source)
            except InputError as error:
                if not self._several_files:
                    raise
                self._fail(error, origin)
                continue
            for number, record in enumerate(split_records(text), 1):
                self.games += 1
                place = Message("{source}, game {number}", source=source, number=number)
                if isinstance(analysis := analyser.analyse(record), InputError):
                    self._fail(InputError("{place}: {analysis}", place=place, analysis=analysis), origin)
                else:
                    heading = place if self._several_files else Message("Game {number}", number=number)
                    self._on_game(place, heading, origin, record, analysis)
                    yield analysis

    def _on_game(self, place: str, heading: str, origin: dict[str, str], record: Record, analysis: Analysis) -> None:
        game = analysis.game
        for message in game.notices:
            notice(as_notice(joined(": ", [place, message])))
        if analysis.moves or not game.error:
            if self._form == "pgn":
                _print_pgn(place, record, analysis)
            elif self._form == "text":
                print_analysis(heading, analysis)
            self.first_games += [analysis] if len(self.first_games) < _PLOTTED_GAMES else []
        if game.error:
            self._fail(InputError("{place}: {error}", place=place, error=game.error), origin | analysis.to_json())
        elif self._form == "json":
            print_json(origin | analysis.to_json())
        if analysis.missing:
            gap = _Gap(sum(Sector.of(game.start.sides)), analysis.unvalued_plies, translate(analysis.missing))
            self.gaps.setdefault(game.start.variant, []).append(gap)

    def _fail(self, error: InputError, data: dict[str, Any]) -> None:
        """Report an error. For JSON output, also print it together with the `data` that there is on the game."""
        notice(as_error(error))
        if self._form == "json":
            print_json(data | error.to_json())
        self.status = error.status


def _report_gaps(gaps: list[_Gap]) -> None:
    """Print one notice on the missing tables of all games of a variant.

    The advice is that for the game with the most stones, which needs all that the others need.
    """
    advice = max(gaps).advice
    if plies := sum(gap.plies for gap in gaps):
        notice(
            Plural(
                "{count:,} ply has no value: {advice}", "{count:,} plies have no value: {advice}", plies, advice=advice
            )
        )
    else:
        notice(
            Plural(
                "{count:,} position has no value: {advice}",
                "{count:,} positions have no value: {advice}",
                len(gaps),
                advice=advice,
            )
        )


def _print_pgn(place: str, record: Record, analysis: Analysis) -> None:
    click.echo(analysis.to_pgn().encode("utf-8", "replace"))  # a file to keep, whatever the terminal
    if record.has_comments or record.has_variations:
        notice(
            as_notice(Message("{place}: the record's own comments and variations are not carried over.", place=place))
        )
