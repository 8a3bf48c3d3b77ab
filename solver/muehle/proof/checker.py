"""The protocol between `verify` and the checker of each kind of table, and what a checker reports."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from muehle.game.position import Sides, from_sides
from muehle.game.value import Value
from muehle.game.variant import Variant
from muehle.support import machine
from muehle.support.errors import InputError, ResourceError
from muehle.support.formatting import memory_size
from muehle.support.workers import Workers
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.stats import Kind
from muehle.tables.table import Table

MOST_NAMED = 20
"""The most wrong entries of one table that are reported."""

Advance = Callable[[int], object]
"""A callback that moves the progress bar on by so many entries."""


@dataclass(frozen=True)
class Problem:
    sector: Sector
    message: str
    """A description of the problem, which names the file."""
    position: str | None = None
    """The position of the wrong entry, as text, if the problem is about one."""
    kind: Kind = "full"
    """The kind of the table that has the problem."""


class Findings(NamedTuple):
    """The result of checking one table against its successors."""

    checked_entries: int
    problems: list[Problem]


class Checker(Protocol):
    """A checker knows what makes one kind of table right.

    `draw` and `prove` are only given sectors whose `needs` can all be read.
    """

    unused: int
    """What is stored for an entry that stands for no position."""

    @property
    def folder(self) -> Folder[Table]: ...

    def needs(self, sector: Sector) -> set[Sector]:
        """Return the tables whose values are needed to check this sector's table, itself included."""

    def check_file(self, sector: Sector) -> None:
        """Read the whole file, and raise DamagedTableError for any fault that shows without another table."""

    def draw(self, sector: Sector, samples: int, rng: np.random.Generator) -> list[tuple[Sides, int]]:
        """Draw up to so many entries of a table, each with the distance that is stored for it, or -1 for none."""

    def by_the_rules(self, sides: Sides, successors: dict[Sides, Value]) -> int:
        """Work out what the table has to store for an entry, from the values of its successors."""

    def wrong(self, sides: Sides, stored: int, right: int) -> Problem:
        """Report an entry that does not store what it has to."""

    def prove(self, sectors: list[Sector], workers: Workers, advance: Advance) -> Iterator[Findings]:
        """Check every entry of each table, and its statistics, against its successors."""


def position_text(variant: Variant, sides: Sides) -> str | None:
    """Return an entry's position as text, or None if the mover holds a winning line, as in no real position."""
    with suppress(InputError):
        return str(from_sides(variant, sides))
    return None


def wrong_entry(folder: Folder[Table], sides: Sides, complaint: str) -> Problem:
    """Report a wrong entry. The `complaint` ends the sentence "The file is wrong: it has this position as ..."."""
    sector, position = Sector.of(sides), position_text(folder.variant, sides)
    message = f"{folder.file(sector)} is wrong: it has {position or 'an unused entry'} as {complaint}."
    return Problem(sector, message, position, folder.kind)


def wrong_counts(folder: Folder[Table], sector: Sector) -> Problem:
    message = f"{folder.file(sector)} is wrong: its counts are not those of its values."
    return Problem(sector, message, kind=folder.kind)


def require_memory(sector: Sector, size: int) -> int:
    """Raise unless the `size` bytes of the sector's proof fit the machine. Return how many are free beside them."""
    if size > (memory := machine.total_memory()):
        needed, total = memory_size(size), memory_size(memory)
        raise ResourceError(
            "proving {sector} needs {needed} of memory, and there is {total}.",
            sector=sector,
            needed=needed,
            total=total,
        )
    return max(0, machine.usable_memory() - size)
