"""Nine Morris 3D, such as `b:wb4,b6,f4:bd2,a4:3`: our form, with the number of the turn in place of the hands."""

import re

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.forms import Parsed, left_in_hand
from muehle.notation.points import named_stones
from muehle.support.errors import InputError

OPENING = re.compile(r"([wb])\s*+:\s*+w([^:]*+):\s*+b([^:]*+):\s*+([0-9]{1,6})$")


def parse(variant: Variant, text: str) -> Parsed:
    side, *lists, turn = OPENING.findall(text)[0]
    if variant.rules.slide_while_placing:
        raise InputError(
            "in {variant}, a turn number does not tell the stones in hand. Give them, like :H2,3.", variant=variant.name
        )
    if not int(turn):
        raise InputError("the turns count from 1. Stones in hand are given like :H2,3.")
    white, black = (named_stones(variant, re.findall(r"[^\s,;]+", points)) for points in lists)
    black_moves = int(turn) - 1
    white_moves = black_moves + (side == "b")
    white_in_hand = left_in_hand(variant, white, min(white_moves, variant.rules.stones))
    black_in_hand = left_in_hand(variant, black, min(black_moves, variant.rules.stones))
    return Parsed(Position(variant, white, black, white_in_hand, black_in_hand, "white" if side == "w" else "black"))
