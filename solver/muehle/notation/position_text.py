"""Reading positions: our own notation, the forms in `foreign/`, and any of them with moves behind it."""

import logging
import re
from typing import NamedTuple

from muehle.game.owed_capture import OwedCapture
from muehle.game.position import Colour, Position
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.notation.foreign import POSITION_FORMS, caption, engine_line, morabaraba
from muehle.notation.forms import Parsed, could_change_the_value
from muehle.notation.numbering import play_record
from muehle.notation.points import named_stones
from muehle.notation.recognising import WRAPPING, cleaned
from muehle.notation.records import only_record
from muehle.notation.replay import Replay
from muehle.support.arguments import as_instance, wrong_type
from muehle.support.errors import InputError, as_notice, quoted
from muehle.support.messages import Message
from muehle.support.text import MAX_LINE, plain

_EXAMPLE = "W:Wa1,d1,g4:Bb2,d2,f4:H0,0"
_FORM = re.compile(r"([wb]):w([^:\s]*+):b([^:\s]*+)(?::h([^:\s]*+))?(?::q([^:\s]*+))?(:x[0-9]?)?")
_HANDS = re.compile(r"([0-9]{1,3})[,;]([0-9]{1,3})")
_COUNT = re.compile(r"[0-9]{1,6}")
_POINT = re.compile(r"[^,;]+")
_log = logging.getLogger("muehle")


class Reading(NamedTuple):
    position: Position
    notices: tuple[str, ...] = ()


def parse_position(variant: VariantLike, text: str, *, owed: bool = False) -> Position:
    """Read the position that `text` gives, in any of the known forms. Case, spaces and quotes do not matter.

    A position that owes a capture is refused, unless `owed` allows an `OwedCapture`. Notices go to the logger "muehle".
    """
    position, notices = read_position(load_variant(variant), as_instance("a position", text, str))
    for notice in notices:
        _log.warning(as_notice(notice))
    return position if owed else _without_owed_capture(position)


def as_position(variant: Variant, position: Position | str, *, owed: bool = False) -> Position:
    """Turn a `Position` or its text into a position of `variant`. Raise if it belongs to another variant."""
    if isinstance(position, str):
        return parse_position(variant, position, owed=owed)
    if not isinstance(position, Position):
        raise wrong_type("position", position, "a Position or its text")
    if position.variant is not variant and position.variant != variant:
        raise InputError(
            "the position belongs to {other}, not to {variant}.", other=position.variant.name, variant=variant.name
        )
    return position if owed else _without_owed_capture(position)


def read_position(variant: Variant, text: str) -> Reading:
    """Read the position that `text` gives, which may owe a capture. Return it with the notices on reading it."""
    if len(text) > MAX_LINE:
        raise InputError("a position may have at most {limit} characters.", limit=MAX_LINE)
    clean = cleaned(text)
    if (match := _FORM.fullmatch(clean)) and match[4]:  # as we print it, and as batches have it by the million
        return Reading(_our_position(variant, match))
    line = engine_line.split(clean)
    if caption.OPENING.match(line.start):
        line = line._replace(start=morabaraba.respell_diagram(variant, line.start, text))
    if not (parsed := _parse(variant, line.start)):
        raise InputError(
            "{text} is not a position. Write the side to move, White's points, Black's points and the stones in "
            "hand, like {example}.",
            text=quoted(text),
            example=_EXAMPLE,
        )
    notices, end = [parsed.notice] if parsed.notice else [], parsed.position
    if line.moves:
        # Other programs' words for moves may need their capitals, so the moves are taken from the text as it came.
        played, on_moves = play_line(end, engine_line.split(plain(text).strip(WRAPPING)).moves)
        notices, end = notices + on_moves, played.end
    if could_change_the_value(unread := parsed.unread.strip(WRAPPING)):
        raise InputError(
            "{unread} behind the position cannot be read, and could change its value. Write 'moves' before any moves.",
            unread=quoted(unread),
        )
    if unread:
        notices.append(Message("{unread} behind the position was not read.", unread=quoted(unread)))
    return Reading(end, tuple(notices))


def play_line(start: Position, moves: str) -> tuple[Replay, list[str]]:
    """Play the moves of an engine line, which may be spelt as in any game record. Also return the notices on them.

    They must all be legal, but the last may lack its capture.
    """
    played, notices = play_record(record := only_record(moves), start)
    if record.start:
        raise InputError("this is more than one game. `muehle analyse` reads several.")
    if played.error:
        raise played.error
    return played, [*record.notices, *notices]


def _parse(variant: Variant, text: str) -> Parsed | None:
    if text == engine_line.START:
        return Parsed(Position.start(variant))
    for form in POSITION_FORMS:
        if form.OPENING.match(text):
            return form.parse(variant, text)
    # A space between two points separates them; any other means nothing.
    match = _FORM.fullmatch("".join(re.sub(r"(?<=[0-9])\s+(?=\w)", ",", text).split()))
    return Parsed(_our_position(variant, match)) if match else None


def _our_position(variant: Variant, match: re.Match[str]) -> Position:
    turn, white, black, hands, count, owed = match.groups()
    hands, count = "0,0" if hands is None else hands, "0" if count is None else count
    if not _COUNT.fullmatch(count):
        raise InputError("{text} must give the quiet plies so far, like Q12.", text=quoted("Q" + count))
    if not (in_hand := _HANDS.fullmatch(hands)):
        raise InputError("{text} must give White's and Black's stones in hand, like H2,3.", text=quoted("H" + hands))
    stones = named_stones(variant, _POINT.findall(white)), named_stones(variant, _POINT.findall(black))
    colour: Colour = "white" if turn == "w" else "black"
    if owed:
        return OwedCapture(variant, *stones, int(in_hand[1]), int(in_hand[2]), colour, 0, int(owed[2:] or 1))
    return Position(variant, *stones, int(in_hand[1]), int(in_hand[2]), colour, int(count))


def _without_owed_capture(position: Position) -> Position:
    if isinstance(position, OwedCapture):
        raise InputError(
            "a capture is still owed in {position}. Give the position before or after the turn, or rank the captures "
            "with `muehle query`.",
            position=position,
        )
    return position
