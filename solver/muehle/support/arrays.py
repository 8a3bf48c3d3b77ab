"""Helpers for NumPy arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct key, ascending, with the indices at which it stands. The keys are below 2**32."""
    if len(keys):
        # Two stable passes over 16-bit halves, which NumPy sorts in linear time.
        order = np.lexsort((keys.astype(np.uint16), (keys >> 16).astype(np.uint16)))
        for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield int(keys[group[0]]), group
