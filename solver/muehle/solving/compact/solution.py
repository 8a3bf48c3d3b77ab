"""What is known of a sector once one of its two questions is answered."""

from typing import NamedTuple

from muehle.solving.compact.algebra import PositionSet, Storage


class Losses(NamedTuple):
    lost: PositionSet
    planes: list[Storage]
    """For each bit of the quiet plies, lowest first, the lost positions that have it set."""
    by_quiet_plies: list[int]


class Wins(NamedTuple):
    won: PositionSet
    by_quiet_plies: list[int]
