"""Analysed games as text: the moves, the reasons behind each mistake, and the players' totals."""

from collections.abc import Sequence

from muehle.cli.common import print_position, print_table, print_wrapped
from muehle.game.position import Position
from muehle.notation.pgn import numbered
from muehle.probing.answer import verdict
from muehle.study.annotation import AnalysedMove, Analysis
from muehle.study.totals import PlayerTotals
from muehle.support.text import without_controls


def print_analysis(heading: str, analysis: Analysis) -> None:
    game, variant = analysis.game, analysis.game.start.variant
    names = (game.tags.get(side, "?") for side in ("White", "Black"))
    players = ", {} v {}".format(*names) if {"White", "Black"} & game.tags.keys() else ""
    print(without_controls(f"{heading}: {variant.title} ({variant.name}){players}"), end="\n\n")
    if analysis.moves:
        _print_moves(analysis)
        _print_mistakes(analysis)
        _print_summary(analysis)
    else:
        print_position(game.start)
        print(f"\n{verdict(game.start, analysis.value)}." if analysis.value else "\nNo table has its value.")
    print(flush=True)  # an error in the record follows on the other stream


def print_reasons(start: Position, mistake: AnalysedMove) -> None:
    """The moves that held, and the line that punishes a mistake in a game from `start`."""
    held, line = " ".join(map(str, mistake.held)), numbered(start, map(str, mistake.refutation), after=mistake.ply)
    was_won = mistake.best_value and mistake.best_value.outcome == "win"
    print_wrapped(f"The win was kept by: {held}" if was_won else f"The draw was held by: {held}", "  ")
    if line:
        is_lost = mistake.value and mistake.value.outcome == "loss"
        print_wrapped(f"It is punished by: {line}" if is_lost else f"The opponent escapes by: {line}", "  ")


def print_totals(totals: Sequence[PlayerTotals]) -> None:
    columns = {
        "Games": "games",
        "Moves": "moves",
        "Best": "best",
        "Slower": "slower",
        **({"No table": "unvalued"} if any(player.unvalued for player in totals) else {}),
        "Mistakes": "mistakes",
        "Wins given away": "wins_given_away",
        "Draws given away": "draws_given_away",
        "Decisive": "decisive_mistakes",
    }
    rows = [(_name(player), *(getattr(player, count) for count in columns.values())) for player in totals]
    print_table(("Player", *columns), rows)


def _name(player: PlayerTotals) -> str:
    return without_controls(player.name) if player.name else "White" if player.colour == "white" else "Black"


def _print_moves(analysis: Analysis) -> None:
    rows = [
        (str(move.ply), move.position.turn.title(), move.move, move.value or "no table", judged, better)
        for move in analysis.moves
        for judged in ["mistake: the count runs out" if move.ran_out else move.verdict]
        for better in [None if move.verdict in (None, "best") else f"{move.best} ({move.best_value})"]
    ]
    print_table(("Ply", "Side", "Move", "Value", "Verdict", "Better"), rows, text_columns=6)


def _print_mistakes(analysis: Analysis) -> None:
    for mistake in analysis.mistakes:
        print(f"\n{_what_happened(analysis.game.start, mistake)}")
        print_reasons(analysis.game.start, mistake)


def _what_happened(start: Position, mistake: AnalysedMove) -> str:
    assert mistake.value
    assert mistake.best_value
    ply, side = mistake.ply, mistake.position.turn.title()
    move = numbered(start, [f"{mistake.move}?"], after=ply - 1)
    return {
        ("win", "draw"): f"Ply {ply}, {move} {side} turns a win into a draw.",
        ("win", "loss"): f"Ply {ply}, {move} {side} turns a win into a loss.",
        ("draw", "loss"): f"Ply {ply}, {move} {side} turns a draw into a loss.",
    }[mistake.best_value.outcome, mistake.value.outcome]


def _print_summary(analysis: Analysis) -> None:
    first, decisive, is_partial = analysis.first_mistake, analysis.decisive_mistake, analysis.unvalued_plies > 0
    if first:
        ply, side, move = first.ply, first.position.turn.title(), first.move
        if is_partial:
            print(f"\nThe first valued mistake is ply {ply}: {side} played {move}.\n")
        else:
            print(f"\nThe first mistake is ply {ply}: {side} played {move}.\n")
        print_position(first.position)
        if not decisive:
            print("\nNo mistake is known to have decided the game.")
        elif decisive is first:
            print("\nThat mistake decided the game.")
        else:
            ply, side, move = decisive.ply, decisive.position.turn.title(), decisive.move
            print(f"\nThe mistake that decided the game is ply {ply}: {side} played {move}.\n")
            print_position(decisive.position)
    elif analysis.unvalued_plies < len(analysis.moves):
        print("\nNo valued move threw away the result." if is_partial else "\nNo move threw away the result.")
    if result := (end := analysis.game.end).result():
        print(f"\nGame over: {verdict(end, result)}.")
