"""What to tell someone whose question needs a table that is missing: the cheapest way to get it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from muehle.game.owed_capture import between_turns
from muehle.game.position import SIDE_NAMES, Position
from muehle.game.variant import Variant
from muehle.support import machine
from muehle.support.errors import InputError, MissingTableError
from muehle.support.formatting import disk_size, duration
from muehle.support.language import Message, joined
from muehle.tables.compact.rings import rings_of
from muehle.tables.folder import Folder
from muehle.tables.folders import Folders
from muehle.tables.sector import Sector, endgames, first_sector, reachable
from muehle.tables.table import Table

_SMALL = 20e6
"""Full tables of up to so many bytes are solved in seconds, and say more than compact ones."""
_START_SECONDS = 2.0


def missing_for(folders: Folders, position: Position, error: MissingTableError) -> MissingTableError:
    """The same error, with a command that solves all that `position` needs."""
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
    """A remark if games from the empty board have these numbers of stones only with the other side to move."""
    sector = Sector.of(position.sides)
    whole = _needed(position.variant, first_sector(position.variant)) if sector.in_hand else ()
    if sector not in whole and sector.mirror in whole:
        return Message("In a game, it is never {side}'s turn with these stones in hand", side=SIDE_NAMES[position.turn])
    return ""


@contextmanager
def advising(folders: Folders, sector: Sector) -> Iterator[None]:
    """Around a question about a sector: a missing table is reported with the cheapest command."""
    try:
        yield
    except MissingTableError as error:
        raise cheapest(folders, error.args[0], sector) from None


def require_some(folders: Folders) -> None:
    """Raise unless there is a table, of whatever kind."""
    if not folders.sectors():
        problem = Message("no table of {variant} in {path}", variant=folders.variant.name, path=folders.all[0].path)
        raise cheapest(folders, problem, first_sector(folders.variant))


def cheapest(folders: Folders, problem: str, sector: Sector, position: Position | None = None) -> MissingTableError:
    """The error for a `problem` that solving this sector would mend. `position` is one of the sector's."""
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
    """The folder to fill, and the cost in words. It is slow to find, and kept until a folder has `changed`."""

    def cost(folder: Folder[Table]) -> tuple[float, float]:
        """The bytes and nanoseconds of what the command has to solve."""
        missing = set(_needed(folder.variant, sector)) - folder.sectors_with_values()
        return sum(map(folder.expected_size, missing)), sum(map(folder.solving_time, missing))

    options = [(folder, *cost(folder)) for folder in folders if folder.kind == "full" or _has_rings(folder.variant)]
    if not options:
        rings_of(folders[0].variant)  # it raises, with the reason
    folder, size, nanoseconds = options[0] if options[0][1] <= _SMALL else min(options, key=lambda option: option[2])
    seconds = _START_SECONDS + nanoseconds / machine.gain(machine.usable_cores()) / 1e9
    return folder, Message("about {time}, {size}", time=duration(seconds), size=disk_size(size))


@lru_cache(maxsize=64)
def _needed(variant: Variant, sector: Sector) -> list[Sector]:
    return reachable(variant, [sector]) if sector.in_hand else endgames(variant, max(sector))


def _has_rings(variant: Variant) -> bool:
    try:
        return bool(rings_of(variant))
    except InputError:
        return False
