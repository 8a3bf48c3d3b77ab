"""What the page asks about games and positions. These routes ship with the page, and are not public."""

import json
from dataclasses import asdict, replace
from functools import cache, lru_cache, partial

from muehle.database.advice import on_side_to_move
from muehle.database.answer import value_json
from muehle.database.database import Database, valued_moves, with_traps
from muehle.database.wording import facts_of, verdict
from muehle.game.match import Match
from muehle.game.position import Position
from muehle.game.value import Value
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.notation.games import Game
from muehle.notation.pgn import numbered, result_of, result_of_game, write_pgn
from muehle.notation.records import Record
from muehle.notation.variations import read_line, variation_notes
from muehle.play.drills import GOALS, drill_position
from muehle.play.judging import AnalysedMove, analyse_move, judge
from muehle.play.levels import LEVELS
from muehle.play.repetitions import as_draws, drawn_by_repetition
from muehle.play.training import MOVES_TO_HOLD
from muehle.study.puzzles import DIFFICULTIES, find_puzzles_while
from muehle.study.remarks import warning, why_over
from muehle.support.arguments import as_choice
from muehle.support.errors import InputError, MissingTableError, MuehleError
from muehle.support.language import language
from muehle.support.messages import Message, joined
from muehle.support.workers import CheckWanted
from muehle.tables.costs import likely_whole
from muehle.tables.sector import whole_game
from muehle.web.api import Json
from muehle.web.games import Games, check_length, played
from muehle.web.texts import in_each_language, page_messages, problem_json

_REVIEWED = 12
"""How many plies one answer reviews. A long game takes several, so that its review appears bit by bit."""
_whole_game = lru_cache(maxsize=64)(whole_game)


def settings(games: Games, check_wanted: CheckWanted) -> Json:
    """Return the settings and the translations, which stay the same for as long as the server runs."""
    return {
        "variant": games.given[0].name if games.given else None,
        "language": language(),
        "levels": LEVELS,
        "moves_to_hold": MOVES_TO_HOLD,
        "words": {message: in_each_language(message) for message in page_messages()},
    }


def variants(games: Games, check_wanted: CheckWanted) -> Json:
    return {"variants": [_variant_json(games, variant) for variant in games.variants()]}


def _variant_json(games: Games, variant: Variant) -> Json:
    needed = _whole_game(variant)
    present = {sector for folder in games.folders(variant) for sector in likely_whole(folder)}
    return {
        "name": variant.name,
        "title": in_each_language(title_of(variant)),
        "rules": in_each_language(joined(" ", variant.describe())),
        "stones": variant.rules.stones,
        "board": asdict(variant.board),
        "start": str(Position.start(variant)),
        "tables": len(needed),
        "solved": len(present.intersection(needed)),
        "files": len(present),
    }


def tree(games: Games, check_wanted: CheckWanted, variant: str, body: str) -> Json:
    """Check a game with its variations, as a link holds it. Return as much of it as is legal, and that as PGN too."""
    position, moves, tags = _fields(body)
    start = games.game(variant, position, "")
    record, game = read_line(start.start, moves)
    check_length(len(game.moves))
    game = replace(game, tags=tags, notices=start.notices + game.notices)
    if played(game, check_wanted).is_repeated and result_of_game(game) == "*":
        game = replace(game, tags=tags | {"Result": "1/2-1/2"})
    notes, faults = variation_notes(record, game, check_wanted)
    data = _tree_json(_variant_json(games, game.start.variant), record, game, notes, faults)
    return data | {"tags": tags, "pgn": write_pgn(game, notes)}


def _fields(body: str) -> tuple[str, str, dict[str, str]]:
    try:
        match json.loads(body):
            case {"position": str(position), "moves": str(moves), "tags": dict(tags)}:
                return position, moves, {name: str(value) for name, value in tags.items()}
    except (ValueError, RecursionError):
        pass
    raise InputError("the request is not one of this page's.")


def read(games: Games, check_wanted: CheckWanted, variant: str, body: str) -> Json:
    """Read the games in pasted text. A faulty game keeps its legal moves, and does not affect the others."""
    described = cache(partial(_variant_json, games))  # it looks at every table's file

    def one(record: Record) -> Json:
        check_wanted()
        try:
            game = games.game_of(variant, record)
            return _tree_json(described(game.start.variant), record, game, *variation_notes(record, game, check_wanted))
        except InputError as error:
            return {"tags": record.tags, "faults": [in_each_language(error)], "notices": []}

    return {"games": list(map(one, games.records(variant, body)))}


def _tree_json(variant: Json, record: Record, game: Game, notes: list[str], faults: list[str]) -> Json:
    lost_comments = [Message("the record's comments are not carried over.")] * record.has_comments
    return {
        "variant": variant,
        "position": str(game.start),
        "moves": numbered(game.start, (f"{move}{note}" for move, note in zip(game.moves, notes, strict=True))),
        "tags": game.tags,
        "faults": [in_each_language(fault) for fault in (game.error, *faults) if fault],
        "notices": [in_each_language(notice) for notice in (*game.notices, *lost_comments)],
    }


def position(games: Games, check_wanted: CheckWanted, variant: str, position: str, moves: str, values: str) -> Json:
    """Return all that the page shows of a position. If the tables fail, say why, and still give the legal moves."""
    match = played(games.game(variant, position, moves), check_wanted)
    here = match.position
    data: Json = {"position": str(here), "facts": in_each_language(facts_of(here)), "moves": [], "line": []}
    if result := match.result():
        ending = {"result": result_of(here) if result.sign else "1/2-1/2", "reason": in_each_language(why_over(match))}
        return data | {"verdict": in_each_language(verdict(here, result)), "ending": ending}
    data["moves"] = [{"move": str(move)} for move in here.legal_moves()]
    if values == "off":
        return data
    try:
        return data | _values_json(games.database(here.variant), match)
    except MuehleError as error:
        remark = isinstance(error, MissingTableError) and not match.moves and on_side_to_move(here)
        return data | {"problem": problem_json(error), "wrong_side": remark and in_each_language(remark)}


def _values_json(database: Database, match: Match) -> Json:
    answer = database.query(match.position)
    drawn = drawn_by_repetition(match.positions, answer.moves)
    ranked = as_draws(answer.moves, drawn)
    # The main line and its length hold only if no repetition changes the best move.
    holds = ranked[0] == answer.moves[0]
    by_repetition = Message("draw by repetition")
    return {
        "verdict": in_each_language(verdict(match.position, answer.value if holds else ranked[0].value)),
        "moves": [
            {"move": str(entry.move), "repeats": entry.move in drawn}
            | _value_json(entry.value, by_repetition if entry.move in drawn else entry.value)
            for entry in ranked
        ],
        "line": [str(move) for move in answer.line] if holds else [],
        "line_complete": answer.line_complete,
    }


def _value_json(value: Value, in_words: object) -> Json:
    return value_json(value) | {"words": in_each_language(in_words)}


def traps(games: Games, check_wanted: CheckWanted, variant: str, position: str) -> Json:
    here = games.game(variant, position, "").start
    database = games.database(here.variant)
    ranked = with_traps(database, valued_moves(database, here), check_wanted=check_wanted)
    return {"traps": {str(entry.move): entry.trap for entry in ranked if entry.trap is not None}}


def review(games: Games, check_wanted: CheckWanted, variant: str, position: str, moves: str, known: str) -> Json:
    """Judge the next few moves of a game, after the first `known` ones, whose verdicts the page has already."""
    if not (known.isascii() and known.isdigit() and len(known) < 6):
        raise InputError("the request is not one of this page's.")
    game = games.game(variant, position, moves)
    database, match, found = games.database(game.start.variant), Match(game.start), []
    counts_repetitions = True  # unless the players have played on after one
    for ply, move in enumerate(game.moves[: int(known) + _REVIEWED], 1):
        check_wanted()
        counts_repetitions &= not match.is_repeated
        try:
            if ply > int(known) and counts_repetitions:
                found.append(_review_json(judge(database, match, move)))
            elif ply > int(known):
                ranked = database.rank_moves(match.position)
                found.append(_review_json(analyse_move(database, ply, match.position, move, ranked)))
        except MissingTableError:
            found.append({"verdict": None})
        match.play(move)
    return {"moves": found}


def _review_json(move: AnalysedMove) -> Json:
    assert move.value
    data = move.to_json() | _value_json(move.value, move.value) | {"best_words": in_each_language(move.best_value)}
    if move.verdict == "mistake":
        data |= {"warning": in_each_language(warning(move)), "remark": in_each_language(joined(" ", move.why))}
    return data


def drill(games: Games, check_wanted: CheckWanted, variant: str, stones: str, goal: str) -> Json:
    database = games.database(games.variant(variant))
    return {"position": str(drill_position(database, stones, as_choice("goal", goal, GOALS))), "goal": goal}


def puzzle(games: Games, check_wanted: CheckWanted, variant: str, difficulty: str) -> Json:
    database = games.database(games.variant(variant))
    if not (
        found := find_puzzles_while(
            database, 1, as_choice("difficulty", difficulty, DIFFICULTIES), None, False, check_wanted
        )
    ):
        raise InputError("no such puzzle turned up in games of {variant}.", variant=database.variant.name)
    return {"position": str(found[0].position), "goal": found[0].value.outcome}
