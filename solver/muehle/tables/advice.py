"""What to solve: which kind of table, and which command to advise where a table is missing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from muehle.game.owed_capture import between_turns
from muehle.game.position import SIDE_NAMES, Position
from muehle.game.variant import Variant
from muehle.support.errors import MissingTableError
from muehle.support.formatting import disk_size, duration
from muehle.support.messages import Message, joined
from muehle.tables import costs
from muehle.tables.both_kinds import Folders
from muehle.tables.compact.rings import has_rings, rings_of
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector, endgames, first_sector, reachable
from muehle.tables.sharing import relatives, same_table
from muehle.tables.table import Table

MOST_FULL_BYTES = 1_000_000_000
"""A solve that may choose makes full tables if those that are missing take less than this."""
_ABOUT_THE_SAME, _A_MOMENT = 3, 2e10
"""The whole game is advised up to so many times the work of the part that is needed, or up to so much work.

That spares the next question another solve.
"""


def folder_to_solve(folders: Folders, sectors: Iterable[Sector]) -> Folder[Table]:
    """Choose the kind of table in which to solve these sectors, unless `folders` insists on one."""
    preferred, *others = folders.possible
    if others and missing_bytes(preferred, sectors) >= MOST_FULL_BYTES and has_rings(folders.variant):
        return others[0]
    return preferred


def missing_bytes(folder: Folder[Table], sectors: Iterable[Sector]) -> int:
    return costs.disk(folder, set(sectors) - folder.whole_sectors())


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
    return with_advice(folders, problem, sector, position)


def on_side_to_move(position: Position) -> str:
    """Return a remark if real games have these numbers of stones only with the other side to move, and else ""."""
    sector = Sector.of(position.sides)
    whole = _needed(position.variant, first_sector(position.variant)) if sector.in_hand else ()
    if sector not in whole and sector.mirror in whole:
        return Message("In a game, it is never {side}'s turn with these stones in hand", side=SIDE_NAMES[position.turn])
    return ""


@contextmanager
def advising(folders: Folders, sector: Sector) -> Iterator[None]:
    """Report a table that is missing inside the block with the command that solves this `sector`."""
    try:
        yield
    except MissingTableError as error:
        raise with_advice(folders, error.args[0], sector) from None


def require_some(folders: Folders) -> None:
    """Raise MissingTableError unless the variant has at least one table, of either kind."""
    if not folders.sectors():
        problem = Message("no table of {variant} in {path}", variant=folders.variant.name, path=folders.all[0].path)
        raise with_advice(folders, folders.all[0].with_remark_on_root(problem), first_sector(folders.variant))


def with_advice(folders: Folders, problem: str, sector: Sector, position: Position | None = None) -> MissingTableError:
    """Make the error for a `problem` that solving this sector would mend, with the command for that and its cost.

    `position`, if it is given, is a position of the sector.
    """
    goal, cost = _goal(folders, sector, tuple(map(_changed, folders.possible)))
    commands = replace(folders.possible[0].commands, kind=folders.kind)
    return MissingTableError(problem, commands.solve(goal, position=position), cost)


def _changed(folder: Folder[Table]) -> int:
    with suppress(OSError):
        return folder.path.stat().st_mtime_ns
    return 0


@lru_cache(maxsize=1024)
def _goal(folders: Folders, sector: Sector, changed: tuple[int, ...]) -> tuple[Sector, str]:
    """Return the sector to solve, which is this one or that of the empty board, and the cost in words.

    That is slow to find, so it is cached. `changed` has the folders' modification times, and serves only as a key.
    """
    if folders.possible[0].kind == "compact":
        rings_of(folders.variant)  # it raises if no kind of table can hold the variant
    start = first_sector(folders.variant)
    goal, cost = sector, _cost(folders, sector)
    if set(_needed(folders.variant, sector)) <= set(_needed(folders.variant, start)):
        whole = _cost(folders, start)
        if whole.work <= max(_ABOUT_THE_SAME * cost.work, _A_MOMENT):
            goal, cost = start, whole
    return goal, Message("about {time}, {size}", time=duration(costs.seconds(cost.work)), size=disk_size(cost.disk))


class _Cost(NamedTuple):
    disk: int
    work: float


def _cost(folders: Folders, sector: Sector) -> _Cost:
    """Estimate what is left to do until a sector has its table."""
    folder = folder_to_solve(folders, _needed(folders.variant, sector))
    missing = set(_needed(folder.variant, sector)) - folder.whole_sectors()
    lent = {
        each
        for other in relatives(folder)
        for each in other.whole_sectors() & missing
        if same_table(other.variant, folder.variant, each)
    }
    return _Cost(costs.disk(folder, missing), costs.work(folder, missing - lent, lent))


@lru_cache(maxsize=64)
def _needed(variant: Variant, sector: Sector) -> list[Sector]:
    return reachable(variant, [sector]) if sector.in_hand else endgames(variant, max(sector))
