"""NMM_LLM, such as `.......BW..W.B.W........|B|3|2`: the board, the side to move, and the stones placed so far."""

import re

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.forms import Parsed, left_in_hand
from muehle.notation.points import marked_stones, outside_in
from muehle.support.errors import InputError

OPENING = re.compile(r"[wb.]{16,32}+\s*+\|")
_FORM = re.compile(r"([wb.]{24})\|([wb])\|([0-9]{1,3})\|([0-9]{1,3})")
_ORDER = outside_in("a7")


def parse(variant: Variant, text: str) -> Parsed:
    if not (match := _FORM.fullmatch("".join(text.split()))):
        raise InputError("an NMM_LLM position has 24 of W, B and ., the side and the stones placed, like ...|B|3|2.")
    board, side, white_placed, black_placed = match.groups()
    white, black = (marked_stones(variant, _ORDER, board, mark) for mark in "wb")
    hands = left_in_hand(variant, white, int(white_placed)), left_in_hand(variant, black, int(black_placed))
    return Parsed(Position(variant, white, black, *hands, "white" if side == "w" else "black"))
