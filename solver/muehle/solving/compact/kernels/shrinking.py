"""A very quick compression for sets. Two words in three are all zeros or all ones, and need only two bits each.

Each run of 32 words becomes a word of tags, followed by those of its words that are neither:

    tags, bit i        word i follows
    tags, bit 32 + i   otherwise: word i is all ones, not all zeros
"""

from muehle.native import lanes
from muehle.native.bits import at, lowest
from muehle.native.jit import kernel
from muehle.native.lanes import LANES
from muehle.native.words import WORDS, expand_bits, store
from muehle.support.arrays import Array


@kernel
def shrink(words: Array, out: Array) -> int:
    """Compress `words` into `out`, and return the number of words written, which is at most one more for each run.

    Up to a run is read past the end of `words`.
    """
    target, size = at(out, 0), 0
    for first in range(0, len(words), LANES):
        source = at(words, first)
        run = lanes.load(source, 0)
        ones = lanes.mask_bits(run == -1)
        mixed = lanes.mask_bits(run != 0) & ~ones & (1 << min(LANES, len(words) - first)) - 1
        target[size] = mixed | ones << LANES
        size += 1
        while mixed:
            target[size] = source[lowest(mixed)]
            mixed, size = mixed & mixed - 1, size + 1
    return size


@kernel
def restore(shrunk: Array, out: Array) -> None:
    source, size = at(shrunk, 0), 0
    for first in range(0, len(out), LANES):
        target, tags = at(out, first), source[size]
        size += 1
        for word in range(0, min(LANES, len(out) - first), WORDS):
            store(target, word, expand_bits(tags >> LANES + word))
        mixed = tags & (1 << LANES) - 1
        while mixed:
            target[lowest(mixed)] = source[size]
            mixed, size = mixed & mixed - 1, size + 1
