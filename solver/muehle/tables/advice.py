"""What to tell someone whose question needs a table that is missing: the cheapest way to get it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

from muehle.game.owed_capture import between_turns
from muehle.game.position import SIDE_NAMES, Position
from muehle.game.variant import Variant
from muehle.support.errors import InputError, MissingTableError
from muehle.support.formatting import disk_size, duration
from muehle.support.messages import Message, joined
from muehle.tables import costs
from muehle.tables.both_kinds import Folders
from muehle.tables.compact.rings import rings_of
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector, endgames, first_sector, reachable
from muehle.tables.sharing import relatives, same_table
from muehle.tables.table import Table

_SMALL = 20e6
"""The size in bytes up to which full tables are suggested, unless the user has begun with compact ones.

Such small tables are solved in seconds, and say more than compact ones.
"""


def missing_for(folders: Folders, position: Position, error: MissingTableError) -> MissingTableError:
    """Return the `error` anew, with a command that solves all that `position` needs."""
    position = between_turns(position)
    problem, sector = error.args[0], Sector.of(position.sides)
    # The catalogue's table of the empty board has a single position: a win, a draw or a loss.
    listings = (folder.catalogue[sector] for folder in folders.all if sector in folder.catalogue)
    if position == Position.start(folders.variant) and (known := next(listings, None)):
        value = (Message("a win for White"), Message("a draw"), Message("a win for Black"))[known.counts.index(1)]
        problem = Message(
            "{problem}. The empty board of {variant} is known to be {value}",
            problem=problem,
            variant=folders.variant.name,
            value=value,
        )
    elif remark := on_side_to_move(position):
        problem = joined(". ", [problem, remark])
    return cheapest(folders, problem, sector, position)


def on_side_to_move(position: Position) -> str:
    """Return a remark if real games have these numbers of stones only with the other side to move, and else ""."""
    sector = Sector.of(position.sides)
    whole = _needed(position.variant, first_sector(position.variant)) if sector.in_hand else ()
    if sector not in whole and sector.mirror in whole:
        return Message("In a game, it is never {side}'s turn with these stones in hand", side=SIDE_NAMES[position.turn])
    return ""


@contextmanager
def advising(folders: Folders, sector: Sector) -> Iterator[None]:
    """Report a table that is missing inside the block with the cheapest command that solves this `sector`."""
    try:
        yield
    except MissingTableError as error:
        raise cheapest(folders, error.args[0], sector) from None


def require_some(folders: Folders) -> None:
    """Raise MissingTableError unless the variant has at least one table, of either kind."""
    if not folders.sectors():
        problem = Message("no table of {variant} in {path}", variant=folders.variant.name, path=folders.all[0].path)
        raise cheapest(folders, folders.all[0].with_remark_on_root(problem), first_sector(folders.variant))


def cheapest(folders: Folders, problem: str, sector: Sector, position: Position | None = None) -> MissingTableError:
    """Make the error for a `problem` that solving this sector would mend, with the cheapest command for that.

    `position`, if it is given, is a position of the sector.
    """
    possible = tuple(folders.possible)
    folder, cost = _cheapest(possible, sector, tuple(map(_changed, possible)))
    return MissingTableError(problem, folder.commands.solve(sector, position=position), cost)


def _changed(folder: Folder[Table]) -> int:
    with suppress(OSError):
        return folder.path.stat().st_mtime_ns
    return 0


@lru_cache(maxsize=1024)
def _cheapest(
    folders: tuple[Folder[Table], ...], sector: Sector, changed: tuple[int, ...]
) -> tuple[Folder[Table], str]:
    """Return the folder that is cheapest to fill, and the cost in words.

    That is slow to find, so it is cached. `changed` has the folders' modification times, and serves only as a key.
    """

    options = [_cost(folder, sector) for folder in folders if folder.kind == "full" or _has_rings(folder.variant)]
    if not options:
        rings_of(folders[0].variant)  # it raises, with the reason
    is_small = options[0].disk <= _SMALL and not any(folder.sectors() for folder in folders[1:])
    best = options[0] if is_small else min(options, key=lambda option: option.work)
    return best.folder, Message(
        "about {time}, {size}", time=duration(costs.seconds(best.work)), size=disk_size(best.disk)
    )


class _Cost(NamedTuple):
    folder: Folder[Table]
    disk: int
    work: float


def _cost(folder: Folder[Table], sector: Sector) -> _Cost:
    """Estimate what is left to do in a folder until it has a sector's table."""
    missing = set(_needed(folder.variant, sector)) - folder.whole_sectors()
    lent = {
        each
        for other in relatives(folder)
        for each in other.whole_sectors() & missing
        if same_table(other.variant, folder.variant, each)
    }
    return _Cost(folder, costs.disk(folder, missing), costs.work(folder, missing - lent, lent))


@lru_cache(maxsize=64)
def _needed(variant: Variant, sector: Sector) -> list[Sector]:
    return reachable(variant, [sector]) if sector.in_hand else endgames(variant, max(sector))


def _has_rings(variant: Variant) -> bool:
    try:
        return bool(rings_of(variant))
    except InputError:
        return False
