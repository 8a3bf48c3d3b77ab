"""Finding a position's bit in compiled code, as under "Finding a position" in docs/compact-format.md.

`locator.py` explains the look-up tables, and builds them.
"""

from muehle.native.bits import Pointer, at, signed
from muehle.native.jit import inline
from muehle.support.arrays import Array
from muehle.tables.compact.locator import LENGTH_BITS, Locator
from muehle.tables.compact.rings import TURNS


@inline
def digit(locator: Locator, point: int) -> int:
    """Return what a stone of the other side on this point adds to a position's states."""
    return signed(at(locator.digits, 0)[point])


@inline
def digit_sum(locator: Locator, stones: int) -> int:
    sums = at(locator.digit_sums, 0)
    return signed(sums[stones & 255] + sums[256 + (stones >> 8 & 255)] + sums[512 + (stones >> 16)])


@inline
def states_of(locator: Locator, mover: int, other: int) -> int:
    return signed(locator.empty + digit_sum(locator, other) - digit_sum(locator, mover))


@inline
def locate(locator: Locator, blocks: Pointer, states: int) -> int:
    """Find the number of a position's bit in the table that has these `blocks`. Bits above the states are ignored."""
    hub, first, second = at(locator.hubs, 4 * (states & 0xFFFF)), states >> 16 & 0xFFFF, states >> 32 & 0xFFFF
    # Sorting the wings by class exchanges twins where need be. Other wings are in order already.
    first |= signed(at(locator.class_of, first)[0]) << 16
    second |= signed(at(locator.class_of, second)[0]) << 16
    first, second = min(first, second), max(first, second)

    row_and_turn = signed(at(locator.rows, signed(hub[0]) + (first & 0xFFFF))[0])
    column = signed(at(locator.columns, (second & 0xFFFF) * TURNS + (row_and_turn & TURNS - 1))[0])
    row = signed(at(locator.rows_before, signed(hub[1]) + (first >> 16))[0]) + row_and_turn // TURNS
    block = signed(blocks[signed(hub[2]) + (first >> 16)])
    return (block >> LENGTH_BITS) + row * (block & (1 << LENGTH_BITS) - 1) + column


@inline
def has_bit(bits: Array, bit: int) -> bool:
    return signed(at(bits, bit >> 3)[0]) >> (bit & 7) & 1 == 1
