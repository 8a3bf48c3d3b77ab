"""The sizes and the order of the blocks of a set. `kernels.matrices` has the picture."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.solving.compact.kernels.geometry import COUNT, FIRST, PADDED, geometry_of, orbit_states
from muehle.support.arrays import Array
from muehle.tables.compact.index import index_of

Counts = tuple[int, int]
"""The defender's and the attacker's stones on the board."""
_LEAST_WORDS, MOST_WORDS = 1 << 15, 1 << 21
"""The least and the most words that a run of matrices aims for. The most are a few hundredths of a second's work."""


class Shape(NamedTuple):
    """The layout that all sets of positions with the same counts of stones share."""

    words: int
    """The number of words in each half of a set."""
    starts: Array
    """The first word of each block within its half, indexed by hub class and row class."""
    matrices: Array
    """The matrices of the kept half, in order, each as hub class, hub orbit, row class and column class."""
    ends: Array
    """The index of the first word after each of the `matrices`."""

    def pieces(self, threads: int) -> list[Array]:
        """Cut the matrices into runs, one for each task.

        The first runs are long, so that there are few. The last are short, so that the threads end together.
        """
        cuts = [0]
        while cuts[-1] < self.words:
            cuts.append(cuts[-1] + min(max((self.words - cuts[-1]) // (2 * threads), _LEAST_WORDS), MOST_WORDS))
        bounds = pairwise(np.searchsorted(self.ends, cuts, side="right").tolist())
        return [self.matrices[first:last] for first, last in bounds if first < last]


def _blocks(variant: Variant, counts: Counts) -> tuple[Array, Array, Array, Array, Array]:
    """Return five arrays over the kept blocks: hub class, row class, column class, matrices, and words per matrix."""
    states = index_of(variant).states
    classes, third = orbit_states(states)[0], states.third_classes(*counts)
    # The blocks are in the order of the file, whose rows are the columns here.
    hubs, columns = np.nonzero(np.arange(third.shape[1]) <= third)
    rows = third[hubs, columns]
    return hubs, rows, columns, classes[hubs, COUNT], classes[rows, PADDED] * classes[columns, PADDED]


@lru_cache(maxsize=4096)
def half_bytes(variant: Variant, counts: Counts) -> int:
    """Return the bytes of one half of a set with these counts, which are the same whichever side is the attacker."""
    *_, matrices, words = _blocks(variant, counts)
    return 8 * int(matrices @ words)


@lru_cache(maxsize=64)
def shape_of(variant: Variant, counts: Counts) -> Shape:
    states = index_of(variant).states
    hubs, rows, columns, matrices, words = _blocks(variant, counts)
    starts = np.zeros((states.hub_classes, len(states.class_sizes)), np.int64)
    starts[hubs, rows] = starts[hubs, columns] = np.cumsum(matrices * words) - matrices * words
    block = np.repeat(np.arange(len(hubs)), matrices)
    orbits = np.arange(len(block)) - (np.cumsum(matrices) - matrices)[block]
    listed = np.column_stack([hubs[block], orbits, rows[block], columns[block]])
    return Shape(int(matrices @ words), starts, listed, np.cumsum(words[block]))


@lru_cache(maxsize=16)
def shape_for_slides(variant: Variant, counts: Counts, side: int) -> Shape:
    """Return the shape with its matrices in the order that suits the slides of `side`.

    The other side's stones stand still. So matrices that agree on those read the same targets, which stay in the cache.
    """
    shape, states, orbits = shape_of(variant, counts), index_of(variant).states, geometry_of(variant).orbits
    hub_class, hub, rows, columns = shape.matrices.T
    on_hub = orbits.stones[1 - side, orbits.classes[hub_class, FIRST] + hub].min(axis=1)
    in_wing = (states.class_movers, states.class_others)[1 - side]
    order = np.lexsort((np.maximum(in_wing[rows], in_wing[columns]), on_hub))
    return shape._replace(matrices=shape.matrices[order], ends=np.cumsum(np.diff(shape.ends, prepend=0)[order]))
