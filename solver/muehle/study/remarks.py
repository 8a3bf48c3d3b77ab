"""Sentences about positions and mistakes, for the terminal and the explorer alike."""

from muehle.game.match import Match
from muehle.game.position import SIDE_NAMES, is_lost
from muehle.notation.wording import worth
from muehle.play.judging import AnalysedMove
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


def own_worth(move: AnalysedMove) -> Message:
    """Put the value of an analysed move into words."""
    return worth(move.position, move.value, move.ends_in) if move.value else Message("no table")


def best_worth(move: AnalysedMove) -> Message:
    assert move.best_value
    return worth(move.position, move.best_value, move.best_ends_in)


def is_surely_slower(move: AnalysedMove) -> bool:
    """Tell whether a move is known to win later or lose sooner, and not just to differ in its quiet plies."""
    return move.verdict == "slower" and bool(move.ends_in or move.best_ends_in)


def grade(move: AnalysedMove) -> str:
    """Put the verdict on a move into a word or two."""
    loses = move.value and move.value.outcome == "loss"
    if move.verdict == "mistake":
        return Message("mistake: the count runs out") if move.ran_out else Message("mistake")
    if move.verdict == "best":
        return Message("lost anyway") if loses and not move.had_a_choice else Message("best")
    if move.verdict == "slower" and not loses:
        return Message("slower") if is_surely_slower(move) else Message("less direct")
    return Message("less stubborn") if move.verdict else ""
