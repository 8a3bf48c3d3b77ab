"""Checking the arrays that programs give for positions, and packing them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from muehle.arrays.generator import MoveRules, in_mills, move_rules
from muehle.arrays.packing import pack
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.native.bits import popcount
from muehle.native.jit import kernel
from muehle.support.arrays import Array
from muehle.support.errors import InputError


class Positions(NamedTuple):
    """Two flat arrays."""

    sides: Array
    quiet_count: Array
    """The quiet plies so far. They are all 0 in a variant without a move limit."""


@kernel
def _pack_until_wrong(rules: MoveRules, stones: int, limit: int, given: Array, sides: Array) -> int:
    """Return the index of the first position that is none, or -1. `given` has a row for each of the five arrays."""
    for index in range(len(sides)):
        mover, other, in_hand, other_in_hand = given[0, index], given[1, index], given[2, index], given[3, index]
        if (
            (mover | other) & ~rules.everywhere
            or mover & other
            or not 0 <= in_hand <= stones - popcount(mover)
            or not max(0, 3 - popcount(other)) <= other_in_hand <= stones - popcount(other)
            or given[4, index] < 0
            or 0 < limit < given[4, index]
            or (rules.mill_wins and in_mills(rules, mover))
        ):
            return index
        sides[index] = pack(mover, other, in_hand, other_in_hand)
    return -1


def integers(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} must be an array of integers: {error}") from None
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be integers.")
    return array


def checked(variant: Variant, *given: ArrayLike) -> tuple[Positions, tuple[int, ...]]:
    """The positions in the five arrays of `probe_many`, and their shape. An impossible one is refused."""
    arrays = [integers("bitboards, stones in hand and counts of quiet plies", each) for each in given]
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
    except ValueError as error:
        raise InputError(f"the arrays do not fit together: {error}") from None
    rows = np.empty((len(arrays), *shape), np.int64)
    for number, array in enumerate(arrays):
        rows[number] = array
    rows, limit = rows.reshape(len(arrays), -1), variant.rules.move_limit or 0
    sides = np.empty(rows.shape[1], np.int64)
    if (index := _pack_until_wrong(move_rules(variant), variant.rules.stones, limit, rows, sides)) >= 0:
        white, black, white_in_hand, black_in_hand, count = (int(np.broadcast_to(a, shape).flat[index]) for a in arrays)
        try:
            Position(variant, white, black, white_in_hand, black_in_hand, "white", count)
        except InputError as error:
            raise InputError(f"position {index}, with the mover as White: {error}") from None
        raise InputError(f"position {index} has too large a count of quiet plies.")
    return Positions(sides, rows[4].astype(np.uint8) if limit else np.zeros(len(sides), np.uint8)), shape
