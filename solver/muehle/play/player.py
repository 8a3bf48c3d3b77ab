"""A player that never gives anything away."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress

from muehle.database.answer import RankedMove, best_moves
from muehle.database.database import Database, as_database
from muehle.game.position import Move, Position, for_repetition
from muehle.notation.position_text import as_position
from muehle.play.repetitions import as_draws, drawn_by_repetition
from muehle.support.arguments import as_instance, as_integer, as_items
from muehle.support.errors import InputError, MissingTableError
from muehle.support.stopping import stop_when

_AS_SHARP, _AS_SHARP_AT_FIRST, _FIRST_STONES = 0.95, 0.7, 4
"""A trap that reaches this share of the best figure counts as equally good, which varies the games.

Until so many stones are placed, the share is lower: the first moves' figures say least about how a game will end.
"""
_SHARE_OF_THE_TIME = 0.7
"""The share of a move's time after which the search for traps is told to stop, which it cannot do at once."""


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
    """A player that makes the first of the ranked moves in a won or lost position, unless a repetition is in the way.

    In a drawn position it picks at random among the moves that are about the best traps. Without `traps`, those are the
    moves that leave the largest share of losing replies.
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
        # The search for traps puts the draws into an order of its own.
        moves = self._database.moves_by_distance(position) if self._traps else self._database.rank_moves(position)
        allowed = allowed_moves(position, [entry.move for entry in moves], among)
        moves = [entry for entry in moves if entry.move in allowed]
        if moves[0].value.outcome != "draw":
            # The tables know no repetitions. A side that loses takes such a draw, and one that wins keeps clear of it.
            return as_draws(moves, drawn_by_repetition(history, moves))[0].move
        if not self._traps:
            return self._random.choice([entry for entry in moves if entry.rank == moves[0].rank]).move
        draws = best_moves(moves)
        return self._random.choice(self._sharpest(draws, history, deadline) if draws[1:] else draws).move

    def _sharpest(
        self, draws: list[RankedMove], history: Sequence[Position], deadline: float | None
    ) -> list[RankedMove]:
        # If tables or time are lacking, any draw will do.
        with suppress(MissingTableError, CancelledError), stop_when(lambda: deadline and time.monotonic() > deadline):
            if deadline:  # the quick figure stands in if the full one takes too long
                draws = self._database.with_traps(draws, history, at_once=True)
            draws = self._database.with_traps(draws, history)
        after = draws[0].position
        placed = 2 * after.variant.rules.stones - after.white_in_hand - after.black_in_hand
        share = _AS_SHARP_AT_FIRST if placed <= _FIRST_STONES else _AS_SHARP
        draws = [entry for entry in draws if (entry.trap or 0) >= share * (draws[0].trap or 0)]
        seen = Counter(map(for_repetition, history))
        fewest = min(seen[for_repetition(entry.position)] for entry in draws)
        return [entry for entry in draws if seen[for_repetition(entry.position)] == fewest]
