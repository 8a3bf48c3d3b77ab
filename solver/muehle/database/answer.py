"""The answer to a query, and how it is put into JSON and into words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from muehle.game.owed_capture import OwedCapture
from muehle.game.position import SIDE_NAMES, Move, Position, is_quiet
from muehle.game.value import Value
from muehle.support.messages import Message, Plural, joined


@dataclass(frozen=True, slots=True)
class RankedMove:
    """A legal move, its value for the side that makes it (counting the move itself), and the position after it."""

    move: Move
    value: Value
    position: Position
    trap: float | None = field(default=None, repr=False)
    """The trap figure of a drawing move, if it was asked for: the chance that a plausible opponent soon goes wrong."""

    def to_json(self) -> dict[str, Any]:
        trap = {} if self.trap is None else {"trap": round(self.trap, 4)}
        return {"move": str(self.move), **value_json(self.value), "position": str(self.position), **trap}


@dataclass(frozen=True, slots=True)
class Answer:
    position: Position
    value: Value
    moves: list[RankedMove]
    """The legal moves, best first."""
    line: list[Move]
    """The main line: perfect play to the end of the game. A draw has none."""
    line_complete: bool
    """Whether the main line is complete. It is not if a missing table cut it short, or if it was not asked for."""

    @property
    def best(self) -> Move | None:
        return self.moves[0].move if self.moves else None

    @property
    def longest_quiet_run(self) -> int:
        """The most quiet plies in a row that the win takes, by its value or along the main line. A draw has 0."""
        longest, run, position = self.value.quiet_plies or 0, 0, self.position
        for move in self.line:
            before, position = position, position.play(move)
            run = run + 1 if is_quiet(position.variant, before.sides, position.sides) else 0
            longest = max(longest, run)
        return longest

    def to_json(self) -> dict[str, Any]:
        """Return the object that `muehle query --json` prints."""
        return position_json(self.position, self.value) | {
            "best": self.best and str(self.best),
            "moves": [move.to_json() for move in self.moves],
            "line": [str(move) for move in self.line],
            "line_complete": self.line_complete,
        }


def best_first(moves: Iterable[RankedMove]) -> list[RankedMove]:
    """Rank moves anew once they have been given traps or other values. Equal ones keep their order."""
    return sorted(moves, key=lambda move: (move.value, move.trap or 0), reverse=True)


def value_json(value: Value | None) -> dict[str, Any]:
    """Return the JSON fields of a value. They are all null if the value is not known."""
    if value is None:
        return {"value": None, "plies": None, "quiet_plies": None}
    return {"value": value.outcome, "plies": value.plies, "quiet_plies": value.quiet_plies}


def position_json(position: Position, value: Value) -> dict[str, Any]:
    return {"variant": position.variant.name, "position": str(position), "turn": position.turn, **value_json(value)}


def notices_json(notices: Sequence[str]) -> dict[str, Any]:
    """Return the JSON field for the notices that came up in reading the input, or no field if there are none."""
    return {"notices": list(map(str, notices))} if notices else {}


def facts_of(position: Position) -> Message:
    """Say what a position's diagram does not show: whose turn it is, the stones in hand and the quiet plies so far."""
    side = SIDE_NAMES[position.turn]
    if isinstance(position, OwedCapture):
        turn = Message("{side} has closed a mill, and is to capture.", side=side)
    else:
        turn = Message("{side} to move.", side=side)
    return joined(" ", [turn, *counts_of(position)])


def counts_of(position: Position) -> list[Message]:
    """Return sentences on the stones in hand and on the quiet plies so far, where those matter."""
    white, black, counts = position.white_in_hand, position.black_in_hand, []
    if white or black:
        counts.append(Message("In hand: White {white}, Black {black}.", white=white, black=black))
    if limit := position.variant.rules.move_limit:
        counts.append(
            Message("Quiet plies so far: {quiet_count} of {limit}.", quiet_count=position.quiet_count, limit=limit)
        )
    return counts


def verdict(position: Position, value: Value) -> str:
    """Put a position's value into words, such as "White wins in 25 plies"."""
    if value.outcome == "draw":
        return Message("Draw by the move limit") if position.plies_left == 0 else Message("Draw")
    winner = SIDE_NAMES["white" if (position.turn == "white") == (value.outcome == "win") else "black"]
    if value.plies is None:
        return joined(". ", [Message("{winner} wins", winner=winner), _progress(position, value.quiet_plies or 0)])
    if value.plies == 0:
        return Message("{winner} has won", winner=winner)
    return Plural("{winner} wins in {count} ply", "{winner} wins in {count} plies", value.plies, winner=winner)


def _progress(position: Position, quiet_plies: int) -> str:
    """Say what the quiet plies of a value promise: that the ply after them is not quiet, if the game lasts so long."""
    rules, hands = position.variant.rules, position.sides[2:]
    if not rules.may_slide(hands[0]):
        return ""
    when = Message("within {plies} plies", plies=quiet_plies + 1) if quiet_plies else Message("with this move")
    if rules.mill == "wins":
        return (
            Message("The next mill or placement comes {when}", when=when)
            if any(hands)
            else Message("The next mill comes {when}", when=when)
        )
    if any(hands):
        return Message("The next capture or placement comes {when}", when=when)
    return Message("The next capture comes {when}", when=when)
