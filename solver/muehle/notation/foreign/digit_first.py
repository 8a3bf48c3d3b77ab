"""The points of muehlespieler.de, which writes the digit first: `4b`, `4b-6b` and `2bx2d`."""

import re

POINT = r"[1-7][a-g]"
_POINT = re.compile(rf"(?<![0-9a-wyz])({POINT})(?![0-9])")
_WITHOUT_DASH = re.compile(rf"^({POINT})(?={POINT})")


def respell(move: str) -> str:
    """Respell a single move in lower case. In running text, words like 3d or 1a are seldom points."""
    return _POINT.sub(lambda point: point[0][::-1], _WITHOUT_DASH.sub(r"\1-", move))
