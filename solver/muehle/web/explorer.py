"""What the API answers, apart from HTTP."""

import itertools
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from muehle.game.match import Match
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, built_in_variant
from muehle.notation.foreign import engine_line
from muehle.notation.games import Game, game_of, read_moves
from muehle.notation.positions import Reading, read_position
from muehle.notation.records import split_records
from muehle.probing.answer import notices_json, value_json
from muehle.probing.database import Database
from muehle.probing.tables import Tables
from muehle.study.annotation import analyse_while
from muehle.study.player import PerfectPlayer
from muehle.support.errors import InputError, quoted, suggestion
from muehle.tables.folder import PathLike
from muehle.tables.solved_variants import solved_variants
from muehle.tables.stats import Kind
from muehle.web.jobs import CheckWanted

MAX_PLIES = 1000
MAX_GAMES = 100
_CACHE_BYTES = 64 << 20
Json = dict[str, Any]


class Explorer:
    def __init__(self, db: PathLike | None, variants: Iterable[Variant], kind: Kind | None) -> None:
        self._kind = kind
        self._db, self._variants = db, {name: built_in_variant(name) for name in BUILT_IN}
        for variant in variants:
            if self._variants.setdefault(variant.name, variant) != variant:
                raise InputError("two different variants are named {variant}.", variant=variant.name)
        self._variants |= {own.name: own for own in solved_variants(db) if own.name not in self._variants}
        self._databases: dict[str, Database] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        for database in self._databases.values():
            database.close()

    def variants(self) -> Json:
        def facts(variant: Variant) -> Json:
            names = {"name": variant.name, "title": variant.title, "aliases": variant.aliases}
            files = len(
                {s for f in Tables(variant, self._db).folders if self._kind in (None, f.kind) for s in f.sectors()}
            )
            return names | {"rules": asdict(variant.rules), "board": asdict(variant.board), "files": files}

        return {"variants": [facts(variant) for variant in self._variants.values()]}

    def query(self, name: str, position: str, moves: str, check_wanted: CheckWanted) -> Json:
        game = self._game(name, position, moves)
        check_wanted()
        return self._database(name).query(game.end).to_json() | notices_json(game.notices)

    def analyse(self, name: str, position: str, moves: str, check_wanted: CheckWanted) -> Json:
        return analyse_while(self._database(name), self._game(name, position, moves), check_wanted).to_json()

    def reply(self, name: str, position: str, moves: str, check_wanted: CheckWanted) -> Json:
        """The move that `muehle play` would make."""
        game = self._game(name, position, moves)
        history = list(game.positions())
        check_wanted()
        move = PerfectPlayer(self._database(name)).choose(history[-1], history)
        return {"move": str(move)} | notices_json(game.notices)

    def game(self, name: str, position: str, moves: str, check_wanted: CheckWanted) -> Json:
        """What the rules alone say after the moves. It needs no table."""
        game = self._game(name, position, moves)
        match = Match(game.start)
        for move in game.moves:
            check_wanted()
            match.play(move)
        result = match.result()
        return _game_json(game) | {
            "end": str(match.position),
            "legal_moves": [str(move) for move in match.position.legal_moves()],
            "result": result and value_json(result) | {"repetition": match.is_repeated},
        }

    def read(self, name: str, text: str, check_wanted: CheckWanted) -> Json:
        """The games in pasted text. A position is a game without moves, and a Variant tag outranks `name`."""
        variant = self._variant(name)
        with suppress(InputError):  # unlike one in a record, a position alone may be spread over lines
            position, notices = read_position(variant, text)
            if not notices and not engine_line.split(text).moves:
                return {"games": [_game_json(Game(position))]}
        records = list(itertools.islice(split_records(text), MAX_GAMES + 1))
        if not 0 < len(records) <= MAX_GAMES:
            raise InputError("paste a position, or from 1 to {limit} games.", limit=MAX_GAMES)
        games = []
        for number, record in enumerate(records, 1):
            check_wanted()
            try:
                _check_length(len(record.moves))
                games.append(game := game_of(record, own=self._variants.values(), default=variant))
                if game.error:
                    raise game.error
            except InputError as error:
                raise (
                    InputError("game {number}: {error}", number=number, error=error) if len(records) > 1 else error
                ) from None
        return {"games": [_game_json(game) | {"tags": game.tags} for game in games]}

    def _variant(self, name: str) -> Variant:
        if found := self._variants.get(name) or next(
            (v for v in self._variants.values() if v.name.lower() == name.lower()), None
        ):
            return found
        try:
            return built_in_variant(name)
        except InputError:
            hint = suggestion(name, self._variants)
            raise InputError(
                "unknown variant {name}.{hint} Served are {names}.",
                name=quoted(name),
                hint=hint,
                names=", ".join(self._variants),
            ) from None

    def _database(self, name: str) -> Database:
        variant = self._variant(name)
        with self._lock:
            if variant.name not in self._databases:
                self._databases[variant.name] = Database(variant, self._db, cache=_CACHE_BYTES, tables=self._kind)
            return self._databases[variant.name]

    def _game(self, name: str, position: str, moves: str) -> Game:
        variant = self._variant(name)
        start = read_position(variant, position) if position else Reading(Position.start(variant))
        game = read_moves(start.position, moves)
        _check_length(len(game.moves))
        return replace(game, notices=start.notices + game.notices)


def _check_length(plies: int) -> None:
    if plies > MAX_PLIES:
        raise InputError("the explorer takes games of up to {limit:,} plies.", limit=MAX_PLIES)


def _game_json(game: Game) -> Json:
    moves = [str(move) for move in game.moves]
    return {"variant": game.start.variant.name, "position": str(game.start), "moves": moves} | notices_json(
        game.notices
    )
