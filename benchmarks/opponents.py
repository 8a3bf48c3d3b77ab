"""Two engines without tables, of different kinds, for the perfect player to set traps for.

Each has a budget of positions for a move, not of time, so a seed gives the same game on any machine.
"""

import random
from operator import xor
from typing import NamedTuple

import numba
import numpy as np

import muehle
from muehle.arrays.generator import is_lost, list_moves, unpack
from muehle.arrays.move_rules import MoveRules, move_rules
from muehle.arrays.packed import pack_all
from muehle.native.bits import at, popcount
from muehle.tables.bit_tables import byte_tables

compiled = numba.njit(nogil=True, _nrt=False, error_model="numpy")
STONE, WON = 100, 10_000
MOST_PLIES, MOST_MOVES = 40, 1024
EXACT, AT_LEAST, AT_MOST = range(3)


class Game(NamedTuple):
    rules: MoveRules
    edges_at: np.ndarray
    lines_at: np.ndarray
    """Byte tables from points to the edges, and to the lines, that have an odd number of them."""


def game_of(variant: muehle.Variant) -> Game:
    def odd_tables(groups):
        at_points = [sum(1 << n for n, group in enumerate(groups) if point in group) for point in variant.board.points]
        return np.array(byte_tables(at_points, xor), np.uint64).view(np.int64).ravel()

    return Game(move_rules(variant), odd_tables(variant.board.edges), odd_tables(variant.board.lines))


@numba.njit(forceinline=True, _nrt=False)
def features(game, stones, enemy):
    """A side's free steps, and its lines with two stones and an empty point."""

    def odd(tables, bits):
        return at(tables, 0)[bits & 255] ^ at(tables, 256)[bits >> 8 & 255] ^ at(tables, 512)[bits >> 16]

    def touched(bits):
        tables = game.rules.lines_through
        return at(tables, 0)[bits & 255] | at(tables, 256)[bits >> 8 & 255] | at(tables, 512)[bits >> 16]

    steps = odd(game.edges_at, stones) & ~odd(game.edges_at, enemy)
    return popcount(steps), popcount(touched(stones) & ~odd(game.lines_at, stones) & ~touched(enemy))


@numba.njit(forceinline=True, _nrt=False)
def evaluate(game, sides, step_worth, pair_worth):
    if is_lost(game.rules, sides):
        return -WON
    mover, other, in_hand, other_in_hand = unpack(sides)
    (steps, pairs), (their_steps, their_pairs) = features(game, mover, other), features(game, other, mover)
    stones = popcount(mover) + in_hand - popcount(other) - other_in_hand
    return STONE * stones + step_worth * (steps - their_steps) + pair_worth * (pairs - their_pairs)


class Memory(NamedTuple):
    moves: np.ndarray
    keys: np.ndarray
    """By ply: its moves, and what they are sorted by."""
    table: np.ndarray
    """By hash: a position, its depth, score, bound and best move."""
    visited: np.ndarray


@compiled
def alpha_beta(game, memory, sides, depth, ply, floor, ceiling):
    moves, keys = at(memory.moves, ply * MOST_MOVES), at(memory.keys, ply * MOST_MOVES)
    entry = at(memory.table, 5 * (sides * 0x2545F4914F6CDD1D >> 40 & len(memory.table) // 5 - 1))
    known = entry[0] == sides
    if known and entry[1] >= depth:
        score, bound = entry[2], entry[3]
        if bound == EXACT or (score >= ceiling if bound == AT_LEAST else score <= floor):
            return score
    count, best, best_move = list_moves(game.rules, sides, moves), -WON - depth, 0
    memory.visited[0] += count
    for index in range(count):
        keys[index] = -evaluate(game, moves[index], 24, 8)
        if depth <= 1:
            best = max(best, keys[index])
        elif known and moves[index] == entry[4]:
            keys[index] = 2 * WON
    if depth <= 1 or not count:
        return best
    for _ in range(count):
        pick = 0
        for index in range(count):
            pick = index if keys[index] > keys[pick] else pick
        keys[pick] = -3 * WON
        score = -alpha_beta(game, memory, moves[pick], depth - 1, ply + 1, -ceiling, -max(floor, best))
        if score > best:
            best, best_move = score, moves[pick]
            if best >= ceiling:
                break
    entry[0], entry[1], entry[2], entry[4] = sides, depth, best, best_move
    entry[3] = AT_LEAST if best >= ceiling else AT_MOST if best <= floor else EXACT
    return best


class AlphaBeta:
    """Iterative deepening with a table of transpositions. It counts stones, free steps and open mills."""

    def __init__(self, variant: muehle.Variant, budget: int, seed: int) -> None:
        self._game, self._budget, self._random = game_of(variant), budget, random.Random(seed)
        self._memory = Memory(*np.zeros((2, MOST_PLIES * MOST_MOVES), int), np.zeros(5 << 17, int), np.zeros(1, int))

    def choose(self, position: muehle.Position, history: list[muehle.Position]) -> muehle.Move:
        options = [
            # A little taste of its own varies its games.
            (move, int(pack_all(*after.sides)), self._random.randrange(4), history.count(after) >= 2)
            for move, after in position.successors()
        ]
        self._memory.visited[0] = 0
        for depth in range(1, MOST_PLIES):
            best, scores = -3 * WON, {}
            for move, after, liking, repeats in options:
                score = (
                    0 if repeats else -alpha_beta(self._game, self._memory, after, depth, 0, -3 * WON, liking - best)
                )
                scores[move] = score + liking
                best = max(best, scores[move])
            options.sort(key=lambda option: -scores[option[0]])
            if self._memory.visited[0] > self._budget or abs(best) > WON // 2 or len(options) == 1:
                break
        return options[0][0]


class Tree(NamedTuple):
    """By node. Its values are for the side that has moved to it, from -1 to 1."""

    sides: np.ndarray
    first_child: np.ndarray
    children: np.ndarray
    visits: np.ndarray
    total: np.ndarray
    minimax: np.ndarray
    path: np.ndarray


@compiled
def grow(game, tree, size, rounds, seed):
    """Monte Carlo tree search. A leaf's value is judged, not played out, and is backed up as mean and as minimax."""
    np.random.seed(seed)
    for _ in range(rounds):
        node, length = 0, 0
        while tree.children[node] and length < len(tree.path) - 1:
            tree.path[length], length = node, length + 1
            best, urge, first = -9.0, 0.25 * np.sqrt(np.log(tree.visits[node] + 1)), tree.first_child[node]
            for child in range(first, first + tree.children[node]):
                mean = tree.total[child] / tree.visits[child]
                score = 0.5 * mean + 0.5 * tree.minimax[child] + urge / np.sqrt(tree.visits[child])
                if score > best:
                    best, node = score, child
        if size + MOST_MOVES > len(tree.sides):
            return
        count, value = list_moves(game.rules, tree.sides[node], at(tree.sides, size)), 1.0
        for child in range(size, size + count):
            judged = np.tanh((np.random.normal(0, 3) - evaluate(game, tree.sides[child], 8, 10)) / (2.5 * STONE))
            tree.children[child], tree.visits[child], tree.total[child], tree.minimax[child] = 0, 1, judged, judged
            value = min(value, -judged)
        tree.first_child[node], tree.children[node], size = size, count, size + count
        tree.path[length] = node
        for step in range(length, -1, -1):
            node, least = tree.path[step], 1.0
            for child in range(tree.first_child[node], tree.first_child[node] + tree.children[node]):
                least = min(least, -tree.minimax[child])
            tree.visits[node] += 1
            tree.total[node] += value
            tree.minimax[node], value = least, -value


class MonteCarlo:
    """It looks deep into the lines that seem good, and hardly at the others."""

    def __init__(self, variant: muehle.Variant, budget: int, seed: int) -> None:
        self._game, self._budget, self._random = game_of(variant), budget, random.Random(seed)
        size = budget + MOST_MOVES
        self._tree = Tree(*np.zeros((4, size), int), *np.zeros((2, size)), np.zeros(MOST_PLIES * 4, int))

    def choose(self, position: muehle.Position, history: list[muehle.Position]) -> muehle.Move:
        tree, moves = self._tree, position.legal_moves()
        tree.sides[0], tree.children[0], tree.visits[0] = pack_all(*position.sides), 0, 1
        grow(self._game, tree, 1, self._budget // 4, self._random.randrange(1 << 31))
        return moves[int(tree.visits[1 : 1 + len(moves)].argmax())]
