"""Turning the core's codes of values into a `Value`, or into arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from muehle.game.value import Outcome, Value
from muehle.reading.core.interface import DISTANCE_MASK, PLIES_SHIFT, QUIET_SHIFT
from muehle.support.arrays import Array

_OUTCOMES: tuple[Outcome, ...] = "loss", "draw", "win"
_STEP = 1 << 14
"""The number of codes that are split at a time. It keeps the intermediate arrays within the CPU's caches."""


@dataclass(frozen=True)
class Values:
    """Values for the side to move, in the shape of the arrays that were probed."""

    outcome: NDArray[np.int8]
    """The outcome of each position: 1 for a win, 0 for a draw, -1 for a loss."""
    plies: NDArray[np.int32]
    """The plies to the end of the game. They are -1 for a draw, and where only compact tables know the value."""
    quiet_plies: NDArray[np.int32]
    """The quiet plies of each win or loss. They are -1 for a draw, and where the value is from a full table."""


def _parts(code: Any) -> tuple[Any, Any, Any]:
    """Split a code, or an array of codes, into the outcome, the plies and the quiet plies. An unknown one is -1."""
    return (code & 3) - 1, (code >> PLIES_SHIFT & DISTANCE_MASK) - 1, (code >> QUIET_SHIFT) - 1


@cache
def value_of_code(code: int) -> Value:
    return _value(*_parts(code))


def _value(sign: int, plies: int, quiet_plies: int) -> Value:
    return Value(_OUTCOMES[sign + 1], None if plies < 0 else plies, None if quiet_plies < 0 else quiet_plies)


def values_of_codes(codes: Array) -> Values:
    values = Values(np.empty(len(codes), np.int8), np.empty(len(codes), np.int32), np.empty(len(codes), np.int32))
    for start in range(0, len(codes), _STEP):
        part = slice(start, start + _STEP)
        values.outcome[part], values.plies[part], values.quiet_plies[part] = _parts(codes[part])
    return values


def each_value(values: Values) -> Iterator[Value]:
    return map(_value, values.outcome.tolist(), values.plies.tolist(), values.quiet_plies.tolist())
