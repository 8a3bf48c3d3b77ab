"""`muehle query`."""

import itertools
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import (
    at_most_one,
    db_option,
    json_option,
    notice,
    numbering_option,
    open_input,
    position_option,
    print_json,
    say,
    tables_option,
    variant_and_moves,
)
from muehle.cli.terminal import print_position, print_verdict, print_wrapped
from muehle.database.answer import Answer, RankedMove, are_level, notices_json, position_json
from muehle.database.batch import answer_batch
from muehle.database.database import Database
from muehle.game.owed_capture import between_turns
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.foreign import engine_line
from muehle.notation.foreign.sanmill_fen import to_fen
from muehle.notation.games import Game, read_moves
from muehle.notation.pgn import numbered
from muehle.notation.points import require_three_rings
from muehle.notation.position_text import Reading, read_position
from muehle.notation.wording import worth
from muehle.play.explanations import reasons
from muehle.support.errors import MissingTableError, as_notice
from muehle.support.language import localised, translate
from muehle.support.messages import Message
from muehle.tables.stats import Kind

_USUAL_LIMIT = 40
"""The shortest move limit that people commonly play by, in plies."""


@click.command()
@variant_and_moves
@position_option
@click.option("--solve", "solve_first", is_flag=True, help="Solve missing tables first.")
@click.option(
    "--batch",
    metavar="FILE",
    help="Answer each position or list of moves in FILE with a line of JSON; - is standard input.",
)
@click.option("--values-only", is_flag=True, help="Leave out the moves and the main line.")
@click.option("--no-line", is_flag=True, help="Rank the moves, but leave out the main line.")
@click.option("--traps", is_flag=True, help="Rank the draws by the chance that an opponent goes wrong, and show it.")
@click.option("--why", is_flag=True, help="Explain the value: the threats, and the answers to the likely defences.")
@click.option("--fen", is_flag=True, help="Give the position as a Sanmill FEN too.")
@numbering_option
@tables_option
@db_option
@json_option
def command(
    variant: Variant,
    moves: tuple[str, ...],
    start: str | None,
    solve_first: bool,
    batch: str | None,
    values_only: bool,
    no_line: bool,
    traps: bool,
    why: bool,
    fen: bool,
    numbering: str | None,
    kind: Kind | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Give the value, every move ranked and the main line of a position of VARIANT (by default nine), after MOVES.

    \b
    muehle query d6 f4 d2
    muehle query six b2 d4
    muehle query nine --position W:Wa1,d1,g4:Bb2,d2,f4
    """
    at_most_one(traps=traps, values_only=values_only)
    at_most_one(why=why, values_only=values_only)
    if fen:
        require_three_rings(variant)
    with Database(variant, db, tables=kind) as database:

        def ask(position: Position) -> Answer:
            if values_only:
                return Answer(position, database.value_in_both_measures(position), [], [], False)
            return database.query(position, line=not no_line, traps=traps)

        def answer(position: Position) -> Answer:
            try:
                found = ask(position)
                if not solve_first or values_only or no_line or found.line_complete:
                    return found
            except MissingTableError:
                if not solve_first:
                    raise
            _solve(position, kind, db)
            return ask(position)

        def as_data(found: Answer, game: Game) -> dict[str, Any]:
            data = position_json(found.position, found.value) if values_only else found.to_json()
            if no_line and not values_only:
                del data["line"], data["line_complete"]
            data |= {"why": list(map(str, reasons(database, game, found.moves)))} if why else {}
            return data | {"fen": to_fen(found.position)} if fen else data

        if batch is not None:
            at_most_one(batch=True, position=start is not None)
            if moves:
                raise click.UsageError(localised("--batch takes its positions from the file, and no MOVES."))
            with open_input(batch) as stream:
                status = answer_batch(
                    variant, stream, sys.stdout, lambda position: as_data(answer(position), Game(position)), numbering
                )
            click.get_current_context().exit(status)
        game = _asked_game(variant, start, " ".join(moves), numbering)
        for text in game.notices:
            notice(as_notice(text))
        found = answer(game.end)
        remarks = _on_a_slow_win(found)
        if as_json:
            print_json(as_data(found, game) | notices_json([*game.notices, *remarks]))
        else:
            _print_answer(found, fen, reasons(database, game, found.moves) if why else [])
            _print_line(game, found)
            for remark in remarks:
                say("\n{remark}", remark=as_notice(remark))


def _on_a_slow_win(answer: Answer) -> list[str]:
    if answer.position.variant.rules.move_limit or (answer.ends_in or _USUAL_LIMIT) < _USUAL_LIMIT:
        return []
    if (plies := answer.longest_quiet_run) < _USUAL_LIMIT:
        return []
    return [
        Message(
            "this win takes {plies} plies in a row without a capture, so under a move limit it may be a draw. "
            "To find out, add --limit {limit}, or the limit that you play by.",
            plies=plies,
            limit=_USUAL_LIMIT,
        )
    ]


def _asked_game(variant: Variant, start: str | None, moves: str, numbering: str | None) -> Game:
    if start is None and engine_line.has_moves(moves):  # unlike other MOVES, these may end with a capture owed
        start, moves = moves, ""
    position, notices = Reading(Position.start(variant)) if start is None else read_position(variant, start)
    game = read_moves(position, moves, numbering)
    return replace(game, notices=notices + game.notices)


def _solve(position: Position, kind: Kind | None, db: Path | None) -> None:
    """Solve what `position` needs: the kind of table that is asked for, or else the one that `muehle solve` chooses."""
    from muehle.solving.solve import solve

    compact = None if kind is None else kind == "compact"
    solve(position.variant, db, position=between_turns(position), progress=True, compact=compact)


def _print_answer(answer: Answer, fen: bool, sentences: list[str]) -> None:
    print_position(position := answer.position)
    if fen:
        print(f"FEN: {to_fen(position)}")
    moves = answer.moves
    if moves and answer.value.outcome == "loss" and are_level(moves):
        best = localised(" Every move loses.")
    else:
        best = localised(" Best move: {move}", move=moves[0].move) if moves else ""
    print_verdict(position, answer.value, answer.ends_in, best)
    if sentences:
        print()
    for sentence in sentences:
        print_wrapped(translate(sentence))
    if moves:
        print()
    labels = {ranked.move: translate(worth(position, ranked.value, ranked.ends_in)) for ranked in moves}
    width = max([13, *(len(label) + 2 for label in labels.values())])
    for (label, outcome), group in itertools.groupby(moves, lambda each: (labels[each.move], each.value.outcome)):
        print_wrapped(" ".join(map(_with_trap, group)), f"  {label:{width}}", outcome)
    if any(ranked.trap is not None for ranked in moves):
        say("\nBeside each draw is the chance that an opponent who sees four plies goes wrong, now or soon.")


def _print_line(game: Game, answer: Answer) -> None:
    if answer.line:
        line = numbered(game.start, map(str, answer.line), after=len(game.moves))
        ending = "" if answer.line_complete else localised(" ... (later tables are missing)")
        print()
        print_wrapped(line + ending, localised("Main line: "))


def _with_trap(ranked: RankedMove) -> str:
    return str(ranked.move) if ranked.trap is None else f"{ranked.move}({ranked.trap:.0%})"
