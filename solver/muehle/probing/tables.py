"""All of a variant's tables, whatever their kind. Everything that reads tables starts here."""

from typing import NamedTuple

from muehle.game.position import Sides
from muehle.game.value import Value
from muehle.game.variant import Variant
from muehle.probing.cache import Cache
from muehle.probing.full import FullReader
from muehle.probing.reader import Reader
from muehle.support.errors import MissingTableError
from muehle.tables.folder import Folder, PathLike
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, solving_order, successors
from muehle.tables.stats import TableStats
from muehle.tables.table import Table


class Stored(NamedTuple):
    """A table that is on the disk."""

    reader: Reader
    stats: TableStats
    has_values: bool
    full_size: int


class Tables:
    def __init__(self, variant: Variant, db: PathLike | None, cache: int = 0) -> None:
        self.variant, self._cache = variant, Cache(cache)
        self.readers: list[Reader] = [FullReader(FullFolder(variant, db), self._cache)]
        """One for each kind. An earlier one is preferred."""
        self.root = self.readers[0].folder.root

    @property
    def folders(self) -> list[Folder[Table]]:
        return [reader.folder for reader in self.readers]

    def close(self) -> None:
        self._cache.close()
        for reader in self.readers:
            reader.forget()

    def reader_of(self, sector: Sector) -> Reader:
        """The first reader that has the sector's table. If none has, one that will say so when it is asked."""
        for reader in self.readers:
            if reader.has(sector):
                return reader
        return self.readers[0]

    def value(self, sides: Sides) -> Value:
        return self.reader_of(Sector.of(sides)).value(sides)

    def ranking_readers(self, sector: Sector) -> list[Reader]:
        """The readers in the order in which to try them for all moves of a position, which need one measure."""
        needed = [sector, *successors(self.variant, sector)]
        return sorted(self.readers, key=lambda reader: not all(map(reader.has, needed)))

    def sectors(self) -> list[Sector]:
        """Those that have a file of any kind, sound or not, in solving order."""
        return sorted({sector for folder in self.folders for sector in folder.sectors()}, key=solving_order)

    def require_some(self) -> None:
        if not self.sectors():
            folder = self.folders[0]
            raise MissingTableError(f"no table of {self.variant.name} in {folder.path}", folder.commands.solve())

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
