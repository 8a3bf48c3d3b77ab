"""Analysed games as text: the moves, the reasons behind each mistake, and the players' totals."""

from collections.abc import Sequence

from muehle.cli.common import say
from muehle.cli.terminal import coloured, print_position, print_table, print_verdict, print_wrapped
from muehle.game.match import Match
from muehle.game.position import SIDE_NAMES, Position
from muehle.game.variant_file import title_of
from muehle.notation.pgn import numbered
from muehle.notation.wording import verdict
from muehle.play.judging import AnalysedMove
from muehle.study.analysis import Analysis
from muehle.study.remarks import best_worth, grade, own_worth
from muehle.study.totals import PlayerTotals
from muehle.support.language import localised, translate
from muehle.support.text import without_controls


def print_analysis(heading: str, analysis: Analysis) -> None:
    game, variant = analysis.game, analysis.game.start.variant
    title = f"{translate(heading)}: {translate(title_of(variant))} ({variant.name})"
    if {"White", "Black"} & game.tags.keys():
        title += ", " + localised(
            "{first} v {second}", first=game.tags.get("White", "?"), second=game.tags.get("Black", "?")
        )
    print(without_controls(title), end="\n\n")
    if analysis.moves:
        _print_moves(analysis)
        _print_mistakes(analysis)
        _print_summary(analysis)
    else:
        print_position(game.start)
        if analysis.value:
            print_verdict(game.start, analysis.value)
        else:
            say("\nNo table has its value.")
    print(flush=True)  # an error in the record follows on the other stream


def print_reasons(start: Position, mistake: AnalysedMove) -> None:
    """Print the moves that would have kept the outcome, and the line that refutes a mistake in a game from `start`."""
    held, line = " ".join(map(str, mistake.held)), numbered(start, map(str, mistake.refutation), after=mistake.ply)
    was_won = mistake.best_value and mistake.best_value.outcome == "win"
    print_wrapped(
        localised("The win was kept by: {held}", held=held)
        if was_won
        else localised("The draw was held by: {held}", held=held),
        "  ",
    )
    if line:
        is_lost = mistake.value and mistake.value.outcome == "loss"
        reason = (
            localised("It is punished by: {line}", line=line)
            if is_lost
            else localised("The opponent escapes by: {line}", line=line)
        )
        print_wrapped(reason, "  ")
    if mistake.why:
        print_wrapped(" ".join(map(translate, mistake.why)), "  ")


def print_totals(totals: Sequence[PlayerTotals]) -> None:
    columns = {
        localised("Games"): "games",
        localised("Moves"): "moves",
        localised("Best"): "best",
        localised("Slower"): "slower",
        **({localised("No table"): "unvalued"} if any(player.unvalued for player in totals) else {}),
        localised("Mistakes"): "mistakes",
        localised("Wins given away"): "wins_given_away",
        localised("Draws given away"): "draws_given_away",
        localised("Decisive"): "decisive_mistakes",
    }
    rows = [(_name(player), *(getattr(player, count) for count in columns.values())) for player in totals]
    print_table((localised("Player"), *columns), rows)


def _name(player: PlayerTotals) -> str:
    return without_controls(player.name) if player.name else SIDE_NAMES[player.colour or "white"]


def _print_moves(analysis: Analysis) -> None:
    def row(move: AnalysedMove) -> tuple[str | None, ...]:
        better = None if move.verdict in (None, "best") else f"{move.best} ({translate(best_worth(move))})"
        value = coloured(own_worth(move), move.value.outcome if move.value else None)
        played, graded = coloured(move.move, move.verdict), coloured(grade(move), move.verdict)
        return str(move.ply), SIDE_NAMES[move.position.turn], played, value, graded, better

    header = (
        localised("Ply"),
        localised("Side"),
        localised("Move"),
        localised("Value"),
        localised("Verdict"),
        localised("Better"),
    )
    print_table(header, map(row, analysis.moves), text_columns=6)


def _print_mistakes(analysis: Analysis) -> None:
    for mistake in analysis.mistakes:
        print()
        print_wrapped(_what_happened(analysis.game.start, mistake), meaning="mistake")
        print_reasons(analysis.game.start, mistake)


def _what_happened(start: Position, mistake: AnalysedMove) -> str:
    assert mistake.value
    assert mistake.best_value
    ply, side = mistake.ply, SIDE_NAMES[mistake.position.turn]
    move = numbered(start, [f"{mistake.move}?"], after=ply - 1)
    return {
        ("win", "draw"): localised("Ply {ply}, {move} {side} turns a win into a draw.", ply=ply, move=move, side=side),
        ("win", "loss"): localised("Ply {ply}, {move} {side} turns a win into a loss.", ply=ply, move=move, side=side),
        ("draw", "loss"): localised(
            "Ply {ply}, {move} {side} turns a draw into a loss.", ply=ply, move=move, side=side
        ),
    }[mistake.best_value.outcome, mistake.value.outcome]


def _print_summary(analysis: Analysis) -> None:
    first, decisive, is_partial = analysis.first_mistake, analysis.decisive_mistake, analysis.unvalued_plies > 0
    if first:
        ply, side, move = first.ply, SIDE_NAMES[first.position.turn], first.move
        if is_partial:
            say("\nThe first valued mistake is ply {ply}: {side} played {move}.\n", ply=ply, side=side, move=move)
        else:
            say("\nThe first mistake is ply {ply}: {side} played {move}.\n", ply=ply, side=side, move=move)
        print_position(first.position)
        if not decisive:
            say("\nNo mistake is known to have decided the game.")
        elif decisive is first:
            say("\nThat mistake decided the game.")
        else:
            ply, side, move = decisive.ply, SIDE_NAMES[decisive.position.turn], decisive.move
            say(
                "\nThe mistake that decided the game is ply {ply}: {side} played {move}.\n",
                ply=ply,
                side=side,
                move=move,
            )
            print_position(decisive.position)
    elif analysis.unvalued_plies < len(analysis.moves):
        print(
            localised("\nNo valued move threw away the result.")
            if is_partial
            else localised("\nNo move threw away the result.")
        )
    match = Match(analysis.game.start, analysis.game.moves)
    if result := match.position.result():
        say("\nGame over: {verdict}.", verdict=verdict(match.position, result))
    elif match.is_repeated:
        say("\nGame over: Draw by the third repetition.")
