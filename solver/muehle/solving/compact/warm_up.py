"""A program that compiles the smaller kernels of the compact solver into the kernel cache.

Numba compiles on one thread, and a first solve begins with the kernel of the steps, which takes about half of the time.
So the solver runs this program meanwhile, and then finds the other kernels ready. If it fails, only time is lost.
"""

import numpy as np

from muehle.game.variant_file import built_in_variant
from muehle.native.arena import Block
from muehle.solving.compact import files
from muehle.solving.compact.algebra import NO_WORDS, NOTHING, Algebra, PositionSet
from muehle.solving.compact.kernels import growth, positions, shrinking
from muehle.solving.compact.kernels.geometry import DEFENDER
from muehle.solving.compact.solution import Losses
from muehle.solving.planning.job import Job
from muehle.support.workers import Workers
from muehle.tables.sector import Sector


def warm_up() -> None:
    """Call each kernel on an empty set of a small game, in the order in which a solve first needs them."""
    algebra = Algebra(built_in_variant("five"), Job(Workers(1), Block(np.empty(16 << 20, np.uint8))), 1 << 20)
    storage = algebra.copy(NOTHING, (3, 3))
    empty, geometry, scratch = PositionSet(storage), algebra.geometry, algebra.position_scratch()
    algebra.add_all_in_mills(storage, DEFENDER, empty)
    algebra.size(empty, storage.counts)
    bits, mover = algebra.as_target(empty), positions.Mover(DEFENDER, False, False, False, False)
    growing, frontier = growth.Growth(bits, storage.kept, NO_WORDS), growth.Frontier(NO_WORDS, NO_WORDS)
    growth.add_set(geometry.orbits, growing, bits, storage.shape.matrices[:0], frontier)
    positions.open_origins(geometry, mover, NO_WORDS, bits, NO_WORDS, scratch)
    positions.keep_cornered(geometry, mover, NO_WORDS, bits, scratch)
    shrinking.shrink(NO_WORDS, NO_WORDS)
    files.pack(algebra, Sector(3, 3), Losses(empty, [storage], [0]))


if __name__ == "__main__":
    warm_up()
