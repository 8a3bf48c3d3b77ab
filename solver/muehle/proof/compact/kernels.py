"""The two forward passes over a compact table: one finds its wins, and the other checks its losses.

    pass            looks at entries that are    asks the successors    and gives
    find_wins       not lost                     is one lost?           the bits `won`, and their quiet plies
    check_losses    not won                      are all won?           the entries that are stored otherwise

`check_losses` may skip a won entry: it has a move to a lost position, which is not won, so its bit is rightly clear.
So only the moves of drawn entries are listed twice.

Both walk a block in the order of the file. The hub then stays the same for a whole matrix, and all moves lead to the
same few matrices, which stay in the cache.
"""

from typing import NamedTuple

from muehle.native.bits import Pointer, at, signed
from muehle.native.jit import inline, kernel
from muehle.proof.compact.blocks import NOT_LOST, Block
from muehle.proof.compact.move_generator import QUIET, WINS, Moving, list_moves
from muehle.proof.sector_rules import is_unused
from muehle.support.arrays import Array
from muehle.tables.compact.locating import has_bit, locate
from muehle.tables.compact.locator import STATES_BITS, Locator

_NOT_WON = 1 << 62
"""The quiet plies that stand for a position that is not won. They are greater than any move limit."""


class View(NamedTuple):
    """The table that a pass walks over, in memory."""

    lost: Array
    won: Array
    """A bit for each won position, laid out like the bits of `lost`."""
    plies: Array
    """For each bit, the quiet plies of a loss as stored, or of a win as found. If it is empty, they are all 0."""


class Successors(NamedTuple):
    """The tables that the moves of the walked table lead to."""

    bits: Array
    """The successors' bits `lost`, or their bits `won`, table after table. The quiet moves' table comes first."""
    blocks: Array
    """The result of `blocks_of` for the table of each way of moving (see `moves`). It points into `bits`."""
    plies: Array
    """The quiet plies of the table that the quiet moves lead to, laid out like `View.plies`."""


class Scratch(NamedTuple):
    """The arrays that one thread works in, and in which it collects its findings."""

    moves: Array
    counts: Array
    """The number of won, or of lost, positions by quiet plies. The last item counts the drawn ones."""
    wrong: Array
    """Two lists: the first entries with a wrong bit, and the first whose bit is right but whose quiet plies are not.

    Each item holds the mover's stones, the other side's stones, the stored quiet plies and the right ones.
    """
    noted: Array
    """The number of entries in each of the two lists in `wrong`."""


@inline
def _plies_at(plies: Array, bit: int) -> int:
    return signed(at(plies, bit)[0]) if len(plies) else 0


@inline
def _is_quiet(move: int) -> bool:
    return move >> STATES_BITS == QUIET >> STATES_BITS


@inline
def _arrival(locator: Locator, after: Successors, move: int) -> int:
    """Return the index of the bit in `after.bits` that a move leads to."""
    return locate(locator, at(after.blocks, (move >> STATES_BITS) * after.blocks.shape[1]), move)


@inline
def _soonest_win(locator: Locator, lost: Successors, moves: Pointer, count: int) -> int:
    """Return the least quiet plies among the moves to a lost position, or _NOT_WON if there is no such move."""
    soonest = _NOT_WON
    for number in range(count):
        move = moves[number]
        if move == WINS:
            return 0
        bit = _arrival(locator, lost, move)
        if has_bit(lost.bits, bit):
            if not _is_quiet(move):
                return 0
            soonest = min(soonest, 1 + _plies_at(lost.plies, bit))
    return soonest


@inline
def _latest_loss(locator: Locator, won: Successors, moves: Pointer, count: int) -> int:
    """Return the greatest quiet plies among the moves if all lead to a won position, or else NOT_LOST."""
    latest = 0
    for number in range(count):
        move = moves[number]
        if move == WINS:
            return NOT_LOST
        bit = _arrival(locator, won, move)
        if not has_bit(won.bits, bit):
            return NOT_LOST
        if _is_quiet(move):
            latest = max(latest, 1 + _plies_at(won.plies, bit))
    return latest


@inline
def _row_start(block: Block, row: int) -> int:
    """Return the index of the row's first bit in the table."""
    return 8 * (block.start + row * ((len(block.column_movers) + 7) // 8))


@inline
def _weight(block: Block, row: int) -> int:
    return signed(block.row_weights[row]) * (2 if block.mirrored else 1)


@inline
def _stones(block: Block, row: int, column: int) -> tuple[int, int]:
    return (
        signed(block.row_movers[row] | block.column_movers[column]),
        signed(block.row_others[row] | block.column_others[column]),
    )


@inline
def _note_wrong(scratch: Scratch, mover: int, other: int, stored: int, right: int) -> None:
    which = 0 if stored == NOT_LOST or right == NOT_LOST else 1
    place = scratch.noted[which]
    if place < scratch.wrong.shape[1]:
        scratch.wrong[which, place, 0], scratch.wrong[which, place, 1] = mover, other
        scratch.wrong[which, place, 2], scratch.wrong[which, place, 3] = stored, right
        scratch.noted[which] += 1


@kernel
def find_wins(moving: Moving, locator: Locator, block: Block, own: View, lost: Successors, scratch: Scratch) -> None:
    """Set the block's bits in `own.won`, note their quiet plies, and count the wins.

    Rows are whole bytes, so threads never write to the same one. They write only the plies of wins, and read only
    those of losses, so a table may be its own successor.
    """
    moves = at(scratch.moves, 0)
    for row in range(len(block.row_movers)):
        first, weight = _row_start(block, row), _weight(block, row)
        for column in range(len(block.column_movers)):
            bit = first + column
            mover, other = _stones(block, row, column)
            if has_bit(own.lost, bit) or is_unused(moving.rules, mover, other):
                continue
            plies = _soonest_win(locator, lost, moves, list_moves(moving, locator, mover, other, moves))
            if plies < moving.rules.limit:
                own.won[bit >> 3] |= 1 << (bit & 7)
                scratch.counts[plies] += weight
                if len(own.plies):
                    own.plies[bit] = plies


@kernel
def check_losses(moving: Moving, locator: Locator, block: Block, own: View, won: Successors, scratch: Scratch) -> None:
    """Check the block's bits and their quiet plies, and count the losses and the draws."""
    moves = at(scratch.moves, 0)
    for row in range(len(block.row_movers)):
        first, weight = _row_start(block, row), _weight(block, row)
        for column in range(len(block.column_movers)):
            bit = first + column
            if has_bit(own.won, bit):
                continue
            mover, other = _stones(block, row, column)
            right = NOT_LOST
            if not is_unused(moving.rules, mover, other):
                count = list_moves(moving, locator, mover, other, moves)
                if count or not moving.rules.stuck_draws:
                    right = _latest_loss(locator, won, moves, count)
                    right = right if right < moving.rules.limit else NOT_LOST
                scratch.counts[len(scratch.counts) - 1 if right == NOT_LOST else right] += weight
            stored = _plies_at(own.plies, bit) if has_bit(own.lost, bit) else NOT_LOST
            if stored != right:
                _note_wrong(scratch, mover, other, stored, right)
