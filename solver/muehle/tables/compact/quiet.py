"""How the quiet plies of the lost positions are stored.

Nine in ten lost positions have 1, 3 or 5 quiet plies. So a list of bits says for each lost position whether its count
is other than 1; a second says for each of those whether it is other than 3; a third likewise for 5; and only the
rest are numbers. The bits are an eighth of the work to compress, and come out smaller.

    lost          0 1 1 0 0 1 0 1 1
    not_1           0 1     1   0 1       counts:  1, 3, 12, 1, 5
    not_3             0     1     1
    not_5                   1     0
    rest                   12

So that a probe need not count bits from the start of the table, the lists begin afresh, on a whole byte, for each
*segment* of `lost`, and `starts` says where.
"""

from collections.abc import Callable

import numpy as np

from muehle.support.arrays import Array

SEGMENT_BYTES = 32 << 10
COMMON_COUNTS = (1, 3, 5)
LISTS = (*(f"not_{count}" for count in COMMON_COUNTS), "rest")

Read = Callable[[str, int, int], Array]
"""A function that reads the items of a named dataset, from a start up to a stop."""


def _bits_and_ranks(data: Array, bits: Array) -> tuple[Array, Array]:
    """Return the value of each of the `bits` of `data`, and its rank: the number of bits before it that are set."""
    words = np.append(data, np.zeros(-len(data) % 8, np.uint8)).view("<u8")
    ones = np.bitwise_count(words)
    word, shift = words.take(bits >> 6), (bits & 63).astype(np.uint64)
    before = (np.cumsum(ones, dtype=np.int64) - ones).take(bits >> 6)
    return word >> shift & 1 == 1, before + np.bitwise_count(word & (np.uint64(1) << shift) - 1)


def many_quiet_plies(read: Read, segment: int, bits: Array) -> Array:
    """Look up the quiet plies of several lost positions in one segment. Their `bits` are counted from its start."""
    starts = read("starts", segment * len(LISTS), (segment + 1) * len(LISTS)).tolist()

    def look_up(name: str, start: int, places: Array) -> tuple[Array, Array]:
        return _bits_and_ranks(read(name, start, start + (int(places.max()) >> 3) + 1), places)

    counts, pending = np.empty(len(bits), np.int32), np.arange(len(bits))
    _, places = look_up("lost", segment * SEGMENT_BYTES, bits)
    for count, name, start in zip(COMMON_COUNTS, LISTS, starts, strict=False):
        counts[pending] = count
        differs, places = look_up(name, start, places)
        pending, places = pending[differs], places[differs]
        if not len(pending):
            return counts
    counts[pending] = read("rest", starts[-1], starts[-1] + int(places.max()) + 1)[places]
    return counts
