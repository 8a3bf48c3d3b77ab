"""The moves of many positions, as the public API gives them."""

from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muehle.arrays.checking import checked
from muehle.arrays.generator import Successors, is_quiet, successors, unpack
from muehle.arrays.move_rules import MoveRules, move_rules
from muehle.arrays.packed import Positions, unpack_all
from muehle.game.position import PASS, Move
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.native.bits import lowest
from muehle.native.jit import inline, kernel
from muehle.support.arguments import as_integer
from muehle.support.arrays import Array, offsets_of, ranges
from muehle.support.machine import as_threads
from muehle.support.workers import spread

_STEP = 1 << 13
_FAR = 1 << 20
"""A number of plies that is greater than any distance in a table."""


@dataclass(frozen=True, eq=False)
class Moves:
    """The legal moves of many positions. Position i has the items from `offsets[i]` up to `offsets[i + 1]`.

    Points are bit numbers, and -1 stands for none: a placement has no source, and a pass no target either.
    """

    variant: Variant
    offsets: NDArray[np.int64]
    source: NDArray[np.int8]
    target: NDArray[np.int8]
    capture: NDArray[np.int8]
    second_capture: NDArray[np.int8]
    _after: Array
    """The packed position that each move leads to."""
    _quiet_count: Array
    """The quiet plies so far in the position that each move leads to."""

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def origin(self) -> NDArray[np.int64]:
        """The index of the position that each move is made in."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def successors(self) -> tuple[Array, Array, Array, Array, Array]:
        """Return the position after each move, as the five arrays that `probe_many` and `legal_moves` take."""
        return *unpack_all(self._after), self._quiet_count.copy()

    def move(self, index: int) -> Move:
        """Return one of the moves as a `Move`, which has its points by name."""
        index, names = as_integer("index", index, 0, len(self) - 1), (*self.variant.board.points, None)
        points = self.source, self.target, self.capture, self.second_capture
        source, target, capture, second = (names[array[index]] for array in points)
        return Move(source=source, target=target, capture=capture, second_capture=second) if target else PASS

    def _columns(self) -> list[Array]:
        """Return the arrays that have an item for each move."""
        return [getattr(self, field.name) for field in fields(self)[2:]]


@dataclass(frozen=True, eq=False)
class ValuedMoves(Moves):
    """Moves with their values for the side that makes them, counting the move itself. See `Values`."""

    outcome: NDArray[np.int8]
    plies: NDArray[np.int32]
    quiet_plies: NDArray[np.int32]

    @cached_property
    def optimal(self) -> NDArray[np.bool_]:
        """Whether each move keeps the outcome of its position."""
        return self._is_greatest(self.outcome)

    @cached_property
    def best(self) -> NDArray[np.bool_]:
        """Whether each move keeps the outcome, and also wins as fast or loses as slowly as any other.

        Only such moves are sure to finish a won game.
        """
        return self._is_greatest(self._scores(np.where(self.plies < 0, self.quiet_plies, self.plies)))

    def _scores(self, distances: Array) -> Array:
        """Score each move by its outcome and its distance, so that a better move has a greater score."""
        scores: Array = self.outcome * (_FAR - distances)
        return scores

    def _greatest(self, scores: Array) -> Array:
        """Return the greatest of the moves' `scores` for each position that has a move."""
        starts = self.offsets[:-1]
        return np.maximum.reduceat(scores, starts[starts < self.offsets[1:]])

    def _is_greatest(self, scores: Array) -> NDArray[np.bool_]:
        counts = np.diff(self.offsets)
        found: Array = scores == np.repeat(self._greatest(scores), counts[counts > 0])
        return found


def values_of_positions(moves: ValuedMoves) -> tuple[Array, Array, Array]:
    """Return the outcome, plies and quiet plies of each position that has a move.

    Each of the three is taken from the move that is best by that measure.
    """
    outcome = moves._greatest(moves.outcome)

    def distance(distances: Array) -> Array:
        is_unknown = moves._greatest(moves.optimal & (distances < 0))  # as it is for every draw
        return np.where(is_unknown, -1, _FAR - np.abs(moves._greatest(moves._scores(distances))))

    return outcome, distance(moves.plies), distance(moves.quiet_plies)


def of_some_positions(moves: ValuedMoves, indices: Array) -> ValuedMoves:
    """Pick the moves of the positions that have these indices, or that this mask selects."""
    starts = moves.offsets[:-1][indices]
    counts = moves.offsets[1:][indices] - starts
    items = ranges(starts, counts)
    return ValuedMoves(moves.variant, offsets_of(counts), *(column[items] for column in moves._columns()))


def concatenated(parts: list[ValuedMoves]) -> ValuedMoves:
    offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
    columns = zip(*(part._columns() for part in parts), strict=True)
    return ValuedMoves(parts[0].variant, offsets, *map(np.concatenate, columns))


class _Described(NamedTuple):
    """The arrays that `_describe` fills, with an item for each move."""

    source: Array
    target: Array
    capture: Array
    second_capture: Array
    quiet: Array


@inline
def _point(bits: int) -> int:
    return lowest(bits) if bits else -1


@kernel
def _describe(rules: MoveRules, sides: Array, found: Successors, out: _Described, start: int, stop: int) -> None:
    for index in range(start, stop):
        mover, other, _, _ = unpack(sides[index])
        for move in range(found.offsets[index], found.offsets[index + 1]):
            other_after, mover_after, _, _ = unpack(found.after[move])
            taken = other ^ other_after
            out.source[move], out.target[move] = _point(mover & ~mover_after), _point(mover_after & ~mover)
            out.capture[move], out.second_capture[move] = _point(taken), _point(taken & taken - 1)
            out.quiet[move] = is_quiet(rules, sides[index], found.after[move])


def positions_after(moves: Moves, which: Array | slice = slice(None)) -> Positions:
    """Return the packed positions that the moves lead to, or only those of the moves that `which` selects."""
    return Positions(moves._after[which], moves._quiet_count[which])


def moves_of(variant: Variant, positions: Positions, threads: int | None) -> Moves:
    (sides, quiet_count), limit = positions, variant.rules.move_limit
    if limit:  # a game that has reached the limit has no move, so it is listed as a position without stones
        sides = np.where(quiet_count < limit, sides, 0)
    found = successors(variant, sides, threads)
    source, target, capture, second_capture = np.empty((4, len(found.after)), np.int8)
    quiet = np.empty(len(found.after), bool)
    out = _Described(source, target, capture, second_capture, quiet)
    spread(partial(_describe, move_rules(variant), sides, found, out), len(sides), _STEP, threads)
    counts = np.repeat(quiet_count + 1, np.diff(found.offsets)) * quiet if limit else np.zeros(len(quiet), np.uint8)
    return Moves(variant, found.offsets, source, target, capture, second_capture, found.after, counts)


def with_values(moves: Moves, outcome: Array, plies: Array, quiet_plies: Array) -> ValuedMoves:
    columns = *moves._columns(), outcome, plies, quiet_plies
    return ValuedMoves(moves.variant, moves.offsets, *columns)


def legal_moves(
    variant: VariantLike,
    mover: ArrayLike,
    other: ArrayLike,
    mover_in_hand: ArrayLike = 0,
    other_in_hand: ArrayLike = 0,
    quiet_count: ArrayLike = 0,
    *,
    threads: int | None = None,
) -> Moves:
    """List the legal moves of arrays of positions. No table is needed.

    The arrays are given as for `Database.probe_many`, and are flattened.
    """
    variant = load_variant(variant)
    positions, _ = checked(variant, mover, other, mover_in_hand, other_in_hand, quiet_count)
    return moves_of(variant, positions, as_threads(threads))
