"""The line that sets up an engine: `position startpos moves d6 f4` or `position fen FEN moves d6-d5 xb4`.

People paste it without its first words too. A capture is a word of its own, so the line may end with one owed.
"""

import re
from typing import NamedTuple

START = "startpos"
"""The word that stands for the empty board."""
_LEAD = re.compile(r"(?:position\b[\s:=]*+)?(?:fen\b[\s:=]*+)?", re.IGNORECASE)
_MOVES = re.compile(r"(?<![^\s,;])moves\b:?", re.IGNORECASE)
_LABEL = re.compile(r"^[ \t]*+moves:?(?=\s{1,8}+(?:[a-z][0-9]|1\.))", re.IGNORECASE | re.MULTILINE)


class EngineLine(NamedTuple):
    start: str
    """The position before the moves: START, or text that should be a position in any form."""
    moves: str


def split(text: str) -> EngineLine:
    """Split an engine line into its start and its moves. Any other text is returned whole, as the `start`."""
    start, *rest = _MOVES.split(_LEAD.sub("", text, count=1), maxsplit=1)
    start, moves = start.strip("\"',; \t\n"), "".join(rest)
    is_empty_board = start.lower() == START or (not start and re.match(r"\s*+[a-zA-Z][0-9]", moves))
    return EngineLine(START if is_empty_board else start, moves)


def respell(text: str) -> str:
    """Remove "moves" from the start of a line.

    In a game record it is only a label, and the position may be above it.
    """
    return _LABEL.sub("", text)


def has_moves(text: str) -> bool:
    """Tell whether `text` is one whole line of the protocol, with its moves."""
    return text.lower().startswith("position ") and "\n" not in text.strip() and bool(split(text).moves)


def whole_moves(moves: str) -> list[str]:
    """Split `moves` into words, and join each capture to the move before it."""
    return " ".join(re.findall(r"[^\s,;]+", moves.lower())).replace(" x", "x").split()
