"""Values in a game that has a history. The tables know nothing of the third repetition, which draws."""

from collections import Counter
from dataclasses import replace

from muehle.database.answer import RankedMove
from muehle.database.database import Database
from muehle.game.match import Match
from muehle.game.position import Move, Position, for_repetition
from muehle.game.value import DRAW
from muehle.study.annotation import AnalysedMove, analyse_move


def drawn_by_repetition(history: list[Position], ranked: list[RankedMove]) -> set[Move]:
    """The moves that bring a position about for the third time, and the winning ones whose answer can."""
    twice = {key for key, times in Counter(map(for_repetition, history)).items() if times >= 2}

    def is_drawn(entry: RankedMove) -> bool:
        answers = [after for _, after in entry.position.successors()] if entry.value.outcome == "win" else []
        return any(for_repetition(position) in twice for position in (entry.position, *answers))

    return {entry.move for entry in ranked if twice and is_drawn(entry)}


def as_draws(ranked: list[RankedMove], drawn: set[Move]) -> list[RankedMove]:
    """The moves ranked anew, with these as draws."""
    moves = [replace(entry, value=DRAW) if entry.move in drawn else entry for entry in ranked]
    return sorted(moves, key=lambda entry: entry.value, reverse=True)


def judge(database: Database, match: Match, move: Move) -> AnalysedMove:
    """The verdict on the next move of the `match`."""
    drawn = drawn_by_repetition(match.positions, ranked := database.rank_moves(match.position))
    judged = analyse_move(database, len(match.moves) + 1, match.position, move, as_draws(ranked, drawn))
    return replace(judged, ran_out=False, refutation=()) if move in drawn else judged
