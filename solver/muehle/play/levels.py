"""Weaker opponents, which err as people do: they see mills and direct threats, and overlook what lies deeper."""

import random
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from muehle.arrays.style import BEYOND_ALL
from muehle.database.answer import best_moves
from muehle.database.database import Database, as_database
from muehle.game.position import Move, Position, for_repetition
from muehle.notation.position_text import as_position
from muehle.play.player import PerfectPlayer, allowed_moves, seeded
from muehle.search.foresight import foresee
from muehle.support.arguments import as_integer, as_items


class Player(Protocol):
    def choose(
        self,
        position: Position,
        history: Iterable[Position] = (),
        *,
        among: Iterable[Move] | None = None,
        seconds: float | None = None,
    ) -> Move:
        """Choose a move in `position`. `history` holds the game's positions so far. See `PerfectPlayer`."""


class _Strength(NamedTuple):
    plies: tuple[int, ...]
    """How many plies the player looks ahead. For each move, one of these numbers is picked at random."""
    taste: int
    """How much the player may overrate a move, in hundredths of a stone. This also varies its games."""
    insight: float = 0.0
    """The share of moves for which the player asks the tables, and so gives nothing away."""


_STRENGTHS = {
    1: _Strength(plies=(1, 2), taste=30),  # closes its mills, and overlooks every other threat
    2: _Strength(plies=(2,), taste=16),  # blocks a threat
    3: _Strength(plies=(3, 4), taste=8),  # makes double threats, and often sees them coming
    4: _Strength(plies=(4,), taste=4, insight=0.4),
    5: _Strength(plies=(4,), taste=4, insight=0.85),
}
LEVELS = tuple(_STRENGTHS)
"""The numbers of the levels, the weakest first."""


def player_at(database: Database, level: int | None = None, seed: int | None = None, *, traps: bool = True) -> Player:
    """Make an opponent of one of the `LEVELS`, or the perfect player if `level` is None. Only that one sets `traps`."""
    if level is None:
        return PerfectPlayer(database, seed, traps=traps)
    return _FalliblePlayer(database, _STRENGTHS[as_integer("level", level, LEVELS[0], LEVELS[-1])], seeded(seed))


class _FalliblePlayer:
    def __init__(self, database: Database, strength: _Strength, chance: random.Random) -> None:
        self._database, self._strength, self._random = as_database(database), strength, chance

    def choose(
        self,
        position: Position,
        history: Iterable[Position] = (),
        *,
        among: Iterable[Move] | None = None,
        seconds: float | None = None,
    ) -> Move:
        seen = Counter(map(for_repetition, as_items("history", history or ())))
        position = as_position(self._database.variant, position, owed=True)
        options = self._options(position, allowed_moves(position, position.legal_moves(), among))
        plies = self._random.choice(self._strength.plies)
        best, best_score = options[0][0], -BEYOND_ALL
        for move, after in options:
            liking = self._random.randint(0, self._strength.taste)
            draws_by_repetition = seen[for_repetition(after)] >= 2
            score = liking + (0 if draws_by_repetition else foresee(after, plies, best_score - liking))
            if score > best_score:
                best, best_score = move, score
        return best

    def _options(self, position: Position, allowed: set[Move]) -> list[tuple[Move, Position]]:
        """List the moves that the player considers, shuffled so that no part of the board is favoured."""
        if self._random.random() < self._strength.insight:
            ranked = [entry for entry in self._database.moves_by_distance(position) if entry.move in allowed]
            options = [(entry.move, entry.position) for entry in best_moves(ranked)]
        else:
            options = [option for option in position.successors() if option[0] in allowed]
        self._random.shuffle(options)
        return options
