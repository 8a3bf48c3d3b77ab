"""The Bologna data set, such as `OOOOMOOOOOOOOEOOOOOOOOOO8811-d2`.

M is a stone of the mover and E one of the enemy. The digits are their hands, then their stones on the board. The move
behind the dash is the data set's label: it has not been played.
"""

import re

from muehle.game.position import Colour, from_sides
from muehle.game.variant import Variant
from muehle.notation.forms import Parsed, check_counts
from muehle.notation.points import READING_ORDER, marked_stones
from muehle.support.errors import InputError

OPENING = re.compile(r"[meo]{16}")
_FORM = re.compile(r"([meo]{24})\s*+([0-9]{4})(?:\s*+-\s*+(?:[a-g][1-7]){1,3})?")


def parse(variant: Variant, text: str) -> Parsed:
    if not (match := _FORM.fullmatch(text)):
        raise InputError("a position of the Bologna data set has 24 of M, E and O, four digits, and perhaps -MOVE.")
    mover, enemy = (marked_stones(variant, READING_ORDER, match[1], mark) for mark in "me")
    mover_in_hand, enemy_in_hand, mover_count, enemy_count = map(int, match[2])
    # The form has no colours. White places first, so only Black can be to move with the fuller hand.
    turn: Colour = "black" if mover_in_hand > enemy_in_hand else "white"
    position = from_sides(variant, (mover, enemy, mover_in_hand, enemy_in_hand), turn)
    counts = (mover_count, enemy_count) if turn == "white" else (enemy_count, mover_count)
    check_counts(position.white, position.black, counts)
    return Parsed(position)
