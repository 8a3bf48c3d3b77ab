"""Splitting a board into the three rings by which compact tables are indexed.

        wing
+---------+---------+        The *hub* is the ring that touches both others, and those are the *wings*.
|  +------+------+  |        Eight symmetries, the *turns*, map each ring onto itself.
|  |  +---+---+  |  |
+--+--+ wing  +--+--+        A ring need not look like one: it is any set of at most eight points. The small
|  |  +---+---+  |  |        boards have a wing that is just the centre, or that has no point at all.
|  +----- hub ---+  |
+---------+---------+
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement, product

from muehle.game.board import Board, members
from muehle.game.symmetry import Permutation, symmetries
from muehle.game.variant import Variant, needs_compact_tables
from muehle.support.errors import InputError
from muehle.support.messages import Message

TURNS = 8
RING_POINTS = 8
HUB = 0
_MOST_ORBITS = 8
Split = tuple[int, int, int]
"""The public bitboards of the hub and the two wings."""


@dataclass(frozen=True)
class Rings:
    """A board's split into a hub and two wings, with the eight turns that map each of these rings onto itself.

    A *public* bitboard has the points in the order of `Board.points`. In a *ring bitboard*, each ring has a byte:
    bit 8 * r + i is the i-th point of ring r.
    """

    board: Board
    points: tuple[tuple[int, ...], ...]
    """The points of the hub and then of each wing, as their bit numbers in a public bitboard."""
    turns: tuple[Permutation, ...]
    """The eight turns, as permutations of the bits of a public bitboard. The identity comes first."""
    twin_wings: bool
    """Whether exchanging the two wings, point for point, is a symmetry too."""

    @cached_property
    def bit_of(self) -> dict[int, int]:
        """The bit that each point has in a ring bitboard, by its bit in a public one."""
        return {point: 8 * ring + i for ring, points in enumerate(self.points) for i, point in enumerate(points)}

    def bitboard(self, public: int) -> int:
        return sum(1 << self.bit_of[point] for point in members(public))

    def ring_turns(self, ring: int) -> list[list[int]]:
        """List where each turn takes each point of one ring, with the points numbered within that ring."""
        return [[self.bit_of[turn[point]] % 8 for point in self.points[ring]] for turn in self.turns]


def _followed_by(first: Permutation, second: Permutation) -> Permutation:
    return tuple(map(second.__getitem__, first))


def _groups_of_eight(group: list[Permutation]) -> list[tuple[Permutation, ...]]:
    """Find the subgroups of eight that one or two symmetries generate, as a rotation and a reflection do a square's."""
    found = set()
    for generators in combinations_with_replacement(group[1:], 2):
        closed = [group[0]]
        for known in closed:  # the list grows meanwhile
            closed += {_followed_by(known, generator) for generator in generators} - set(closed)
            if len(closed) > TURNS:
                break
        if len(closed) == TURNS:
            found.add(tuple(sorted(closed)))
    return sorted(found)


def _splits(board: Board, turns: tuple[Permutation, ...]) -> Iterator[Split]:
    """Yield the ways to share the points among the rings, whole orbits at a time, that the solver's steps can serve."""
    orbits = sorted({sum({1 << turn[point] for turn in turns}) for point in range(len(board.points))})
    if len(orbits) > _MOST_ORBITS:
        return
    for homes in product(range(3), repeat=len(orbits)):
        rings = [0, 0, 0]
        for orbit, home in zip(orbits, homes, strict=True):
            rings[home] |= orbit
        hub, small, large = rings
        if max(hub.bit_count(), large.bit_count()) > RING_POINTS or small.bit_count() > large.bit_count():
            continue
        wings_touch = any(board.neighbours[point] & large for point in members(small))
        if not wings_touch and not any(
            (line & wing).bit_count() == 2 for line in board.line_bits for wing in rings[1:]
        ):
            yield hub, small, large


def _arranged(variant: Variant, group: list[Permutation], turns: tuple[Permutation, ...], split: Split) -> Rings:
    board, (hub, first, _) = variant.board, split

    def in_order(ring: int) -> tuple[int, ...]:
        # Points with more edges weigh more in a position's value. They come last, and so change slowest in a file.
        return tuple(sorted(members(ring), key=lambda point: (board.neighbours[point].bit_count(), point)))

    def exchanges_wings(swap: Permutation) -> bool:
        return (
            all(swap[point] == point for point in members(hub))
            and sum(1 << swap[point] for point in members(first)) == split[2] != 0
            and _followed_by(swap, swap) == group[0]
            and all(_followed_by(swap, turn) == _followed_by(turn, swap) for turn in turns)
        )

    swap = next(filter(exchanges_wings, group), None)
    second = tuple(swap[point] for point in in_order(first)) if swap else in_order(split[2])
    return Rings(board, (in_order(hub), in_order(first), second), turns, swap is not None)


@lru_cache(maxsize=16)
def rings_of(variant: Variant) -> Rings:
    """Choose the best split of the variant's board. It is part of the file format, so the choice must never change."""
    group = symmetries(variant)
    subgroups = _groups_of_eight(group)
    found = [_arranged(variant, group, turns, split) for turns in subgroups for split in _splits(variant.board, turns)]
    if not found:
        reason = (
            Message(
                "its points do not fall into a middle ring and two others, of at most eight points each, such that "
                "those two do not touch and no line has just two points in one of them"
            )
            if subgroups
            else Message(
                "they need eight symmetries like those of a square, and none were found for its board and rules"
            )
        )
        if needs_compact_tables(variant.rules):
            advice = Message("Only those can hold a move limit or a house rule, so solve it without such rules.")
        else:
            advice = Message("Full tables work for any board: leave out --compact or --tables compact.")
        raise InputError(
            "{variant} cannot have compact tables: {reason}. {advice}",
            variant=variant.name,
            reason=reason,
            advice=advice,
        )

    def drawbacks(rings: Rings) -> tuple[object, ...]:
        ring_of = [rings.bit_of[point] // 8 for point in range(len(variant.board.points))]
        crossing_lines = sum(len({ring_of[point] for point in members(line)}) > 1 for line in variant.board.line_bits)
        return not rings.twin_wings, -len(rings.points[HUB]), crossing_lines, len(rings.points[1]), rings.points

    return min(found, key=drawbacks)


def has_rings(variant: Variant) -> bool:
    """Tell whether the variant's board suits compact tables."""
    try:
        return bool(rings_of(variant))
    except InputError:
        return False
