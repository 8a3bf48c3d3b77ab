"""The last passes over a solved table."""

from muehle.native.bits import at, expand, signed
from muehle.native.jit import kernel
from muehle.retrograde.depths.indexing.geometry import Geometry, complete_lines
from muehle.retrograde.depths.indexing.ranking import Columns
from muehle.support.arrays import Array


@kernel
def count_codes(values: Array, columns: int, weights: Array, histograms: Array) -> None:
    """Add each row's codes, by its weight, to four interleaved histograms: runs of one code then do not stall."""
    counts = at(histograms, 0)
    for row in range(len(weights)):
        codes, weight = at(values, row * columns), weights[row]
        for start in range(0, columns - 3, 4):
            for offset in range(4):
                counts[signed(codes[start + offset]) * 4 + offset] += weight
        for column in range(columns & ~3, columns):
            counts[signed(codes[column]) * 4] += weight


@kernel
def clear_lines(board: Geometry, shape: Columns, stones: Array, weights: Array, values: Array) -> int:
    """Where a line wins: set the entries that hold one to a loss in 0, and return their weight.

    Until now they were solved like any other. That harms nothing, since no quiet move leads from outside to them.
    """
    cleared = 0
    for row in range(len(stones)):
        other = signed(stones[row])
        for column in range(shape.size):
            mover = expand(shape.patterns[column], board.everywhere & ~other)
            if complete_lines(board, mover, board.all_lines) | complete_lines(board, other, board.all_lines):
                values[row * shape.size + column] = 0
                cleared += weights[row]
    return cleared
