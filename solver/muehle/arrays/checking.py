"""Checking the arrays that programs give for positions, and packing them."""

import numpy as np
from numpy.typing import ArrayLike

from muehle.arrays.generator import is_position, pack
from muehle.arrays.move_rules import MoveRules, move_rules
from muehle.arrays.packed import Positions
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.native.jit import kernel
from muehle.support.arrays import Array
from muehle.support.errors import InputError


@kernel
def _pack_until_wrong(rules: MoveRules, given: Array, sides: Array) -> int:
    """Pack positions into `sides`, and return the index of the first impossible one, or -1 if there is none.

    `given` has a row for each of the five arrays of `probe_many`.
    """
    for index in range(len(sides)):
        mover, other, in_hand, other_in_hand = given[0, index], given[1, index], given[2, index], given[3, index]
        count_is_wrong = given[4, index] < 0 or 0 < rules.move_limit < given[4, index]
        if count_is_wrong or not is_position(rules, mover, other, in_hand, other_in_hand):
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
    """Pack the positions in the five arrays of `probe_many`, and return them with the arrays' common shape.

    An impossible position raises InputError.
    """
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
    if (index := _pack_until_wrong(move_rules(variant), rows, sides)) >= 0:
        white, black, white_in_hand, black_in_hand, count = (int(np.broadcast_to(a, shape).flat[index]) for a in arrays)
        try:
            Position(variant, white, black, white_in_hand, black_in_hand, "white", count)
        except InputError as error:
            raise InputError(f"position {index}, with the mover as White: {error}") from None
        raise InputError(f"position {index} has too large a count of quiet plies.")
    return Positions(sides, rows[4].astype(np.uint8) if limit else np.zeros(len(sides), np.uint8)), shape
