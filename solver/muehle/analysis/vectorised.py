"""Probing arrays of positions, in NumPy alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muehle.analysis.store import Store
from muehle.errors import InputError
from muehle.game.position import from_sides
from muehle.game.variant import Variant
from muehle.tables.array_index import array_index_of
from muehle.tables.codes import Array, depths
from muehle.tables.layout import Layout
from muehle.tables.sector import Sector


@dataclass(frozen=True)
class Values:
    """Values for the side to move, in the shape of the arrays that were probed."""

    outcome: NDArray[np.int8]
    """1 for a win, 0 for a draw, -1 for a loss."""
    plies: NDArray[np.int32]
    """-1 for a draw."""


def holds_line(variant: Variant, stones: Array) -> Array:
    found: Array = np.logical_or.reduce([stones & line == line for line in variant.board.line_bits])
    return found


def _checked(variant: Variant, arrays: list[Array]) -> list[Array]:
    """The four arrays, flat and narrow. The first position that is none is refused, with the reason."""
    if any(array.dtype.kind not in "iu" for array in arrays if array.size):
        raise InputError("bitboards and stones in hand must be integers.")
    mover, other, mover_in_hand, other_in_hand = wide = [array.astype(np.int64).ravel() for array in arrays]
    stones = variant.rules.stones
    bad = ((mover | other) & ~variant.board.everywhere | mover & other) != 0
    bad |= (mover_in_hand < 0) | (mover_in_hand > stones - np.bitwise_count(mover).astype(np.int64))
    others = np.bitwise_count(other).astype(np.int64)
    bad |= (other_in_hand < np.maximum(0, 3 - others)) | (other_in_hand > stones - others)
    if variant.rules.mill == "wins":
        bad |= holds_line(variant, mover)
    if bad.any():
        index = int(bad.argmax())
        try:
            from_sides(variant, (*map(int, (array.flat[index] for array in arrays)),))  # type: ignore[arg-type]
        except InputError as error:
            raise InputError(f"position {index}, with the mover as White: {error}") from None
    return [array.astype(np.uint32) for array in wide]


def probe_many(layout: Layout, store: Store, sides: tuple[ArrayLike, ...]) -> Values:
    try:
        arrays = list(np.broadcast_arrays(*map(np.asarray, sides)))
    except ValueError as error:
        raise InputError(f"the arrays do not fit together: {error}") from None
    mover, other, mover_in_hand, other_in_hand = _checked(layout.variant, arrays)
    plies, index = np.zeros(len(mover), np.int32), array_index_of(layout)
    # Two stable passes over 16-bit keys, which NumPy sorts in linear time, bring each sector together.
    on_board = np.bitwise_count(mover).astype(np.uint16) << 8 | np.bitwise_count(other)
    in_hand = (mover_in_hand << 8 | other_in_hand).astype(np.uint16)
    order = np.lexsort((on_board, in_hand))
    breaks = np.flatnonzero(np.diff(on_board[order]) | np.diff(in_hand[order])) + 1
    for group in np.split(order, breaks) if len(order) else ():
        sector = Sector(*divmod(int(on_board[group[0]]), 256), *divmod(int(in_hand[group[0]]), 256))
        if not sector.is_lost:
            codes = store.codes(sector, index.entries(sector, mover[group], other[group]))
            plies[group] = depths(codes.itemsize)[codes]
    outcome = np.where(plies < 0, 0, (plies & 1) * 2 - 1).astype(np.int8)
    return Values(outcome.reshape(arrays[0].shape), plies.reshape(arrays[0].shape))
