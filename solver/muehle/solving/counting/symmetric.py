"""Counting a set of positions up to symmetry.

By Burnside's lemma, that count is the mean over all symmetries of the number of positions that each one leaves as they
are. The identity leaves all. Any other leaves only those in which each side's stones are a union of its cycles, which
are few enough to look up one by one.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from muehle.game.symmetry import Permutation, cycles, symmetries
from muehle.game.variant import Variant
from muehle.solving.compact.algebra import Algebra, PositionSet
from muehle.solving.compact.kernels import positions
from muehle.solving.compact.shape import Counts
from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables, look_up
from muehle.tables.compact.rings import rings_of


class _Fixed(NamedTuple):
    """The ways to put so many stones on the board that one symmetry leaves as they are, as ring bitboards."""

    every: Array
    least: Array
    """Those that are the least of their images under all symmetries. Each stands for all its images."""
    images: Array
    """The number of different images that each of the `least` has."""


def up_to_symmetry(algebra: Algebra, members: PositionSet, counts: Counts, size: int) -> int:
    """Count the classes of symmetric positions in a set that has `size` positions, and all images of each."""
    group, bits = symmetries(algebra.variant), members.bits

    def task(number: int, _: int) -> int:
        first, second = (_fixed(algebra.variant, group[1 + number], stones) for stones in counts)
        return positions.count_pairs(algebra.geometry, bits, first.least, first.images, second.every)

    return (size + sum(algebra.job.map("positions", task, len(group) - 1, 1))) // len(group)


@lru_cache(maxsize=1024)
def _fixed(variant: Variant, symmetry: Permutation, stones: int) -> _Fixed:
    unions = np.zeros(1, np.int64)
    for cycle in cycles(symmetry):
        unions = np.append(unions, unions[np.bitwise_count(unions) + cycle.bit_count() <= stones] | cycle)
    unions = unions[np.bitwise_count(unions) == stones]
    images = np.array([look_up(tables, unions) for tables in _images_as_rings(variant)])
    is_least = images[0] == images.min(axis=0)
    return _Fixed(images[0].copy(), images[0, is_least], len(images) // (images == images[0]).sum(axis=0)[is_least])


@lru_cache(maxsize=4)
def _images_as_rings(variant: Variant) -> Array:
    """Return for each symmetry the byte tables that turn a public bitboard into the ring bitboard of its image."""
    bit_of = rings_of(variant).bit_of
    return np.array([byte_tables([1 << bit_of[point] for point in each]) for each in symmetries(variant)])
