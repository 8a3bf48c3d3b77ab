"""Choosing the engine's move in view of the game's history, and splitting it into the protocol's words."""

from collections.abc import Iterator
from typing import NamedTuple

from muehle.database.database import Database, valued_moves
from muehle.game.owed_capture import in_the_middle_of
from muehle.game.position import Move, Position, capturable, taking
from muehle.game.value import DRAW, Value
from muehle.play.levels import Player
from muehle.play.repetitions import drawn_by_repetition


class Choice(NamedTuple):
    move: Move
    value: Value
    """The value of the position in which the move is chosen, for the side to move."""


def choose(database: Database, player: Player, history: list[Position], is_perfect: bool) -> Choice:
    """Let the player choose a move in the last position of `history`, and find the value to report with it.

    For the perfect player that is the value of the chosen move, or a draw if a repetition saves a lost game.
    """
    moves, chosen = valued_moves(database, history[-1]), player.choose(history[-1], history)
    if not is_perfect:
        return Choice(chosen, moves[0].value)
    is_saved = moves[0].value.outcome == "loss" and chosen in drawn_by_repetition(history, moves)
    return Choice(chosen, DRAW if is_saved else next(entry.value for entry in moves if entry.move == chosen))


def spoken_parts(position: Position, move: Move) -> Iterator[tuple[Position, str]]:
    """Yield each protocol word of a move, with the position in which it is due. A capture is a word of its own.

    The protocol has no word for declining a capture. So where captures are optional, a move is one word.
    """
    if position.variant.rules.capture == "optional":
        yield position, str(move)
        return
    begun = taking(move, ())
    if move.target:
        yield position, str(begun)
    # Of two stones, one may be safe until the other has been taken.
    exposed = position.variant.board.names(capturable(position.variant, position.sides[1]))
    for victim in sorted(move.captures, key=lambda point: point not in exposed):
        yield in_the_middle_of(position, begun) if str(begun) else position, f"x{victim}"
        begun = taking(begun, (*begun.captures, victim))
