"""A list of moves as a program prints it: `["b4", "d2"]`, `('b4', 'd2')`, `[b4, d2]` or `[Move(...), ...]`."""

import re

_TEXT = r"""(?:x?[a-z][0-9]|[0-9][a-z]|pass)[^"'\s,\[\]()]{0,12}+"""
_MARKED = rf"""(?:["']{{1,2}}+{_TEXT}["']{{1,2}}+|Move\([^()]{{1,100}}+\))"""
_GAP = r"[\s,]{0,64}+"
_LIST = re.compile(rf"\[{_GAP}(?:(?:{_MARKED}|{_TEXT}){_GAP})++\]|\({_GAP}(?:{_MARKED}{_GAP})++\)", re.IGNORECASE)
_MOVE = re.compile(r"Move\(source=(?:None|'(\w+)'), target='(\w*)'([^()]*)\)")


def respell(text: str) -> str:
    return _LIST.sub(lambda found: _MOVE.sub(_spelt, found[0][1:-1]), text)


def _spelt(move: re.Match[str]) -> str:
    return "x".join([f"{move[1]}-{move[2]}" if move[1] else move[2], *re.findall(r"'(\w+)'", move[3])])
