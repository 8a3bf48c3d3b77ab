"""The results of a sector's two questions: which positions are lost for the mover, and which are won."""

from typing import NamedTuple

from muehle.solving.compact.algebra import PositionSet, Storage


class Losses(NamedTuple):
    lost: PositionSet
    planes: list[Storage]
    """One set for each bit of the quiet plies, lowest first, which holds the lost positions that have that bit set."""
    by_quiet_plies: list[int]


class Wins(NamedTuple):
    won: PositionSet
    by_quiet_plies: list[int]
