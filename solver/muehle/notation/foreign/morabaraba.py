"""Morabaraba's own names of the points: E1 to E8 on the outer square, A1 to A8 on the middle, R1 to R8 on the inner.

The numbers run clockwise from the top left corner. Six of the names are also ours, for other points.
"""

import re
from collections.abc import Iterable

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import built_in_variant
from muehle.notation.points import outside_in, require_three_rings
from muehle.support.errors import InputError

TITLE = "Morabaraba"
_NAMES = dict(zip((f"{square}{number}" for square in "ear" for number in range(1, 9)), outside_in("a7"), strict=True))
_NAME = re.compile(r"[a-wyz][0-9]", re.IGNORECASE)


def spell(position: Position, word: str) -> str:
    require_three_rings(position.variant)
    return _NAME.sub(_ours, word)


def _ours(name: re.Match[str]) -> str:
    if name[0] not in _NAMES:
        raise InputError("{name} is none of Morabaraba's own names, E1 to E8, A1 to A8 and R1 to R8.", name=name[0])
    return _NAMES[name[0]]


def has_its_names(variant: Variant, words: Iterable[str]) -> bool | None:
    """Tell whether some moves, or a diagram, of `variant` are in these names. Return None if all names are ours too."""
    if variant.board != built_in_variant("morabaraba").board:
        return False
    names = {name.lower() for word in words for name in _NAME.findall(word)}
    if not names or not names <= _NAMES.keys():
        return False
    return True if names - variant.board.bit.keys() else None


def respell_diagram(variant: Variant, diagram: str, as_written: str) -> str:
    """Put our names into a `diagram` in lower case, if it has these. The text `as_written` still has its capitals."""
    found = has_its_names(variant, [diagram])
    if found is None and "".join(_NAME.findall(as_written)).isupper():
        raise InputError(
            "the points could be Morabaraba's own names or ours, which give another position. Write ours in lower case."
        )
    return _NAME.sub(_ours, diagram) if found else diagram
