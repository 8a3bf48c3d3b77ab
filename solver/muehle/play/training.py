"""A game between a person and the program, whatever shows it: a terminal, a page or a script."""

from dataclasses import dataclass
from typing import Literal

from muehle.database.database import Database, as_database
from muehle.game.match import Match
from muehle.game.position import COLOURS, Colour, Move, Position
from muehle.notation.games import Game, as_game
from muehle.notation.move_text import parse_move
from muehle.notation.pgn import result_of
from muehle.play.drills import GOALS, Goal
from muehle.play.judging import AnalysedMove, judge
from muehle.play.levels import player_at
from muehle.support.arguments import as_choice
from muehle.support.errors import InputError
from muehle.support.language import localised

MOVES_TO_HOLD = 15
"""How many moves a drill in holding a draw lasts. It would be no drill if a draw could be agreed sooner."""


@dataclass(frozen=True)
class Ending:
    result: str
    """The result as PGN writes it: 1-0, 0-1 or 1/2-1/2."""
    reason: Literal["rules", "repetition", "resignation", "agreement"]


class TrainingGame:
    """A game against the program, from a position or from the end of a starting line.

    You play `colour`, by default the side to move. The opponent is `player_at(database, level, seed)`. With a `goal`,
    the game is a drill.
    """

    def __init__(
        self,
        database: Database,
        start: Game | Position | str | None = None,
        *,
        colour: Colour | None = None,
        level: int | None = None,
        seed: int | None = None,
        goal: Goal | None = None,
    ) -> None:
        line = as_game(as_database(database).variant, start)
        self._database, self._match, self._given_plies = database, Match(line.start, line.moves), len(line.moves)
        self.colour: Colour = self.position.turn if colour is None else as_choice("colour", colour, COLOURS)
        self.goal: Goal | None = None if goal is None else as_choice("goal", goal, GOALS)
        self._opponent, self._level = player_at(database, level, seed), level
        self._declared: Ending | None = None

    @property
    def position(self) -> Position:
        return self._match.position

    @property
    def ending(self) -> Ending | None:
        """How the game has ended, or None while it goes on."""
        if self.position.result():
            return Ending(result_of(self.position), "rules")
        return Ending("1/2-1/2", "repetition") if self._match.is_repeated else self._declared

    @property
    def reached_goal(self) -> bool | None:
        """Whether the drill was passed. It is None before the end, and in a game that is no drill."""
        if not (self.goal and (ending := self.ending)):
            return None
        has_won = ending.result == ("1-0" if self.colour == "white" else "0-1")
        return has_won or (self.goal == "draw" and ending.result == "1/2-1/2")

    @property
    def moves_to_hold(self) -> int:
        """How many more moves a drill in holding the draw asks for."""
        return max(0, MOVES_TO_HOLD - self._own_moves()) if self.goal == "draw" else 0

    @property
    def game(self) -> Game:
        """The record of the game so far, including the starting line."""
        opponent = "muehle" if self._level is None else localised("muehle level {level}", level=self._level)
        tags = {side.title(): localised("You") if side == self.colour else opponent for side in COLOURS}
        result = {"Result": self.ending.result} if self.ending else {}
        return Game(self._match.positions[0], tuple(self._match.moves), tags | result)

    def judge(self, move: Move | str) -> AnalysedMove:
        """Judge a move of yours before it is played, as a coach would. A third repetition gives a win away."""
        history = self._match.positions
        return judge(self._database, self.position, self._own_move(move), len(history), history)

    def play(self, move: Move | str) -> None:
        """Make your move."""
        self._match.play(self._own_move(move))

    def reply(self) -> Move | None:
        """Let the opponent move, and return its move. Return None if it is your turn or the game is over."""
        if self.ending or self.position.turn == self.colour:
            return None
        self._match.play(move := self._opponent.choose(self.position, self._match.positions))
        return move

    def take_back(self) -> None:
        """Undo a resignation or an agreed draw, or else your last move and any reply to it."""
        if self._declared:
            self._declared = None
            return
        if not self._own_moves():
            raise InputError("you have made no move to take back.")
        self._match.undo()
        while self.position.turn != self.colour:
            self._match.undo()

    def resign(self) -> None:
        self._require_running()
        self._declared = Ending("0-1" if self.colour == "white" else "1-0", "resignation")

    def offer_draw(self) -> bool:
        """Offer a draw, and return whether the opponent agrees.

        It agrees unless it is winning, or there are still `moves_to_hold`.
        """
        self._require_running()
        losing = "loss" if self.position.turn == self.colour else "win"
        if self.moves_to_hold or self._database.probe(self.position).outcome == losing:
            return False
        self._declared = Ending("1/2-1/2", "agreement")
        return True

    def _own_moves(self) -> int:
        return sum(position.turn == self.colour for position in self._match.positions[self._given_plies : -1])

    def _own_move(self, move: Move | str) -> Move:
        self._require_running()
        if self.position.turn != self.colour:
            raise InputError("it is not your turn.")
        return parse_move(self.position, str(move) if isinstance(move, Move) else move)

    def _require_running(self) -> None:
        if self.ending:
            raise InputError("the game is over.")
