"""Solved variants side by side."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from muehle.database.advice import require_some
from muehle.database.answer import value_json
from muehle.database.database import Database, folders_of, value_in_both_measures
from muehle.game.position import Position
from muehle.game.value import Value
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike
from muehle.support.arguments import as_integer, as_items
from muehle.support.errors import MissingTableError
from muehle.tables.folder import PathLike
from muehle.tables.sector import Sector, endgames, whole_game
from muehle.tables.solved_variants import variants_with_tables
from muehle.tables.stats import TableStats


@dataclass(frozen=True)
class VariantSummary:
    """One variant's row in a comparison.

    The wins, draws and losses are sums over the solved tables, for the side to move, as `TableStats` counts them.
    """

    variant: Variant
    start: Value | None
    """The empty board's value for White, if its tables are there."""
    solved: int
    tables: int
    """How many tables the game needs, or its endgames under `up_to`."""
    wins: int
    draws: int
    losses: int
    longest_win: int | None
    """The longest win, in plies to the end. It is None unless each solved table is there as a full one."""
    most_quiet_plies: int | None
    """The most quiet plies of any win or loss. It is None unless each solved table is there as a compact one."""

    def to_json(self) -> dict[str, Any]:
        counts = "solved", "tables", "wins", "draws", "losses", "longest_win", "most_quiet_plies"
        start = self.start and value_json(self.start)
        return {"variant": self.variant.name, "start": start} | {name: getattr(self, name) for name in counts}


def compare_variants(
    variants: Iterable[VariantLike] = (), db: PathLike | None = None, *, up_to: int | None = None
) -> list[VariantSummary]:
    """Summarise each of the `variants`, or by default each variant that has tables.

    With `up_to`, only the endgames of at most that many stones a side are counted.
    """
    up_to = None if up_to is None else as_integer("up_to", up_to, 3)
    chosen: list[VariantLike] = [variants] if isinstance(variants, str) else list(as_items("variants", variants))
    return [_summary(variant, db, up_to) for variant in chosen or variants_with_tables(db)]


def _summary(name: VariantLike, db: PathLike | None, up_to: int | None) -> VariantSummary:
    with Database(name, db) as database:
        variant, folders, start = database.variant, folders_of(database), None
        require_some(folders)
        with suppress(MissingTableError):
            start = value_in_both_measures(database, Position.start(variant))
        wanted = set(whole_game(variant) if up_to is None else endgames(variant, up_to))
        of_any_kind = list[TableStats]()
        for folder in folders.all:
            for sector in wanted.intersection(folder.sectors()):
                with folder.open(sector) as table:
                    of_any_kind.append(table.stats)
    # Both kinds count the same, so either serves for a sector.
    counted: dict[Sector, TableStats] = {stats.sector: stats for stats in of_any_kind}
    wins, draws, losses = (sum(getattr(s, name) for s in counted.values()) for name in ("wins", "draws", "losses"))
    full, compact = ([stats for stats in of_any_kind if stats.kind == kind] for kind in ("full", "compact"))
    # A maximum over only some of the tables would be mistaken for that of all, so it is left out.
    longest = _greatest(stats.longest_win for stats in full) if len(full) == len(counted) else None
    quiet = _greatest(stats.deepest for stats in compact) if len(compact) == len(counted) else None
    return VariantSummary(variant, start, len(counted), len(wanted), wins, draws, losses, longest, quiet)


def _greatest(distances: Iterable[int | None]) -> int | None:
    return max((distance for distance in distances if distance is not None and distance >= 0), default=None)
