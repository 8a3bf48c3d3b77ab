"""Choosing the engine's move in view of the game's history, and splitting it into the protocol's words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from muehle.game.owed_capture import in_the_middle_of
from muehle.game.position import Move, Position, capturable, for_repetition, taking
from muehle.game.value import DRAW, Value
from muehle.probing.answer import RankedMove
from muehle.probing.database import Database, tables_of
from muehle.probing.ranking import valued_moves
from muehle.study.levels import Player


class Choice(NamedTuple):
    move: Move
    value: Value
    """That of the position, for the side to move."""


def choose(database: Database, player: Player, history: list[Position], minds_repetition: bool) -> Choice:
    """The player's move in the last position of `history`.

    The tables know no repetitions, but the third one draws. So with `minds_repetition`, a side that loses takes such
    a draw, and a side that wins prefers a winning move that neither makes one nor allows one in reply.
    """
    position, seen = history[-1], Counter(map(for_repetition, history))
    moves = valued_moves(tables_of(database), position)
    chosen, value = player.choose(position, history), moves[0].value

    def draws(after: Position) -> bool:
        return seen[for_repetition(after)] >= 2

    def is_safe(entry: RankedMove) -> bool:
        return not draws(entry.position) and not any(draws(reply) for _, reply in entry.position.successors())

    if minds_repetition and value.outcome == "loss":
        return next((Choice(entry.move, DRAW) for entry in moves if draws(entry.position)), Choice(chosen, value))
    if minds_repetition and value.outcome == "win":
        safe = [entry for entry in moves if entry.value.outcome == "win" and is_safe(entry)]
        if safe and chosen not in (entry.move for entry in safe):
            return Choice(safe[0].move, safe[0].value)
    return Choice(chosen, value)


def words(position: Position, move: Move) -> Iterator[tuple[Position, str]]:
    """Each word of the move, with the position in which it is due. A capture is a word of its own.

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
