"""Values in a game that has a history. The tables know nothing of the third repetition, which draws."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from muehle.database.answer import RankedMove
from muehle.game.position import Move, Position, for_repetition
from muehle.game.value import DRAW

Repetitions = dict[Move, tuple[Move, ...]]
"""The moves that draw by repetition. Each has the answer that repeats the position, or none if it does so itself."""


def drawn_by_repetition(history: Sequence[Position], ranked: list[RankedMove]) -> Repetitions:
    """Find the moves that repeat a position for the third time, and the winning moves whose answer can do so."""
    twice = {key for key, times in Counter(map(for_repetition, history)).items() if times >= 2}
    drawn: Repetitions = {}
    if not twice:
        return drawn
    for entry in ranked:
        if for_repetition(entry.position) in twice:
            drawn[entry.move] = ()
        elif entry.value.outcome == "win":
            answers = (answer for answer, after in entry.position.successors() if for_repetition(after) in twice)
            if answer := next(answers, None):
                drawn[entry.move] = (answer,)
    return drawn


def as_draws(ranked: list[RankedMove], drawn: Repetitions) -> list[RankedMove]:
    """Value the moves in `drawn` as draws, and move them to the other draws. All else keeps its order."""
    moves = [replace(entry, value=DRAW, ends_in=None) if entry.move in drawn else entry for entry in ranked]
    return sorted(moves, key=lambda entry: entry.value.sign, reverse=True)
