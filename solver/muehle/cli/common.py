"""Options and output that several commands share."""

import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import Any, cast

import click

from muehle.cli.terminal import print_wrapped
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import load_variant
from muehle.game.variant_schema import MOVE_LIMITS
from muehle.notation.batch_files import looks_like_moves
from muehle.notation.foreign import NUMBERINGS
from muehle.notation.games import Game, read_moves
from muehle.notation.position_text import parse_position
from muehle.notation.recognising import looks_like_position
from muehle.support.errors import DamagedTableError, InputError, MissingTableError, MuehleError, as_error, as_notice
from muehle.support.language import localised, translate
from muehle.support.machine import MAX_THREADS
from muehle.support.text import open_file
from muehle.tables.solved_variants import find_variant, variants_with_tables
from muehle.tables.stats import Kind


class _VariantType(click.ParamType):  # type: ignore[type-arg]
    name = "variant"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Variant:
        db, limit = (ctx.params.get("db"), ctx.meta.get("limit")) if ctx else (None, None)
        return load_variant(find_variant(value, db), limit=limit)


def _note_limit(context: click.Context, option: click.Parameter, limit: int | None) -> int | None:
    context.meta["limit"] = limit
    return limit


_limit_option = partial(
    click.option,
    "--limit",
    type=click.IntRange(MOVE_LIMITS[0], MOVE_LIMITS[-1]),
    metavar="N",
    callback=_note_limit,
    is_eager=True,  # it changes what VARIANT means
    help="A draw after N plies without a capture or a placement.",
)


VARIANT = _VariantType()
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
limit_option = _limit_option()


def variant_argument(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the argument VARIANT, and the option --limit, which becomes part of that variant."""
    return click.argument("variant", type=VARIANT)(_limit_option(expose_value=False)(command))


def variant_and_moves(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments VARIANT and MOVES, and --limit. Without a VARIANT, the game is nine."""

    def split(context: click.Context, argument: click.Parameter, words: tuple[str, ...]) -> tuple[str, ...]:
        try:
            context.params["variant"] = VARIANT.convert(words[0] if words else "nine", argument, context)
            return words[1:]
        except InputError:
            if words[0].lower().endswith(".toml") or not _begins_a_game(words[0]):
                raise
        context.params["variant"] = VARIANT.convert("nine", argument, context)
        return words

    moves = click.argument("moves", nargs=-1, callback=split, metavar="[VARIANT] [MOVES]...")
    return moves(_limit_option(expose_value=False)(command))


def _begins_a_game(word: str) -> bool:
    return word in ("1.", "position") or looks_like_moves(word) or looks_like_position(word)


def variant_or_all(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an optional VARIANT and --limit. The command then calls `for_each_variant`."""
    return click.argument("variant", type=VARIANT, required=False)(_limit_option(expose_value=False)(command))


def for_each_variant(
    given: Variant | None, db: Path | None, work: Callable[[Variant], None], kind: Kind | None = None
) -> None:
    """Do the `work` for the `given` variant, or else for each one that has tables.

    A damaged or missing table of one variant does not keep the others from their turn. All are named in the end.
    """
    if given:
        return work(given)
    if click.get_current_context().meta["limit"]:
        raise click.UsageError(localised("--limit needs a VARIANT."))
    errors: list[MuehleError] = []
    for variant in variants_with_tables(db, kind):
        try:
            work(variant)
        except (DamagedTableError, MissingTableError) as error:
            errors.append(error)
    if errors:
        *others, gravest = sorted(errors, key=lambda error: -error.status)
        for other in others:
            notice(as_error(other))
        raise gravest


def not_empty(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    """Refuse an empty value of an option, which nearly always comes from a shell variable that was never set."""
    if text == "":
        raise click.BadParameter(localised("it is empty."))
    return text


db_option = click.option(
    "--db",
    callback=lambda context, option, text: None if not_empty(context, option, text) is None else Path(text),
    type=click.Path(file_okay=False, readable=False),
    metavar="DIR",
    is_eager=True,  # a variant may be named after its folder there
    help="The folder of the tables.  [default: $MUEHLE_DB, else the one that `muehle variants` names]",
)
tables_option = click.option(
    "--tables",
    "kind",
    type=click.Choice(["full", "compact"], case_sensitive=False),
    help="Use only this kind of table.",
)
numbering_option = click.option(
    "--numbering",
    type=click.Choice(list(NUMBERINGS), case_sensitive=False),
    help="Whose numbers or names the points have.  [default: whichever are legal]",
)
position_option = click.option(
    "--position", "start", metavar="POS", help="Start from this position, not from the empty board."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
threads_option = click.option(
    "--threads", type=click.IntRange(1, MAX_THREADS), metavar="N", help="[default: the cores that this process may use]"
)
seed_option = click.option("--seed", type=click.IntRange(0), metavar="N", help="Makes the random choices repeatable.")


def open_input(name: str) -> BufferedIOBase:
    """Open the file of this name, or return standard input for "-"."""
    return cast(BufferedIOBase, sys.stdin.buffer) if name == "-" else open_file(Path(name))


def starting_line(variant: Variant, start: str | None, moves: Sequence[str], numbering: str | None) -> Game:
    """Read the game that --position and MOVES give, and print any notices on it."""
    position = Position.start(variant) if start is None else parse_position(variant, start)
    game = read_moves(position, " ".join(moves), numbering)
    for text in game.notices:
        notice(as_notice(text))
    return game


def print_json(data: Any) -> None:
    print(json.dumps(data))


def say(template: str, /, **values: object) -> None:
    """Print a message in the user's language, as wide as the window."""
    text = localised(template, **values)
    if sys.stdout.isatty():
        for line in text.split("\n"):
            print_wrapped(line)
    else:  # a program may be looking for the whole line
        print(text)


def notice(message: str) -> None:
    click.echo(translate(message), err=True)


def at_most_one(**options: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value]
    if len(given) > 1:
        raise click.UsageError(localised("{first} and {second} do not go together.", first=given[0], second=given[1]))
