"""What a file in `foreign/` provides for each kind of form, and checks that several forms share."""

import re
from typing import NamedTuple, Protocol

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.support.errors import InputError

ABOUT_HANDS = re.compile(
    r"(?i)\b(?:hands?|reserves?|unplaced|to (?:be )?placed?|(?:men|stones|pieces) left"
    r"|vorrat|(?:zu |ge)setz\w++|setzsteine?)\b"
)
"""A pattern for words that speak of stones in hand."""
_ABOUT_THE_TURN = re.compile(
    r"\b(?:[a-z][0-9]|[1-7][a-g]|to (?:move|play|capture|take)|turn|am zuge?|zieht)\b|\bx[a-z][0-9]"
)


class Parsed(NamedTuple):
    position: Position
    unread: str = ""
    """Text behind the position that is no part of its form."""
    notice: str = ""


class PositionForm(Protocol):
    """A way to write a position. The text that a form is given has been made `plain` and put in lower case."""

    OPENING: re.Pattern[str]
    """A pattern, in lower case, for the start of any text in this form, valid or not.

    The first form that matches gets the text, and ours is tried last, so the pattern must match no other form. It
    cannot start with #, which marks a comment in a batch.
    """

    def parse(self, variant: Variant, text: str) -> Parsed: ...


class Spelling(Protocol):
    """A way to write games that differs from ours only in its words."""

    def respell(self, text: str) -> str:
        """Replace this form's words in `text` with ours, and keep the number of lines."""


class PointNumbers(Protocol):
    """A way to write moves with numbers, or other names, for the points."""

    TITLE: str

    def spell(self, position: Position, word: str) -> str:
        """Translate the move that `word` gives in `position` into our notation. One of ours stays as it is."""


def could_change_the_value(unread: str) -> bool:
    """Tell whether text behind a position names a point, or speaks of the turn or of stones in hand."""
    return bool(ABOUT_HANDS.search(unread) or _ABOUT_THE_TURN.search(unread))


def check_counts(white: int, black: int, counts: tuple[int, int]) -> None:
    """Raise unless White's and Black's bitboards have the numbers of stones that the text states beside them."""
    if (on_board := (white.bit_count(), black.bit_count())) != counts:
        raise InputError(
            "the position counts {white} white and {black} black stones, but its board shows {white_shown} and "
            "{black_shown}.",
            white=counts[0],
            black=counts[1],
            white_shown=on_board[0],
            black_shown=on_board[1],
        )


def left_in_hand(variant: Variant, stones: int, placed: int) -> int:
    """Return the stones in hand of a side that has placed `placed` stones, and has the bitboard `stones` left."""
    if placed > variant.rules.stones:
        raise InputError(
            "a side has placed {placed} stones, but {variant} has {stones}.",
            placed=placed,
            variant=variant.name,
            stones=variant.rules.stones,
        )
    if placed < stones.bit_count():
        raise InputError(
            "a side has {stones} stones on the board, but has placed only {placed}.",
            stones=stones.bit_count(),
            placed=placed,
        )
    return variant.rules.stones - placed
