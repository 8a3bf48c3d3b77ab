"""MoveValues: what a move is worth if it arrives at a position, both without a capture and with the best one.

They are laid out like the successor's table, where the row is the stones of the side that has just moved and the
column those of its victim. So the best capture needs only the same row of the table with one stone fewer.
"""

from muehle.native.bits import lowest, signed
from muehle.native.jit import kernel
from muehle.native.lanes import LANES, filled, join, load, maximum, store, where
from muehle.retrograde.depths.indexing.codes import draw_code
from muehle.retrograde.depths.indexing.geometry import Geometry, complete_lines, unblocked_lines
from muehle.retrograde.depths.indexing.panel import broken_lines, outside_mills, set_slot_lines
from muehle.retrograde.depths.indexing.ranking import Columns, rank
from muehle.support.arrays import Array


@kernel
def find_mills(board: Geometry, rows: Array, has_mill: Array) -> None:
    for row in range(len(rows)):
        has_mill[row] = complete_lines(board, signed(rows[row]), board.all_lines) != 0


@kernel
def one_ply_earlier(panel: Array) -> None:
    """Turn the values of positions into those of the moves that lead to them."""
    draw = draw_code(panel.itemsize)
    for index in range(0, len(panel), LANES):
        values = load(panel, index)
        store(panel, index, where(values < draw, ~values, ~values + 1))


@kernel
def best_captures(
    board: Geometry, victim: Columns, fewer: Columns, stones: Array, taken: Array, best: Array, slot_lines: Array
) -> None:
    """Fill the panel `best` from the panel `taken`, which has one stone fewer. `stones` are each lane's capturer's."""
    for lane in range(len(stones)):
        capturer = signed(stones[lane])
        protecting = unblocked_lines(board, capturer) if board.mills_protect else 0
        set_slot_lines(slot_lines, lane, board, board.everywhere & ~capturer, protecting)
    for column in range(victim.size):
        pattern = left = signed(victim.patterns[column])
        broken = broken_lines(slot_lines, ~pattern & (1 << victim.slots) - 1)
        best_exposed = best_of_all = filled(best, 0)
        while left:
            slot = lowest(left)
            value = load(taken, rank(fewer, pattern ^ 1 << slot) * LANES)
            best_of_all = maximum(best_of_all, value)
            best_exposed = maximum(best_exposed, where(outside_mills(slot_lines, broken, slot), value, 0))
            left &= left - 1
        # No move is worth 0, a loss in 0: that is left only where all stones stand in mills.
        store(best, column * LANES, where(best_exposed == 0, best_of_all, best_exposed))


@kernel
def pair_move_values(plain: Array, capturing: Array, move_values: Array) -> None:
    """Join two panels into one, so that a single crossing serves both."""
    for index in range(0, len(move_values), LANES):
        store(move_values, index, join(load(plain, index), load(capturing, index)))
