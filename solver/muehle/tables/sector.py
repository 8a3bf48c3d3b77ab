"""Sectors, and which of them a move can lead to."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from muehle.game.position import Sides
from muehle.game.variant import Variant
from muehle.support.arguments import as_instance, as_integer, as_items, wrong_type
from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message
from muehle.support.text import plain

PHASES = {
    "placing": Message("Placing"),
    "sliding": Message("Sliding"),
    "flying": Message("Flying"),
    "lost": Message("Under three stones"),
}
"""The phases of a game, with their titles."""


class Sector(NamedTuple):
    """All positions with these stone counts. Colours do not matter, and each sector has one table."""

    mover_on_board: int
    other_on_board: int
    mover_in_hand: int = 0
    other_in_hand: int = 0

    @classmethod
    def of(cls, sides: Sides) -> Self:
        mover, other, mover_in_hand, other_in_hand = sides
        return cls(mover.bit_count(), other.bit_count(), mover_in_hand, other_in_hand)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a sector from a name like 5-4-1-2. The hands may be left out if they are empty."""
        counts = re.split(
            r"\s*(?:[-,:]|vs?\.?|gegen)\s*",
            plain(as_instance("a table", text, str)[:100]).strip().lower().removesuffix(".h5"),
        )
        if len(counts) not in (2, 4) or not all(re.fullmatch("[0-9]{1,2}", count) for count in counts):
            raise InputError(
                "{text} is not a table. Write 5-4, or 5-4-1-2 with 1 and 2 stones in hand.", text=quoted(text)
            )
        return cls(*map(int, counts))

    @property
    def name(self) -> str:
        return "-".join(map(str, self))

    @property
    def mirror(self) -> "Sector":
        """The sector with the sides exchanged, which is where a quiet slide leads."""
        return Sector(self.other_on_board, self.mover_on_board, self.other_in_hand, self.mover_in_hand)

    @property
    def in_hand(self) -> int:
        return self.mover_in_hand + self.other_in_hand

    @property
    def on_board(self) -> int:
        return self.mover_on_board + self.other_on_board

    @property
    def is_lost(self) -> bool:
        """Whether the mover has fewer than three stones. Such a sector has no table."""
        return self.mover_on_board + self.mover_in_hand < 3

    def __str__(self) -> str:
        return str(self._message)

    @property
    def _message(self) -> Message:
        stones = Message("{mover} v {other} stones", mover=self.mover_on_board, other=self.other_on_board)
        if not self.in_hand:
            return stones
        return Message(
            "{stones} with {mover} and {other} in hand",
            stones=stones,
            mover=self.mover_in_hand,
            other=self.other_in_hand,
        )


def is_table(variant: Variant, sector: Sector) -> bool:
    """Tell whether the variant has positions with these counts that are not lost outright."""
    totals = sector.mover_on_board + sector.mover_in_hand, sector.other_on_board + sector.other_in_hand
    fits = min(sector) >= 0 and sector.on_board <= len(variant.board.points)
    return fits and min(totals) >= 3 and max(totals) <= variant.rules.stones


def as_sector(variant: Variant, table: Sector | str) -> Sector:
    """Check an argument that names one of the variant's tables, and return that table's sector."""
    if isinstance(table, str):
        sector = Sector.parse(table)
    else:
        counts = [as_integer("a table's count", count) for count in as_items("a table", table)]
        if not 2 <= len(counts) <= 4:
            raise wrong_type("a table", table, "a Sector or its name")
        sector = Sector(*counts)
    if not is_table(variant, sector):
        raise InputError("{variant} has no table {sector}.", variant=variant.name, sector=sector.name)
    return sector


def as_sectors(variant: Variant, tables: Iterable[Sector | str]) -> list[Sector]:
    """Turn a caller's list of tables, or a single one, into their sectors."""
    names = [tables] if isinstance(tables, str | Sector) else as_items("tables", tables)
    return [as_sector(variant, name) for name in names]


def phase_of(variant: Variant, sector: Sector) -> str:
    """Return one of the `PHASES`. A position is flying if both hands are empty and a side flies."""
    if sector.is_lost:
        return "lost"
    return "placing" if sector.in_hand else "flying" if variant.rules.flies(min(sector[:2]), 0) else "sliding"


def solving_order(sector: Sector) -> tuple[int, ...]:
    return sector.in_hand, sector.on_board, *sector


def after_placing(variant: Variant, sector: Sector) -> Sector | None:
    """Return the sector that a placement without a capture leads to, or None if the mover cannot place."""
    mover, other, in_hand, other_in_hand = sector
    if in_hand == 0 or sector.on_board == len(variant.board.points):
        return None
    return Sector(other, mover + 1, other_in_hand, in_hand - 1)


def after_sliding(variant: Variant, sector: Sector) -> Sector | None:
    """Return the sector that a quiet move leads to, or None if the mover can make none.

    A quiet move is a pass, or a slide or flight that captures nothing.
    """
    if sector.on_board == len(variant.board.points):
        return None
    slides = sector.mover_on_board > 0 and variant.rules.may_slide(sector.mover_in_hand)
    return sector.mirror if slides or (variant.rules.blocked == "pass" and may_be_blocked(variant, sector)) else None


def has_cycles(variant: Variant, sector: Sector) -> bool:
    """Tell whether both sides can slide, so that play can stay within the sector and its mirror."""
    return bool(after_sliding(variant, sector) and after_sliding(variant, sector.mirror) and not sector.mirror.is_lost)


def may_be_blocked(variant: Variant, sector: Sector) -> bool:
    """Tell whether the mover can be without a move, judged by the counts alone."""
    return sector.mover_in_hand == 0 or sector.on_board >= variant.placeable.bit_count()


def with_capture(variant: Variant, arrival: Sector) -> Sector | None:
    """Return the sector that a move leads to if it captures, where without the capture it would lead to `arrival`.

    The result is None if the rules or the stone counts alone rule out a capture.
    """
    if variant.rules.mill == "wins" or arrival.other_on_board < 3 or arrival.mover_on_board == 0:
        return None
    return arrival._replace(mover_on_board=arrival.mover_on_board - 1)


def with_two_captures(variant: Variant, arrival: Sector) -> Sector | None:
    """Return the sector that a move leads to if it takes two stones, where with none it would lead to `arrival`.

    The result is None if the rules or the stone counts rule that out. Two mills need at least four stones.
    """
    if variant.rules.double_mill == "one" or arrival.other_on_board < 4:
        return None
    return (captured := with_capture(variant, arrival)) and with_capture(variant, captured)


def arrivals(variant: Variant, sector: Sector) -> list[Sector]:
    """List the sectors that one move can lead to."""
    plain = [to for to in (after_placing(variant, sector), after_sliding(variant, sector)) if to]
    captures = [taking(variant, arrival) for taking in (with_capture, with_two_captures) for arrival in plain]
    return [to for to in (*plain, *captures) if to]


def successors(variant: Variant, sector: Sector) -> list[Sector]:
    """List the sectors that one move can lead to, as far as they have a table."""
    return [to for to in arrivals(variant, sector) if not to.is_lost]


def reachable(variant: Variant, roots: Iterable[Sector]) -> list[Sector]:
    """List the tables that `roots` need, themselves included, in solving order."""
    found: set[Sector] = set()
    waiting = [root for root in roots if not root.is_lost]
    while waiting:
        if (sector := waiting.pop()) not in found:
            found.add(sector)
            waiting += successors(variant, sector)
    return sorted(found, key=solving_order)


def first_sector(variant: Variant) -> Sector:
    """Return the sector of the empty board."""
    return Sector(0, 0, variant.rules.stones, variant.rules.stones)


def whole_game(variant: Variant) -> list[Sector]:
    """List the tables that the empty board needs."""
    return reachable(variant, [first_sector(variant)])


def endgames(variant: Variant, up_to: int) -> list[Sector]:
    """List the tables with empty hands and at most `up_to` stones a side."""
    counts = range(3, min(up_to, variant.rules.stones) + 1)
    return reachable(variant, (Sector(a, b) for a in counts for b in counts if a + b <= len(variant.board.points)))
