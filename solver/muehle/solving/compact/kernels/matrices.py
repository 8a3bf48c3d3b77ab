"""How a set of positions lies in memory: a bit for each, arranged so that a move is the same for a whole row.

Turn a position until its hub is the least state of its orbit. Each wing is then some orbit's least state under one of
the eight turns. One 64-bit word holds all 8 by 8 pairs of turns:

    a set      is a list of blocks, one for each way to share the stones among the three rings;
    a block    has a matrix for each orbit of the hub;
    a matrix   has a row for each orbit of one wing, and a column for each orbit of the other:

                    columns' orbits                        one word
                  +----+----+----+----+               bit:  the columns' turn
      rows'       |    |    |    |    |                   0 1 2 3 4 5 6 7
      orbits      +----+----+----+----+       byte:     0 . . . . . . . .
                  |    |word|    |    |       the rows' 1 . . x . . . . .
                  +----+----+----+----+       turn        ...

So a step in the rows' wing leads to another row, with each word's bytes in another order; and a step in the hub leads
to another matrix, with bytes and bits in another order. For a step in the columns' wing there is a second copy of
each matrix, transposed. The *kept* half of a set has the matrices whose rows' class is at least the columns'. The
*mirrored* half has their transposes, and is made only for a set that slides lead into.

Rows and columns are padded to a multiple of four, with bits that mean nothing. An orbit of fewer than eight states has
each of them under several turns. Those bits always agree, since whole words are computed from whole words.
"""

from typing import NamedTuple

from muehle.native.bits import Pointer, at, prefetch, signed
from muehle.native.jit import inline, kernel
from muehle.native.words import (
    WORDS,
    add_popcounts,
    any_bit,
    load,
    repeat,
    store,
    sum_words,
    transpose_bits,
    transpose_words,
)
from muehle.solving.compact.kernels.geometry import COLUMNS, COUNT, FIRST, PADDED, ROWS, Orbits
from muehle.support.arrays import Array


class Bits(NamedTuple):
    """A set in the form that kernels take. Without words it is empty, or if it is flipped, holds every position."""

    kept: Array
    mirrored: Array
    starts: Array
    """The first word of each block within its half, as in `Shape.starts`."""
    flip: int
    """The mask to XOR the words with: 0, or -1 if the set is the complement of its words."""


class Matrix(NamedTuple):
    hub_class: int
    hub: int
    """The hub's orbit, counted within its class."""
    row_class: int
    column_class: int


@inline
def listed(matrices: Array, index: int) -> Matrix:
    return Matrix(matrices[index, 0], matrices[index, 1], matrices[index, 2], matrices[index, 3])


@inline
def transposed(matrix: Matrix) -> Matrix:
    return Matrix(matrix.hub_class, matrix.hub, matrix.column_class, matrix.row_class)


@inline
def width_of(orbits: Orbits, matrix: Matrix) -> int:
    """Return the number of words in a row of the matrix."""
    return signed(orbits.classes[matrix.column_class, PADDED])


@inline
def size_of(orbits: Orbits, matrix: Matrix) -> int:
    """Return the number of words in the matrix, without the rows that are padding."""
    return signed(orbits.classes[matrix.row_class, COUNT] * width_of(orbits, matrix))


@inline
def padded_size_of(orbits: Orbits, matrix: Matrix) -> int:
    """Return the number of words from the start of the matrix to that of the next."""
    return signed(orbits.classes[matrix.row_class, PADDED] * width_of(orbits, matrix))


@inline
def start_of(orbits: Orbits, starts: Array, matrix: Matrix) -> int:
    """Return the index of the matrix's first word within its half."""
    return signed(starts[matrix.hub_class, matrix.row_class] + matrix.hub * padded_size_of(orbits, matrix))


@inline
def words_of(orbits: Orbits, bits: Bits, matrix: Matrix) -> Pointer:
    half = at(bits.kept, 0) if matrix.row_class >= matrix.column_class else at(bits.mirrored, 0)
    return at(half, start_of(orbits, bits.starts, matrix))


@inline
def is_nothing(bits: Bits) -> bool:
    return len(bits.kept) == 0 and bits.flip == 0


@inline
def weight_of(orbits: Orbits, matrix: Matrix) -> int:
    """Return how many positions a bit of a kept matrix stands for, by turning the hub and exchanging twin wings."""
    exchanges = 2 if orbits.twin_wings and matrix.row_class != matrix.column_class else 1
    return signed(exchanges * orbits.sizes[orbits.classes[matrix.hub_class, FIRST] + matrix.hub])


@inline
def distinct_turns(orbits: Orbits, axis: int, wing_class: int) -> Pointer:
    return at(orbits.distinct, axis * orbits.distinct.shape[1] + orbits.classes[wing_class, FIRST])


@inline
def count_bits(orbits: Orbits, matrix: Matrix, words: Pointer, flip: int) -> int:
    """Count the set bits of a matrix, leaving out repeats and padding."""
    rows, columns = distinct_turns(orbits, ROWS, matrix.row_class), distinct_turns(orbits, COLUMNS, matrix.column_class)
    width, totals = width_of(orbits, matrix), repeat(0)
    for row in range(orbits.classes[matrix.row_class, COUNT]):
        for column in range(0, width, WORDS):
            distinct = repeat(rows[row]) & load(columns, column)
            totals = add_popcounts(totals, (load(words, row * width + column) ^ repeat(flip)) & distinct)
    return signed(sum_words(totals))


@inline
def is_full(orbits: Orbits, matrix: Matrix, words: Pointer) -> bool:
    """Tell whether a matrix holds every position. Most that do not show it in their first words."""
    columns, width = distinct_turns(orbits, COLUMNS, matrix.column_class), width_of(orbits, matrix)
    for start in range(0, size_of(orbits, matrix), width):
        for column in range(0, width, WORDS):
            if any_bit(~load(words, start + column) & load(columns, column)):
                return False
    return True


Upcoming = tuple[Pointer, Pointer]
"""Two matrices in main memory that will soon be needed."""


@inline
def transpose(orbits: Orbits, matrix: Matrix, source: Pointer, target: Pointer, merge: bool, soon: Upcoming) -> None:
    """Write the transpose of `matrix` to `target`, or with `merge` add it there, four by four words at a time.

    That is all arithmetic, and leaves the memory idle. So as many words of what is needed `soon` are fetched meanwhile.
    """
    width, height, ahead = width_of(orbits, matrix), width_of(orbits, transposed(matrix)), 0
    for column in range(0, width, WORDS):
        for row in range(0, height, WORDS):
            for line in (ahead, ahead + 8):
                prefetch(soon[0], line)
                prefetch(soon[1], line)
            ahead += WORDS * WORDS
            tile = at(source, row * width + column)
            parts = transpose_words(load(tile, 0), load(tile, width), load(tile, 2 * width), load(tile, 3 * width))
            for part in range(WORDS):
                place, words = (column + part) * height + row, transpose_bits(parts[part])
                store(target, place, words | load(target, place) if merge else words)


@kernel
def mirror(orbits: Orbits, bits: Bits, matrices: Array) -> None:
    """Fill in the mirrored half for these kept matrices. One whose two classes are equal is its own transpose."""
    for index in range(len(matrices)):
        matrix = listed(matrices, index)
        if matrix.row_class != matrix.column_class:
            source, target = words_of(orbits, bits, matrix), words_of(orbits, bits, transposed(matrix))
            size = padded_size_of(orbits, matrix)
            transpose(orbits, matrix, source, target, False, (at(source, size), at(target, size)))


@kernel
def count(orbits: Orbits, bits: Bits, matrices: Array) -> int:
    """Count the positions in these matrices as `stats` does, with no reduction by symmetry."""
    total = 0
    for index in range(len(matrices)):
        matrix = listed(matrices, index)
        total += weight_of(orbits, matrix) * count_bits(orbits, matrix, words_of(orbits, bits, matrix), bits.flip)
    return total


@kernel
def intersect(left: Array, left_flip: int, right: Array, right_flip: int, out: Array) -> None:
    for index in range(0, len(out), WORDS):
        store(out, index, (load(left, index) ^ repeat(left_flip)) & (load(right, index) ^ repeat(right_flip)))
