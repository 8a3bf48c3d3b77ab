"""What a file in `foreign/` provides for each kind of form, and checks that several forms share."""

import re
from typing import NamedTuple, Protocol

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.support.errors import InputError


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
    """A way to write moves in numbers."""

    TITLE: str

    def spell(self, position: Position, word: str) -> str:
        """Translate the move that `word` gives in `position` into our notation."""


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
