"""What the page asks about positions and moves. These routes ship with the page, and are not public."""

from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import cast

from muehle.database.answer import RankedMove
from muehle.database.database import Database
from muehle.game.match import Match
from muehle.game.owed_capture import between_turns
from muehle.game.position import COLOURS, Position, opponent
from muehle.game.value import Value
from muehle.notation.pgn import result_of
from muehle.notation.wording import facts_of, verdict, worth
from muehle.play.drills import GOALS, drill_position
from muehle.play.explanations import Explainer, explain
from muehle.play.judging import AnalysedMove, runs_out
from muehle.play.levels import LEVELS
from muehle.play.repetitions import as_draws, drawn_by_repetition
from muehle.play.training import MOVES_TO_HOLD, TrainingGame
from muehle.study.analysis import reviewed
from muehle.study.puzzles import DIFFICULTIES, find_puzzles
from muehle.study.remarks import grade, is_surely_slower, own_worth, warning, why_over
from muehle.support.arguments import as_choice
from muehle.support.errors import InputError, MissingTableError, MuehleError
from muehle.support.language import language
from muehle.support.messages import Message, joined
from muehle.tables.advice import advising, on_side_to_move
from muehle.tables.sector import Sector, first_sector
from muehle.web import api
from muehle.web.api import Json
from muehle.web.served import Games, sectors_of_the_game
from muehle.web.texts import in_each_language, page_messages, problem_json

_REVIEWED = 12
"""How many plies one answer reviews. A long game takes several, so that its review appears bit by bit."""


def settings(games: Games) -> Json:
    """Return the settings and the translations, which stay the same for as long as the server runs."""
    return {
        "variant": games.first_name,
        "language": language(),
        "levels": LEVELS,
        "moves_to_hold": MOVES_TO_HOLD,
        "words": {message: in_each_language(message) for message in page_messages()},
    }


def position(games: Games, variant: str, position: str, moves: str, values: str) -> Json:
    """Return all that the page shows of a position. If the tables fail, say why, and still give the legal moves."""
    game = games.game(variant, position, moves)
    match = Match(game.start, game.moves)
    here = match.position
    data: Json = {"position": str(here), "facts": in_each_language(facts_of(here)), "moves": [], "line": []}
    if result := match.result():
        ending = {"result": result_of(here) if result.sign else "1/2-1/2", "reason": in_each_language(why_over(match))}
        return data | _verdict_json(here, result, None) | {"ending": ending}
    data["moves"] = [{"move": str(move)} for move in here.legal_moves()]
    if values == "off":
        return data
    try:
        with _advising_the_game(games.database(here.variant), here):
            return data | _values_json(games.database(here.variant), match)
    except MuehleError as error:
        remark = isinstance(error, MissingTableError) and not match.moves and on_side_to_move(here)
        return data | {"problem": problem_json(error), "wrong_side": remark and in_each_language(remark)}


def _advising_the_game(database: Database, here: Position) -> AbstractContextManager[None]:
    """For a missing table, advise solving the whole game if that has the position, since a player will go on."""
    is_in_game = Sector.of(between_turns(here).sides) in sectors_of_the_game(here.variant)
    return advising(database.folders, first_sector(here.variant)) if is_in_game else nullcontext()


def _verdict_json(here: Position, value: Value, ends_in: int | None) -> Json:
    """Give the verdict without its quiet plies, which the list of moves has."""
    winner = value.sign and (here.turn if value.sign > 0 else opponent(here.turn))[0].upper()
    return {"verdict": in_each_language(verdict(here, Value(value.outcome, value.plies), ends_in)), "winner": winner}


def _values_json(database: Database, match: Match) -> Json:
    here, answer = match.position, database.query(match.position)
    drawn = {} if match.has_played_on else drawn_by_repetition(match.positions, answer.moves)
    ranked = as_draws(answer.moves, drawn)
    length = 1 if ranked[-1].value.outcome == "draw" == ranked[0].value.outcome else 2  # the page adds the best trap
    explainer = Explainer(database, here, len(match.positions), drawn)
    gist = list(islice(explainer.on_the_value(answer.moves, lines=False), length))
    if not gist:
        all_lose = ranked[0].value.outcome == "loss"
        gist = [Message("Every move loses.") if all_lose else Message("Best move: {move}", move=ranked[0].move)]

    def move_json(entry: RankedMove) -> Json:
        words, repeats = worth(here, entry.value, entry.ends_in), entry.move in drawn
        if repeats:
            words = Message("draw by repetition")
        elif runs_out(database, entry):
            words = Message("draw: too slow for the move limit")
        return {
            "move": str(entry.move),
            "repeats": repeats,
            "value": entry.value.outcome,
            "words": in_each_language(words),
        }

    # The main line holds only if no repetition changes the best move.
    holds = ranked[0].move == answer.best and answer.best not in drawn
    line, is_complete = (answer.line, answer.line_complete) if holds else ([], True)
    return _verdict_json(here, ranked[0].value, ranked[0].ends_in) | {
        "gist": list(map(in_each_language, gist)),
        "moves": list(map(move_json, ranked)),
        "line": list(map(str, line)),
        "line_complete": is_complete,
    }


def why(games: Games, variant: str, position: str, moves: str) -> Json:
    game = games.game(variant, position, moves)
    sentences = cast(list[Message], explain(games.database(game.start.variant), game))
    lines = (list(map(str, sentence.values.get("whole_line", ()))) for sentence in sentences)
    return {
        "why": [{"text": in_each_language(text), "line": line} for text, line in zip(sentences, lines, strict=True)]
    }


def reply(games: Games, variant: str, position: str, moves: str, level: str) -> Json:
    end = games.game(variant, position, moves).end
    with _advising_the_game(games.database(end.variant), end):
        return api.reply(games, variant, position, moves, level)


def offer(games: Games, variant: str, position: str, moves: str, opponent: str) -> Json:
    """Tell whether the side `opponent` accepts a draw, as that of `muehle play` would."""
    game, own = games.game(variant, position, moves), COLOURS[as_choice("opponent", opponent, COLOURS) == "white"]
    database = games.database(game.start.variant)
    with _advising_the_game(database, game.end):
        return {"accepted": TrainingGame(database, game, colour=own).offer_draw()}


def traps(games: Games, variant: str, position: str) -> Json:
    here = games.game(variant, position, "").start
    database = games.database(here.variant)
    ranked = database.with_traps(database.moves_by_outcome(here))
    return {"traps": {str(entry.move): entry.trap for entry in ranked if entry.trap is not None}}


def review(games: Games, variant: str, position: str, moves: str, known: str) -> Json:
    """Judge the next few moves of a game, after the first `known` ones, whose verdicts the page has already."""
    if not (known.isascii() and known.isdigit() and len(known) < 6):
        raise InputError("the request is not one of this page's.")
    game = games.game(variant, position, moves)
    database = games.database(game.start.variant)
    found = islice(reviewed(database, game, int(known)), _REVIEWED)
    return {"moves": [{"verdict": None} if missing else _review_json(database, move) for move, missing in found]}


def _review_json(database: Database, move: AnalysedMove) -> Json:
    is_mistake = move.verdict == "mistake"
    # What a puzzle's solution does is told once it has been found.
    sentences = move.why if is_mistake or move.ply > 1 else Explainer(database, move.position).on_a_move(move.move)
    return move.to_json() | {
        "words": in_each_language(own_worth(move)),
        "grade": in_each_language(joined(": ", [grade(move), own_worth(move)])),
        "mark": "?" if is_mistake else "?!" if is_surely_slower(move) else "",
        "warning": is_mistake and in_each_language(warning(move)),
        "why": list(map(in_each_language, sentences)),
    }


def drill(games: Games, variant: str, stones: str, goal: str) -> Json:
    database = games.database(games.variant(variant))
    return {"position": str(drill_position(database, stones, as_choice("goal", goal, GOALS))), "goal": goal}


def puzzle(games: Games, variant: str, difficulty: str) -> Json:
    database = games.database(games.variant(variant))
    if not (found := find_puzzles(database, 1, difficulty=as_choice("difficulty", difficulty, DIFFICULTIES))):
        raise InputError("no such puzzle turned up in games of {variant}.", variant=database.variant.name)
    return {"position": str(found[0].position), "goal": found[0].value.outcome}
