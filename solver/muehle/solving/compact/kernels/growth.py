"""Adding the positions that one ply decides to a side's set, whether they come as whole matrices or as a list.

Either way the new ones are closed, are counted, get their quiet plies, and are listed as the next frontier.
"""

from typing import NamedTuple

from muehle.native.bits import Pointer, at, atomic_add, atomic_or, lowest, popcount, prefetch, signed, words_at
from muehle.native.jit import inline, kernel
from muehle.native.words import WORDS, Words, any_bit, load, repeat, store
from muehle.solving.compact.kernels.geometry import (
    ATTACKER,
    COLUMNS,
    COUNT,
    DEFENDER,
    FIRST,
    RING,
    ROWS,
    Geometry,
    Lookup,
    Orbits,
)
from muehle.solving.compact.kernels.matrices import (
    Bits,
    Matrix,
    count_bits,
    distinct_turns,
    is_full,
    listed,
    size_of,
    start_of,
    transpose,
    transposed,
    weight_of,
    width_of,
    words_of,
)
from muehle.solving.compact.kernels.positions import SIDE_BITS, state_of
from muehle.solving.compact.kernels.steps import Step, StepScratch, find_steps
from muehle.support.arrays import Array

_AHEAD = 12
"""The number of positions by which the prefetches run ahead."""
_WORDS_AHEAD = 128


class Growth(NamedTuple):
    """A set that grows, and the other sets that its new positions join."""

    grown: Bits
    closed: Array
    """The kept half of the *closed* positions, which are in the set or never can be. It may be the set's own half."""
    planes: Array
    """The addresses of further kept halves, which new positions join too: one for each bit of their quiet plies."""


class Frontier(NamedTuple):
    """The positions that a ply decides. Threads share it."""

    positions: Array
    size: Array
    """An array of one item, which counts the positions. Once it exceeds the room for them, nothing more is listed."""


@inline
def _list_matrix(orbits: Orbits, matrix: Matrix, words: Pointer, out: Pointer) -> None:
    classes, width, count = orbits.classes, width_of(orbits, matrix), 0
    rows, columns = distinct_turns(orbits, ROWS, matrix.row_class), distinct_turns(orbits, COLUMNS, matrix.column_class)
    hub, row_ring = classes[matrix.hub_class, FIRST] + matrix.hub, classes[matrix.row_class, RING]

    def stones(orbit: int, turn: int) -> int:
        return signed(orbits.stones[DEFENDER, orbit, turn] | orbits.stones[ATTACKER, orbit, turn] << SIDE_BITS)

    for row in range(classes[matrix.row_class, COUNT]):
        for column in range(width):
            bits = words[row * width + column] & rows[row] & columns[column]
            while bits:
                in_rows = stones(classes[matrix.row_class, FIRST] + row, lowest(bits) >> 3)
                in_columns = stones(classes[matrix.column_class, FIRST] + column, lowest(bits) & 7)
                out[count] = stones(hub, 0) | in_rows << 8 * row_ring | in_columns << 8 * (3 - row_ring)
                bits, count = bits & bits - 1, count + 1


@inline
def _merge(out: Pointer, index: int, words: Words) -> None:
    store(out, index, load(out, index) | words)


@kernel
def _add_matrix(orbits: Orbits, growth: Growth, matrix: Matrix, found: Array, flip: int, frontier: Frontier) -> int:
    """Add the positions in `found` that are not closed, and return how many there are. `found` is overwritten."""
    start, size, new = start_of(orbits, growth.grown.starts, matrix), size_of(orbits, matrix), at(found, 0)
    closed, grown, anything = at(growth.closed, start), at(growth.grown.kept, start), repeat(0)
    mirrored = words_of(orbits, growth.grown, transposed(matrix))
    for index in range(0, size, WORDS):
        prefetch(mirrored, index)
        words = (load(new, index) ^ repeat(flip)) & ~load(closed, index)
        store(new, index, words)
        anything |= words
    if not any_bit(anything):
        return 0
    # One loop for all sets, so that the waits for their memory overlap.
    for index in range(0, size, WORDS):
        words = load(new, index)
        _merge(closed, index, words)
        _merge(grown, index, words)
        for plane in growth.planes:
            prefetch(words_at(plane), start + index + _WORDS_AHEAD)
            _merge(words_at(plane), start + index, words)
    if matrix.row_class != matrix.column_class and len(growth.grown.mirrored):
        transpose(orbits, matrix, grown, mirrored, False, (grown, mirrored))
    bits = count_bits(orbits, matrix, new, 0)
    place = atomic_add(frontier.size, 0, bits)
    if place + bits <= len(frontier.positions):
        _list_matrix(orbits, matrix, new, at(frontier.positions, place))
    return bits * weight_of(orbits, matrix)


@kernel
def add_preimage(
    geometry: Geometry, growth: Growth, step: Step, flip: int, matrices: Array, frontier: Frontier, scratch: StepScratch
) -> int:
    """Add these matrices of a preimage, or if `flip` is -1 of its complement. Return how many positions are new."""
    total = 0
    for index in range(len(matrices)):
        matrix = listed(matrices, index)
        closed = at(growth.closed, start_of(geometry.orbits, growth.grown.starts, matrix))
        if not is_full(geometry.orbits, matrix, closed):
            grown = words_of(geometry.orbits, growth.grown, matrix)
            find_steps(geometry, step, matrix, scratch.found, scratch, (closed, grown))
            total += _add_matrix(geometry.orbits, growth, matrix, scratch.found, flip, frontier)
    return total


@kernel
def add_set(orbits: Orbits, growth: Growth, found: Bits, matrices: Array, frontier: Frontier) -> int:
    """Add these matrices of the set `found`, which is overwritten. Return how many positions are new."""
    total = 0
    for index in range(len(matrices)):
        matrix = listed(matrices, index)
        words = found.kept[start_of(orbits, found.starts, matrix) :]
        total += _add_matrix(orbits, growth, matrix, words, found.flip, frontier)
    return total


@inline
def _word_of(geometry: Geometry, starts: Array, hub: int, row: int, column: int) -> tuple[Matrix, int, int, int]:
    """Return the matrix, word, row and column that hold the given states of the hub and the two wings."""
    places = at(geometry.lookup.places, 0)
    hub, row, column = signed(places[hub]), signed(places[row]), signed(places[column])
    matrix = Matrix(hub >> 16, hub >> 3 & 0x1FFF, row >> 16, column >> 16)
    row, column = row >> 3 & 0x1FFF, column >> 3 & 0x1FFF
    return (
        matrix,
        start_of(geometry.orbits, starts, matrix) + row * width_of(geometry.orbits, matrix) + column,
        row,
        column,
    )


@inline
def _prefetch_words(geometry: Geometry, growth: Growth, hub: int, row: int, column: int) -> None:
    matrix, word, _, _ = _word_of(geometry, growth.grown.starts, hub, row, column)
    if matrix.row_class < matrix.column_class:
        prefetch(growth.grown.mirrored, word)
        return
    prefetch(growth.grown.kept, word)
    prefetch(growth.closed, word)
    for plane in growth.planes:
        prefetch(words_at(plane), word)


@inline
def _add_bits(geometry: Geometry, growth: Growth, hub: int, row: int, column: int) -> int:
    """Set every bit that stands for these states, with `row` as the rows' wing. Return how many positions are new."""
    orbits, lookup = geometry.orbits, geometry.lookup
    matrix, word, row_orbit, column_orbit = _word_of(geometry, growth.grown.starts, hub, row, column)
    hub_turns, bits = signed(lookup.turn_sets[hub]), 0
    while hub_turns:
        rows = lookup.relative_sets[ROWS, lowest(hub_turns), lookup.turn_sets[row]]
        bits |= rows & lookup.relative_sets[COLUMNS, lowest(hub_turns), lookup.turn_sets[column]]
        hub_turns &= hub_turns - 1
    if matrix.row_class < matrix.column_class:
        atomic_or(growth.grown.mirrored, word, bits)
        return 0
    # Another thread may add the same position. Each bit is then new to just one of the two.
    new = bits & ~atomic_or(growth.grown.kept, word, bits)
    if new:
        atomic_or(growth.closed, word, bits)
        for plane in growth.planes:
            atomic_or(words_at(plane), word, bits)
    new &= distinct_turns(orbits, ROWS, matrix.row_class)[row_orbit]
    return signed(
        popcount(new & distinct_turns(orbits, COLUMNS, matrix.column_class)[column_orbit]) * weight_of(orbits, matrix)
    )


@inline
def _states_in_halves(lookup: Lookup, growth: Growth, position: int) -> tuple[int, int, int, int]:
    """Return the states of the hub, the rows and the columns in the kept half, and in how many ways the set has them.

    The second way has rows and columns exchanged. It lies in the mirrored half, unless the wings have the same class.
    """
    first, second = state_of(lookup, position, 1), state_of(lookup, position, 2)
    lead = (at(lookup.places, 0)[first] >> 16) - (at(lookup.places, 0)[second] >> 16)
    row, column = (first, second) if lead > 0 else (second, first)
    return state_of(lookup, position, 0), row, column, 2 if lead == 0 or len(growth.grown.mirrored) else 1


@kernel
def add_positions(geometry: Geometry, growth: Growth, positions: Array) -> tuple[int, int]:
    """Add `positions`, which must have been open, and move the ones that are new to the front of the array.

    Return how many are new, and how many positions those stand for with their symmetric copies.
    """
    lookup, kept, total = geometry.lookup, 0, 0
    for index in range(len(positions)):
        hub, row, column, ways = _states_in_halves(lookup, growth, positions[min(index + _AHEAD, len(positions) - 1)])
        for _ in range(ways):
            _prefetch_words(geometry, growth, hub, row, column)
            row, column = column, row
        positions[kept], new = positions[index], 0
        hub, row, column, ways = _states_in_halves(lookup, growth, positions[kept])
        for _ in range(ways):
            new += _add_bits(geometry, growth, hub, row, column)
            row, column = column, row
        kept, total = kept + (new > 0), total + new
    return kept, total
