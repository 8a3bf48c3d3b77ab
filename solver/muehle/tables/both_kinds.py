"""A variant's folders, one for each kind of table, and which tables they hold. Nothing here reads a value."""

import os
from typing import NamedTuple

from muehle.game.variant import Variant, needs_compact_tables
from muehle.support.errors import InputError, quoted
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.rings import rings_of
from muehle.tables.folder import Folder, PathLike
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, solving_order
from muehle.tables.stats import Kind, TableStats
from muehle.tables.table import Table


class Stored(NamedTuple):
    """A table that is on the disk."""

    folder: Folder[Table]
    stats: TableStats
    has_values: bool
    full_size: int


class Folders:
    """A variant's folders below `db`: one for each kind of table, or only the one for `kind` if that is given."""

    def __init__(self, variant: Variant, db: PathLike | None, kind: Kind | None = None) -> None:
        if kind not in (None, "full", "compact"):
            raise InputError("tables must be 'full' or 'compact', not {kind}.", kind=quoted(kind))
        if kind == "full" and needs_compact_tables(variant.rules):
            raise InputError(
                "{variant} has a move limit or a house rule, so it has only compact tables.", variant=variant.name
            )
        if kind == "compact":
            rings_of(variant)  # a board of the wrong shape is refused at once
        both: list[Folder[Table]] = [FullFolder(variant, db), CompactFolder(variant, db)]
        self.variant, self.root, self.kind = variant, both[0].root, kind
        self.by_kind = {folder.kind: folder for folder in both if kind in (None, folder.kind)}
        self.all = list(self.by_kind.values())
        """The folders as a list. That of the full tables comes first, because they say more."""
        self.possible = self.all[-1:] if needs_compact_tables(variant.rules) else self.all
        """The folders whose kind of table can hold the variant."""

    @property
    def has_compact(self) -> bool:
        """Whether compact tables are wanted, and their folder exists."""
        return "compact" in self.by_kind and os.path.isdir(self.by_kind["compact"].path)  # noqa: PTH112 - Path's may raise

    def sectors(self) -> list[Sector]:
        """List the sectors that have a file of any kind, sound or not, in solving order."""
        return sorted({sector for folder in self.all for sector in folder.sectors()}, key=solving_order)

    def stored(self) -> list[Stored]:
        """List one table for each sector, in solving order. One that has its values is preferred."""
        found: dict[Sector, Stored] = {}
        for folder in self.all:
            for sector in folder.sectors():
                if sector not in found or not found[sector].has_values:
                    with folder.open(sector) as table:
                        if table.has_values or sector not in found:
                            found[sector] = Stored(folder, table.stats, table.has_values, table.full_size)
        return [found[sector] for sector in sorted(found, key=solving_order)]
