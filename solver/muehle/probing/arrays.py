"""Probing arrays of positions, in NumPy alone."""

from operator import methodcaller

import numpy as np
from numpy.typing import ArrayLike

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.probing.advice import advising
from muehle.probing.array_moves import in_mills
from muehle.probing.reader import Values
from muehle.probing.tables import Tables
from muehle.support.arrays import Array, groups
from muehle.support.errors import InputError
from muehle.tables.sector import Sector


def _checked(variant: Variant, arrays: list[Array]) -> list[Array]:
    """The five arrays, flat and narrow. The first position that is none is refused, with the reason."""
    if any(array.dtype.kind not in "iu" for array in arrays if array.size):
        raise InputError("bitboards, stones in hand and counts of quiet plies must be integers.")
    mover, other, mover_in_hand, other_in_hand, quiet_count = wide = [
        array.astype(np.int64).ravel() for array in arrays
    ]
    stones = variant.rules.stones
    bad = ((mover | other) & ~variant.board.everywhere | mover & other) != 0
    bad |= (mover_in_hand < 0) | (mover_in_hand > stones - np.bitwise_count(mover).astype(np.int64))
    others = np.bitwise_count(other).astype(np.int64)
    bad |= (other_in_hand < np.maximum(0, 3 - others)) | (other_in_hand > stones - others)
    bad |= (quiet_count < 0) | (quiet_count > (variant.rules.move_limit or np.inf))
    if variant.rules.mill == "wins":
        bad |= in_mills(variant, mover.astype(np.uint32)) != 0
    if bad.any():
        index = int(bad.argmax())
        try:
            white, black, white_in_hand, black_in_hand, count = (int(array.flat[index]) for array in arrays)
            Position(variant, white, black, white_in_hand, black_in_hand, "white", count)
        except InputError as error:
            raise InputError(f"position {index}, with the mover as White: {error}") from None
    return [array.astype(np.uint32) for array in wide]


def probe_many(tables: Tables, sides: tuple[ArrayLike, ...]) -> Values:
    try:
        arrays = list(np.broadcast_arrays(*map(np.asarray, sides)))
    except ValueError as error:
        raise InputError(f"the arrays do not fit together: {error}") from None
    mover, other, mover_in_hand, other_in_hand, quiet_count = _checked(tables.variant, arrays)
    shape = arrays[0].shape
    outcome, plies = np.full(len(mover), -1, np.int8), np.zeros(len(mover), np.int32)
    quiet_plies = np.full(len(mover), 0 if tables.has_compact else -1, np.int32)
    counts = np.stack([np.bitwise_count(mover), np.bitwise_count(other), mover_in_hand, other_in_hand], 1)
    for key, group in groups(counts.astype(np.uint8).view("<u4").ravel()):
        if not (sector := Sector(*key.to_bytes(4, "little"))).is_lost:
            with advising(tables, sector):
                found = tables.ask(sector, methodcaller("values", sector, mover[group], other[group]))
            outcome[group], plies[group], quiet_plies[group] = found.outcome, found.plies, found.quiet_plies
    if limit := tables.variant.rules.move_limit:
        too_late = quiet_count + np.maximum(quiet_plies, 0) >= limit
        outcome[too_late], plies[too_late], quiet_plies[too_late] = 0, -1, -1
    return Values(outcome.reshape(shape), plies.reshape(shape), quiet_plies.reshape(shape))
