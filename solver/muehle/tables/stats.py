"""What a table says of itself: its counts, its longest lines and the digest of its values."""

from dataclasses import dataclass
from typing import Literal, Self

import xxhash

from muehle.game.value import Outcome
from muehle.support.arrays import Array
from muehle.tables.sector import Sector

Kind = Literal["full", "compact"]


@dataclass(frozen=True)
class TableStats:
    """The statistics of one table. Its counts cover every arrangement of the stones, without symmetry reduction."""

    sector: Sector
    depth_counts: tuple[int, ...]
    """The number of positions at each depth in plies to the end: losses at even indices, and wins at odd ones."""
    draws: int
    digest: str
    entries: int
    quiet_wins: tuple[int, ...] = ()
    """The number of won positions at each count of quiet plies. A compact table has this instead of `depth_counts`."""
    quiet_losses: tuple[int, ...] = ()

    @property
    def kind(self) -> Kind:
        return "compact" if self.quiet_wins else "full"

    def by_distance(self, outcome: Outcome) -> tuple[int, ...]:
        """Count the wins or the losses at each distance: plies to the end, or in a compact table quiet plies."""
        if self.kind == "compact":
            return self.quiet_wins if outcome == "win" else self.quiet_losses
        return tuple(n if depth % 2 == (outcome == "win") else 0 for depth, n in enumerate(self.depth_counts))

    @property
    def wins(self) -> int:
        return sum(self.by_distance("win"))

    @property
    def losses(self) -> int:
        return sum(self.by_distance("loss"))

    @property
    def deepest(self) -> int:
        """The greatest distance of a win or a loss: in plies to the end, or in a compact table in quiet plies."""
        return max(len(self.by_distance("win")), len(self.by_distance("loss"))) - 1

    @property
    def longest_win(self) -> int | None:
        return self._longest(1)

    @property
    def longest_loss(self) -> int | None:
        return self._longest(0)

    def _longest(self, parity: int) -> int | None:
        return max((depth for depth, n in enumerate(self.depth_counts) if n and depth % 2 == parity), default=None)

    def to_row(self) -> dict[str, int | None]:
        """Return the table's row of `muehle stats --csv`, by the names of the columns."""
        figures = ("wins", "draws", "losses", "longest_win", "longest_loss")
        return self.sector._asdict() | {name: getattr(self, name) for name in figures}


class Digest:
    """The digest of a table: the XXH3-128 of its values, little-endian and in order, which are added piece by piece."""

    def __init__(self) -> None:
        self._state = xxhash.xxh3_128()

    def add(self, values: Array) -> Self:
        self._state.update(values.astype(values.dtype.newbyteorder("<"), copy=False).data)
        return self

    def __str__(self) -> str:
        return self._state.hexdigest()
