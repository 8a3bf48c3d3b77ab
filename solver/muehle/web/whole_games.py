"""What the page asks about variants and whole games. These routes ship with the page, and are not public."""

import json
from dataclasses import asdict, replace
from functools import cache, partial

from muehle.game.match import Match
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.notation.games import Game
from muehle.notation.pgn import numbered, result_of, result_of_game, with_its_fault, write_pgn
from muehle.notation.records import Record
from muehle.notation.variations import read_line, variation_notes
from muehle.support.errors import InputError
from muehle.support.messages import Message, joined
from muehle.support.stopping import check_stop
from muehle.web.api import Json
from muehle.web.served import Games, check_length, sectors_of_the_game
from muehle.web.texts import in_each_language


def variants(games: Games) -> Json:
    return {"variants": [_variant_json(games, variant) for variant in games.variants()]}


def _variant_json(games: Games, variant: Variant) -> Json:
    needed = sectors_of_the_game(variant)
    present = {sector for folder in games.folders(variant) for sector in folder.whole_sectors()}
    return {
        "name": variant.name,
        "title": in_each_language(title_of(variant)),
        "rules": in_each_language(joined(" ", variant.describe())),
        "stones": variant.rules.stones,
        "limit": variant.rules.move_limit,
        "board": asdict(variant.board),
        "start": str(Position.start(variant)),
        "tables": len(needed),
        "solved": len(present.intersection(needed)),
        "files": len(present),
    }


def tree(games: Games, variant: str, body: str) -> Json:
    """Check a game with its variations, as a link holds it. Return as much of it as is legal."""
    record, game = _read_tree(games, variant, body)
    return _tree_json(_variant_json(games, game.start.variant), record, game)


def pgn(games: Games, variant: str, body: str) -> Json:
    record, game = _read_tree(games, variant, body)
    if Match(game.start, game.moves).is_repeated and result_of_game(game) == "*":
        game = replace(game, tags=game.tags | {"Result": "1/2-1/2"})
    return {"pgn": write_pgn(game, variation_notes(record, game)[0])}


def _read_tree(games: Games, variant: str, body: str) -> tuple[Record, Game]:
    position, moves, tags = _fields(body)
    start = games.game(variant, position, "")
    record, game = read_line(start.start, moves)
    check_length(len(game.moves))
    return record, replace(game, tags=tags, notices=start.notices + game.notices)


def _fields(body: str) -> tuple[str, str, dict[str, str]]:
    try:
        match json.loads(body):
            case {"position": str(position), "moves": str(moves), "tags": dict(tags)}:
                return position, moves, {name: str(value) for name, value in tags.items()}
    except (ValueError, RecursionError):
        pass
    raise InputError("the request is not one of this page's.")


def read(games: Games, variant: str, body: str) -> Json:
    """Read the games in pasted text. A faulty game keeps its legal moves, and does not affect the others."""
    described = cache(partial(_variant_json, games))  # it looks at every table's file

    def one(record: Record) -> Json:
        check_stop()
        try:
            game = games.game_of(variant, record)
            return _tree_json(described(game.start.variant), record, game)
        except InputError as error:
            return {"faults": _problems([error])}

    return {"games": list(map(one, games.records(variant, body)))}


def _tree_json(variant: Json, record: Record, game: Game) -> Json:
    (notes, faults), tags = variation_notes(record, game), with_its_fault(game).tags
    if record.tag("Result") and not game.error:
        tags = tags | {"Result": result_of_game(game)}
    lost_comments = [Message("the record's comments are not carried over.")] * record.has_comments
    return {
        "variant": variant,
        "position": str(game.start),
        "moves": numbered(game.start, (f"{move}{note}" for move, note in zip(game.moves, notes, strict=True))),
        "tags": tags,
        "ended": result_of(game.end).strip("*"),
        "isCutShort": bool(game.error),
        "faults": _problems([game.error, *faults]),
        "notices": _problems([*game.notices, *lost_comments]),
    }


def _problems(texts: list[object]) -> list[Json]:
    return [{"text": in_each_language(text)} for text in texts if text]
