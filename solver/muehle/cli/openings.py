"""`muehle openings`."""

from contextlib import nullcontext
from pathlib import Path

import click

from muehle.cli.common import (
    OUTPUT_FILE,
    at_most_one,
    db_option,
    json_option,
    notice,
    numbering_option,
    position_option,
    print_json,
    say,
    starting_line,
    tables_option,
    variant_and_moves,
)
from muehle.cli.terminal import print_position, print_verdict, print_wrapped
from muehle.database.database import Database
from muehle.game.position import COLOURS, SIDE_NAMES, Colour
from muehle.game.variant import Variant
from muehle.notation.wording import worth
from muehle.study.openings import (
    MAX_DEPTH,
    OpeningMove,
    OpeningTree,
    numbered_from,
    numbered_on,
    opening_tree,
    punishment,
    transposition,
)
from muehle.study.sheet import repertoire_sheet
from muehle.support.language import localised, translate
from muehle.support.messages import Message
from muehle.support.result_files import HTML, result_file
from muehle.tables.stats import Kind


@click.command()
@variant_and_moves
@position_option
@click.option("--depth", type=click.IntRange(1, MAX_DEPTH), default=2, metavar="N", help="In plies.  [default: 2]")
@click.option(
    "--for",
    "colour",
    type=click.Choice(COLOURS, case_sensitive=False),
    help="Make it a repertoire for this side: one move to learn against each sound reply.",
)
@click.option("--output", "-o", type=OUTPUT_FILE, metavar="FILE", help="Write the repertoire as an HTML sheet.")
@click.option("--pgn", is_flag=True, help="Print the tree as PGN with variations.")
@numbering_option
@tables_option
@db_option
@json_option
def command(
    variant: Variant,
    moves: tuple[str, ...],
    start: str | None,
    depth: int,
    colour: Colour | None,
    output: Path | None,
    pgn: bool,
    numbering: str | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Show the tree of sound moves in VARIANT after MOVES, with the losing replies, only moves and best traps.

    \b
    muehle openings nine
    muehle openings nine d6 f4 --depth 3 --pgn
    muehle openings nine --for black --depth 4 -o black.html
    """
    at_most_one(pgn=pgn, json=as_json, output=output)
    if output and not (colour and output.suffix.lower() in ("", ".html", ".htm")):
        raise click.UsageError(localised("--output writes a repertoire as HTML, like: --for white -o sheet.html"))
    game = starting_line(variant, start, moves, numbering)
    with Database(variant, db, tables=kind) as database, result_file(output, HTML) if output else nullcontext() as file:
        tree = opening_tree(database, game, depth, progress=True, colour=colour)
        if file:
            file.write(repertoire_sheet(tree).encode("utf-8", "replace"))
    if output:
        notice(Message("Wrote {path}.", path=output))
    elif as_json:
        print_json(tree.to_json())
    elif pgn:
        print(tree.to_pgn(), end="")
    else:
        _print_tree(tree)


def _print_tree(tree: OpeningTree) -> None:
    print_position(tree.game.end)
    print_verdict(tree.game.end, tree.value)
    if tree.colour:
        say("A repertoire for {side}. Symmetric moves follow in brackets.\n", side=SIDE_NAMES[tree.colour])
        _print_repertoire(tree, tree.moves, "")
        return
    if tree.moves:
        say("Symmetric moves follow in brackets, and ! marks an only move. A value is for the side that moves.\n")
        _print_moves(tree, tree.moves, "")
    if tree.only_moves:
        say("\nOnly moves:")
        for move in tree.only_moves:
            print(f"  {numbered_on(tree.game, move.line)}!")
    if tree.best_traps:
        say("\nBest traps:")
        for trap in tree.best_traps:
            print(f"  {trap.trap:4.0%}  {numbered_on(tree.game, trap.line)}")
            if trap.losing_replies:
                print_wrapped(
                    localised("Losing replies: {moves}", moves=" ".join(map(str, trap.losing_replies))), " " * 8
                )


def _print_repertoire(tree: OpeningTree, moves: list[OpeningMove], indent: str) -> None:
    """Print each sound reply on one line with its answer, and below that the punishment of the tempting mistakes."""
    for move in sorted(moves, key=lambda move: not move.mistake):
        if move.mistake:
            print_wrapped(punishment(tree.game, move), indent)
            continue
        pair = [move, *move.replies[:1]] if move.position.turn == tree.colour else [move]
        names = [_with_images(each) if each.position.turn == tree.colour else str(each.move) for each in pair]
        line = numbered_from(tree.game, move, names)
        remarks = [*map(translate, pair[-1].why)]
        if pair[-1].transposes_to is not None:
            remarks.append(f"({transposition(tree.game, pair[-1].transposes_to)})")
        print(f"{indent + line:34} {' '.join(remarks)}".rstrip())
        _print_repertoire(tree, pair[-1].replies, indent + "    ")


def _print_moves(tree: OpeningTree, moves: list[OpeningMove], indent: str) -> None:
    """Print one level of the tree and all below it. Mistakes come first, right below the move that they answer."""
    if losing := [_with_images(move) for move in moves if move.mistake and move.value.outcome == "loss"]:
        print_wrapped(localised("Losing: {moves}", moves=", ".join(losing)), indent, "loss")
    if drawing := [_with_images(move) for move in moves if move.mistake and move.value.outcome == "draw"]:
        print_wrapped(localised("Only drawing: {moves}", moves=", ".join(drawing)), indent, "draw")
    for move in (move for move in moves if not move.mistake):
        name = numbered_from(tree.game, move, [_with_images(move)])
        trap = ", " + localised("trap {trap:.0%}", trap=move.trap) if move.trap else ""
        known = "" if move.transposes_to is None else f", {transposition(tree.game, move.transposes_to)}"
        print(f"{indent + name:39} {translate(worth(move.position, move.value, move.ends_in))}{trap}{known}")
        _print_moves(tree, move.replies, indent + "    ")


def _with_images(move: OpeningMove) -> str:
    images = f" ({' '.join(map(str, move.symmetric))})" if move.symmetric else ""
    return f"{move.move}{'!' if move.only_move else ''}{images}"
