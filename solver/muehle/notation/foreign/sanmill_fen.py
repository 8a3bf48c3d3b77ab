"""Sanmill's FEN, such as `********/********/*******O b p p 1 8 0 9 0 0 0 0 0 0 0 0 1`.

After the board come the side, the phase, the action, and each side's stones on the board and in hand. The further
fields vary with Sanmill's version. The first of them count the captures that are owed, and the last but one the
quiet plies so far.
"""

import re
from contextlib import suppress
from functools import partial

from muehle.game.owed_capture import OwedCapture, owing
from muehle.game.position import SIDE_NAMES, Colour, Position, opponent
from muehle.game.variant import Variant
from muehle.notation.forms import Parsed, check_counts
from muehle.notation.points import RINGS, marked_stones, require_three_rings
from muehle.support.arguments import as_instance
from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message

OPENING = re.compile(r"[o@*x]{4,12}+\s*+/|mfen")
_ORDER = [point for ring in RINGS for point in ring]
_FIELDS = re.compile(
    r"(?P<side>[wb]) (?P<phase>[pmorn]) (?P<action>[psrn?])(?P<counts>(?: [0-9]{1,3}){4})(?![^ ,;])"
    r"(?P<further>(?: -?[0-9]++(?![^ ,;])| ids:nodes)*+)(?P<unread>.*)"
)


def parse(variant: Variant, text: str) -> Parsed:
    if text.startswith("mfen"):
        raise InputError("this is an MFEN, which muehle does not read. Export the position as Sanmill's plain FEN.")
    board, _, rest = re.sub(" ?/ ?", "/", " ".join(text.split())).partition(" ")
    if not re.fullmatch(r"[o@*x]{8}(/[o@*x]{8}){2}", board):
        raise InputError(
            "{board} is not the board of a Sanmill FEN: three rings of eight O, @ or *.", board=quoted(board)
        )
    white, black = (marked_stones(variant, _ORDER, board.replace("/", ""), mark) for mark in "o@")
    if "x" in board:
        raise InputError("the FEN marks a banned point (X), a rule that muehle does not have.")
    if not (fields := _FIELDS.fullmatch(rest)):
        raise InputError(
            "after the board, a Sanmill FEN gives side, phase, action and four counts, like w p p 0 9 0 9."
        )
    white_count, white_in_hand, black_count, black_in_hand = map(int, fields["counts"].split())
    if black_count == white.bit_count() != black.bit_count() == white_count:
        raise InputError(
            "the FEN counts {white_count} white and {black_count} black stones, but its board shows {black_count} "
            "and {white_count}. Old Sanmill versions put Black's counts first.",
            white_count=white_count,
            black_count=black_count,
        )
    check_counts(white, black, (white_count, black_count))
    turn: Colour = "white" if fields["side"] == "w" else "black"
    further = [int(field[:9]) for field in fields["further"].split() if field != "ids:nodes"]
    position = partial(Position, variant, white, black, white_in_hand, black_in_hand, turn)
    if fields["action"] == "r":
        # The oldest FENs, with three further fields, have one count of captures. Later ones have White's and Black's.
        owed = further[turn == "black" and len(further) > 3] if further else 1
        return Parsed(owing(position(), max(owed, 1)), fields["unread"])
    quiet_count = max(further[-2], 0) if len(further) > 2 else 0
    if fields["phase"] != "o":
        return Parsed(position(quiet_count), fields["unread"])
    # A finished game has the side w, whoever has lost. The true side is the one for which the rules end the game.
    for side in (turn, opponent(turn)):
        with suppress(InputError):
            if (ended := Position(variant, white, black, white_in_hand, black_in_hand, side, quiet_count)).result():
                return Parsed(ended, fields["unread"])
    notice = Message(
        "the FEN says that the game is over, but not why, nor whose turn it was. It is read with {side} to move.",
        side=SIDE_NAMES[turn],
    )
    return Parsed(position(quiet_count), fields["unread"], notice)


def to_fen(position: Position) -> str:
    """Write a position as a Sanmill FEN of 17 fields."""
    require_three_rings(as_instance("position", position, Position).variant)
    bit, white, black = position.variant.board.bit, position.white, position.black
    board = "/".join("".join("O" if white & bit[p] else "@" if black & bit[p] else "*" for p in ring) for ring in RINGS)
    phase, action = "pp" if position.sides[2] else "ms"
    counts = f"{white.bit_count()} {position.white_in_hand} {black.bit_count()} {position.black_in_hand}"
    owed = "0 0"
    if isinstance(position, OwedCapture):
        action, owed = "r", f"{position.stones_owed} 0" if position.turn == "white" else f"0 {position.stones_owed}"
    return f"{board} {position.turn[0]} {phase} {action} {counts} {owed} 0 0 0 0 0 {position.quiet_count} 1"
