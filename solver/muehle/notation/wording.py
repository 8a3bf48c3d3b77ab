"""Positions and values in a player's words."""

from muehle.game.owed_capture import OwedCapture
from muehle.game.position import SIDE_NAMES, Position, opponent
from muehle.game.value import Value
from muehle.support.messages import Message, Plural, joined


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


def verdict(position: Position, value: Value, ends_in: int | None = None) -> Message:
    """Put a position's value into words, such as "White wins in 25 plies". `ends_in` is as on an `Answer`."""
    if value.outcome == "draw":
        return Message("Draw by the move limit") if position.plies_left == 0 else Message("Draw")
    winner = SIDE_NAMES[position.turn if value.outcome == "win" else opponent(position.turn)]
    if (plies := ends_in or value.plies) is None:
        progress = ""
        if value.quiet_plies:
            progress = Message("There is {progress}", progress=_progress(position, value.quiet_plies))
        return joined(". ", [Message("{winner} wins", winner=winner), progress])
    if plies == 0:
        return Message("{winner} has won", winner=winner)
    return Plural("{winner} wins in {count} ply", "{winner} wins in {count} plies", plies, winner=winner)


def worth(position: Position, value: Value, ends_in: int | None = None) -> Message:
    """Put the value of a move in `position` into a few words, such as "win in 5" or "win, a capture within 7 moves"."""
    if ends_in or value.plies is not None or not value.quiet_plies:
        return joined("", [Value(value.outcome, ends_in or value.plies)])
    return joined(", ", [Value(value.outcome), _progress(position, value.quiet_plies)])


def _progress(position: Position, quiet_plies: int) -> Message:
    """Say what quiet plies promise: that the ply after them is not quiet, if the game lasts so long."""
    wins, has_hands = position.variant.rules.mill == "wins", position.white_in_hand or position.black_in_hand
    if has_hands:
        event = Message("a mill or a placement") if wins else Message("a capture or a placement")
    else:
        event = Message("a mill") if wins else Message("a capture")
    return Plural("{event} within {count} move", "{event} within {count} moves", quiet_plies // 2 + 1, event=event)
