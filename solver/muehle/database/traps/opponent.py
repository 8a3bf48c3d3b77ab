"""A plausible opponent, who has no tables: how likely they are to choose each move.

They look a few plies ahead by alpha-beta search, and judge what they see by the stones and by the room to move. A
move that looks worse than the best is the less likely the worse it looks. So a threat that anyone sees is no trap:
the moves that ignore it lose a stone within sight, and are hardly ever chosen.

The search keeps its own stack, with a row of moves and a window of scores for each ply, since kernels cannot recur.
"""

from functools import lru_cache
from operator import xor
from typing import NamedTuple

import numpy as np

from muehle.arrays.generator import Successors, is_lost, list_moves, unpack
from muehle.arrays.rules import MOST_MOVES, MoveRules, move_rules
from muehle.game.variant import Variant
from muehle.native.bits import Pointer, at, popcount, signed
from muehle.native.jit import inline, kernel
from muehle.support.arrays import Array
from muehle.support.workers import spread
from muehle.tables.bit_tables import byte_tables

_STONE, _WON = 100, 10_000
"""Scores."""
_OUT_OF_THE_QUESTION = 4
"""A move that scores this many times the vagueness less than the best is never chosen."""
_STEP = 64


class Style(NamedTuple):
    """How one kind of player judges. Scores are in hundredths of a stone."""

    plies: int
    """How far they look, the move itself included. At least two."""
    free_step: int
    """The score for each step that a stone could take."""
    vagueness: int
    """A move that scores this much less than another is e times less likely."""


class _Sight(NamedTuple):
    rules: MoveRules
    edges_at: Array
    """Byte tables from a set of points to the edges that have just one end among them."""
    style: Style


class _Stack(NamedTuple):
    """By ply."""

    moves: Array
    next_move: Array
    move_count: Array
    floor: Array
    ceiling: Array


@lru_cache(maxsize=16)
def _edges_at(variant: Variant) -> Array:
    board = variant.board
    at_points = [sum(1 << n for n, edge in enumerate(board.edges) if point in edge) for point in board.points]
    return np.array(byte_tables(at_points, xor), np.uint64).view(np.int64)


@inline
def _odd_edges(sight: _Sight, stones: int) -> int:
    table = at(sight.edges_at, 0)
    return signed(table[stones & 255] ^ table[256 + (stones >> 8 & 255)] ^ table[512 + (stones >> 16)])


@inline
def _impression(sight: _Sight, sides: int) -> int:
    """The score at a glance, for the side to move."""
    if is_lost(sight.rules, sides):
        return -_WON
    mover, other, in_hand, other_in_hand = unpack(sides)
    ours, theirs = _odd_edges(sight, mover), _odd_edges(sight, other)
    # An edge is open to a side if it has one of that side's stones at one end, and no stone at the other.
    room = popcount(ours & ~theirs) - popcount(theirs & ~ours)
    return signed(_STONE * (popcount(mover) + in_hand - popcount(other) - other_in_hand) + sight.style.free_step * room)


@inline
def _best_first(sight: _Sight, moves: Pointer, count: int) -> int:
    """Bring the move that looks best at a glance to the front, since it cuts the search short most often.

    Return its score. A side without a move takes itself for lost.
    """
    best, place = -_WON, 0
    for index in range(count):
        score = -_impression(sight, moves[index])
        best, place = (score, index) if score > best else (best, place)
    moves[0], moves[place] = moves[place], moves[0]
    return best


@kernel
def _foresee(sight: _Sight, after: int, floor: int, stack: _Stack) -> int:
    """The score of the move to `after`, or `floor` if it is no better than that."""
    stack.moves[0, 0], stack.next_move[0], stack.move_count[0] = after, 0, 1
    stack.floor[0], stack.ceiling[0] = floor, _WON
    ply = 0
    while True:
        if stack.next_move[ply] < stack.move_count[ply] and stack.floor[ply] < stack.ceiling[ply]:
            sides, replies = stack.moves[ply, stack.next_move[ply]], at(stack.moves[ply + 1], 0)
            stack.next_move[ply] += 1
            count = list_moves(sight.rules, sides, replies)
            score = _best_first(sight, replies, count)
            if count and ply + 2 < sight.style.plies:
                ply += 1
                stack.next_move[ply], stack.move_count[ply] = 0, count
                stack.floor[ply], stack.ceiling[ply] = -stack.ceiling[ply - 1], -stack.floor[ply - 1]
                continue
        elif ply:
            score, ply = stack.floor[ply], ply - 1
        else:
            return signed(stack.floor[0])
        stack.floor[ply] = max(stack.floor[ply], -score)


@kernel
def _weigh(sight: _Sight, found: Successors, chances: Array, stack: _Stack, start: int, stop: int) -> None:
    margin = _OUT_OF_THE_QUESTION * sight.style.vagueness
    for index in range(start, stop):
        moves, best, total = range(found.offsets[index], found.offsets[index + 1]), -_WON, 0.0
        for move in moves:
            chances[move] = _foresee(sight, found.after[move], best - margin, stack)
            best = max(best, signed(chances[move]))
        for move in moves:
            worse = best - chances[move]
            chances[move] = np.exp(-worse / sight.style.vagueness) if worse < margin else 0.0
            total += chances[move]
        for move in moves:
            chances[move] /= total


def move_chances(variant: Variant, found: Successors, style: Style, threads: int | None) -> Array:
    """For each move, the chance that a player of this `style` chooses it in its position."""
    sight, chances = _Sight(move_rules(variant), _edges_at(variant), style), np.empty(len(found.after))

    def weigh(start: int, stop: int) -> None:
        stack = _Stack(np.empty((style.plies, MOST_MOVES), np.int64), *np.zeros((4, style.plies), np.int64))
        _weigh(sight, found, chances, stack, start, stop)

    spread(weigh, len(found.offsets) - 1, _STEP, threads)
    return chances
