"""GoldToken's moves: `Place to d6`, `d6 -> d5`, and `, take a1` behind either. The arrow needs no respelling."""

import re

_PLACE = re.compile(r"\bplace to (?=[a-g][1-7]\b)", re.IGNORECASE)
_TAKE = re.compile(r"(?<=[a-g][1-7]),? {1,8}take (?=[a-g][1-7]\b)", re.IGNORECASE)


def respell(text: str) -> str:
    return _TAKE.sub(" x", _PLACE.sub("", text))
