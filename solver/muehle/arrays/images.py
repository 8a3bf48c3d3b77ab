"""The board's symmetries, applied to arrays. A symmetric image of a position has the same value."""

from functools import lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muehle.arrays.checking import integers
from muehle.arrays.generator import mapped, pack, unpack
from muehle.game import symmetry
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.native.bits import at, signed
from muehle.native.jit import kernel
from muehle.support.arrays import Array
from muehle.support.errors import InputError
from muehle.support.machine import as_threads
from muehle.support.workers import spread
from muehle.tables.bit_tables import byte_tables

_STEP = 1 << 15
_TABLES = 3 * 256
"""The number of items in one symmetry's byte tables."""


def symmetries(variant: VariantLike) -> NDArray[np.int8]:
    """Return a row for each symmetry of a variant, the identity first. Item i is the point that point i goes to."""
    return np.array(symmetry.symmetries(load_variant(variant)), np.int8)


@lru_cache(maxsize=16)
def _image_tables(variant: Variant) -> Array:
    return np.array([byte_tables([1 << point for point in each]) for each in symmetry.symmetries(variant)], np.uint32)


@kernel
def _write_images(tables: Array, bitboards: Array, images: Array, start: int, stop: int) -> None:
    for number in range(len(tables)):
        for index in range(start, stop):
            images[number, index] = mapped(at(tables, number * _TABLES), signed(bitboards[index]))


def symmetric_images(variant: VariantLike, bitboards: ArrayLike, *, threads: int | None = None) -> NDArray[np.uint32]:
    """Apply each of the variant's `symmetries` to the bitboards. The result has a new first axis for the symmetries."""
    variant, given = load_variant(variant), integers("bitboards", bitboards)
    if given.size and not 0 <= int(given.min()) <= int(given.max()) <= variant.board.everywhere:
        raise InputError(f"a bitboard has a bit beyond the {len(variant.board.points)} points of {variant.name}.")
    tables, flat = _image_tables(variant), given.astype(np.uint32).ravel()
    images = np.empty((len(tables), len(flat)), np.uint32)
    spread(partial(_write_images, tables, flat, images), len(flat), _STEP, as_threads(threads))
    return images.reshape(len(tables), *given.shape)


@kernel
def _write_least(tables: Array, sides: Array, least: Array, start: int, stop: int) -> None:
    for index in range(start, stop):
        mover, other, in_hand, other_in_hand = unpack(sides[index])
        least[index] = sides[index]
        for number in range(1, len(tables)):
            each = at(tables, number * _TABLES)
            least[index] = min(least[index], pack(mapped(each, mover), mapped(each, other), in_hand, other_in_hand))


def least_images(variant: Variant, sides: Array, threads: int | None) -> Array:
    """Return the least symmetric image of each packed position, which stands for all of its images."""
    least = np.empty_like(sides)
    spread(partial(_write_least, _image_tables(variant), sides, least), len(sides), _STEP, threads)
    return least
