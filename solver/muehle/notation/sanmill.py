"""Sanmill's FEN, and the point numberings of Sanmill and PlayOK. They cover the boards with three rings."""

import re

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.support.arguments import as_instance
from muehle.support.errors import InputError, quoted

RINGS = [ring.split() for ring in ("d5 e5 e4 e3 d3 c3 c4 c5", "d6 f6 f4 f2 d2 b2 b4 b6", "d7 g7 g4 g1 d1 a1 a4 a7")]
"""From the inner ring outwards, each clockwise from the top centre."""
_POINTS = [point for ring in RINGS for point in ring]
READING_ORDER = sorted(_POINTS, key=lambda point: (-int(point[1]), point[0]))


def has_three_rings(variant: Variant) -> bool:
    return sorted(_POINTS) == list(variant.board.points)


def require_three_rings(variant: Variant, what: str) -> None:
    if not has_three_rings(variant):
        raise InputError(f"{what} fits only a board with three rings, which {variant.name} does not have.")


def looks_like_fen(text: str) -> bool:
    return ("/" in text and ":" not in text[:28]) or text[:4].upper() == "MFEN"


def parse_fen(variant: Variant, text: str) -> Position:
    if text[:4].upper() == "MFEN":
        raise InputError("this is an MFEN, which muehle does not read. Export the position as Sanmill's plain FEN.")
    board, *fields = re.sub(r"\s*/\s*", "/", text).lower().split()
    if not re.fullmatch(r"[o@*x]{8}(/[o@*x]{8}){2}", board):
        raise InputError(f"{quoted(board)} is not the board of a Sanmill FEN: three rings of eight O, @ or *.")
    require_three_rings(variant, "a Sanmill FEN")
    if "x" in board:
        raise InputError("the FEN marks a banned point (X), a rule that muehle does not have.")
    if not re.fullmatch(r"[wb] [pmorn] [psrn?]( [0-9]{1,3}){4}", " ".join(fields[:7])):
        raise InputError(
            "after the board, a Sanmill FEN gives side, phase, action and four counts, like w p p 0 9 0 9."
        )
    if fields[2] == "r":
        raise InputError("in this FEN a capture is still owed (action r). Give the position before or after the turn.")
    marks = dict(zip(_POINTS, board.replace("/", ""), strict=True))
    white, black = (variant.board.bitboard(p for p in marks if marks[p] == mark) for mark in "o@")
    white_count, white_in_hand, black_count, black_in_hand = map(int, fields[3:7])
    if (white_count, black_count) != (on_board := (white.bit_count(), black.bit_count())):
        hint = " Old Sanmill versions put Black's counts first." if (black_count, white_count) == on_board else ""
        raise InputError(
            f"the FEN counts {white_count} white and {black_count} black stones, "
            f"but its board shows {on_board[0]} and {on_board[1]}.{hint}"
        )
    return Position(variant, white, black, white_in_hand, black_in_hand, "white" if fields[0] == "w" else "black")


def to_fen(position: Position) -> str:
    """The position as a Sanmill FEN of 17 fields."""
    require_three_rings(as_instance("position", position, Position).variant, "a Sanmill FEN")
    bit, white, black = position.variant.board.bit, position.white, position.black
    board = "/".join("".join("O" if white & bit[p] else "@" if black & bit[p] else "*" for p in ring) for ring in RINGS)
    phase = "p p" if position.sides[2] else "m s"
    counts = f"{white.bit_count()} {position.white_in_hand} {black.bit_count()} {position.black_in_hand}"
    return f"{board} {position.turn[0]} {phase} {counts} 0 0 0 0 0 0 0 0 1"
