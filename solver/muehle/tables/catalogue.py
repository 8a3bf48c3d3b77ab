"""The published counts and digests of every table of the built-in variants."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TextIO

from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, built_in_variant
from muehle.tables.sector import Sector
from muehle.tables.stats import Kind, TableStats

# A wheel carries the catalogue inside the package; a checkout keeps it beside the tables.
_FOLDERS = (Path(__file__).parents[1] / "catalogue", Path(__file__).parent / "../../../databases/catalogue")


class Listing(NamedTuple):
    """What the catalogue says about one table."""

    counts: tuple[int, int, int]
    """The numbers of won, drawn and lost positions."""
    deepest: int
    """The greatest distance in the table: plies to the end in a full table, and quiet plies in a compact one."""
    file_size: int
    digest: str
    longest_win: int
    """The longest win in plies to the end. It is 0 in a table without a win, and in a compact table."""

    def matches(self, stats: TableStats) -> bool:
        return self.digest == stats.digest and self.counts == (stats.wins, stats.draws, stats.losses)


@cache
def catalogue_of(variant: Variant, kind: Kind) -> dict[Sector, Listing]:
    """Read the catalogue of a variant's tables of one kind. It is empty for a variant of the user's own."""
    if variant.name not in BUILT_IN or variant != built_in_variant(variant.name):
        return {}
    for path in (folder / ("" if kind == "full" else kind) / f"{variant.name}.csv" for folder in _FOLDERS):
        if path.exists():
            header, *rows = csv.reader(path.read_text().splitlines())
            return dict(_listing(row, header.index("digest")) for row in rows)
    return {}


def _listing(row: list[str], digest: int) -> tuple[Sector, Listing]:
    *sector, wins, draws, losses, longest_win, longest_loss, _, size = (int(cell or 0) for cell in row[:digest])
    deepest = max(longest_win, longest_loss, *(int(cell or 0) for cell in row[digest + 1 :]))
    return Sector(*sector), Listing((wins, draws, losses), deepest, size, row[digest], longest_win)


def write_catalogue(tables: Sequence[tuple[TableStats, int]], out: TextIO) -> None:
    """Write the catalogue of these tables, each given with the size of its file."""
    rows = [
        stats.to_row() | {"entries": stats.entries, "bytes": size, "digest": stats.digest} for stats, size in tables
    ]
    if any(stats.kind == "compact" for stats, _ in tables):
        for row, (stats, _) in zip(rows, tables, strict=True):
            row["most_quiet_plies"] = stats.deepest if stats.kind == "compact" else None
    writer = csv.DictWriter(out, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
