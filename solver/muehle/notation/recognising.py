"""Telling whether a text is meant as a position, before any rules are known."""

import re

from muehle.notation.foreign import POSITION_FORMS, engine_line
from muehle.support.text import MAX_LINE, plain

WRAPPING = "\"'`,; \t\r\n"
_OPENING = re.compile(r"[wb]\s*+:[^:]*+:|[wb]\s*+:\s*+w\s*+[a-z][0-9]")


def cleaned(text: str) -> str:
    """Make a position's text plain and lower case, and take off what stands around it."""
    return plain(text).strip(WRAPPING).lower()


def looks_like_position(text: str) -> bool:
    """Tell whether `text` starts like a position, valid or not."""
    clean = cleaned(text[:MAX_LINE])
    if _OPENING.match(clean):
        return True
    start = engine_line.split(clean).start
    openings = (_OPENING, *(form.OPENING for form in POSITION_FORMS))
    return start == engine_line.START or any(opening.match(start) for opening in openings)
