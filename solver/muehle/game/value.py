"""The value of a position or a move under perfect play."""

from dataclasses import dataclass
from functools import total_ordering
from typing import Literal

Outcome = Literal["win", "draw", "loss"]
_SIGN = {"win": 1, "draw": 0, "loss": -1}


@total_ordering
@dataclass(frozen=True, slots=True)
class Value:
    """An outcome for the side to move, and the plies to the end of the game (None for a draw).

    A greater value is a better one: a faster win, or a slower loss.
    """

    outcome: Outcome
    plies: int | None = None

    def __lt__(self, other: "Value") -> bool:
        return self._order() < other._order()

    def __str__(self) -> str:
        return self.outcome if self.plies is None else f"{self.outcome} in {self.plies}"

    @property
    def sign(self) -> int:
        """1 for a win, 0 for a draw, -1 for a loss."""
        return _SIGN[self.outcome]

    def one_ply_earlier(self) -> "Value":
        """The value of a move that leads to a position of this value, for the side that makes it."""
        if self.plies is None:
            return self
        return Value("loss" if self.outcome == "win" else "win", self.plies + 1)

    def _order(self) -> tuple[int, int]:
        return self.sign, -self.sign * (self.plies or 0)


DRAW = Value("draw")
LOST = Value("loss", 0)
