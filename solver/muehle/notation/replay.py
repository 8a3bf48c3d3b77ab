"""Playing written moves for as long as they are legal, and naming the one that is not as its record does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from muehle.game.owed_capture import in_the_middle_of
from muehle.game.position import SIDE_NAMES, Move, Position, taking
from muehle.notation.forms import PointNumbers
from muehle.notation.move_text import MissingCaptureError, parse_move
from muehle.support.errors import InputError, at_line, quoted
from muehle.support.messages import Message


class Written(NamedTuple):
    """A move as its record has it."""

    text: str
    line: int = 0
    """The number of the line that the move stands on, or 0 if lines are not counted."""
    variations: tuple[str, ...] = ()
    """The text in each pair of brackets behind the move, which gives other moves in its place."""
    in_capitals: bool = False


class Counting(NamedTuple):
    """How a record numbers its moves."""

    first: int = 1
    plies_per_number: int = 2
    skipped: int = 0
    """The plies that the first number lacks: 1 if it has no move of White's, and else 0."""

    def number(self, ply: int) -> int:
        """Return the number of the move that has `ply` moves before it."""
        return self.first + (ply + self.skipped) // self.plies_per_number


@dataclass
class Replay:
    """The outcome of playing written moves: how far they were legal, and what was wrong there."""

    moves: list[Move]
    """The legal moves that were played, each with its captures."""
    end: Position
    """The position after the legal moves. If the last written move lacks its capture, this is an `OwedCapture`."""
    words_read: int = 0
    """How many of the written moves were legal."""
    error: InputError | None = None
    """The error in the first written move that was not legal, if there is one."""
    unfinished: InputError | None = None
    """The error for callers that need whole moves, if the last move closes a mill and names no stone to take."""


def replay(
    start: Position, written: Iterable[Written], counting: Counting | None = None, numbers: PointNumbers | None = None
) -> Replay:
    """Play written moves from `start` for as long as they are legal.

    The moves are translated by `numbers`, if that is given.
    """
    counting = counting or Counting(skipped=start.turn == "black")
    played = Replay([], start)
    begun: Move | None = None  # a move whose capture is still to come, as the next word
    for word in written:
        position, number, text = played.end, counting.number(len(played.moves)), word.text
        try:
            text = numbers.spell(position, text) if numbers else text
            move = parse_move(position, text)
        except MissingCaptureError as error:
            begun, played.unfinished = _continued(begun, error.begun), _about(position, number, word, error)
            played.end = in_the_middle_of(position, error.begun)
        except InputError as error:
            lacks_capture = begun and not text.startswith("x")  # then the move before is at fault
            played.error = played.unfinished if lacks_capture else _about(position, number, word, error)
            break
        else:
            played.moves.append(_continued(begun, move))
            played.end, played.unfinished, begun = position.play(move), None, None
        played.words_read += 1
    return played


def _continued(begun: Move | None, more: Move) -> Move:
    return taking(begun, begun.captures + more.captures) if begun else more


def _about(position: Position, number: int, word: Written, error: InputError) -> InputError:
    side, move = SIDE_NAMES[position.turn], quoted(word.text)[1:-1]
    return InputError(
        at_line(
            word.line,
            Message("{side}'s move {number} ({move}): {error}", side=side, number=number, move=move, error=error),
        )
    )
