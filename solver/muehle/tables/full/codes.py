"""How a value is stored: one unsigned integer, ordered so that the best move is the greatest.

A loss in 2k is k, a draw is the middle of the range, and a win in 2k+1 is the top of the range less k.
"""

from functools import cache
from typing import Any

import numpy as np

from muehle.support.arrays import Array

NARROW_DEPTH = 253
"""The deepest value that one byte holds. A table with a deeper one takes two bytes an entry."""
WIDE_DEPTH = 65533


def width_for(depth: int) -> int:
    """Return the bytes that each entry needs in a table whose deepest value is `depth`."""
    if depth > WIDE_DEPTH:
        raise OverflowError(f"a depth of {depth} plies does not fit a table")
    return 1 if depth <= NARROW_DEPTH else 2


def dtype_of(width: int) -> np.dtype[Any]:
    return np.dtype(f"u{width}")


def draw_code(width: int) -> int:
    return 1 << 8 * width - 1


def code_of(depth: int, width: int) -> int:
    """Return the code of a win (if `depth` is odd) or a loss (if it is even) in `depth` plies."""
    return (1 << 8 * width) - 1 - depth // 2 if depth % 2 else depth // 2


def depth_of(code: int, width: int) -> int:
    """Return the depth in plies of a code that stands for a win or a loss, or -1 for a draw."""
    draw = draw_code(width)
    return 2 * code if code < draw else -1 if code == draw else 2 * (2 * draw - 1 - code) + 1


@cache
def depths(width: int) -> Array:
    """Return the result of `depth_of` for every code, as an array."""
    return np.array([depth_of(code, width) for code in range(1 << 8 * width)], np.int32)


@cache
def signs(width: int) -> Array:
    """Return the outcome of every code, as an array: 1 for a win, 0 for a draw and -1 for a loss."""
    return np.sign(np.arange(1 << 8 * width) - draw_code(width)).astype(np.int8)


def recode(codes: Array, width: int) -> Array:
    """Convert codes to entries of `width` bytes, which must be wide enough for their values."""
    if codes.itemsize == width:
        return codes
    if width == 1:
        narrow: Array = codes.astype(np.uint8) | (codes == draw_code(2)).view(np.uint8) << 7
        return narrow
    # Read as signed, a win counts down from -1, so extending the sign keeps wins and losses alike.
    wide = codes.view(np.int8).astype(np.int16).view(np.uint16)
    wide -= (codes == draw_code(1)) * np.uint16(0xFF80 - draw_code(2))
    return wide
