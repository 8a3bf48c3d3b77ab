"""Valuing every move of a game."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from muehle.database.answer import notices_json, value_json
from muehle.database.database import Database, as_database
from muehle.game.match import Match
from muehle.game.position import Position
from muehle.game.value import Value
from muehle.notation.games import Game
from muehle.notation.pgn import numbered, result_of_game, write_pgn
from muehle.notation.wording import verdict
from muehle.play.judging import AnalysedMove, judge
from muehle.study.remarks import best_worth, is_surely_slower, own_worth
from muehle.support.arguments import as_instance
from muehle.support.errors import MissingTableError
from muehle.support.language import localised, translate


@dataclass(frozen=True)
class Analysis:
    game: Game
    moves: list[AnalysedMove]
    missing: MissingTableError | None
    """The error that left the first unvalued move without a value. Its command solves what later moves need too."""
    value: Value | None = None
    """The value of the position, if the game has no moves."""

    @property
    def mistakes(self) -> list[AnalysedMove]:
        return [move for move in self.moves if move.verdict == "mistake"]

    @property
    def first_mistake(self) -> AnalysedMove | None:
        return next(iter(self.mistakes), None)

    @property
    def decisive_mistake(self) -> AnalysedMove | None:
        """The mistake that decided the game. That is the last one, since the outcome never changed after it.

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
        """Return the object that `muehle analyse --json` prints."""
        game = self.game
        return {
            "variant": game.start.variant.name,
            "position": str(game.start),
            **({} if game.moves else {"turn": game.start.turn, **value_json(self.value)}),
            "first_mistake": self.first_mistake and self.first_mistake.ply,
            "decisive_mistake": self.decisive_mistake and self.decisive_mistake.ply,
            "unvalued_plies": self.unvalued_plies,
            "moves": [move.to_json() for move in self.moves],
            **notices_json(game.notices),
            **(game.error.to_json() if game.error else {}),
        }

    def to_pgn(self) -> str:
        """Return the game as PGN, with each move's value as a comment, ? after a mistake and ?! after a slower move.

        A mistake's refutation is a variation.
        """
        if self.value:
            return write_pgn(
                replace(self.game, tags=self.game.tags | {"Value": translate(verdict(self.game.start, self.value))})
            )
        return write_pgn(self.game, [_note(self.game.start, move) for move in self.moves])


def _note(start: Position, move: AnalysedMove) -> str:
    if move.verdict in (None, "best"):
        return f" {{{translate(own_worth(move))}}}" if move.value else ""
    value = localised("{value}, as the count runs out", value=move.value) if move.ran_out else own_worth(move)
    remarks = [translate(value), localised("best {move}, {value}", move=move.best, value=best_worth(move))]
    if move.verdict == "slower":
        return f"{'?!' if is_surely_slower(move) else ''} {{{'; '.join(remarks)}}}"
    if others := move.held[1:]:
        remarks.append(localised("also {moves}", moves=" ".join(map(str, others))))
    line = numbered(start, map(str, (move.move, *move.refutation)), after=move.ply - 1)
    comment = ". ".join(filter(None, ["; ".join(remarks), " ".join(map(translate, move.why))]))
    return f"? {{{comment}}}" + (f" ({line})" if move.refutation else "")


def analyse(database: Database, game: Game) -> Analysis:
    """Value each move of `game`, as far as the tables go."""
    database, game = as_database(database), as_instance("game", game, Game)
    if not game.moves:
        return _analyse_position(database, game)
    moves, missing = [], None
    for move, error in reviewed(database, game):
        moves.append(move)
        missing = missing or error
    return Analysis(game, moves, missing)


def reviewed(
    database: Database, game: Game, skipped: int = 0
) -> Iterator[tuple[AnalysedMove, MissingTableError | None]]:
    """Judge each move after the first `skipped` ones. A move that lacks a table comes with the error that says so.

    A third repetition ends the game in a draw, unless the players have played on after one.
    """
    match = Match(game.start, game.moves)
    counts_repetitions = not match.has_played_on
    for index in range(skipped, len(game.moves)):
        position, move = match.positions[index], match.moves[index]
        try:
            yield (
                judge(database, position, move, index + 1, match.positions[: index + 1] if counts_repetitions else ()),
                None,
            )
        except MissingTableError as error:
            yield AnalysedMove(index + 1, position, move), error


def _analyse_position(database: Database, game: Game) -> Analysis:
    if game.error:  # the record has moves, none of which could be played, so it does not ask about its start
        return Analysis(game, [], None)
    try:
        return Analysis(game, [], None, database.value_in_both_measures(game.start))
    except MissingTableError as error:
        return Analysis(game, [], error)
