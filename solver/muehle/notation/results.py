"""How records say that a game is over: in figures, or in English or German words."""

import re

DECIDED = ("1-0", "0-1", "1/2-1/2")
_HALF = r"(?:1[/⁄]2|0[.,]5)"  # `plain` spells ½ with the second of these slashes
_TO = r"[ ]?[-:][ ]?"
_WHITE, _BLACK = r"(?:white|weiß|weiss)[ ]", r"(?:black|schwarz)[ ]"
_WINS = r"(?:wins|won|gewinnt|gewann)"
_AUFGABE = r"aufgabe(?![ ][0-9]++(?![-:][01]))"  # with a number, it is the title of an exercise
_RESIGNS = rf"(?:resign(?:s|ed)?|(?:gibt|gab)[ ]auf|aufgegeben|{_AUFGABE})"
_WAYS = {
    "1-0": rf"1{_TO}0|{_WHITE}{_WINS}|{_BLACK}{_RESIGNS}",
    "0-1": rf"0{_TO}1|{_BLACK}{_WINS}|{_WHITE}{_RESIGNS}",
    "1/2-1/2": rf"{_HALF}{_TO}{_HALF}|drawn?|remis|unentschieden",
    "*": _RESIGNS,  # by whom, it does not say
}
RESULT = rf"(?:{'|'.join(_WAYS.values())})(?![^\W_])|\*"
"""A regular expression for any of them."""


def pgn_result(text: str) -> str:
    """The result that `text` states, as PGN writes it. That is * if it states none."""
    return next((result for result, way in _WAYS.items() if re.fullmatch(way, text, re.IGNORECASE)), "*")
