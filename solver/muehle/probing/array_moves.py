"""Legal moves for whole arrays of positions, in NumPy. It is the twin of `game.position.turns`."""

from collections.abc import Iterator
from functools import lru_cache
from operator import or_
from typing import NamedTuple

import numpy as np

from muehle.game.variant import Variant
from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture, with_two_captures

_ONE = np.uint32(1)


class Successors(NamedTuple):
    """Moves of one kind, and the positions that they lead to."""

    origins: Array
    """For each move, the index of the position that it is made in."""
    sector: Sector | None
    """None if the moves end the game."""
    mover: Array
    other: Array
    quiet: bool


def each_bit(bits: Array) -> tuple[Array, Array]:
    """For every set bit of every item, the item's index and the bit's number."""
    counts = np.bitwise_count(bits)
    places, numbers = np.cumsum(counts, dtype=np.int64) - counts, np.empty(int(counts.sum()), np.uint8)
    while len(bits):
        left = bits != 0
        bits, places = bits[left], places[left]
        numbers[places] = np.bitwise_count(~bits & bits - 1)
        bits, places = bits & bits - 1, places + 1
    return np.repeat(np.arange(len(counts)), counts), numbers


@lru_cache(maxsize=16)
def _line_tables(variant: Variant) -> tuple[Array, Array]:
    """Byte tables from points to the lines through them, and from lines to their points."""
    board = variant.board
    through = [sum(1 << n for n, line in enumerate(board.line_bits) if line & bit) for bit in board.bit.values()]
    return np.array(byte_tables(through, or_), np.uint32), np.array(byte_tables([*board.line_bits], or_, 4), np.uint32)


def _united(tables: Array, bits: Array) -> Array:
    found: Array = np.bitwise_or.reduce([table.take(bits >> 8 * n & 255) for n, table in enumerate(tables)])
    return found


def in_mills(variant: Variant, stones: Array) -> Array:
    """Those of `stones` that stand in a complete line."""
    lines_through, points_of = _line_tables(variant)
    return _united(points_of, ~_united(lines_through, ~stones))


def _capturable(variant: Variant, stones: Array) -> Array:
    mode = variant.rules.capture_from_mills
    exposed = stones if mode == "always" else stones & ~in_mills(variant, stones)
    return exposed if mode == "never" else np.where(exposed, exposed, stones)


def _takings(variant: Variant, stones: Array, double: Array) -> tuple[Array, Array]:
    """`game.position.takings` for many mills, of which some are `double`: each choice's mill, and its stones."""
    mills, victims = each_bit(_capturable(variant, stones))
    taken = _ONE << victims
    if not double.any():
        return mills, taken
    further = np.where(double[mills], _capturable(variant, stones[mills] ^ taken), 0)
    firsts, seconds = each_bit(further)
    pairs = np.unique(mills[firsts] << 32 | taken[firsts] | _ONE << seconds)  # two orders are one move
    is_whole = (further == 0) | (variant.rules.capture == "optional")
    return np.append(mills[is_whole], pairs >> 32), np.append(taken[is_whole], pairs.astype(np.uint32))


def reach(variant: Variant, sector: Sector) -> Array:
    """For each point, where a stone of the sector's mover may go from there."""
    board, flies = variant.board, variant.rules.flies(sector.mover_on_board, sector.mover_in_hand)
    targets = np.array([board.everywhere if flies else near for near in board.neighbours], np.uint32)
    return targets * variant.rules.may_slide(sector.mover_in_hand)


def successors(variant: Variant, sector: Sector, mover: Array, other: Array) -> Iterator[Successors]:
    """All moves of positions of one sector, given as 32-bit bitboards. None of them may be lost already."""
    rules, empty = variant.rules, variant.board.everywhere & ~(mover | other)
    lines_through = _line_tables(variant)[0]

    def arriving(arrival: Sector, origins: Array, staying: Array, targets: Array, slid: bool) -> Iterator[Successors]:
        moves, points = each_bit(targets)
        origins, target = origins[moves], _ONE << points
        moved = staying[moves] | target
        closed = _united(lines_through, target) & ~_united(lines_through, ~moved)
        mills, plain = np.flatnonzero(closed), np.ones(len(moves), bool)
        if rules.mill == "wins":
            plain[mills] = False
            yield Successors(origins[mills], None, other[origins[mills]], moved[mills], False)
        else:
            double = (np.bitwise_count(closed[mills]) > 1) & (rules.double_mill == "two")
            choices, taken = _takings(variant, other[origins[mills]], double)
            plain[mills[choices]] = rules.capture == "optional"
            for count, captured in enumerate((with_capture(variant, arrival), with_two_captures(variant, arrival)), 1):
                if captured:
                    are_so_many = np.bitwise_count(taken) == count
                    at = mills[choices[are_so_many]]
                    left = other[origins[at]] ^ taken[are_so_many]
                    yield Successors(origins[at], None if captured.is_lost else captured, left, moved[at], False)
        yield Successors(origins[plain], arrival, other[origins[plain]], moved[plain], slid)

    if arrival := after_placing(variant, sector):
        yield from arriving(arrival, np.arange(len(mover)), mover, empty & variant.placeable, slid=False)
    if arrival := after_sliding(variant, sector):
        origins, sources = each_bit(mover)
        targets = reach(variant, sector)[sources] & empty[origins]
        yield from arriving(arrival, origins, mover[origins] ^ _ONE << sources, targets, slid=True)
        if rules.blocked == "pass":
            origins = np.flatnonzero(_is_blocked(variant, sector, mover, other))
            yield Successors(origins, arrival, other[origins], mover[origins], True)


def _is_blocked(variant: Variant, sector: Sector, mover: Array, other: Array) -> Array:
    targets = np.full_like(mover, variant.placeable if after_placing(variant, sector) else 0)
    if after_sliding(variant, sector):
        targets |= _united(np.array(byte_tables(reach(variant, sector).tolist(), or_), np.uint32), mover)
    blocked: Array = targets & ~(mover | other) == 0
    return blocked


def has_no_move(variant: Variant, sector: Sector, mover: Array, other: Array) -> Array:
    """Whether the mover cannot even pass."""
    may_pass = variant.rules.blocked == "pass" and sector.on_board < len(variant.board.points)
    return np.zeros(len(mover), bool) if may_pass else _is_blocked(variant, sector, mover, other)
