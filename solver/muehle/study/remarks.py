"""Sentences about positions and mistakes, for the terminal and the explorer alike."""

from muehle.game.match import Match
from muehle.game.position import SIDE_NAMES, is_lost
from muehle.play.judging import AnalysedMove
from muehle.play.lines import gains_running_mill
from muehle.support.messages import Message


def why_over(match: Match) -> Message:
    """Say why a finished game is over."""
    position = match.position
    side, (mover, other, in_hand, _) = SIDE_NAMES[position.turn], position.sides
    if position.plies_left == 0:
        return Message("{count} plies have passed without a capture or a placement.", count=position.quiet_count)
    if mover.bit_count() + in_hand < 3:
        return Message("{side} has fewer than three stones.", side=side)
    if is_lost(position.variant, position.sides):
        return Message("Three in a line win at once.")
    if not position.result():
        return Message("This position has occurred for the third time.")
    if mover | other == position.variant.board.everywhere:
        return Message("The board is full.")
    return Message("{side} cannot move.", side=side)


def warning(mistake: AnalysedMove) -> Message:
    """Say what a mistake costs, without giving the right move away."""
    assert mistake.value
    assert mistake.best_value
    if mistake.ran_out:
        return Message("{move} throws away the win. It is too slow for the move limit.", move=mistake.move)
    if mistake.value.outcome == "draw":
        return Message("{move} throws away the win. It only draws.", move=mistake.move)
    if mistake.best_value.outcome == "win":
        return Message("{move} throws away the win. It even loses.", move=mistake.move)
    return Message("{move} throws away the draw. It loses.", move=mistake.move)


def on_running_mill(mistake: AnalysedMove) -> str:
    """Return a sentence if a mistake is punished by a running mill, and else an empty string."""
    is_loss = mistake.value and mistake.value.outcome == "loss"
    if is_loss and gains_running_mill(mistake.position, (mistake.move, *mistake.refutation)):
        return Message("That gives {side} a running mill.", side=SIDE_NAMES[mistake.position.play(mistake.move).turn])
    return ""
