"""The caption of a diagram in a book: `White: a1, a4, d1`, `Black: b2, d2, f4` and `White to move`, or in German.

The parts may stand in any order, on one line or on several. The hands are empty, unless a further part gives them as
`muehle query` prints them: `In hand: White 6, Black 6`. Light is White, and Dark is Black.
"""

import re

from muehle.game.position import Colour, Position
from muehle.game.variant import Variant
from muehle.notation.forms import Parsed, could_change_the_value
from muehle.notation.points import named_stones
from muehle.support.errors import InputError, quoted

_SIDES: dict[str, Colour] = dict.fromkeys(("white", "weiß", "weiss", "light", "hell"), "white")
_SIDES |= dict.fromkeys(("black", "schwarz", "dark", "dunkel"), "black")
_SIDE = "|".join(_SIDES)
_COLOUR = rf"(?:{_SIDE}|red|rot|blue|blau|green|grün|yellow|gelb|brown|braun)"
_ANY_NAME = r"[^\W\d]{2,20}+"
_GAP = r"[\s,;.]{0,16}+"
_POINTS = r"[a-z][0-9]\b(?:[ \t,;]{1,8}+[a-z][0-9]\b)*+"
_TO_MOVE = r"(?:(?:ist )?am zuge?|(?:is )?to (?:move|play))\b"
_IN_HAND = r"(?:(?:stones )?in hand|(?:noch )?zu setzen|(?:steine )?(?:in der hand|im vorrat))[ \t]*+:?[ \t]*+"
_COUNT = rf"(?:{_SIDE})[ \t:=]{{1,4}}+[0-9]{{1,3}}\b"
_HANDS = rf"{_IN_HAND}{_COUNT}[ \t,;]{{1,8}}+{_COUNT}"
_QUIET = r"(?:quiet plies so far|stille halbzüge bisher): [0-9]{1,6}(?: (?:of|von) [0-9]{1,6})?"


def _stones(side: str) -> str:
    return rf"{side}[ \t]*+:[ \t]*+(?:{_POINTS}|(?:none|keine)\b|-(?!\S))"


def _part(side: str) -> str:
    return rf"(?:{_stones(side)}|{side} {_TO_MOVE}|{_HANDS}|{_QUIET}){_GAP}"


# Sides with names of any other kind show only by all three parts together that they are no moves.
_NAMED = rf"(?=(?:{_stones(_ANY_NAME)}{_GAP}){{0,2}}{_ANY_NAME} {_TO_MOVE})(?:{_part(_ANY_NAME)}){{3}}"
_FIRST_STONES = rf"(?:(?:{_COLOUR} {_TO_MOVE}|{_HANDS}){_GAP}){{0,2}}{_COLOUR}[ \t]*+:[ \t]*+{_POINTS}"
OPENING = re.compile(rf"{_FIRST_STONES}|(?:{_part(_COLOUR)}){{3}}|{_NAMED}")
# These two are compiled only when they are used, which spares the query of a position some milliseconds.
_PART = _part(_ANY_NAME)
_DIAGRAM = rf"(?im)^[ \t]*+(?:(?:{_part(_COLOUR)}){{3,5}}|{_NAMED})"


def parse(variant: Variant, text: str) -> Parsed:
    stones: list[tuple[Colour, int]] = []
    hands: list[tuple[Colour, int]] = []
    movers, quiet_count, end = list[Colour](), 0, 0
    while part := re.compile(_PART).match(text, end):
        name, _, points = part[0].partition(":")
        if re.match(_HANDS, part[0]):
            hands += [(_SIDES[side], int(count)) for side, count in re.findall(rf"({_SIDE})\W++([0-9]+)", part[0])]
        elif re.match(_QUIET, part[0]):
            quiet_count = int(re.findall("[0-9]+", points)[0])
        elif not points:
            movers.append(_side(name.split()[0]))
        elif len(stones) < 2 or name.strip() in _SIDES:
            stones.append((_side(name.strip()), named_stones(variant, re.findall("[a-z][0-9]", points))))
        else:
            break
        end = part.end()
    if sorted(side for side, _ in stones) != ["black", "white"] or len(movers) != 1:
        raise InputError("a diagram needs, once each, 'White: points', 'Black: points' and 'White to move' or Black's.")
    is_in_doubt = re.search("[0-9]", text[end:]) or could_change_the_value(text[end:])
    if is_in_doubt or sorted(side for side, _ in hands) not in ([], ["black", "white"]):
        raise InputError(
            "{text} in the diagram cannot be read, and could change its value. Give stones in hand like 'In hand: "
            "White 6, Black 6', and write 'moves' before any moves.",
            text=quoted(text[end:].strip() or text),
        )
    on_board, in_hand = dict(stones), dict(hands)
    counts = in_hand.get("white", 0), in_hand.get("black", 0)
    return Parsed(Position(variant, on_board["white"], on_board["black"], *counts, movers[0], quiet_count), text[end:])


def _side(name: str) -> Colour:
    if name not in _SIDES:
        raise InputError(
            "the diagram calls a side {name}, which does not say who moved first. Call that side White, and the other "
            "Black.",
            name=quoted(name.title()),
        )
    return _SIDES[name]


def respell(text: str) -> str:
    """Put each diagram on one line, as a position stands in a game record."""

    def on_one_line(diagram: re.Match[str]) -> str:
        return diagram[0].replace("\n", " ") + "\n" * diagram[0].count("\n")

    return re.sub(_DIAGRAM, on_one_line, text)
