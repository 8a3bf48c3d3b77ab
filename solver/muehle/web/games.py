"""The variants that are served, their tables, and the games that requests name."""

import itertools
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from muehle.database.database import Database
from muehle.game.match import Match
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, built_in_variant
from muehle.notation.foreign import engine_line
from muehle.notation.games import Game, game_of, read_moves
from muehle.notation.positions import Reading, read_position
from muehle.notation.records import Record, split_records
from muehle.support.errors import InputError, quoted, suggestion
from muehle.support.workers import CheckWanted
from muehle.tables.folder import Folder, PathLike
from muehle.tables.folders import Folders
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
    def __init__(self, db: PathLike | None, variants: Iterable[Variant], kind: Kind | None) -> None:
        self._db, self._kind = db, kind
        self.given = list(variants)
        self._variants = {name: built_in_variant(name) for name in BUILT_IN}
        for variant in self.given:
            if self._variants.setdefault(variant.name, variant) != variant:
                raise InputError("two different variants are named {variant}.", variant=variant.name)
        self._databases: dict[Variant, Database] = {}
        self._lock = threading.Lock()
        self.variants()

    def close(self) -> None:
        for database in self._databases.values():
            database.close()

    def variants(self) -> list[Variant]:
        """List all variants that are served, including any that have been solved since the server started."""
        new = {own.name: own for own in solved_variants(self._db) if own.name not in self._variants}
        self._variants = self._variants | new  # another thread may be reading the old dictionary
        return list(self._variants.values())

    def variant(self, name: str) -> Variant:
        alike = (variant for variant in self._variants.values() if variant.name.lower() == name.lower())
        if found := self._variants.get(name) or next(alike, None):
            return found
        try:
            return built_in_variant(name)
        except InputError:
            raise InputError(
                "unknown variant {name}.{hint} Served are {names}.",
                name=quoted(name),
                hint=suggestion(name, self._variants),
                names=", ".join(self._variants),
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
        return game_of(record, own=self._variants.values(), default=self.variant(name))


def check_length(plies: int) -> None:
    if plies > MAX_PLIES:
        raise InputError("the explorer takes games of up to {limit:,} plies.", limit=MAX_PLIES)


def played(game: Game, check_wanted: CheckWanted) -> Match:
    match = Match(game.start)
    for move in game.moves:
        check_wanted()
        match.play(move)
    return match
