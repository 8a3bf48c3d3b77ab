"""Reading moves, and saying why one is not legal."""

import re
from collections.abc import Iterable

from muehle.game.owed_capture import OwedCapture, completions
from muehle.game.position import PASS, Move, Position, capturable, taking
from muehle.game.variant import Variant
from muehle.notation.points import unknown_point
from muehle.support.arguments import as_instance
from muehle.support.errors import InputError, quoted
from muehle.support.text import plain

_MOVE = re.compile(r"(?:(?:([a-wyz][0-9])(?:-+>?)?)?([a-wyz][0-9]))?((?:/?x[a-z][0-9])*)")


class MissingCaptureError(InputError):
    """A move closes a mill but names too few stones. `choices` are the whole moves that go on from what is `begun`."""

    def __init__(self, message: str, choices: list[Move] | None = None, begun: Move = PASS) -> None:
        super().__init__(message)
        self.choices, self.begun = choices or [], begun


def parse_move(position: Position, text: str) -> Move:
    """The legal move that `text` gives in `position`. Case, spaces and typographic dashes do not matter."""
    position, text = as_instance("position", position, Position), as_instance("a move", text, str)
    move, legal = _as_written(position.variant, text), position.legal_moves()
    if move in legal:
        return move
    if position.plies_left == 0:
        raise InputError(f"the game is already over: {position.quiet_count} quiet plies have drawn it.")
    if not legal:
        raise InputError("the game is already over.")
    if move.target and isinstance(position, OwedCapture):
        raise InputError(f"{position.turn.title()} has closed a mill and must capture. Choose from {_listed(legal)}.")
    if not move.target and not isinstance(position, OwedCapture):
        raise InputError(f"{move} is a capture, but no mill has just been closed.")
    if choices := completions(position, move):
        if move.capture:
            message = f"{move} closes two mills and must take a second stone. Choose from {_listed(choices)}."
        else:
            message = f"{move} closes a mill and must capture. Choose from {_listed(choices)}."
        raise MissingCaptureError(message, choices, move)
    if alike := [other for other in legal if (other.source, other.target) == (move.source, move.target)]:
        raise InputError(f"{_capture_fault(position, move, alike)}. Legal: {_listed(alike)}.")
    if move.source and (from_there := [other for other in legal if other.source == move.source]):
        raise InputError(f"{_fault(position, move)}. Legal moves from {move.source}: {_listed(from_there)}.")
    raise InputError(f"{_fault(position, move)}. Legal moves: {_listed(legal)}.")


def _as_written(variant: Variant, text: str) -> Move:
    """The move that `text` names, legal or not. A capture alone has an empty target."""
    clean = re.sub(r"[\s!?]", "", plain(text).lower()).strip("\"'") if len(text) <= 100 else ""
    if clean == PASS.target:
        return PASS
    if not clean or not (match := _MOVE.fullmatch(clean)):
        raise InputError(f"{quoted(text)} is not a move. Write it like d6, d6-d5, d6xa1 or d6-d5xa1.")
    source, target, captures = match[1], match[2], re.findall(r"x(..)", match[3])
    for point in filter(None, (source, target, *captures)):
        if point not in variant.board.bit:
            raise unknown_point(variant, point)
    if len(captures) > 1 and variant.rules.double_mill == "one":
        raise InputError(
            f"{clean} is a double capture, but in {variant.name} a move takes only one stone, even with two mills."
        )
    if len(captures) > 2:
        raise InputError(f"{clean} takes {len(captures)} stones, but no move takes more than two.")
    if len(set(captures)) < len(captures):
        raise InputError(f"{clean} takes the same stone twice.")
    return taking(Move(source=source, target=target or ""), captures)


def _listed(moves: Iterable[Move]) -> str:
    return ", ".join(map(str, moves))


def _owner(position: Position, point: str) -> str | None:
    bit = position.variant.board.bit[point]
    return "White" if position.white & bit else "Black" if position.black & bit else None


def _capture_fault(position: Position, move: Move, legal: list[Move]) -> str:
    """Why `move` is none of the `legal` ones, from which it differs only in what it takes."""
    if not any(other.capture for other in legal):
        return f"{legal[0]} captures nothing"
    for victim in move.captures:
        if _owner(position, victim) in (None, position.turn.title()):
            return f"there is no enemy stone on {victim}"
    if move.second_capture and not any(other.second_capture for other in legal):
        return f"{move} takes two stones, but only one can be taken"
    exposed = position.variant.board.names(capturable(position.variant, position.sides[1]))
    if safe := [victim for victim in move.captures if victim not in exposed]:
        return f"{safe[0]} stands in a mill and is safe"
    return f"once {move.capture} is taken, {move.second_capture} stands in a mill and is safe"


def _fault(position: Position, move: Move) -> str:
    mover, in_hand = position.turn.title(), position.sides[2]
    if move == PASS:
        allows_passing = position.variant.rules.blocked == "pass"
        return f"{mover} has a move, and may not pass" if allows_passing else f"{position.variant.name} has no passing"
    if move.source is None and not in_hand:
        return f"{mover} has no stone left to place"
    if move.source and not position.variant.rules.may_slide(in_hand):
        return f"{mover} must place all stones before moving one"
    if move.source and _owner(position, move.source) != mover:
        return f"{mover} has no stone on {move.source}"
    if owner := _owner(position, move.target):
        return f"{move.target} is taken by {owner}"
    return f"{move.source} is not next to {move.target}" if move.source else f"no stone may be placed on {move.target}"
