"""The values of many positions and of all their moves, from whichever kind of table has them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

import numpy as np

from muehle.arrays.checking import Positions
from muehle.arrays.moves import ValuedMoves, moves_of
from muehle.probing.advice import advising
from muehle.probing.many.compact import ManyCompact
from muehle.probing.many.full import ManyFull
from muehle.probing.many.pages import NO_TABLE, Pages, TableNumbers, number_tables
from muehle.probing.reader import Reader, Values, blank_values, copy_values
from muehle.probing.tables import Tables
from muehle.support.arrays import Array
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector

T = TypeVar("T")
_Part = Array | slice
"""Some of an array's items: a mask, or all."""


class Prober:
    """The twin of `Tables` and `valued_moves` for arrays. It shares their open files and their cache."""

    def __init__(self, tables: Tables, threads: int | None) -> None:
        self.variant, self.threads, self._tables = tables.variant, threads, tables
        self._forget()

    def _forget(self) -> None:
        variant, root, shared = self.variant, self._tables.root, (self._tables.cache, self.threads, self._ready)
        self.full = ManyFull(FullFolder(variant, root), *shared)
        self.compact = ManyCompact(CompactFolder(variant, root), *shared)

    def values(self, positions: Positions) -> Values:
        """Each from the first kind of table that has it."""
        values = self._twice_if_missing(lambda: self._values(positions.sides))
        self._apply_limit(values, positions.quiet_count)
        return values

    def valued_moves(self, positions: Positions) -> ValuedMoves:
        """All moves of one position are in one measure. Compact tables that stand beside full ones add theirs."""
        moves, quiet = moves_of(self.variant, positions, self.threads)
        counts = np.diff(moves.offsets)
        playing = counts > 0
        replies = self._twice_if_missing(
            lambda: self._replies(positions.sides[playing], counts[playing], moves._after, quiet)
        )
        self.add_quiet_plies(replies, moves._after, quiet)
        decided = replies.outcome != 0
        quiet_plies = np.where(decided & (replies.quiet_plies >= 0), (replies.quiet_plies + 1) * quiet, -1)
        values = Values(-replies.outcome, replies.plies + (replies.plies >= 0), quiet_plies)
        self._apply_limit(values, np.repeat(positions.quiet_count, counts))
        columns = *moves._columns(), values.outcome, values.plies, values.quiet_plies
        return ValuedMoves(self.variant, moves.offsets, *columns)

    def add_quiet_plies(self, values: Values, sides: Array, counted: Array | None = None) -> None:
        """To the wins and losses that came from full tables, as far as compact ones know them."""
        wanting = np.flatnonzero((values.outcome != 0) & (values.quiet_plies < 0))
        if not len(wanting) or not self._tables.has_compact:
            return

        def add(indices: Array) -> None:
            found = self.compact.values(sides[indices], None if counted is None else counted[indices])
            if (found.outcome != values.outcome[indices]).any():
                folder = self._tables.folders[0]
                raise DamagedTableError(
                    "the full and the compact tables in {path} disagree. Find which is wrong: {command}",
                    path=folder.path,
                    command=folder.commands.line("verify", "--full"),
                )
            values.quiet_plies[indices] = np.maximum(found.quiet_plies, 0)

        try:
            add(wanting)
        except MissingTableError:
            numbers = number_tables(self.variant, sides[wanting], self.threads).numbers
            for number in np.unique(numbers):
                with suppress(MissingTableError):
                    add(wanting[numbers == number])

    def _values(self, sides: Array) -> Values:
        values, tables = blank_values(len(sides)), number_tables(self.variant, sides, self.threads)
        for reader, part in self._by_reader(tables, self._tables.reader_of):
            copy_values(reader.values(sides[part]), values, part)
        if self._tables.has_compact:
            values.quiet_plies[tables.numbers == NO_TABLE] = 0
        return values

    def _replies(self, sides: Array, counts: Array, after: Array, quiet: Array) -> Values:
        """The values of the positions `after` the moves, of which each of `sides` has so many."""
        replies, tables = blank_values(len(after)), number_tables(self.variant, sides, self.threads)
        for reader, part in self._by_reader(tables, self._tables.ranking_reader):
            self._ready(reader.pages, sides[part])  # if a position's own table is missing, that is the one to solve
            moves = part if isinstance(part, slice) else np.repeat(part, counts)
            # After a capture or a placement the count starts afresh, so there only the outcome matters.
            found = reader.values(after[moves], counted=quiet[moves])
            if isinstance(reader, ManyCompact):
                found.plies[:] = -1
                np.maximum(found.quiet_plies, 0, out=found.quiet_plies)
            copy_values(found, replies, moves)
        return replies

    def _by_reader(
        self, tables: TableNumbers, reader_of: Callable[[Sector], Reader]
    ) -> Iterator[tuple[ManyFull | ManyCompact, _Part]]:
        full = [number for number, sector in tables.sectors.items() if reader_of(sector).folder.kind == "full"]
        if 0 < len(full) < len(tables.sectors):
            is_full = np.isin(tables.numbers, full)
            yield from ((self.full, is_full), (self.compact, ~is_full))
        else:
            yield self.full if len(full) == len(tables.sectors) else self.compact, slice(None)

    def _ready(self, pages: Pages, sides: Array) -> TableNumbers:
        tables = number_tables(self.variant, sides, self.threads)
        for number, sector in tables.sectors.items():
            if number not in pages:
                with advising(self._tables, sector):
                    pages.add(number, sector)
        return tables

    def _twice_if_missing(self, ask: Callable[[], T]) -> T:
        """A table may have been removed since it was last seen, and one of the other kind may stand in for it."""
        try:
            return ask()
        except MissingTableError:
            self._tables.forget()
            self._forget()
        return ask()

    def _apply_limit(self, values: Values, quiet_count: Array) -> None:
        if limit := self.variant.rules.move_limit:
            too_late = quiet_count + np.maximum(values.quiet_plies, 0) >= limit
            values.outcome[too_late], values.plies[too_late], values.quiet_plies[too_late] = 0, -1, -1
