"""Telling a remark from moves that are mistyped.

A remark is skipped with a notice, and a mistyped move is an error. Both begin with a word that is no token, so the
other words decide: a remark has few that resemble moves.
"""

import re

from muehle.notation.foreign import digit_first

_NAME = rf"(?:[a-z][0-9]|{digit_first.POINT})"
DASHLESS = rf"(?:(?:[a-w][0-9]){{2}}|(?:{digit_first.POINT}){{2}})"
"""A pattern for a slide that is written without its dash, such as a7a4."""
_POINT = rf"(?:{DASHLESS}|{_NAME})(?:(?:->?|x){_NAME}){{0,3}}"
_MOVES = rf"(?:{_POINT}[ \t,;!?]++{_POINT}\b|\[?[0-9]{{1,3}},[ ]?[0-9]{{1,3}},[ ]?[0-9])"
_FIRST_MOVE = rf"1[.)][ \t.-]*+(?:{DASHLESS}|{_NAME}|[0-9]{{1,2}})\b"
OPENS_MOVES = re.compile(rf"[ \t]*+(?:{_FIRST_MOVE}|{_MOVES})", re.IGNORECASE)
_END = re.compile(
    rf"""\n | \Z | \{{ | \[\w{{1,64}}+[ ]" | (?<=[^\W\d]:)(?={OPENS_MOVES.pattern}) | (?<=[ \t])1\.[ ]?{_MOVES}""",
    re.VERBOSE | re.IGNORECASE,
)
_LIKE_A_MOVE = re.compile(r"\W{0,3}[a-z]{0,2}[0-9]{1,3}(?![0-9]|[./-][0-9]{1,2}[./-][0-9]{4})", re.IGNORECASE)
_BROKEN_TAG = re.compile(r"""\[(?:\s*+(?:fen|variant)\b|[^"]*+")""", re.IGNORECASE)


def end_of_prose(text: str, offset: int) -> int:
    """Find where the words at `offset` end: with the line, or at a comment, a tag or the first moves of a game."""
    end = _END.search(text, offset + 1)
    return end.start() if end else len(text)


def is_remark(text: str, *, behind_moves: bool) -> bool:
    """Tell whether `text` is a remark, and not mistyped moves.

    The test is stricter `behind_moves`, because a line that began with moves may well go on with them.
    """
    like_moves = [bool(_LIKE_A_MOVE.match(word)) for word in text.split()]
    if _BROKEN_TAG.match(text):
        return False
    if behind_moves:
        return like_moves[:2] == [False, False] and 2 * sum(like_moves) < len(like_moves)
    return 2 * sum(like_moves) <= len(like_moves)
