"""The variants that are served, their tables, and the games that requests name."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from muehle.database.database import Database
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, built_in_variant
from muehle.notation.foreign import engine_line
from muehle.notation.games import Game, game_of, read_moves
from muehle.notation.position_text import Reading, read_position
from muehle.notation.records import Record, split_records
from muehle.support.errors import InputError, quoted, suggestion
from muehle.tables.both_kinds import Folders
from muehle.tables.folder import Folder, PathLike
from muehle.tables.sector import Sector, whole_game
from muehle.tables.solved_variants import solved_variants
from muehle.tables.stats import Kind
from muehle.tables.table import Table

MAX_PLIES = 1000
MAX_GAMES = 100


@lru_cache(maxsize=64)
def sectors_of_the_game(variant: Variant) -> frozenset[Sector]:
    return frozenset(whole_game(variant))


class Games:
    """The variants that a server answers for: the built-in ones, those that it was `given`, and any that have tables.

    A user's own variant is read anew for each request, since its file or its tables may have changed.
    """

    def __init__(self, db: PathLike | None, given: Iterable[Callable[[], Variant]], kind: Kind | None) -> None:
        self._db, self._kind, self._loaders = db, kind, list(given)
        self._databases: dict[Variant, Database] = {}
        self._lock = threading.Lock()
        named: dict[str, Variant] = {}
        for variant in (load() for load in self._loaders):
            if named.setdefault(variant.name, variant) != variant:
                raise InputError("two different variants are named {variant}.", variant=variant.name)
        self.first_name = next(iter(named), None)
        """The name of the variant on which the page opens, if any was given."""

    def close(self) -> None:
        for database in self._databases.values():
            database.close()

    def _served(self) -> Iterator[Variant]:
        """Yield the variants, the cheapest to find first."""
        yield from map(built_in_variant, BUILT_IN)
        for load in self._loaders:
            yield load()
        yield from solved_variants(self._db)

    def variants(self) -> list[Variant]:
        named: dict[str, Variant] = {}
        for variant in self._served():
            named.setdefault(variant.name, variant)
        return list(named.values())

    def variant(self, name: str) -> Variant:
        if found := next((variant for variant in self._served() if variant.name == name), None):
            return found
        served = {variant.name: variant for variant in self.variants()}
        if found := next((variant for own, variant in served.items() if own.lower() == name.lower()), None):
            return found
        try:
            return built_in_variant(name)
        except InputError:
            raise InputError(
                "unknown variant {name}.{hint} Served are {names}.",
                name=quoted(name),
                hint=suggestion(name, served),
                names=", ".join(served),
            ) from None

    def folders(self, variant: Variant) -> list[Folder[Table]]:
        return [folder for folder in Folders(variant, self._db).all if self._kind in (None, folder.kind)]

    def database(self, variant: Variant) -> Database:
        with self._lock:
            if variant not in self._databases:
                self._databases[variant] = Database(variant, self._db, tables=self._kind)
            return self._databases[variant]

    def game(self, name: str, position: str, moves: str) -> Game:
        variant = self.variant(name)
        start = read_position(variant, position) if position else Reading(Position.start(variant))
        game = read_moves(start.position, moves)
        check_length(len(game.moves))
        return replace(game, notices=start.notices + game.notices)

    def records(self, name: str, text: str) -> list[Record]:
        """Split pasted text into its records. A position counts as a record without moves."""
        variant = self.variant(name)
        with suppress(InputError):  # unlike one in a record, a position alone may be spread over lines
            position, notices = read_position(variant, text)
            if not notices and not engine_line.split(text).moves:
                return [Record(position=str(position))]
        records = list(itertools.islice(split_records(text), MAX_GAMES + 1))
        if not 0 < len(records) <= MAX_GAMES:
            raise InputError("paste a position, or from 1 to {limit} games.", limit=MAX_GAMES)
        return records

    def game_of(self, name: str, record: Record) -> Game:
        """Read a record's game as far as it is legal. Its Variant tag outranks the variant `name`."""
        check_length(len(record.moves))
        return game_of(record, own=self._served(), default=self.variant(name))


def check_length(plies: int) -> None:
    if plies > MAX_PLIES:
        raise InputError("the explorer takes games of up to {limit:,} plies.", limit=MAX_PLIES)
