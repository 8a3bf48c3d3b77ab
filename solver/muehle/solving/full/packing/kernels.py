"""Stage 4, packing: the last passes over a solved table, which lies row after row.

The statistics count positions, not entries. A row stands for all the images of its stones under the board's
symmetries, so each of its entries counts as many times. That number is the row's weight.
"""

from muehle.native.bits import at, expand, signed
from muehle.native.jit import kernel
from muehle.solving.full.indexing.geometry import Geometry, complete_lines
from muehle.solving.full.indexing.ranking import Columns
from muehle.support.arrays import Array


@kernel
def count_codes(values: Array, columns: int, weights: Array, histograms: Array) -> None:
    """Add each entry, with the weight of its row, to one of the four counters from `histograms[4 * code]` on.

    Tables have long runs of one code. With a single counter for it, each addition would wait for the one before.
    """
    counts = at(histograms, 0)
    for row in range(len(weights)):
        codes, weight = at(values, row * columns), weights[row]
        for start in range(0, columns - 3, 4):
            for offset in range(4):
                counts[signed(codes[start + offset]) * 4 + offset] += weight
        for column in range(columns & ~3, columns):
            counts[signed(codes[column]) * 4] += weight


@kernel
def clear_lines(board: Geometry, columns: Columns, stones: Array, weights: Array, values: Array) -> int:
    """Set each entry in which a side holds a winning line to 0, and return the total weight of those entries.

    The game is over in these positions, but the stages solved them like any other, to save a test in their inner loops.
    No other entry is the worse for it: a move that completes a line is a win in 1, whatever the arrival holds.
    """
    cleared = 0
    for row in range(len(stones)):
        other = signed(stones[row])
        for column in range(columns.size):
            mover = expand(columns.patterns[column], board.everywhere & ~other)
            if complete_lines(board, mover, board.all_lines) | complete_lines(board, other, board.all_lines):
                values[row * columns.size + column] = 0
                cleared += weights[row]
    return cleared
