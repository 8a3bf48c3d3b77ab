"""A game in progress. Unlike the tables, it knows its history: the third repetition of a position is a draw."""

from collections import Counter
from collections.abc import Iterable

from muehle.game.position import Move, Position, for_repetition
from muehle.game.value import DRAW, Value


class Match:
    def __init__(self, start: Position, moves: Iterable[Move] = ()) -> None:
        self.positions = [start]
        self.moves: list[Move] = []
        self._times_seen = Counter([for_repetition(start)])
        for move in moves:
            self.play(move)

    @property
    def position(self) -> Position:
        return self.positions[-1]

    @property
    def is_repeated(self) -> bool:
        return self._times_seen[for_repetition(self.position)] >= 3

    @property
    def has_played_on(self) -> bool:
        """Whether a move has followed a third repetition, which shows that the players do not know that rule."""
        now = for_repetition(self.position)
        return any(times - (seen == now) >= 3 for seen, times in self._times_seen.items())

    def play(self, move: Move) -> None:
        self.positions.append(self.position.play(move))
        self.moves.append(move)
        self._times_seen[for_repetition(self.position)] += 1

    def undo(self) -> None:
        self._times_seen[for_repetition(self.positions.pop())] -= 1
        self.moves.pop()

    def result(self) -> Value | None:
        """Return the value for the side to move if the game is over, and else None."""
        return DRAW if self.is_repeated else self.position.result()
