"""Reading positions: our own notation, and Sanmill's FEN."""

import re

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.notation.sanmill import looks_like_fen, parse_fen
from muehle.support.arguments import as_instance, wrong_type
from muehle.support.errors import InputError, quoted
from muehle.support.text import MAX_LINE, plain

_EXAMPLE = "W:Wa1,d1,g4:Bb2,d2,f4:H0,0"
_FORM = re.compile(r"([wb]):w([^:]*):b([^:]*)(?::h([^:]*))?")
_START = re.compile(r"""[\s"',;]*+([wb]\s*:|[o@*x]{8}\s*/|mfen)""", re.IGNORECASE)
_HANDS = re.compile(r"([0-9]{1,3})[,;]([0-9]{1,3})")
_POINT = re.compile(r"[^,;]+")


def looks_like_position(text: str) -> bool:
    """Whether `text` starts like a position, valid or not."""
    return bool(_START.match(plain(text[:MAX_LINE])))


def parse_position(variant: VariantLike, text: str) -> Position:
    """The position that `text` gives, in our notation or as a Sanmill FEN. Case, spaces and quotes do not matter."""
    variant = load_variant(variant)
    if len(as_instance("a position", text, str)) > MAX_LINE:
        raise InputError(f"a position may have at most {MAX_LINE} characters.")
    clean = plain(text).strip("\"',; \t\r\n")
    if looks_like_fen(clean):
        return parse_fen(variant, clean)
    # A space between two points separates them; any other means nothing.
    match = _FORM.fullmatch(clean.lower()) if " " not in clean and "\t" not in clean else None
    match = match or _FORM.fullmatch(re.sub(r"\s+", "", re.sub(r"(?<=[0-9])\s+(?=\w)", ",", clean.lower())))
    if not match:
        raise InputError(
            f"{quoted(text)} is not a position. Write the side to move, White's points, Black's points and the "
            f"stones in hand, like {_EXAMPLE}."
        )
    turn, white, black, hands = match.groups("0,0")
    if not (in_hand := _HANDS.fullmatch(hands)):
        raise InputError(f"{quoted('H' + hands)} must give White's and Black's stones in hand, like H2,3.")
    stones = _bitboard(variant, white), _bitboard(variant, black)
    return Position(variant, *stones, int(in_hand[1]), int(in_hand[2]), "white" if turn == "w" else "black")


def _bitboard(variant: Variant, text: str) -> int:
    bits, known = 0, variant.board.bit
    for name in _POINT.findall(text):
        if name not in known:
            raise unknown_point(variant, name)
        if bits & known[name]:
            raise InputError(f"{name} is given twice.")
        bits |= known[name]
    return bits


def unknown_point(variant: Variant, name: str) -> InputError:
    return InputError(f"{quoted(name)} is not a point of {variant.name}, which has {' '.join(variant.board.points)}.")


def as_position(variant: Variant, position: Position | str) -> Position:
    """`position`, read if it is text, and known to belong to `variant`."""
    if isinstance(position, str):
        return parse_position(variant, position)
    if not isinstance(position, Position):
        raise wrong_type("position", position, "a Position or its text")
    if position.variant is not variant and position.variant != variant:
        raise InputError(f"the position belongs to {position.variant.name}, not to {variant.name}.")
    return position
