"""A variant's board as look-up tables, so that one compiled kernel serves every variant."""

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
    """All in the tables' point order. A `by_byte` table has 256 entries for each byte of its argument."""

    everywhere: int
    placeable: int
    all_lines: int
    mills_capture: bool
    mills_protect: bool
    mills_always_protect: bool
    neighbours: Array
    ends: Array
    """For each edge, its two points."""
    pairs: Array
    """The same for flights: every two points."""
    lines: Array
    lines_by_byte: Array
    """Points to the lines that they touch."""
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
    return signed(table[points & 255] | table[256 + (points >> 8 & 255)] | table[512 + (points >> 16 & 255)])


@inline
def of_lines(table: Array, lines: int) -> int:
    return signed(of_points(table, lines) | table[768 + (lines >> 24 & 255)])


@inline
def complete_lines(board: Geometry, stones: int, among: int) -> int:
    """Those of the lines `among` that `stones` fill."""
    return among & ~of_points(board.lines_by_byte, ~stones)


@inline
def stones_in_mills(board: Geometry, stones: int, among: int) -> int:
    return of_lines(board.line_points_by_byte, complete_lines(board, stones, among))


@inline
def unblocked_lines(board: Geometry, enemy: int) -> int:
    return board.all_lines & ~of_points(board.lines_by_byte, enemy)


@inline
def rewarded_lines(board: Geometry, other: int) -> int:
    """The lines on which the mover can close a mill that captures or wins, against the stones `other`."""
    if board.mills_capture:
        safe = stones_in_mills(board, other, board.all_lines) if board.mills_always_protect else 0
        if other == safe:
            return 0
    return unblocked_lines(board, other)
