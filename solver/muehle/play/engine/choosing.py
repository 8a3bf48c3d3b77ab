"""Choosing the engine's move in view of the game's history, and splitting it into the protocol's words."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from muehle.database.database import Database
from muehle.game.owed_capture import in_the_middle_of
from muehle.game.position import Move, Position, capturable, taking
from muehle.game.value import DRAW, Value
from muehle.notation.move_text import MissingCaptureError, parse_move
from muehle.play.levels import Player
from muehle.play.player import PerfectPlayer
from muehle.play.repetitions import drawn_by_repetition
from muehle.search.foresight import foresee
from muehle.support.errors import MissingTableError


class Choice(NamedTuple):
    move: Move
    value: Value
    """The value of the position in which the move is chosen, for the side to move."""


def choose(
    database: Database, player: Player, history: list[Position], among: list[Move] | None, seconds: float | None
) -> Choice:
    """Let the player choose a move in the last position of `history`, and find the value to report with it.

    For the perfect player that is the value of the chosen move, or a draw if a repetition saves a lost game.
    """
    chosen, moves = (
        player.choose(history[-1], history, among=among, seconds=seconds),
        database.moves_by_outcome(history[-1]),
    )
    if not isinstance(player, PerfectPlayer):
        return Choice(chosen, max(entry.value for entry in moves))
    value = next(entry.value for entry in moves if entry.move == chosen)
    return Choice(chosen, DRAW if value.outcome == "loss" and chosen in drawn_by_repetition(history, moves) else value)


def first_word(position: Position, move: Move) -> str:
    return next(spoken_parts(position, move))[1]


def moves_named(position: Position, words: list[str]) -> list[Move]:
    """List the legal moves that the `words` name or begin, and raise if a word is neither."""
    moves = []
    for word in words:
        try:
            moves.append(parse_move(position, word))
        except MissingCaptureError as error:
            moves += error.choices
    return moves


def warm_up(database: Database) -> None:
    """Load, and if need be compile, all that choosing a move needs, so that the first move is as quick as any."""
    from muehle.arrays.moves import legal_moves  # it imports Numba

    start = Position.start(database.variant)
    legal_moves(database.variant, *start.sides)
    foresee(start, 1)
    with suppress(MissingTableError):
        database.with_traps(database.moves_by_outcome(start), at_once=True)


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
