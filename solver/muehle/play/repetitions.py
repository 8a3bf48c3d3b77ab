"""Values in a game that has a history. The tables know nothing of the third repetition, which draws."""

from collections import Counter
from dataclasses import replace

from muehle.database.answer import RankedMove, best_first
from muehle.game.position import Move, Position, for_repetition
from muehle.game.value import DRAW


def drawn_by_repetition(history: list[Position], ranked: list[RankedMove]) -> set[Move]:
    """Find the moves that repeat a position for the third time, and the winning moves whose answer can do so."""
    twice = {key for key, times in Counter(map(for_repetition, history)).items() if times >= 2}

    def is_drawn(entry: RankedMove) -> bool:
        answers = [after for _, after in entry.position.successors()] if entry.value.outcome == "win" else []
        return any(for_repetition(position) in twice for position in (entry.position, *answers))

    return {entry.move for entry in ranked if twice and is_drawn(entry)}


def as_draws(ranked: list[RankedMove], drawn: set[Move]) -> list[RankedMove]:
    """Rank the moves anew, with those in `drawn` valued as draws."""
    return best_first(replace(entry, value=DRAW, ends_in=None) if entry.move in drawn else entry for entry in ranked)
