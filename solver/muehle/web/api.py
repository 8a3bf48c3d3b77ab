"""The answers of the public routes, as plain functions that know nothing of HTTP."""

from dataclasses import asdict
from typing import Any

from muehle.database.answer import notices_json, value_json
from muehle.game.match import Match
from muehle.game.variant import Variant
from muehle.notation.games import Game
from muehle.play.levels import LEVELS, player_at
from muehle.study import analysis
from muehle.support.arguments import as_choice
from muehle.support.errors import InputError
from muehle.support.stopping import check_stop
from muehle.web.served import Games

Json = dict[str, Any]


def variants(games: Games) -> Json:
    def facts(variant: Variant) -> Json:
        names = {"name": variant.name, "title": variant.title, "aliases": variant.aliases}
        files = len({sector for folder in games.folders(variant) for sector in folder.sectors()})
        return names | {"rules": asdict(variant.rules), "board": asdict(variant.board), "files": files}

    return {"variants": [facts(variant) for variant in games.variants()]}


def query(games: Games, variant: str, position: str, moves: str, traps: str) -> Json:
    game, wants_traps = games.game(variant, position, moves), as_choice("traps", traps or "0", ("0", "1")) == "1"
    database = games.database(game.start.variant)
    return database.query(game.end, traps=wants_traps).to_json() | notices_json(game.notices)


def analyse(games: Games, variant: str, position: str, moves: str) -> Json:
    game = games.game(variant, position, moves)
    return analysis.analyse(games.database(game.start.variant), game).to_json()


def reply(games: Games, variant: str, position: str, moves: str, level: str) -> Json:
    """Choose the move that `muehle play` would make."""
    strength = int(as_choice("level", level, tuple(map(str, LEVELS)))) if level else None
    game = games.game(variant, position, moves)
    match = Match(game.start, game.moves)
    move = player_at(games.database(game.start.variant), strength).choose(match.position, match.positions)
    return {"move": str(move)} | notices_json(game.notices)


def rules(games: Games, variant: str, position: str, moves: str) -> Json:
    """Report the position after the moves, its legal moves and any result. This needs only the rules, and no table."""
    game = games.game(variant, position, moves)
    match = Match(game.start, game.moves)
    result = match.result()
    return _game_json(game) | {
        "end": str(match.position),
        "legal_moves": [str(move) for move in match.position.legal_moves()],
        "result": result and value_json(result) | {"repetition": match.is_repeated},
    }


def read(games: Games, variant: str, body: str) -> Json:
    """Read the games in pasted text. A fault in any of them fails the whole request."""
    records, found = games.records(variant, body), []
    for number, record in enumerate(records, 1):
        check_stop()
        try:
            if (game := games.game_of(variant, record)).error:
                raise game.error
        except InputError as error:
            raise InputError("game {number}: {error}", number=number, error=error) if records[1:] else error from None
        found.append(_game_json(game) | ({"tags": game.tags} if game.tags or game.moves or not record.position else {}))
    return {"games": found}


def _game_json(game: Game) -> Json:
    start = {"variant": game.start.variant.name, "position": str(game.start)}
    return start | {"moves": [str(move) for move in game.moves]} | notices_json(game.notices)
