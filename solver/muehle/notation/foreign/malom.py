"""Malom's clipboard: 24 cells and the state of the game, separated by commas and ending in `malom2`."""

import re
from dataclasses import replace

from muehle.game.owed_capture import owing
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.forms import Parsed, check_counts, left_in_hand
from muehle.notation.points import marked_stones, outside_in
from muehle.support.errors import InputError

OPENING = re.compile(r"(?:(?:-1|0|1)\s*+,\s*+){16}")
_FORM = re.compile(
    r"""
    (?P<cells> (?:(?:-1|0|1),){24} ) (?P<side>[01]), [0-9]++, [0-9]++, (?P<phase>[12]),
    (?P<counts> (?:[0-9]{1,3},){4} )  # placed by White and by Black, and their stones on the board
    (?P<owed>true|false),
    [^,]*+, (?P<quiet>-?[0-9]{1,6}),  # the move count, and the quiet plies: below 0 if they are not counted
    (?:[^,]*+,){2} malom2             # two settings
    """,
    re.VERBOSE,
)
_ORDER = outside_in("a4")


def parse(variant: Variant, text: str) -> Parsed:
    if not (match := _FORM.fullmatch("".join(text.split()))):
        raise InputError("a position from Malom has 24 cells of -1, 0 or 1, then 13 more fields, and ends in malom2.")
    white, black = (marked_stones(variant, _ORDER, match["cells"].split(",")[:-1], mark) for mark in "01")
    white_placed, black_placed, white_count, black_count = map(int, match["counts"].split(",")[:-1])
    check_counts(white, black, (white_count, black_count))
    hands = left_in_hand(variant, white, white_placed), left_in_hand(variant, black, black_placed)
    if match["phase"] == "2" and any(hands):
        raise InputError(
            "Malom says that placing is over after {white_placed} and {black_placed} stones, but {variant} has "
            "{stones} a side.",
            white_placed=white_placed,
            black_placed=black_placed,
            variant=variant.name,
            stones=variant.rules.stones,
        )
    position = Position(variant, white, black, *hands, "white" if match["side"] == "0" else "black")
    quiet_count = max(0, int(match["quiet"]))
    return Parsed(owing(position) if match["owed"] == "true" else replace(position, quiet_count=quiet_count))
