"""The verdict on one move, for the review of a game and for the coach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from muehle.database.answer import RankedMove, are_level, value_json
from muehle.database.database import Database
from muehle.game.position import Move, Position
from muehle.game.value import Value
from muehle.play.explanations import Explainer
from muehle.play.lines import continuation
from muehle.play.repetitions import as_draws, drawn_by_repetition

Verdict = Literal["best", "slower", "mistake"]


@dataclass(frozen=True)
class AnalysedMove:
    """A move of a game, with the verdict on it. Its values are for the side that makes it.

    Where a table is missing, the values, the best move and the verdict are None.
    """

    ply: int
    position: Position
    """The position before the move."""
    move: Move
    value: Value | None = None
    best: Move | None = None
    best_value: Value | None = None
    verdict: Verdict | None = None
    ran_out: bool = False
    """Whether the move gave a win away only because too few plies were left before the move limit."""
    held: tuple[Move, ...] = ()
    """All moves that would have kept the outcome, best first. Only a mistake has any."""
    refutation: tuple[Move, ...] = ()
    """The opponent's answer to a mistake and best play from there, until the damage shows. Other moves have none."""
    why: tuple[str, ...] = ()
    """Some sentences on what a mistake allows and what the best move does, as far as a motif applies."""
    ends_in: int | None = None
    """The plies to the end of the game with the move counted, if they are known. `best_ends_in` has the best move's."""
    best_ends_in: int | None = None
    had_a_choice: bool = True
    """Whether any move was known to be worse than another."""

    def to_json(self) -> dict[str, Any]:
        value = value_json(self.value) | {"ends_in": self.ends_in}
        best = self.best and str(self.best)
        limited = {"ran_out": self.ran_out} if self.position.variant.rules.move_limit else {}
        data: dict[str, Any] = {
            "ply": self.ply,
            "move": str(self.move),
            **value,
            "best": best,
            "verdict": self.verdict,
            **limited,
        }
        if self.verdict == "mistake":
            data |= {"held": list(map(str, self.held)), "refutation": list(map(str, self.refutation))}
            data["why"] = list(map(str, self.why))
        return data


def judge(database: Database, position: Position, move: Move, ply: int, history: Sequence[Position]) -> AnalysedMove:
    """Judge a move, which is the `ply` of its game. A third repetition of a position in the `history` draws."""
    by_the_tables = database.rank_moves(position)
    ranked = as_draws(by_the_tables, drawn := drawn_by_repetition(history, by_the_tables))
    best, played = ranked[0], next(entry for entry in ranked if entry.move == move)
    valued = AnalysedMove(
        ply, position, move, played.value, best.move, best.value, ends_in=played.ends_in, best_ends_in=best.ends_in
    )
    if played.value.sign == best.value.sign:
        verdict: Verdict = "best" if played.is_as_good_as(best) else "slower"
        return replace(valued, verdict=verdict, had_a_choice=not are_level(ranked))
    refutation = drawn[move] if move in drawn else continuation(database, position, played)
    return replace(
        valued,
        verdict="mistake",
        ran_out=move not in drawn and runs_out(database, played),
        held=tuple(entry.move for entry in ranked if entry.value.sign == best.value.sign),
        refutation=refutation,
        why=tuple(Explainer(database, position, ply, drawn).on_a_mistake(played, refutation, best.move)),
    )


def runs_out(database: Database, entry: RankedMove) -> bool:
    """Tell whether a move only draws because too few plies are left before the move limit."""
    if entry.value.outcome != "draw" or not entry.position.quiet_count:
        return False
    return database.probe(replace(entry.position, quiet_count=0)).outcome == "loss"
