"""The symmetries of a variant: permutations of the points that keep edges, lines and `no_placing_on`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from muehle.game.board import Board, members
from muehle.game.position import Position, Sides
from muehle.game.variant import Variant

MAX_SYMMETRIES = 64
Permutation = tuple[int, ...]


@lru_cache(maxsize=16)
def symmetries(variant: Variant) -> list[Permutation]:
    """Return the variant's symmetries, sorted, so the identity comes first. `symmetry[i]` is the image of point i.

    Where a board has more than MAX_SYMMETRIES, only those that fix its first n points are kept, for the least n that
    leaves no more than that.
    """
    fixed = 0
    while len(found := list(islice(_search(variant, fixed), MAX_SYMMETRIES + 1))) > MAX_SYMMETRIES:
        fixed += 1
    return sorted(found)


def _relations(board: Board, start: int) -> list[tuple[int, int]]:
    """List each point's distance from `start`, with the number of lines that the two share."""
    distances = [len(board.points)] * len(board.points)
    seen, ring, distance = 0, 1 << start, 0
    while ring:
        seen |= ring
        for point in members(ring):
            distances[point] = distance
            ring |= board.neighbours[point]
        ring, distance = ring & ~seen, distance + 1
    return [(far, sum(line >> to & 1 for line in board.lines_through[start])) for to, far in enumerate(distances)]


def _search(variant: Variant, fixed: int) -> Iterator[Permutation]:
    board, points = variant.board, range(len(variant.board.points))
    relation = [_relations(board, point) for point in points]
    kind = [(min(point, fixed), variant.placeable >> point & 1, sorted(relation[point])) for point in points]
    lines = set(board.line_bits)

    def extend(image: dict[int, int], choices: dict[int, list[int]]) -> Iterator[Permutation]:
        if not choices:
            yield tuple(image[point] for point in points)
            return
        point = min(choices, key=lambda open_point: len(choices[open_point]))
        for target in choices[point]:
            longer = image | {point: target}
            mapped = [line for line in board.lines_through[point] if all(p in longer for p in members(line))]
            if all(sum(1 << longer[p] for p in members(line)) in lines for line in mapped):
                left = {
                    other: [to for to in targets if relation[target][to] == relation[point][other]]
                    for other, targets in choices.items()
                    if other != point
                }
                yield from extend(longer, left)

    return extend({}, {point: [to for to in points if kind[to] == kind[point]] for point in points})


def normal_form(position: Position) -> Sides:
    """Return a form that is the same for all symmetric images of a position, whichever colour is to move."""
    mover, other, in_hand, other_in_hand = position.sides
    movers, others = list(members(mover)), list(members(other))
    return min(
        (sum([1 << image[p] for p in movers]), sum([1 << image[p] for p in others]), in_hand, other_in_hand)
        for image in symmetries(position.variant)
    )


def cycles(symmetry: Permutation) -> set[int]:
    """Return the bitboard of each cycle of points."""
    found = set()
    for point in range(len(symmetry)):
        cycle = 0
        while not cycle >> point & 1:
            cycle, point = cycle | 1 << point, symmetry[point]
        found.add(cycle)
    return found
