"""Sanmill's moves before mid-2025: `(2,1)`, `(2,3)->(2,4)`, and `-(2,3)` for a capture. A point is (ring, place)."""

import re

from muehle.notation.points import RINGS

_POINT = re.compile(r"(-?)\( ?([1-3]) ?, ?([1-8]) ?\)")


def respell(text: str) -> str:
    def named(match: re.Match[str]) -> str:
        point = RINGS[int(match[2]) - 1][int(match[3]) - 1]
        return f" x{point} " if match[1] else f" {point} "

    return _POINT.sub(named, text)
