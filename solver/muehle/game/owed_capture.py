"""A position in the middle of a turn. Other programs treat a capture as a move of its own, and can stop before it."""

from dataclasses import replace

from muehle.game.board import members
from muehle.game.position import Move, Position, capturable
from muehle.support.errors import InputError, quoted


class OwedCapture(Position):
    """The side to move has just closed a mill, and has yet to take a stone.

    Its legal moves are the captures alone: each is a `Move` with an empty `target`, printed like xd2. No table holds
    such a position, so its value is that of its best capture.
    """

    __slots__ = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        mover, other, *_ = self.sides
        if not self.variant.board.in_mills(mover):
            raise InputError(f"a capture is still owed, but {self.turn.title()} has no mill.")
        if not capturable(self.variant, other):
            raise InputError(f"a capture is still owed, but there is no stone that {self.turn.title()} may take.")

    def __str__(self) -> str:
        return f"{super().__str__()}:X"

    def legal_moves(self) -> list[Move]:
        return [move for move, _ in self.successors()]

    def successors(self) -> list[tuple[Move, Position]]:
        mover, other, in_hand, other_in_hand = self.sides
        return [
            (
                Move(target="", capture=self.variant.board.points[victim]),
                self._after((other ^ 1 << victim, mover, other_in_hand, in_hand)),
            )
            for victim in members(capturable(self.variant, other))
        ]

    def play(self, move: Move | str) -> Position:
        for capture, after in self.successors():
            if str(capture) == str(move):
                return after
        raise InputError(f"{quoted(move)} is not legal in {self}.")

    def result(self) -> None:
        """The game goes on until the stone is taken."""


def owing(position: Position) -> OwedCapture:
    """The same stones and side to move, with a capture owed."""
    hands = position.white_in_hand, position.black_in_hand
    return OwedCapture(position.variant, position.white, position.black, *hands, position.turn)


def before_capture(position: Position, move: Move) -> OwedCapture:
    """Where a `move` that captures stands when its mill is closed, and its victim is still on the board."""
    after = position.play(move)
    if position.turn == "white":
        return owing(replace(after, black=position.black, turn="white"))
    return owing(replace(after, white=position.white, turn="black"))


def between_turns(position: Position) -> Position:
    """`position`, or if it owes a capture, one after that. Either way it needs the same tables."""
    return position.successors()[0][1] if isinstance(position, OwedCapture) else position
