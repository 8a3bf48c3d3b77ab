"""Stage 1, captures: the move values of each position that a move can arrive at.

A move that closes a mill has a choice of stones to capture, and many moves arrive at the same position. So the best
capture is found once for each arrival, not once for each move. The result is a pair of move values, both for the side
that moved:

    plain        what the move is worth if it captures nothing
    capturing    what it is worth with the best capture

Which of the two holds depends on the stone that moved, and stage 2 chooses.

The pairs are indexed like the arrival's own table, where the row is the stones of the side that has just moved and the
column those of its victim. A capture changes only the column, so all captures lie in one row of one other table:

    the arrival's table                 row r:  . . . 0111 . . .            plain
    the table with one stone fewer      row r:  . 0011 . 0101 . 0110 .      capturing: the best of these

So both tables are read once, in order, and no symmetry is applied. The kernels work on panels, 32 rows at a time.
"""

from muehle.native.bits import at, lowest, signed
from muehle.native.jit import kernel
from muehle.native.lanes import LANES, filled, join, lanes_below, load, maximum, store, where
from muehle.solving.full.indexing.compiled_codes import draw_code
from muehle.solving.full.indexing.geometry import Geometry, complete_lines, unblocked_lines
from muehle.solving.full.indexing.panel import broken_lines, outside_mills, set_slot_lines
from muehle.solving.full.indexing.ranking import Columns, rank
from muehle.support.arrays import Array


@kernel
def find_mills(board: Geometry, rows: Array, has_mill: Array) -> None:
    """Note which `rows` hold a mill. A move that arrives in any other row cannot have captured."""
    for row in range(len(rows)):
        has_mill[row] = complete_lines(board, signed(rows[row]), board.all_lines) != 0


@kernel
def one_ply_earlier(panel: Array) -> None:
    """Turn the values of positions into those of the moves that lead to them.

    A move to a loss in n wins in n + 1, and its code is the complement. A move to a win in n loses in n + 1, and its
    code is the complement plus one. The second rule also leaves a draw a draw.
    """
    draw = draw_code(panel.itemsize)
    for index in range(0, len(panel), LANES):
        values = load(panel, index)
        store(panel, index, where(values < draw, ~values, ~values + 1))


@kernel
def best_captures(
    board: Geometry, victim: Columns, fewer: Columns, stones: Array, taken: Array, best: Array, slot_lines: Array
) -> None:
    """Fill the panel `best` with the value of each entry's best capture.

    `stones` are the capturing side's stones in each lane. `victim` are the columns before the capture, and `fewer`
    those after it. The panel `taken` has the columns `fewer`, and its values are already for the capturing side.
    """
    for lane in range(len(stones)):
        capturer = signed(stones[lane])
        protecting = unblocked_lines(board, capturer) if board.mills_protect else 0
        set_slot_lines(slot_lines, lane, board, board.everywhere & ~capturer, protecting)
    for column in range(victim.size):
        pattern = left = signed(victim.patterns[column])
        broken = broken_lines(slot_lines, ~pattern & (1 << victim.slots) - 1)
        # A stone outside mills is exposed. The others may be taken only if there is no such stone.
        best_exposed = best_of_all = filled(best, 0)
        while left:
            slot = lowest(left)
            value = load(taken, rank(fewer, pattern ^ 1 << slot) * LANES)
            best_of_all = maximum(best_of_all, value)
            best_exposed = maximum(best_exposed, where(outside_mills(slot_lines, broken, slot), value, 0))
            left &= left - 1
        # No move is worth 0, a loss in 0, so `best_exposed` is still 0 only where all stones stand in mills. If the
        # rules protect them even then, stage 2 takes the plain value and never looks at this one.
        store(best, column * LANES, where(best_exposed == 0, best_of_all, best_exposed))


@kernel
def pair_move_values(plain: Array, capturing: Array, columns: int, starts: Array, widths: Array, pairs: Array) -> None:
    """Join two panels into items twice as wide, so that a single crossing fetches both values, and put those in strips.

    `starts` and `widths` give each lane's place in `pairs`.
    """
    first = 0
    for lane in range(1, len(starts) + 1):
        if lane == len(starts) or starts[lane] != starts[lane - 1] + 1:  # the lanes from `first` on share a strip
            own, target, width = lanes_below(lane - first), at(pairs, starts[first]), widths[first]
            for column in range(columns):
                joined = join(load(plain, column * LANES + first), load(capturing, column * LANES + first))
                if lane - first < width:  # the strip has lanes in another panel too, which must be left alone
                    joined = where(own, joined, load(target, column * width))
                store(target, column * width, joined)
            first = lane
