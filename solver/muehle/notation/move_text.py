"""Reading moves, and saying why one is not legal."""

import re
from collections.abc import Iterable

from muehle.game.owed_capture import OwedCapture, completions
from muehle.game.position import PASS, SIDE_NAMES, Move, Position, capturable, taking
from muehle.game.variant import Variant
from muehle.notation.foreign import digit_first, respelt
from muehle.notation.points import unknown_point
from muehle.support.arguments import as_instance
from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message

_MOVE = re.compile(r"(?:(?:([a-wyz][0-9])(?:-+>?)?)?([a-wyz][0-9]))?((?:/?x[a-z][0-9])*)")


class MissingCaptureError(InputError):
    """A move closes a mill, but names too few stones to take.

    `begun` is the move as far as it was given, and `choices` are the legal moves that complete it.
    """

    def __init__(self, message: str, choices: list[Move] | None = None, begun: Move = PASS) -> None:
        super().__init__(message)
        self.choices, self.begun = choices or [], begun


def parse_move(position: Position, text: str) -> Move:
    """Read the legal move that `text` gives in `position`. Case, spaces and typographic dashes do not matter."""
    position, text = as_instance("position", position, Position), as_instance("a move", text, str)
    move, legal = _as_written(position.variant, text), position.legal_moves()
    if move in legal:
        return move
    if position.plies_left == 0:
        raise InputError(
            "the game is already over: {quiet_count} quiet plies have drawn it.", quiet_count=position.quiet_count
        )
    if not legal:
        raise InputError("the game is already over.")
    if move.target and isinstance(position, OwedCapture):
        raise InputError(
            "{side} has closed a mill and must capture. Choose from {moves}.",
            side=SIDE_NAMES[position.turn],
            moves=_listed(legal),
        )
    if not move.target and not isinstance(position, OwedCapture):
        raise InputError("{move} is a capture, but no mill has just been closed.", move=move)
    if choices := completions(position, move):
        if move.capture:
            message = Message(
                "{move} closes two mills and must take a second stone. Choose from {moves}.",
                move=move,
                moves=_listed(choices),
            )
        else:
            message = Message(
                "{move} closes a mill and must capture. Choose from {moves}.", move=move, moves=_listed(choices)
            )
        raise MissingCaptureError(message, choices, move)
    if alike := [other for other in legal if (other.source, other.target) == (move.source, move.target)]:
        raise InputError("{fault}. Legal: {moves}.", fault=_capture_fault(position, move, alike), moves=_listed(alike))
    if move.source and (from_there := [other for other in legal if other.source == move.source]):
        raise InputError(
            "{fault}. Legal moves from {source}: {moves}.",
            fault=_fault(position, move),
            source=move.source,
            moves=_listed(from_there),
        )
    raise InputError("{fault}. Legal moves: {moves}.", fault=_fault(position, move), moves=_listed(legal))


def _as_written(variant: Variant, text: str) -> Move:
    """Read the move that `text` names, legal or not. A capture alone has an empty target."""
    clean = re.sub(r"[\s!?]", "", respelt(text).lower()).strip("\"'") if len(text) <= 100 else ""
    if clean in (PASS.target, "aussetzen"):
        return PASS
    if not clean or not (match := _MOVE.fullmatch(clean) or _MOVE.fullmatch(digit_first.respell(clean))):
        raise InputError("{text} is not a move. Write it like d6, d6-d5, d6xa1 or d6-d5xa1.", text=quoted(text))
    source, target, captures = match[1], match[2], re.findall(r"x(..)", match[3])
    for point in filter(None, (source, target, *captures)):
        if point not in variant.board.bit:
            raise unknown_point(variant, point)
    if len(captures) > 1 and variant.rules.double_mill == "one":
        raise InputError(
            "{clean} is a double capture, but in {variant} a move takes only one stone, even with two mills.",
            clean=clean,
            variant=variant.name,
        )
    if len(captures) > 2:
        raise InputError(
            "{clean} takes {count} stones, but no move takes more than two.", clean=clean, count=len(captures)
        )
    if len(set(captures)) < len(captures):
        raise InputError("{clean} takes the same stone twice.", clean=clean)
    return taking(Move(source=source, target=target or ""), captures)


def _listed(moves: Iterable[Move]) -> str:
    return ", ".join(map(str, moves))


def _owner(position: Position, point: str) -> str | None:
    bit = position.variant.board.bit[point]
    return SIDE_NAMES["white"] if position.white & bit else SIDE_NAMES["black"] if position.black & bit else None


def _capture_fault(position: Position, move: Move, legal: list[Move]) -> str:
    """Say why `move` is none of the `legal` moves, from which it differs only in what it takes."""
    if not any(other.capture for other in legal):
        return Message("{move} captures nothing", move=legal[0])
    for victim in move.captures:
        if _owner(position, victim) in (None, SIDE_NAMES[position.turn]):
            return Message("there is no enemy stone on {victim}", victim=victim)
    if move.second_capture and not any(other.second_capture for other in legal):
        return Message("{move} takes two stones, but only one can be taken", move=move)
    exposed = position.variant.board.names(capturable(position.variant, position.sides[1]))
    if safe := [victim for victim in move.captures if victim not in exposed]:
        return Message("{point} stands in a mill and is safe", point=safe[0])
    return Message(
        "once {capture} is taken, {second_capture} stands in a mill and is safe",
        capture=move.capture,
        second_capture=move.second_capture,
    )


def _fault(position: Position, move: Move) -> str:
    mover, in_hand = SIDE_NAMES[position.turn], position.sides[2]
    if move == PASS:
        if position.variant.rules.blocked == "pass":
            return Message("{side} has a move, and may not pass", side=mover)
        return Message("{variant} has no passing", variant=position.variant.name)
    if move.source is None and not in_hand:
        return Message("{side} has no stone left to place", side=mover)
    if move.source and not position.variant.rules.may_slide(in_hand):
        return Message("{side} must place all stones before moving one", side=mover)
    if move.source and _owner(position, move.source) != mover:
        return Message("{side} has no stone on {source}", side=mover, source=move.source)
    if owner := _owner(position, move.target):
        return Message("{target} is occupied by {owner}", target=move.target, owner=owner)
    if move.source:
        return Message("{source} is not next to {target}", source=move.source, target=move.target)
    return Message("no stone may be placed on {target}", target=move.target)
