"""The protocol between the tables, of any kind, and all that reads them."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from muehle.game.position import Sides
from muehle.game.value import Value
from muehle.support.arrays import Array
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.table import Table


@dataclass(frozen=True)
class Values:
    """Values for the side to move, in the shape of the arrays that were probed."""

    outcome: NDArray[np.int8]
    """1 for a win, 0 for a draw, -1 for a loss."""
    plies: NDArray[np.int32]
    """-1 for a draw, and where only compact tables know the value."""
    quiet_plies: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    """-1 for a draw, and where the value is from a full table."""

    def __post_init__(self) -> None:
        fill_quiet_plies(self)


def blank_values(count: int) -> Values:
    return Values(np.empty(count, np.int8), np.empty(count, np.int32), np.empty(count, np.int32))


def copy_values(found: Values, into: Values, part: Array | slice) -> None:
    into.outcome[part], into.plies[part], into.quiet_plies[part] = found.outcome, found.plies, found.quiet_plies


def fill_quiet_plies(values: Any) -> None:
    """For a frozen dataclass of arrays that was made without `quiet_plies`: none is known."""
    if not np.size(values.quiet_plies):
        object.__setattr__(values, "quiet_plies", np.full(np.shape(values.outcome), -1, np.int32))


class Reader(Protocol):
    """Values from one kind of table, in that kind's measure. A table that is missing raises MissingTableError.

    Under a move limit, each value is that with no quiet plies so far.
    """

    @property
    def folder(self) -> Folder[Table]: ...

    @property
    def known_sectors(self) -> Container[tuple[int, ...]]:
        """A live view of the sectors whose tables it has seen, which costs no look at the disk."""

    def has(self, sector: Sector) -> bool:
        """Whether the sector's table is there, with its values."""

    def value(self, sides: Sides) -> Value:
        """The value of any position, a finished one too."""

    def move_value(self, before: Sides, after: Sides) -> Value:
        """The value of a move, for the side that makes it."""

    def is_won(self, sides: Sides) -> bool:
        """Whether the side to move wins. That can be quicker to tell than the value."""

    def forget(self, sector: Sector | None = None) -> None:
        """Drop what is known of one sector's file, or of all."""
