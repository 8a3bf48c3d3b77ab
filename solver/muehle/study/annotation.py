"""Valuing every move of a game."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from muehle.game.position import Move, Position
from muehle.game.value import Value
from muehle.notation.games import Game
from muehle.notation.pgn import write_pgn
from muehle.probing.answer import notices_json, value_json, verdict
from muehle.probing.database import Database, value_in_both_measures
from muehle.support.arguments import as_instance
from muehle.support.errors import MissingTableError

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

    def to_json(self) -> dict[str, Any]:
        value = _value_or_nulls(self.value)
        best = self.best and str(self.best)
        limited = {"ran_out": self.ran_out} if self.position.variant.rules.move_limit else {}
        return {"ply": self.ply, "move": str(self.move), **value, "best": best, "verdict": self.verdict, **limited}


@dataclass(frozen=True)
class Analysis:
    game: Game
    moves: list[AnalysedMove]
    missing: MissingTableError | None
    """Why the first unvalued move has no value. Its command solves what the rest of the game needs too."""
    value: Value | None = None
    """For a game without moves, the value of its position."""

    @property
    def first_mistake(self) -> AnalysedMove | None:
        return next((move for move in self.moves if move.verdict == "mistake"), None)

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
            "unvalued_plies": self.unvalued_plies,
            "moves": [move.to_json() for move in self.moves],
            **notices_json(game.notices),
            **(game.error.to_json() if game.error else {}),
        }

    def to_pgn(self) -> str:
        """The game with each move's value as a comment, ? after a mistake and ?! after a slower move."""
        if self.value:
            return write_pgn(replace(self.game, tags=self.game.tags | {"Value": verdict(self.game.start, self.value)}))
        return write_pgn(self.game, [_note(move) for move in self.moves])


def _value_or_nulls(value: Value | None) -> dict[str, Any]:
    return value_json(value) if value else {"value": None, "plies": None, "quiet_plies": None}


def _note(move: AnalysedMove) -> str:
    if move.verdict in (None, "best"):
        return f" {{{move.value}}}" if move.value else ""
    reason = ", as the count runs out" if move.ran_out else ""
    return f"{'?' if move.verdict == 'mistake' else '?!'} {{{move.value}{reason}; best {move.best}, {move.best_value}}}"


def analyse(database: Database, game: Game) -> Analysis:
    """Value each move of `game`, as far as the tables go."""
    return analyse_while(as_instance("database", database, Database), as_instance("game", game, Game), lambda: None)


def analyse_while(database: Database, game: Game, check_wanted: Callable[[], object]) -> Analysis:
    """Like `analyse`. Before each move it calls `check_wanted`, which ends the work by raising."""
    if not game.moves:
        return _analyse_position(database, game)
    moves, missing = [], None
    for ply, (position, move) in enumerate(zip(game.positions(), game.moves, strict=False), 1):
        check_wanted()
        try:
            ranked = database.rank_moves(position)
        except MissingTableError as error:
            missing = missing or error
            moves.append(AnalysedMove(ply, position, move))
            continue
        best, played = ranked[0], next(entry for entry in ranked if entry.move == move)
        value = played.value
        judged: Verdict = "best" if value == best.value else "slower" if value.sign == best.value.sign else "mistake"
        ran_out = (best.value.sign, value.sign) == (1, 0) and _is_lost_with_a_fresh_count(database, played.position)
        moves.append(AnalysedMove(ply, position, move, value, best.move, best.value, judged, ran_out))
    return Analysis(game, moves, missing)


def _is_lost_with_a_fresh_count(database: Database, position: Position) -> bool:
    return position.quiet_count > 0 and database.probe(replace(position, quiet_count=0)).outcome == "loss"


def _analyse_position(database: Database, game: Game) -> Analysis:
    if game.error:  # its start is not what the record asks about
        return Analysis(game, [], None)
    try:
        return Analysis(game, [], None, value_in_both_measures(database, game.start))
    except MissingTableError as error:
        return Analysis(game, [], error)
