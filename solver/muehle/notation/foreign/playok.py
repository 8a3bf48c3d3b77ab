"""PlayOK's moves, such as `5`, `23-24` and `10-1x23`. The points are 1 to 24 in reading order."""

import re

from muehle.game.position import Position
from muehle.notation.points import READING_ORDER, require_three_rings
from muehle.support.errors import InputError

TITLE = "PlayOK"


def spell(position: Position, word: str) -> str:
    if not word[0].isdigit():
        return word
    require_three_rings(position.variant)
    return re.sub(r"(?<![a-wyz])[0-9]+", _name, word)


def _name(number: re.Match[str]) -> str:
    if not 1 <= int(number[0]) <= len(READING_ORDER):
        raise InputError("{number} is not one of PlayOK's points, 1 to 24.", number=number[0])
    return READING_ORDER[int(number[0]) - 1]
