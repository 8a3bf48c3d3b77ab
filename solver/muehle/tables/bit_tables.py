"""Look-up tables over bitboards, which the indexes of both kinds of table are built from."""

from collections.abc import Callable
from functools import cache
from operator import xor

import numpy as np

from muehle.support.arrays import Array


def byte_tables(parts: list[int], combine: Callable[[int, int], int] = xor, size: int = 3) -> list[list[int]]:
    """Build the tables that map a set of bits to the combination of their `parts`, with one look-up for each byte.

    Item [byte][value] combines the parts of the bits that are set if that byte has that value.
    """
    padded = parts + [0] * (8 * size - len(parts))
    tables = []
    for start in range(0, len(padded), 8):
        table = [0]
        for part in padded[start : start + 8]:
            table += [combine(entry, part) for entry in table]
        tables.append(table)
    return tables


def look_up(tables: Array, bits: Array) -> Array:
    """Apply three tables from `byte_tables` to an array of bitboards, and combine the results by XOR."""
    found: Array = tables[0][bits & 255] ^ tables[1][bits >> 8 & 255] ^ tables[2][bits >> 16]
    return found


@cache
def patterns(points: int, stones: int) -> Array:
    """List every pattern of `points` bits with `stones` bits set, ascending. The list for fewer points is a prefix."""
    if points <= 12:
        every = np.arange(1 << points, dtype=np.uint32)
        return every.compress(np.bitwise_count(every) == stones)
    lows = [(high << 12, stones - high.bit_count()) for high in range(1 << points - 12)]
    return np.concatenate([patterns(12, left) | np.uint32(high) for high, left in lows])
