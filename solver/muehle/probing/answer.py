"""What a query answers."""

from dataclasses import dataclass
from typing import Any

from muehle.game.position import Move, Position
from muehle.game.value import Value


@dataclass(frozen=True, slots=True)
class RankedMove:
    """A legal move, its value for the side that makes it (counting the move itself), and the position after it."""

    move: Move
    value: Value
    position: Position

    def to_json(self) -> dict[str, Any]:
        return {"move": str(self.move), **value_json(self.value), "position": str(self.position)}


@dataclass(frozen=True, slots=True)
class Answer:
    position: Position
    value: Value
    moves: list[RankedMove]
    """Best first."""
    line: list[Move]
    """Perfect play to the end of the game. A draw has none."""
    line_complete: bool
    """False where a missing table cut the line short."""

    @property
    def best(self) -> Move | None:
        return self.moves[0].move if self.moves else None

    def to_json(self) -> dict[str, Any]:
        """The object that `muehle query --json` prints."""
        return position_json(self.position, self.value) | {
            "best": self.best and str(self.best),
            "moves": [move.to_json() for move in self.moves],
            "line": [str(move) for move in self.line],
            "line_complete": self.line_complete,
        }


def value_json(value: Value) -> dict[str, Any]:
    return {"value": value.outcome, "plies": value.plies}


def position_json(position: Position, value: Value) -> dict[str, Any]:
    return {"variant": position.variant.name, "position": str(position), "turn": position.turn, **value_json(value)}


def verdict(position: Position, value: Value) -> str:
    """The value in words, such as "White wins in 25 plies"."""
    if value.outcome == "draw":
        return "Draw"
    winner = "White" if (position.turn == "white") == (value.outcome == "win") else "Black"
    if value.plies == 0:
        return f"{winner} has won"
    return f"{winner} wins in {value.plies} {'ply' if value.plies == 1 else 'plies'}"
