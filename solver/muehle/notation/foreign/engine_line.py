"""The line that sets up an engine: `position startpos moves d6 f4` or `position fen FEN moves d6-d5 xb4`.

People paste it without its first words too, or from a log, where each line has a prefix. A capture is a word of its
own, so the line may end with one owed.
"""

import re
from typing import NamedTuple

from muehle.notation.foreign import digit_first

START = "startpos"
"""The word that stands for the empty board."""
_LOG_PREFIX = r"(?:(?![ \t]*+[#%])[^\n{]{1,200}?[\s:>\]])??"
_COMMAND = r"position (?:fen|startpos)\b"
_LOGGED = re.compile(rf"^{_LOG_PREFIX}(?={_COMMAND})", re.IGNORECASE | re.MULTILINE)
_OPTION = re.compile(rf"^{_LOG_PREFIX}setoption name (.{{1,64}}?) value\b", re.MULTILINE)
_TALK = re.compile(
    rf"^(?={_LOG_PREFIX}(?:(?:uci|uciok|ucinewgame|isready|readyok|stop|quit|go)[ \t]*+$|bestmove |id (?:name|author) "
    r"|go (?:movetime|wtime|depth|nodes|infinite|topn)\b|info (?:depth|string|topn|score) |option name ))",
    re.MULTILINE,
)
"""The pattern of the start of a line that holds any other message of the protocol."""
_LEAD = re.compile(r"(?:(?:position|stellung)\b[\s:=]*+)?(?:fen\b[\s:=]*+)?", re.IGNORECASE)
_WORD = r"(?:moves|züge|zuege)"
_MOVES = re.compile(rf"(?<![^\s,;]){_WORD}\b:?", re.IGNORECASE)
_LABEL = re.compile(rf"^[ \t]*+{_WORD}:?(?=\s{{1,8}}+(?:[a-z][0-9]|1\.))", re.IGNORECASE | re.MULTILINE)


class EngineLine(NamedTuple):
    start: str
    """The position before the moves: START, or text that should be a position in any form."""
    moves: str


def split(text: str) -> EngineLine:
    """Split an engine line into its start and its moves. Any other text is returned whole, as the `start`."""
    start, *rest = _MOVES.split(_LEAD.sub("", _without_prefix(text), count=1), maxsplit=1)
    start, moves = start.strip("\"',; \t\n"), "".join(rest)
    is_empty_board = start.lower() == START or (
        not start and re.match(rf"\s*+(?:[a-zA-Z][0-9]|{digit_first.POINT}|\([1-3],)", moves)
    )
    return EngineLine(START if is_empty_board else start, moves)


def _without_prefix(text: str) -> str:
    return text[logged.end() :] if (logged := _LOGGED.match(text)) else text


def respell(text: str) -> str:
    """Remove "moves" from the start of a line, where it is only a label, and turn a log into a game record.

    Of a log, the engine lines stay, the options become settings, and the protocol's other messages become comments.
    """
    if re.search(_COMMAND, text, re.IGNORECASE):
        text = _TALK.sub("# ", _OPTION.sub(r"\1 =", _LOGGED.sub("", text)))
    return _LABEL.sub("", text)


def has_moves(text: str) -> bool:
    """Tell whether `text` is one whole line of the protocol, with its moves."""
    return (
        _without_prefix(text).lower().startswith("position ") and "\n" not in text.strip() and bool(split(text).moves)
    )
