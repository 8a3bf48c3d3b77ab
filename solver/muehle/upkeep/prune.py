"""`prune`: freeing the disk of full tables that compact ones can stand in for."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike
from muehle.support.arguments import as_integer
from muehle.support.errors import DamagedTableError, IncompatibleTableError, MissingTableError, ResourceError, reason_of
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.support.progress import progress_bar
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.folder import PathLike
from muehle.tables.full.folder import FullFolder
from muehle.tables.lock import locked
from muehle.tables.sector import Sector, reachable, successors
from muehle.tables.solved_variants import find_variant


@dataclass(frozen=True)
class PruneReport:
    variant: Variant
    removed: list[Sector]
    freed_disk: int
    """The bytes of disk that the removed tables took."""
    uncovered: list[Sector]
    """The tables above the limit that are kept, as no compact one can stand in for them or for one that needs them."""

    def to_json(self) -> dict[str, Any]:
        names = {name: [sector.name for sector in getattr(self, name)] for name in ("removed", "uncovered")}
        return {"variant": self.variant.name, "freed_disk": self.freed_disk, **names}


def prune(
    variant: VariantLike, db: PathLike | None = None, *, above: int = 6, dry_run: bool = False, progress: bool = False
) -> PruneReport:
    """Remove the full tables in which a side has more than `above` stones, where compact tables cover them.

    Those compact tables are read in full first, and nothing is removed if one of them is damaged.
    """
    variant, above = find_variant(variant, db), as_integer("above", above, 0)
    full, compact = FullFolder(variant, db), CompactFolder(variant, db)
    with ExitStack() as stack:
        for folder in (full, compact) if not dry_run and full.sectors() and compact.sectors() else ():
            stack.enter_context(locked(folder))
        sizes = full.disk_sizes()
        large = {sector for sector in sizes if max(sector[0] + sector[2], sector[1] + sector[3]) > above}
        kept = set(reachable(variant, sizes.keys() - _covered(compact, large)))
        removed = [sector for sector in sizes if sector not in kept]
        if large and not removed:
            raise MissingTableError(
                Message(
                    "nothing was removed, since {path} lacks the compact tables that would stand in", path=compact.path
                ),
                compact.commands.solve(),
            )
        for sector in removed:
            _compare(full, compact, sector)
        if removed and not dry_run:
            needed = reachable(variant, removed)
            for sector in progress_bar(
                localised("checking"), len(needed), progress, iterable=needed, unit=localised(" tables")
            ):
                with compact.open_values(sector) as table:
                    table.check()
            _remove(full, removed)
    uncovered = [sector for sector in sizes if sector in large and sector in kept]
    return PruneReport(variant, removed, sum(sizes[sector] for sector in removed), uncovered)


def _covered(compact: CompactFolder, sectors: set[Sector]) -> set[Sector]:
    """Return the `sectors` that have a compact table, both for themselves and for all that play can lead to."""
    covered = set(filter(compact.has_values, reachable(compact.variant, sectors)))
    while lacking := {sector for sector in covered if not covered.issuperset(successors(compact.variant, sector))}:
        covered -= lacking
    return covered & sectors


def _compare(full: FullFolder, compact: CompactFolder, sector: Sector) -> None:
    """Raise if a full table must stay, because its counts differ from the compact one's or because it is incompatible.

    The first is evidence against the compact table, and an incompatible file is not ours to remove.
    """
    try:
        with full.open(sector) as table:
            ours = table.stats
    except IncompatibleTableError:
        raise
    except DamagedTableError:
        return
    with compact.open(sector) as table:
        if (ours.wins, ours.draws, ours.losses) != (table.stats.wins, table.stats.draws, table.stats.losses):
            raise DamagedTableError(
                "nothing was removed, since {first} and {second} disagree. Find which is wrong: {command}",
                first=full.file(sector),
                second=table.path,
                command=full.commands.line("verify", "--full"),
            )


def _remove(full: FullFolder, sectors: list[Sector]) -> None:
    """Delete the tables, the last solved first, so that an interruption leaves none without those that it rests on."""
    for path in map(full.file, reversed(sectors)):
        try:
            path.unlink()
        except OSError as error:
            raise ResourceError("cannot remove {path}: {reason}.", path=path, reason=reason_of(error)) from None
