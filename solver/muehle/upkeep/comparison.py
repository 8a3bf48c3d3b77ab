"""The summary of a solved variant, which `stats` shows in full and `compare` beside others."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from muehle.database.answer import value_json
from muehle.database.database import Database
from muehle.game.position import Position
from muehle.game.value import Value
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike
from muehle.support.arguments import as_integer, as_items
from muehle.support.errors import MissingTableError
from muehle.tables.advice import require_some
from muehle.tables.catalogue import catalogue_of
from muehle.tables.folder import PathLike
from muehle.tables.sector import Sector, endgames, whole_game
from muehle.tables.solved_variants import variants_with_tables
from muehle.tables.stats import Kind, TableStats


@dataclass(frozen=True)
class VariantSummary:
    """One variant's row in a comparison.

    The wins, draws and losses are sums over the solved tables, for the side to move, as `TableStats` counts them. Only
    tables that the game from the empty board needs are counted, and not those of a start with other stones in hand.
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
    """The longest win, in plies to the end. It is None unless full tables or the catalogue give it for each table."""
    most_quiet_plies: int | None
    """The most quiet plies of any win or loss. It is None unless each solved table is there as a compact one."""
    longest_win_from_catalogue: bool = False
    """Whether the longest win rests on the catalogue, because some of the tables are there only as compact ones."""

    def to_json(self) -> dict[str, Any]:
        counts: tuple[str, ...] = "solved", "tables", "wins", "draws", "losses", "longest_win", "most_quiet_plies"
        counts += ("longest_win_from_catalogue",)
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
    return [summarise(variant, db, up_to=up_to)[0] for variant in chosen or variants_with_tables(db)]


def summarise(
    name: VariantLike,
    db: PathLike | None,
    *,
    up_to: int | None = None,
    kind: Kind | None = None,
    known: Sequence[TableStats] = (),
) -> tuple[VariantSummary, list[TableStats]]:
    """Return a variant's summary, and the statistics of the tables that it counts.

    The statistics that are `known` already are not read again.
    """
    with Database(name, db, tables=kind) as database:
        variant, folders, start = database.variant, database.folders, None
        require_some(folders)
        with suppress(MissingTableError):
            start = database.value_in_both_measures(Position.start(variant))
    wanted = set(whole_game(variant) if up_to is None else endgames(variant, up_to))
    by_kind: dict[Kind, dict[Sector, TableStats]] = {"full": {}, "compact": {}}
    for folder in folders.all:
        by_kind[folder.kind] = {
            each.sector: each for each in known if each.kind == folder.kind and each.sector in wanted
        }
        for sector in wanted.intersection(folder.sectors()).difference(by_kind[folder.kind]):
            with folder.open(sector) as table:
                by_kind[folder.kind][sector] = table.stats
    full, compact, catalogue = by_kind["full"], by_kind["compact"], catalogue_of(variant, "full")
    counted = compact | full  # both kinds count the same, so either serves for a sector
    wins, draws, losses = (sum(getattr(s, name) for s in counted.values()) for name in ("wins", "draws", "losses"))
    # A maximum over only some of the tables would be mistaken for that of all, so it is left out.
    quiet = _greatest(stats.deepest for stats in compact.values()) if len(compact) == len(counted) else None
    lacking, longest = counted.keys() - full.keys(), None
    if lacking <= catalogue.keys():
        listed = (catalogue[sector].longest_win or None for sector in lacking)
        longest = _greatest([*listed, *(stats.longest_win for stats in full.values())])
    figures = len(counted), len(wanted), wins, draws, losses, longest, quiet
    return VariantSummary(variant, start, *figures, bool(lacking and longest)), list(counted.values())


def _greatest(distances: Iterable[int | None]) -> int | None:
    return max((distance for distance in distances if distance is not None and distance >= 0), default=None)
