"""The states of each ring: all ways to put the two sides' stones on its points.

A state's number has a digit in base 3 for each point, the first point lowest: 0 for a stone of the mover, 1 for none
and 2 for a stone of the other side. The states of one ring with the same two counts of stones form a *class*.

The rings' states stand in one list, and so do their classes. Twin wings share theirs.
"""

from functools import lru_cache

import numpy as np

from muehle.support.arrays import Array
from muehle.tables.compact.rings import HUB, RING_POINTS, Rings

DIGIT_SUMS = (np.arange(256)[:, None] >> np.arange(RING_POINTS) & 1) @ 3 ** np.arange(RING_POINTS)
"""The sum of the place values in base 3 of each set of a ring's points, indexed by the set as a byte."""


class States:
    """All states of a board's rings, with their stones, their images under the turns, and their classes."""

    def __init__(self, rings: Rings) -> None:
        self.rings = rings
        distinct = range(2 if rings.twin_wings else 3)
        sizes = [3 ** len(rings.points[ring]) for ring in distinct]
        firsts = np.cumsum([0, *sizes])
        self.empty = np.array([firsts[ring] + sizes[ring] // 2 for ring in (HUB, 1, distinct[-1])])
        """The state of each ring when it has no stone."""
        ring_of, stones, images = np.repeat(distinct, sizes), [], []
        for ring in distinct:
            points = np.arange(len(rings.points[ring]))
            digits = np.arange(sizes[ring])[:, None] // 3**points % 3
            stones.append([(digits == digit) @ (1 << points) for digit in (0, 2)])
            images.append(firsts[ring] + 3 ** np.array(rings.ring_turns(ring), np.int64) @ digits.T)
        self.stones: Array = np.hstack(stones)
        """The points that a side holds in a ring's state, as a byte, indexed by side (0 is the mover) and state."""
        self.images: Array = np.hstack(images)
        """The state that a turn makes of a state, indexed by turn and state."""

        # Classes are ordered by ring, then the larger first, then by the mover's stones and the other side's.
        counts = np.bitwise_count(self.stones).astype(np.int64)
        keys, inverse, class_sizes = np.unique((ring_of * 9 + counts[0]) * 9 + counts[1], False, True, True)
        order = np.lexsort((keys, -class_sizes, keys // 81))
        self.class_of: Array = np.argsort(order)[inverse]
        self.class_sizes: Array = class_sizes[order]
        self.class_rings, self.class_movers, self.class_others = np.unravel_index(keys[order], (3, 9, 9))
        self.hub_classes = int((self.class_rings == HUB).sum())
        self.members: list[Array] = np.split(np.argsort(self.class_of, kind="stable"), np.cumsum(self.class_sizes)[:-1])
        """The states of each class, in ascending order."""
        self.rank: Array = np.empty_like(self.class_of)
        """Each state's place among the `members` of its class."""
        self.rank[np.concatenate(self.members)] = np.concatenate([np.arange(size) for size in self.class_sizes])
        self.is_least: Array = self.images.min(axis=0) == np.arange(len(self.rank))
        """Whether a state is the least of its orbit, and so stands for it."""

    def third_classes(self, movers: int, others: int) -> Array:
        """Find the class that the remaining wing needs for the board to hold `movers` and `others` stones.

        The result is indexed by the class of the hub and that of either wing. It is -1 where no class fits.
        """
        classes = np.full((3, 10, 10), -1)  # the last row and column are for counts that no ring can have
        classes[self.class_rings, self.class_movers, self.class_others] = np.arange(len(self.class_sizes))

        def left(total: int, counts: Array) -> Array:
            rest: Array = total - counts[: self.hub_classes, None] - counts
            return rest.clip(-1, 9)

        opposite = 1 if self.rings.twin_wings else (3 - self.class_rings) % 3
        third = classes[opposite, left(movers, self.class_movers), left(others, self.class_others)]
        return np.where(self.class_rings == HUB, -1, third)


@lru_cache(maxsize=4)
def states_of(rings: Rings) -> States:
    return States(rings)
