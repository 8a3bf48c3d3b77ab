"""A variant's board as look-up tables, so that one compiled kernel serves every variant.

A set of points is a bitboard in the tables' point order. A set of lines is an integer too, with a bit for each line.
Two tables lead from the one kind of set to the other, a byte at a time:

    points  --- lines_by_byte -------->  the lines that pass through any of them
    lines   --- line_points_by_byte -->  the points that lie on any of them

That finds all mills with no loop over the lines: a line is complete unless it passes through a point without a stone.
"""

from functools import lru_cache
from itertools import combinations
from operator import or_
from typing import NamedTuple

import numpy as np

from muehle.native.bits import signed
from muehle.native.jit import inline
from muehle.support.arrays import Array
from muehle.tables.bit_tables import byte_tables
from muehle.tables.full.layout import Layout


class Geometry(NamedTuple):
    """A variant's board and its rules for mills, in the form that the kernels take.

    A `by_byte` table has 256 items for each byte of its argument, and the answer is the union of one item for each
    byte.
    """

    everywhere: int
    """The set of all points."""
    placeable: int
    """The points on which a stone may be placed."""
    all_lines: int
    mills_capture: bool
    """Whether a mill captures a stone. If it does not, a mill wins at once."""
    mills_protect: bool
    """Whether a stone in a mill is safe from capture while its side has a stone outside mills."""
    mills_always_protect: bool
    """Whether a stone in a mill is safe from capture even if all stones of its side stand in mills."""
    neighbours: Array
    """The set of each point's neighbours, which are the points that an edge joins it to."""
    ends: Array
    """The two points of each edge."""
    pairs: Array
    """All pairs of points, which serve as the edges of a side that flies."""
    lines: Array
    """The three points of each line."""
    lines_by_byte: Array
    line_points_by_byte: Array


@lru_cache(maxsize=4)
def geometry_of(layout: Layout) -> Geometry:
    board, rules = layout.variant.board, layout.variant.rules
    points = [1 << point for point in range(len(board.points))]
    lines = [layout.bitboard(line) for line in board.lines]
    ends = [layout.bitboard(edge) for edge in board.edges]

    lines_at = [sum(1 << index for index, line in enumerate(lines) if line & point) for point in points]
    return Geometry(
        everywhere=board.everywhere,
        placeable=board.everywhere & ~layout.bitboard(rules.no_placing_on),
        all_lines=(1 << len(lines)) - 1,
        mills_capture=rules.mill == "captures",
        mills_protect=rules.capture_from_mills != "always",
        mills_always_protect=rules.capture_from_mills == "never",
        neighbours=np.array([sum(edge ^ point for edge in ends if edge & point) for point in points]),
        ends=np.array(ends),
        pairs=np.array([a | b for a, b in combinations(points, 2)]),
        lines=np.array(lines),
        lines_by_byte=np.ravel(byte_tables(lines_at, or_)),
        line_points_by_byte=np.ravel(byte_tables(lines, or_, 4)),
    )


@inline
def of_points(table: Array, points: int) -> int:
    """Look up a set of points, which takes three bytes, in a `by_byte` table."""
    return signed(table[points & 255] | table[256 + (points >> 8 & 255)] | table[512 + (points >> 16 & 255)])


@inline
def of_lines(table: Array, lines: int) -> int:
    """Look up a set of lines, which takes four bytes, in a `by_byte` table."""
    return signed(of_points(table, lines) | table[768 + (lines >> 24 & 255)])


@inline
def complete_lines(board: Geometry, stones: int, among: int) -> int:
    """Return the lines, out of the set `among`, that `stones` fill."""
    return among & ~of_points(board.lines_by_byte, ~stones)


@inline
def stones_in_mills(board: Geometry, stones: int, among: int) -> int:
    """Return the `stones` that stand on a complete line. Only the lines in the set `among` count."""
    return of_lines(board.line_points_by_byte, complete_lines(board, stones, among))


@inline
def unblocked_lines(board: Geometry, enemy: int) -> int:
    """Return the lines that hold none of the stones `enemy`."""
    return board.all_lines & ~of_points(board.lines_by_byte, enemy)


@inline
def rewarded_lines(board: Geometry, other: int) -> int:
    """Return the lines on which the mover can close a mill that captures or wins, against the stones `other`.

    If no stone of `other` can be captured there are none, and a move that closes a mill is a move like any other.
    """
    if board.mills_capture:
        safe = stones_in_mills(board, other, board.all_lines) if board.mills_always_protect else 0
        if other == safe:
            return 0
    return unblocked_lines(board, other)
