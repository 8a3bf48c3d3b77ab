"""A player that never gives anything away."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from muehle.arrays.style import TIE_BREAK
from muehle.database.answer import RankedMove, best_by, merit
from muehle.database.database import Database, as_database, searched_moves, with_traps
from muehle.database.foresight import foresee
from muehle.game.position import Move, Position, for_repetition
from muehle.notation.positions import as_position
from muehle.play.repetitions import drawn_by_repetition
from muehle.support.arguments import as_instance, as_integer, as_items
from muehle.support.errors import InputError, MissingTableError

_AS_SHARP = 0.97
"""A trap that reaches this share of the best figure counts as equally good, which varies the games."""
_SHARE_OF_THE_TIME = 0.7
"""The share of a move's time after which the search for traps is told to stop, which it cannot do at once."""


class _OutOfTimeError(Exception):
    pass


def seeded(seed: int | None) -> random.Random:
    """Make a source of random choices from a caller's `seed`."""
    return random.Random(seed if isinstance(seed, str | bytes | float | None) else as_integer("seed", seed))


def allowed_moves(position: Position, legal: list[Move], among: Iterable[Move] | None) -> set[Move]:
    """Return the `legal` moves that a player may choose `among`, and raise if there is none."""
    if not legal:
        raise InputError("the game is over in {position}.", position=position)
    if not (allowed := set(legal).intersection(legal if among is None else as_items("among", among))):
        raise InputError("none of the moves to choose among is legal in {position}.", position=position)
    return allowed


class PerfectPlayer:
    """A player that wins fastest, loses slowest, and picks at random among moves that are equally good and look it.

    With `traps`, in a drawn position it picks among the drawing moves that have the highest trap figure.
    """

    def __init__(self, database: Database, seed: int | None = None, *, traps: bool = True) -> None:
        self._database, self._traps = as_database(database), traps
        self._random = seeded(seed)

    def choose(
        self,
        position: Position,
        history: Iterable[Position] = (),
        *,
        among: Iterable[Move] | None = None,
        seconds: float | None = None,
    ) -> Move:
        """Choose a best move. Given the game's `history`, mind the third repetition, and prefer traps that are new.

        `among` restricts the choice to some moves. `seconds` limits the search for traps, and never costs a best move.
        """
        deadline = None if seconds is None else time.monotonic() + _SHARE_OF_THE_TIME * seconds
        history = [as_instance("history", each, Position) for each in as_items("history", history or ())]
        position = as_position(self._database.variant, position, owed=True)
        # Without traps, the draws are ordered only so that a seed keeps giving the same game.
        moves = (searched_moves if self._traps else Database.rank_moves)(self._database, position)
        allowed = allowed_moves(position, [entry.move for entry in moves], among)
        moves = [entry for entry in moves if entry.move in allowed]
        # The tables know no repetitions. A side that loses takes such a draw, and one that wins keeps clear of it.
        repeating, outcome = drawn_by_repetition(history, moves), moves[0].value.outcome
        if outcome == "loss" and repeating:
            return next(entry.move for entry in moves if entry.move in repeating)
        moves = [entry for entry in moves if entry.value.outcome == "win" and entry.move not in repeating] or moves
        best = best_by(merit, moves)
        if outcome != "draw":
            best = best_by(lambda entry: foresee(entry.position, TIE_BREAK), best)
        elif self._traps and len(best) > 1:
            best = self._sharpest(best, history, deadline)
        return self._random.choice(best).move

    def _sharpest(
        self, draws: list[RankedMove], history: Sequence[Position], deadline: float | None
    ) -> list[RankedMove]:
        def check_time() -> None:
            if deadline and time.monotonic() > deadline:
                raise _OutOfTimeError

        with suppress(MissingTableError, _OutOfTimeError):  # any draw will do
            if deadline:  # the quick figure stands in if the full one takes too long
                draws = with_traps(self._database, draws, history, at_once=True, check_wanted=check_time)
            draws = with_traps(self._database, draws, history, check_wanted=check_time)
        draws = [entry for entry in draws if (entry.trap or 0) >= _AS_SHARP * (draws[0].trap or 0)]
        seen = Counter(map(for_repetition, history))
        fewest = min(seen[for_repetition(entry.position)] for entry in draws)
        return [entry for entry in draws if seen[for_repetition(entry.position)] == fewest]
