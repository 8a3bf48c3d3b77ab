"""Valuing every move of a game."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from muehle.database.answer import RankedMove, notices_json, value_json, verdict
from muehle.database.database import Database, as_database, value_in_both_measures
from muehle.game.position import Move, Position
from muehle.game.value import Value
from muehle.notation.games import Game
from muehle.notation.pgn import numbered, result_of_game, write_pgn
from muehle.study.lines import continuation
from muehle.support.arguments import as_instance
from muehle.support.errors import MissingTableError
from muehle.support.language import translate, words

Verdict = Literal["best", "slower", "mistake"]


@dataclass(frozen=True)
class AnalysedMove:
    """Values are seen by the side that moves. Where a table is missing, the value, the best move and the verdict are
    None."""

    ply: int
    position: Position
    """Before the move."""
    move: Move
    value: Value | None = None
    best: Move | None = None
    best_value: Value | None = None
    verdict: Verdict | None = None
    ran_out: bool = False
    """Whether it gave a win away only because too few plies were left before the move limit."""
    held: tuple[Move, ...] = ()
    """For a mistake, all moves that would have kept the outcome, best first."""
    refutation: tuple[Move, ...] = ()
    """For a mistake, the opponent's answer and best play from there, until the damage shows."""

    def to_json(self) -> dict[str, Any]:
        value = _value_or_nulls(self.value)
        best = self.best and str(self.best)
        limited = {"ran_out": self.ran_out} if self.position.variant.rules.move_limit else {}
        data = {"ply": self.ply, "move": str(self.move), **value, "best": best, "verdict": self.verdict, **limited}
        if self.verdict == "mistake":
            data |= {"held": list(map(str, self.held)), "refutation": list(map(str, self.refutation))}
        return data


@dataclass(frozen=True)
class Analysis:
    game: Game
    moves: list[AnalysedMove]
    missing: MissingTableError | None
    """Why the first unvalued move has no value. Its command solves what the rest of the game needs too."""
    value: Value | None = None
    """For a game without moves, the value of its position."""

    @property
    def mistakes(self) -> list[AnalysedMove]:
        return [move for move in self.moves if move.verdict == "mistake"]

    @property
    def first_mistake(self) -> AnalysedMove | None:
        return next(iter(self.mistakes), None)

    @property
    def decisive_mistake(self) -> AnalysedMove | None:
        """The last mistake, since the outcome never changed after it.

        It is None if a later move has no value or cannot be read, or if the game ended otherwise all the same, as
        when a draw is agreed in a won position.
        """
        last = next((move for move in reversed(self.moves) if move.verdict in ("mistake", None)), None)
        if not last or not last.value or self.game.error:
            return None
        due = "1/2-1/2" if last.value.outcome == "draw" else "0-1" if last.position.turn == "white" else "1-0"
        return last if result_of_game(self.game) in (due, "*") else None

    @property
    def unvalued_plies(self) -> int:
        return sum(move.value is None for move in self.moves)

    def to_json(self) -> dict[str, Any]:
        """The object that `muehle analyse --json` prints."""
        game = self.game
        return {
            "variant": game.start.variant.name,
            "position": str(game.start),
            **({} if game.moves else {"turn": game.start.turn, **_value_or_nulls(self.value)}),
            "first_mistake": self.first_mistake and self.first_mistake.ply,
            "decisive_mistake": self.decisive_mistake and self.decisive_mistake.ply,
            "unvalued_plies": self.unvalued_plies,
            "moves": [move.to_json() for move in self.moves],
            **notices_json(game.notices),
            **(game.error.to_json() if game.error else {}),
        }

    def to_pgn(self) -> str:
        """The game with each move's value as a comment, ? after a mistake and ?! after a slower move.

        A mistake's refutation is a variation.
        """
        if self.value:
            return write_pgn(
                replace(self.game, tags=self.game.tags | {"Value": translate(verdict(self.game.start, self.value))})
            )
        return write_pgn(self.game, [_note(self.game.start, move) for move in self.moves])


def _value_or_nulls(value: Value | None) -> dict[str, Any]:
    return value_json(value) if value else {"value": None, "plies": None, "quiet_plies": None}


def _note(start: Position, move: AnalysedMove) -> str:
    if move.verdict in (None, "best"):
        return f" {{{translate(move.value)}}}" if move.value else ""
    value = words("{value}, as the count runs out", value=move.value) if move.ran_out else translate(move.value)
    remarks = [value, words("best {move}, {value}", move=move.best, value=move.best_value)]
    if move.verdict == "slower":
        return f"?! {{{'; '.join(remarks)}}}"
    if others := move.held[1:]:
        remarks.append(words("also {moves}", moves=" ".join(map(str, others))))
    line = numbered(start, map(str, (move.move, *move.refutation)), after=move.ply - 1)
    return f"? {{{'; '.join(remarks)}}}" + (f" ({line})" if move.refutation else "")


def analyse(database: Database, game: Game) -> Analysis:
    """Value each move of `game`, as far as the tables go."""
    return analyse_while(as_database(database), as_instance("game", game, Game), lambda: None)


def analyse_while(database: Database, game: Game, check_wanted: Callable[[], object]) -> Analysis:
    """Like `analyse`. Before each move it calls `check_wanted`, which ends the work by raising."""
    if not game.moves:
        return _analyse_position(database, game)
    moves, missing = [], None
    for ply, (position, move) in enumerate(zip(game.positions(), game.moves, strict=False), 1):
        check_wanted()
        try:
            moves.append(analyse_move(database, ply, position, move, database.rank_moves(position)))
        except MissingTableError as error:
            missing = missing or error
            moves.append(AnalysedMove(ply, position, move))
    return Analysis(game, moves, missing)


def analyse_move(
    database: Database, ply: int, position: Position, move: Move, ranked: list[RankedMove]
) -> AnalysedMove:
    best, played = ranked[0], next(entry for entry in ranked if entry.move == move)
    valued = AnalysedMove(ply, position, move, played.value, best.move, best.value)
    if played.value.sign == best.value.sign:
        return replace(valued, verdict="best" if played.value == best.value else "slower")
    return replace(
        valued,
        verdict="mistake",
        ran_out=played.value.outcome == "draw" and _is_lost_with_a_fresh_count(database, played.position),
        held=tuple(entry.move for entry in ranked if entry.value.sign == best.value.sign),
        refutation=continuation(database, position, played),
    )


def _is_lost_with_a_fresh_count(database: Database, position: Position) -> bool:
    return position.quiet_count > 0 and database.probe(replace(position, quiet_count=0)).outcome == "loss"


def _analyse_position(database: Database, game: Game) -> Analysis:
    if game.error:  # its start is not what the record asks about
        return Analysis(game, [], None)
    try:
        return Analysis(game, [], None, value_in_both_measures(database, game.start))
    except MissingTableError as error:
        return Analysis(game, [], error)
