"""The value of a position or a move under perfect play."""

from dataclasses import dataclass
from functools import total_ordering
from typing import Literal

from muehle.support.messages import Message, Plural

Outcome = Literal["win", "draw", "loss"]
_SIGN = {"win": 1, "draw": 0, "loss": -1}
_NAMES = {"win": Message("win"), "draw": Message("draw"), "loss": Message("loss")}


@total_ordering
@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Value:
    """An outcome for the side to move, and for a win or a loss how far away it is.

    A greater value is a better one: a faster win, or a slower loss. Values are compared and printed by their `plies`
    if they have those, and else by their `quiet_plies`.
    """

    outcome: Outcome
    plies: int | None = None
    """The number of plies to the end of the game. Only full tables give it."""
    quiet_plies: int | None = None
    """The number of plies before the next capture or placement, or the end of the game. Compact tables give it."""

    def __eq__(self, other: object) -> bool:
        return self._order() == other._order() if isinstance(other, Value) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._order())

    def __lt__(self, other: "Value") -> bool:
        return self._order() < other._order()

    def __str__(self) -> str:
        return str(self._message)

    @property
    def _message(self) -> Message:
        outcome = _NAMES[self.outcome]
        if self.plies is not None:
            return Message("{outcome} in {plies}", outcome=outcome, plies=self.plies)
        if self.quiet_plies:
            return Plural(
                "{outcome}, {count} quiet ply", "{outcome}, {count} quiet plies", self.quiet_plies, outcome=outcome
            )
        return outcome

    def __repr__(self) -> str:
        quiet = f", quiet_plies={self.quiet_plies}" if self.plies is None and self.quiet_plies is not None else ""
        return f"Value(outcome={self.outcome!r}, plies={self.plies}{quiet})"

    @property
    def sign(self) -> int:
        """The outcome as a number: 1 for a win, 0 for a draw and -1 for a loss."""
        return _SIGN[self.outcome]

    def one_ply_earlier(self, quiet: bool = True) -> "Value":
        """Return the value of a move that leads to a position of this value, for the side that makes it.

        A `quiet` move is a slide or flight that takes nothing. Any other starts the count of quiet plies afresh.
        """
        if self.outcome == "draw":
            return self
        plies = None if self.plies is None else self.plies + 1
        quiet_plies = None if self.quiet_plies is None else self.quiet_plies + 1 if quiet else 0
        return Value("loss" if self.outcome == "win" else "win", plies, quiet_plies)

    def within(self, plies_left: int | None) -> "Value":
        """Return the value that is left if `plies_left` more quiet plies draw the game. None stands for no limit."""
        return self if plies_left is None or (self.quiet_plies or 0) < plies_left else DRAW

    def _order(self) -> tuple[int, int, bool]:
        sign, distance = _SIGN[self.outcome], self.quiet_plies if self.plies is None else self.plies
        return sign, -sign * (distance or 0), self.plies is None


DRAW = Value("draw")
LOST = Value("loss", 0)
