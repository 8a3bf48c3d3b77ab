"""Playing written moves for as long as they are legal, and naming the one that is not as its record does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from muehle.game.owed_capture import in_the_middle_of
from muehle.game.position import SIDE_NAMES, Move, Position, taking
from muehle.notation.forms import PointNumbers
from muehle.notation.moves import MissingCaptureError, parse_move
from muehle.support.errors import InputError, at_line, quoted
from muehle.support.messages import Message


class Written(NamedTuple):
    """A move as its record has it."""

    text: str
    line: int = 0
    """0 where there are no lines to speak of."""
    variations: tuple[str, ...] = ()
    """The text in each pair of brackets behind it: other moves in its place."""


class Counting(NamedTuple):
    """How a record numbers its moves."""

    first: int = 1
    plies_per_number: int = 2
    skipped: int = 0
    """1 if the first number lacks White's move."""

    def number(self, ply: int) -> int:
        """The number of the move that has `ply` moves before it."""
        return self.first + (ply + self.skipped) // self.plies_per_number


@dataclass
class Replay:
    moves: list[Move]
    """The legal ones, each with its capture."""
    end: Position
    """After those, and after one more that owes its capture, if the moves end so."""
    words_read: int = 0
    """How many of the written moves were legal."""
    error: InputError | None = None
    """What is wrong with the next one."""
    unfinished: InputError | None = None
    """If the last move closes a mill and names no stone: the error, for those who need whole moves."""


def replay(
    start: Position, written: Iterable[Written], counting: Counting | None = None, numbers: PointNumbers | None = None
) -> Replay:
    """Play the moves from `start`. Those that begin with a digit are in the point `numbers`, if any are given."""
    counting = counting or Counting(skipped=start.turn == "black")
    played = Replay([], start)
    begun: Move | None = None  # a move whose capture is still to come, as the next word
    for word in written:
        position, number, text = played.end, counting.number(len(played.moves)), word.text
        try:
            text = numbers.spell(position, text) if numbers and text[0].isdigit() else text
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
