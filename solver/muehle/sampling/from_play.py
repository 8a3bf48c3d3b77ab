"""Drawing the positions of games, in which each move is a best one or, by some chance, a random one.

Thousands of games are played at once, as arrays. A game never returns to a *stage* that it has left: a count of stones
in hand and on the board. So the games in the earliest stage move, and the others wait for them. All games then need
the same few tables at the same time, and each table is inflated about once for all of them.

A game's random numbers come from its own number and its ply. So no game depends on which are played beside it.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from math import ceil
from typing import NamedTuple

import numpy as np

from muehle.arrays.images import least_images
from muehle.arrays.moves import ValuedMoves, positions_after, values_of_positions
from muehle.arrays.packed import Positions, pack_all, unpack_all
from muehle.database.database import Database
from muehle.database.samples import Sample, joined, packed
from muehle.game.position import Position
from muehle.game.variant_schema import MAX_POINTS
from muehle.sampling.selection import PART
from muehle.support.arrays import Array, groups
from muehle.support.errors import as_notice
from muehle.support.messages import Message

_FIRST_ROUND = 32
"""The most games in the first round, which serves to find out how many positions a game gives."""
_ROUND = 1_500_000
"""About the most positions that one round plays. More would need fewer passes over the tables, but more memory."""
_RAREST = 1000
"""Sampling gives up when fewer than one in this many of the positions played are wanted."""
_RAREST_NEW, _LAST_ROUNDS = 20, 5
"""It gives up too when fewer than one in so many are new, unless so many more rounds would complete the sample."""
_log = logging.getLogger("muehle")


@dataclass(frozen=True)
class Play:
    """How the games are played, and which of their positions are kept."""

    key: int
    """The key of the games' random numbers, which is derived from the seed."""
    random_share: float
    game_plies: int
    unique: bool
    moves: bool
    wanted: Callable[[Sample], Array]
    """A function that says which positions of a sample to keep. The sample comes with its moves."""


class _Games(NamedTuple):
    """Games in progress."""

    sides: Array
    quiet_count: Array
    number: Array
    ply: Array

    def only(self, which: Array) -> "_Games":
        return _Games(*(array[which] for array in self))


def played(database: Database, play: Play, count: int, report: Callable[[int], object] | None) -> Iterator[Sample]:
    """Yield up to `count` positions, game by game, in parts. `report` is told how many there are so far."""
    seen = _Seen(database.threads)
    games, first, found = min(_FIRST_ROUND, count // play.game_plies + 1), 0, 0
    while True:
        parts, tried, matching = [], 0, 0
        for part, moved in _play(database, play, first, games):
            parts.append(part)
            tried, matching = tried + moved, matching + len(part)
            if report:  # counting the new positions this early takes time
                report(min(count, found + (seen.count_new(part) if play.unique else matching)))
        drawn = joined(database.variant, parts)
        del parts
        order = np.argsort(np.asarray(drawn.game), kind="stable")
        order = (seen.new_among(drawn, order) if play.unique else order)[: count - found]
        for start in range(0, max(1, len(order)), PART):
            yield drawn[order[start : start + PART]]
        del drawn
        found += len(order)
        if report:
            report(found)
        if found == count or not tried:
            return
        is_used_up = play.unique and len(order) * _RAREST_NEW < matching and count - found > _LAST_ROUNDS * len(order)
        if is_used_up and tried > _ROUND / 2:
            _log.info(as_notice(Message("new positions have run out: the games now repeat nearly all of theirs.")))
            return
        if tried >= 20 * _RAREST and len(order) * _RAREST < tried:
            return
        # A round that falls just short costs another pass over the tables, and games vary much, so aim high.
        needed = 1.3 * (count - found) / len(order) if order.size else 8
        first, games = first + games, ceil(games * min(needed, _ROUND / tried))


def _play(database: Database, play: Play, first: int, count: int) -> Iterator[tuple[Sample, int]]:
    """Play `count` games to their end. After each step, yield the wanted positions, and how many games have moved."""
    start = np.full(count, pack_all(*Position.start(database.variant).sides))
    games = _Games(start, np.zeros(count, np.uint8), np.arange(first, first + count), np.zeros(count, np.int32))
    while len(games.sides):
        stages = _stages(games.sides)
        moving, waiting = games.only(stages == stages.max()), games.only(stages < stages.max())
        moves = database.value_packed_moves(Positions(moving.sides, moving.quiet_count))
        going_on = np.diff(moves.offsets) > 0
        moving, moves = moving.only(going_on), replace(moves, offsets=moves.offsets[np.append(True, going_on)])
        here = Sample(
            database.variant, *unpack_all(moving.sides), *values_of_positions(moves), *moving[1:], moves=moves
        )
        wanted, here = play.wanted(here), here if play.moves else replace(here, moves=None)
        yield here if wanted.all() else here[np.flatnonzero(wanted)], len(here)
        chosen = _choose(play, moving, moves)
        moved = _Games(*positions_after(moves, chosen), moving.number, moving.ply + 1)
        games = _Games(*map(np.concatenate, zip(waiting, moved.only(moved.ply < play.game_plies), strict=True)))


def _stages(sides: Array) -> Array:
    """Return a number for each position's stage. It is greater for an earlier stage."""
    mover, other, mover_in_hand, other_in_hand = unpack_all(sides)
    in_hand = mover_in_hand.astype(np.int16) + other_in_hand
    stages: Array = in_hand * (MAX_POINTS + 1) + np.bitwise_count(mover | other)
    return stages


def _choose(play: Play, games: _Games, moves: ValuedMoves) -> Array:
    """Choose a move in each game, and return its index in `moves`."""
    chance, pick = np.divmod(_random_bits(play.key, games.number << 16 | games.ply), 1 << 32)
    candidates = np.flatnonzero(moves.best | np.repeat(chance < play.random_share * (1 << 32), np.diff(moves.offsets)))
    starts = candidates.searchsorted(moves.offsets)
    chosen: Array = candidates[starts[:-1] + pick.astype(np.int64) % np.diff(starts)]
    return chosen


def _random_bits(key: int, counters: Array) -> Array:
    """Return the items with these numbers in SplitMix64's stream. NumPy's generators cannot jump to many at once."""
    bits: Array = counters.astype(np.uint64) * 0x9E3779B97F4A7C15 + key
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    mixed: Array = bits ^ bits >> 31
    return mixed


class _Seen:
    """The positions seen so far, up to symmetry. Under a move limit, their quiet plies so far tell them apart too."""

    def __init__(self, threads: int | None) -> None:
        self._threads = threads
        self._by_count: dict[int, Array] = {}
        self._in_round: set[tuple[int, int]] = set()

    def count_new(self, part: Sample) -> int:
        """Count the new positions that the parts of this round have brought so far, this one included."""
        sides, quiet_count = packed(part)
        least = least_images(part.variant, sides, self._threads)
        for count, group in groups(quiet_count.astype(np.uint32)):
            known, some = self._by_count.get(count, least[:0]), least[group]
            is_new = known.searchsorted(some) == known.searchsorted(some, "right")
            self._in_round.update(zip(repeat(count), some[is_new].tolist()))
        return len(self._in_round)

    def new_among(self, drawn: Sample, order: Array) -> Array:
        """Return the indices in `order` whose positions come for the first time, and remember those positions."""
        sides, quiet_count = packed(drawn)
        least = least_images(drawn.variant, sides[order], self._threads)
        is_new, self._in_round = np.zeros(len(order), bool), set()
        for count, group in groups(quiet_count[order].astype(np.uint32)):
            known = self._by_count.get(count, least[:0])
            self._by_count[count], firsts = np.unique(np.append(known, least[group]), return_index=True)
            is_new[group[firsts[firsts >= len(known)] - len(known)]] = True
        new: Array = order[is_new]
        return new
