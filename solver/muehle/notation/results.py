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
    "*": _RESIGNS,  # this does not say who resigned
}
RESULT = rf"(?:{'|'.join(_WAYS.values())})(?![^\W_])|\*"
"""A regular expression that matches any way to state a result."""


def pgn_result(text: str) -> str:
    """Return the result that `text` states, as PGN writes it, or * if it states none."""
    return next((result for result, way in _WAYS.items() if re.fullmatch(way, text, re.IGNORECASE)), "*")
