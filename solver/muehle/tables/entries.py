"""How many entries a sector has. That measures its size for either kind of table, and is exact for a full one."""

from functools import lru_cache
from math import comb

import numpy as np

from muehle.game.symmetry import Permutation, cycles, symmetries
from muehle.game.variant import Variant
from muehle.support.arrays import Array
from muehle.tables.sector import Sector


def arrangements(variant: Variant, stones: tuple[int, ...]) -> int:
    """Count the ways to set out the two sides' `stones`, which may be given as a sector. Symmetric ones count too."""
    points = len(variant.board.points)
    return comb(points, stones[0]) * comb(points - stones[0], stones[1])


def entries(variant: Variant, sector: Sector) -> int:
    """Count the ways to set out the sector's stones. Symmetric sets of the other side's stones count only once."""
    free_points = len(variant.board.points) - sector.other_on_board
    return orbit_counts(variant)[sector.other_on_board] * comb(free_points, sector.mover_on_board)


@lru_cache(maxsize=16)
def orbit_counts(variant: Variant) -> list[int]:
    """Count, for each number of stones, the sets of so many points that differ even under the symmetries.

    By Burnside's lemma, that is the mean number of sets that a symmetry maps onto themselves.
    """
    group = symmetries(variant)
    counts: list[int] = (np.sum([_unions_of_cycles(symmetry) for symmetry in group], axis=0) // len(group)).tolist()
    return counts


def _unions_of_cycles(symmetry: Permutation) -> Array:
    """Count, for each size, the sets that `symmetry` maps onto themselves: the unions of its cycles."""
    counts = np.zeros(len(symmetry) + 1, np.int64)
    counts[0] = 1
    for length in map(int.bit_count, cycles(symmetry)):
        counts[length:] += counts[:-length].copy()
    return counts
