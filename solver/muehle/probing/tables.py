"""All of a variant's tables, whatever their kind. Everything that reads tables starts here."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from muehle.game.position import Position, Sides, from_sides
from muehle.game.value import DRAW, Value
from muehle.game.variant import Variant, needs_compact_tables
from muehle.probing.cache import Cache
from muehle.probing.compact import CompactReader
from muehle.probing.full import FullReader
from muehle.probing.reader import Reader
from muehle.support.errors import DamagedTableError, InputError, MissingTableError, quoted
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.rings import rings_of
from muehle.tables.folder import Folder, PathLike
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, solving_order, successors
from muehle.tables.stats import Kind, TableStats
from muehle.tables.table import Table

T = TypeVar("T")


class Stored(NamedTuple):
    """A table that is on the disk."""

    reader: Reader
    stats: TableStats
    has_values: bool
    full_size: int


class Tables:
    """With a `kind`, it insists on that one."""

    def __init__(self, variant: Variant, db: PathLike | None, kind: Kind | None = None, cache: int = 0) -> None:
        if kind not in (None, "full", "compact"):
            raise InputError("tables must be 'full' or 'compact', not {kind}.", kind=quoted(kind))
        if kind == "full" and needs_compact_tables(variant.rules):
            raise InputError(
                "{variant} has a move limit or a house rule, so it has only compact tables.", variant=variant.name
            )
        if kind == "compact":
            rings_of(variant)  # a board of the wrong shape is refused at once
        self.variant, self.cache = variant, Cache(cache)
        self.compact = None if kind == "full" else CompactReader(CompactFolder(variant, db), self.cache)
        full = None if kind == "compact" else FullReader(FullFolder(variant, db), self.cache)
        self.readers: list[Reader] = [reader for reader in (full, self.compact) if reader]
        """One for each kind. An earlier one is preferred."""
        self.possible_readers = self.readers[-1:] if needs_compact_tables(variant.rules) else self.readers
        """Those whose kind of table can hold the variant."""
        self.root = self.readers[0].folder.root
        self._preferred_sectors = self.possible_readers[0].known_sectors

    @property
    def all(self) -> list[Folder[Table]]:
        return self.folders

    @property
    def possible(self) -> list[Folder[Table]]:
        return [reader.folder for reader in self.possible_readers]

    @property
    def folders(self) -> list[Folder[Table]]:
        return [reader.folder for reader in self.readers]

    @property
    def has_compact(self) -> bool:
        return self.compact is not None and os.path.isdir(self.compact.folder.path)  # noqa: PTH112 - Path's may raise

    def close(self) -> None:
        self.cache.close()
        self.forget()

    def forget(self) -> None:
        """Drop what is known of which tables there are."""
        for reader in self.readers:
            reader.forget()

    def reader_of(self, sector: Sector) -> Reader:
        """The first reader that has the sector's table. If none has, one that will say so when it is asked."""
        for reader in self.possible_readers:
            if reader.has(sector):
                return reader
        return max(self.possible_readers, key=lambda reader: os.path.exists(reader.folder.file(sector)))  # noqa: PTH110

    def ask(self, sector: Sector, question: Callable[[Reader], T]) -> T:
        """The answer of `reader_of`, or of another reader if that one's table has been removed meanwhile."""
        reader = self.reader_of(sector)
        try:
            return question(reader)
        except MissingTableError:
            reader.forget(sector)
            if (other := self.reader_of(sector)) is reader or not other.has(sector):
                raise
        return question(other)

    def value_of(self, position: Position) -> Value:
        """`value`, in view of the position's quiet plies so far."""
        if not position.quiet_count:
            return self.value(position.sides)
        return self.value(position.sides).within(left) if (left := position.plies_left) else DRAW

    def value(self, sides: Sides) -> Value:
        """The value from the first kind of table that has it. A finished game needs none."""
        # Single probes come by the million, so a table that the preferred reader is known to have is read directly.
        if (sides[0].bit_count(), sides[1].bit_count(), sides[2], sides[3]) in self._preferred_sectors:
            try:
                return self.possible_readers[0].value(sides)
            except MissingTableError:
                pass
        try:
            return self.ask(Sector.of(sides), lambda reader: reader.value(sides))
        except MissingTableError:
            if result := from_sides(self.variant, sides).result():
                return result
            raise

    def with_quiet_plies(self, value: Value, sides: Sides, before: Sides | None = None) -> Value:
        """The `value` of a position, or of the move to it from `before`, with quiet plies where those are known."""
        if self.compact and value.outcome != "draw" and value.quiet_plies is None and self.has_compact:
            with suppress(MissingTableError):
                compact = self.compact.move_value(before, sides) if before else self.compact.value(sides)
                if compact.outcome != value.outcome:
                    folder, position = self.folders[0], from_sides(self.variant, sides)
                    raise DamagedTableError(
                        "the full and the compact tables in {path} disagree on {position}. Find which is wrong: "
                        "{command}",
                        path=folder.path,
                        position=position,
                        command=folder.commands.line("verify", "--full"),
                    )
                return replace(value, quiet_plies=compact.quiet_plies)
        return value

    def ranking_readers(self, sector: Sector) -> Iterator[Reader]:
        """The readers in the order in which to try them for all moves of a position, which need one measure.

        Those that have every table come first. Asking one may cost a look at the disk, so each is asked only when due.
        """
        needed, lacking = [sector, *successors(self.variant, sector)], []
        for reader in self.possible_readers:
            if all(map(reader.has, needed)):
                yield reader
            else:
                lacking.append(reader)
        yield from lacking

    def ranking_reader(self, sector: Sector) -> Reader:
        """The first of `ranking_readers` that has the sector's own table."""
        return next((reader for reader in self.ranking_readers(sector) if reader.has(sector)), None) or self.reader_of(
            sector
        )

    def sectors(self) -> list[Sector]:
        """Those that have a file of any kind, sound or not, in solving order."""
        return sorted({sector for folder in self.folders for sector in folder.sectors()}, key=solving_order)

    def stored(self) -> list[Stored]:
        """One table for each sector, in solving order. One that has its values is preferred to one that has not."""
        found: dict[Sector, Stored] = {}
        for reader in self.readers:
            for sector in reader.folder.sectors():
                if sector not in found or not found[sector].has_values:
                    with reader.folder.open(sector) as table:
                        if table.has_values or sector not in found:
                            found[sector] = Stored(reader, table.stats, table.has_values, table.full_size)
        return [found[sector] for sector in sorted(found, key=solving_order)]
