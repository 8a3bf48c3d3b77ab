"""`muehle openings`."""

from pathlib import Path

import click

from muehle.cli.common import (
    at_most_one,
    db_option,
    json_option,
    numbering_option,
    position_option,
    print_json,
    print_position,
    print_verdict,
    print_wrapped,
    say,
    starting_line,
    tables_option,
    variant_argument,
)
from muehle.database.database import Database
from muehle.game.variant import Variant
from muehle.notation.pgn import numbered
from muehle.study.openings import MAX_DEPTH, OpeningMove, OpeningTree, numbered_on, opening_tree, transposition
from muehle.support.language import localised, translate
from muehle.tables.stats import Kind


@click.command()
@variant_argument
@click.argument("moves", nargs=-1)
@position_option
@click.option("--depth", type=click.IntRange(1, MAX_DEPTH), default=2, metavar="N", help="In plies.  [default: 2]")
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
    """
    at_most_one(pgn=pgn, json=as_json)
    game = starting_line(variant, start, moves, numbering)
    with Database(variant, db, tables=kind) as database:
        tree = opening_tree(database, game, depth, progress=True)
    if as_json:
        print_json(tree.to_json())
    elif pgn:
        print(tree.to_pgn(), end="")
    else:
        _print_tree(tree)


def _print_tree(tree: OpeningTree) -> None:
    print_position(tree.game.end)
    print_verdict(tree.game.end, tree.value)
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


def _print_moves(tree: OpeningTree, moves: list[OpeningMove], indent: str) -> None:
    """Print one level of the tree and all below it. Mistakes come first, right below the move that they answer."""
    if losing := [_with_images(move) for move in moves if move.mistake and move.value.outcome == "loss"]:
        print_wrapped(localised("Losing: {moves}", moves=", ".join(losing)), indent)
    if drawing := [_with_images(move) for move in moves if move.mistake and move.value.outcome == "draw"]:
        print_wrapped(localised("Only drawing: {moves}", moves=", ".join(drawing)), indent)
    for move in (move for move in moves if not move.mistake):
        name = numbered(tree.game.start, [_with_images(move)], after=len(tree.game.moves) + len(move.line) - 1)
        trap = ", " + localised("trap {trap:.0%}", trap=move.trap) if move.trap else ""
        known = "" if move.transposes_to is None else f", {transposition(tree.game, move.transposes_to)}"
        print(f"{indent + name:39} {translate(move.value)}{trap}{known}")
        _print_moves(tree, move.replies, indent + "    ")


def _with_images(move: OpeningMove) -> str:
    images = f" ({' '.join(map(str, move.symmetric))})" if move.symmetric else ""
    return f"{move.move}{'!' if move.only_move else ''}{images}"
