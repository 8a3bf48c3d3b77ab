"""A position without colours, packed into one integer. Arrays of those are called `sides` throughout.

    bits    54 to 59          48 to 53          24 to 47           0 to 23
            the other side's  the mover's       the other side's   the mover's
            stones in hand    stones in hand    bitboard           bitboard

So a list of positions is a single array, which NumPy can index, sort and compare. The quiet plies so far are no part
of it: tables hold the values for a count of 0, and the move limit is applied afterwards.

Nothing here needs Numba. `generator.py` compiles `pack` and `unpack` for kernels.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from muehle.game.variant_schema import MAX_POINTS
from muehle.support.arrays import Array

_BOARD, _HAND = (1 << MAX_POINTS) - 1, 63
_OTHER, _MOVER_IN_HAND, _OTHER_IN_HAND = MAX_POINTS, 48, 54


class Positions(NamedTuple):
    """Many positions, as two flat arrays."""

    sides: Array
    quiet_count: Array
    """The quiet plies so far in each position. They are all 0 in a variant without a move limit."""


def with_no_quiet_plies(sides: Array) -> Positions:
    return Positions(sides, np.zeros(len(sides), np.uint8))


def pack(mover: int, other: int, mover_in_hand: int, other_in_hand: int) -> int:
    return mover | other << _OTHER | mover_in_hand << _MOVER_IN_HAND | other_in_hand << _OTHER_IN_HAND


def unpack(sides: int) -> tuple[int, int, int, int]:
    return sides & _BOARD, sides >> _OTHER & _BOARD, sides >> _MOVER_IN_HAND & _HAND, sides >> _OTHER_IN_HAND


def pack_all(mover: ArrayLike, other: ArrayLike, mover_in_hand: ArrayLike, other_in_hand: ArrayLike) -> Array:
    """Pack arrays that are known to hold positions."""
    parts: list[Any] = [np.asarray(part, np.int64) for part in (mover, other, mover_in_hand, other_in_hand)]
    return np.asarray(pack(*parts))


def unpack_all(sides: Any) -> tuple[Array, Array, Array, Array]:
    """Unpack an array of positions into the narrow arrays of the public API."""
    mover, other, mover_in_hand, other_in_hand = unpack(sides)
    hands = np.asarray(mover_in_hand, np.uint8), np.asarray(other_in_hand, np.uint8)
    return np.asarray(mover, np.uint32), np.asarray(other, np.uint32), *hands
