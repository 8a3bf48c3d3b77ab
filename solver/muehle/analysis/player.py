"""A player that never gives anything away."""

import random
from collections import Counter
from collections.abc import Iterable

from muehle.analysis.database import Database
from muehle.arguments import as_instance, as_integer, as_items
from muehle.errors import InputError
from muehle.game.position import Move, Position
from muehle.game.value import DRAW


class PerfectPlayer:
    """It wins fastest, loses slowest, and picks at random among equally good moves.

    With `traps`, in a drawn position it picks among the drawing moves after which the most replies lose.
    """

    def __init__(self, database: Database, seed: int | None = None, *, traps: bool = True) -> None:
        self._database, self._traps = as_instance("database", database, Database), traps
        self._random = random.Random(seed if isinstance(seed, str | bytes | float | None) else as_integer("seed", seed))

    def choose(self, position: Position, history: Iterable[Position] = ()) -> Move:
        """A best move. Given the game's `history`, a trap-setter prefers positions that have not yet been tried."""
        seen = Counter(as_items("history", history or ()))
        ranked = self._database.rank_moves(position)
        if not ranked:
            raise InputError(f"the game is over in {position}.")
        best = [entry for entry in ranked if entry.value == ranked[0].value]
        if self._traps and ranked[0].value == DRAW and len(best) > 1:
            promise = [
                (-seen[entry.position], self._database.losing_share(entry.position, partial=True)) for entry in best
            ]
            best = [entry for entry, score in zip(best, promise, strict=True) if score == max(promise)]
        return self._random.choice(best).move
