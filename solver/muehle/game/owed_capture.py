"""A position in the middle of a turn. Other programs treat a capture as a move of its own, and can stop before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from muehle.game.position import SIDE_NAMES, Move, Position, RawMove, capturable, mills_through, takings
from muehle.support.errors import InputError, quoted


@dataclass(frozen=True, repr=False)
class OwedCapture(Position):
    """A position whose mover has just closed a mill, and has yet to take a stone (after a double mill, two).

    Its legal moves are the captures alone: each is a `Move` with an empty `target`, printed like xd2. No table holds
    such a position, so its value is that of its best capture.
    """

    stones_owed: int = 1

    _FEWEST_OF_THE_OTHER_SIDE: ClassVar[int] = 2  # between the two captures of a double mill

    def __post_init__(self) -> None:
        super().__post_init__()
        mover, other, _, other_in_hand = self.sides
        takes_two = self.variant.rules.double_mill == "two"
        if self.stones_owed not in ((1, 2) if takes_two else (1,)):
            if self.stones_owed == 2:
                raise InputError(
                    "a double capture is owed, but in {variant} a move takes only one stone.", variant=self.variant.name
                )
            raise InputError("{stones_owed} captures cannot be owed.", stones_owed=quoted(self.stones_owed))
        if other.bit_count() + other_in_hand < 3 and not (takes_two and self.stones_owed == 1):
            raise InputError("a capture is still owed, but the other side has fewer than three stones already.")
        if not self.variant.board.in_mills(mover):
            raise InputError("a capture is still owed, but {side} has no mill.", side=SIDE_NAMES[self.turn])
        if not capturable(self.variant, other):
            raise InputError(
                "a capture is still owed, but there is no stone that {side} may take.", side=SIDE_NAMES[self.turn]
            )
        object.__setattr__(self, "quiet_count", 0)  # the capture starts the count afresh

    def __str__(self) -> str:
        return f"{super().__str__()}:X{self.stones_owed if self.stones_owed > 1 else ''}"

    def _raw_moves(self) -> Iterator[RawMove]:
        mover, other, in_hand, other_in_hand = self.sides
        for taken in takings(self.variant, other, self.stones_owed):
            yield -1, -1, taken, (other ^ taken, mover, other_in_hand, in_hand)

    def result(self) -> None:
        """Return None, because the game goes on until the stone is taken."""


def owing(position: Position, stones: int = 1) -> OwedCapture:
    """Return a position with the same stones and side to move, in which that side has yet to take `stones` stones."""
    hands = position.white_in_hand, position.black_in_hand
    return OwedCapture(position.variant, position.white, position.black, *hands, position.turn, 0, stones)


def completions(position: Position, begun: Move) -> list[Move]:
    """List the legal moves that complete the move `begun` with further captures. It may have a first one already."""
    if not set(begun.captures) <= set(position.variant.board.names(capturable(position.variant, position.sides[1]))):
        return []
    alike = (move for move in position.legal_moves() if (move.source, move.target) == (begun.source, begun.target))
    return [move for move in alike if set(begun.captures) < set(move.captures)]


def in_the_middle_of(position: Position, begun: Move) -> OwedCapture:
    """Return the position partway through the move `begun`: its mill is closed, and a capture is still owed.

    The move must be one that has `completions`.
    """
    variant, board = position.variant, position.variant.board
    mover, other, in_hand, other_in_hand = position.sides
    if isinstance(position, OwedCapture):
        owed = position.stones_owed
    else:
        mover ^= board.bitboard(filter(None, (begun.source, begun.target)))
        in_hand -= not begun.source
        mills = mills_through(variant, mover, board.points.index(begun.target))
        owed = min(mills, 2) if variant.rules.double_mill == "two" else 1
    other, owed = other ^ board.bitboard(begun.captures), owed - len(begun.captures)
    if position.turn == "white":
        return OwedCapture(variant, mover, other, in_hand, other_in_hand, "white", 0, owed)
    return OwedCapture(variant, other, mover, other_in_hand, in_hand, "black", 0, owed)


def between_turns(position: Position) -> Position:
    """Return `position` itself or, if it owes a capture, a position after the fewest captures that it allows.

    The result needs the same tables as `position` does.
    """
    return position.successors()[0][1] if isinstance(position, OwedCapture) else position
