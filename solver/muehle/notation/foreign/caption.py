"""The caption of a diagram in a book: `White: a1, a4, d1`, `Black: b2, d2, f4` and `White to move`, or in German.

The three parts may stand in any order, on one line or on several. The hands are empty.
"""

import re

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.forms import Parsed
from muehle.notation.points import named_stones
from muehle.support.errors import InputError

_SIDE = r"(?:white|weiß|weiss|black|schwarz)"
_GAP = r"[\s,;.]{0,16}+"
_STONES = rf"(?P<owner>{_SIDE})[ \t]*+:[ \t]*+(?P<points>[a-z][0-9]\b(?:[ \t,;]{{1,8}}+[a-z][0-9]\b)*+)"
_TURN = rf"(?P<mover>{_SIDE}) (?:(?:ist )?am zuge?|(?:is )?to (?:move|play))\b"
_PART = rf"(?:{_STONES}|{_TURN}){_GAP}"

OPENING = re.compile(rf"(?:{_TURN}{_GAP})?{_STONES}")


def parse(variant: Variant, text: str) -> Parsed:
    stones, movers, end = [], [], 0
    while part := re.compile(_PART).match(text, end):
        end = part.end()
        if part["mover"]:
            movers.append(part["mover"])
        else:
            stones.append((part["owner"], named_stones(variant, re.findall(r"\w+", part["points"]))))
    white, black = ([bits for owner, bits in stones if owner.startswith("w") == is_white] for is_white in (True, False))
    if not len(white) == len(black) == len(movers) == 1:
        raise InputError("a diagram needs, once each, 'White: points', 'Black: points' and 'White to move' or Black's.")
    return Parsed(Position(variant, white[0], black[0], turn="white" if movers[0][0] == "w" else "black"), text[end:])


def respell(text: str) -> str:
    """Put each diagram on one line, as a position stands in a game record."""

    def on_one_line(diagram: re.Match[str]) -> str:
        return diagram[0].replace("\n", " ") + "\n" * diagram[0].count("\n")

    return re.sub(rf"(?im)^[ \t]*+(?:{_PART}){{3}}", on_one_line, text)
