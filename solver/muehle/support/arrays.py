"""Helpers for NumPy arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def distinct(*parts: Array) -> Array:
    """Return the items of these arrays, sorted and without repeats. None may be negative. `np.unique` is slower."""
    items = np.sort(np.concatenate(parts))
    found: Array = items[np.diff(items, prepend=-1) != 0]
    return found


def groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Yield each distinct key, ascending, with the indices at which it stands. The keys must be below 2**32."""
    if len(keys):
        # Two stable passes over 16-bit halves, which NumPy sorts in linear time.
        order = np.lexsort((keys.astype(np.uint16), (keys >> 16).astype(np.uint16)))
        for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield int(keys[group[0]]), group


def offsets_of(counts: Array) -> Array:
    """Turn the sizes of consecutive parts into the offsets at which they start, followed by the end of the last."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def ranges(starts: Array, counts: Array) -> Array:
    """Concatenate the ranges that begin at `starts` and have `counts` numbers each."""
    offsets = offsets_of(counts)
    numbers: Array = np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
    return numbers
