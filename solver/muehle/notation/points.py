"""Points by name, and the orders in which other programs list those of the board with three rings."""

from collections.abc import Iterable, Sequence

from muehle.game.variant import Variant
from muehle.support.errors import InputError, quoted

RINGS = [ring.split() for ring in ("d5 e5 e4 e3 d3 c3 c4 c5", "d6 f6 f4 f2 d2 b2 b4 b6", "d7 g7 g4 g1 d1 a1 a4 a7")]
"""The points of each ring, from the inner ring outwards, and within a ring clockwise from the top centre."""
_POINTS = tuple(sorted(point for ring in RINGS for point in ring))
READING_ORDER = sorted(_POINTS, key=lambda point: (-int(point[1]), point[0]))
"""The 24 points in the order in which a page is read: row by row, from a7 to g1."""


def outside_in(first: str) -> list[str]:
    """List the points ring by ring from the outside in, each ring clockwise from the place of the point `first`."""
    start = RINGS[-1].index(first)
    return [point for ring in reversed(RINGS) for point in ring[start:] + ring[:start]]


def has_three_rings(variant: Variant) -> bool:
    return variant.board.points == _POINTS


def require_three_rings(variant: Variant) -> None:
    if not has_three_rings(variant):
        raise InputError(
            "this notation fits only a board with three rings, which {variant} does not have.", variant=variant.name
        )


def unknown_point(variant: Variant, name: str) -> InputError:
    return InputError(
        "{name} is not a point of {variant}, which has {points}.",
        name=quoted(name),
        variant=variant.name,
        points=" ".join(variant.board.points),
    )


def named_stones(variant: Variant, names: Iterable[str]) -> int:
    """Make a bitboard from the names of points that someone wrote. Raise if one is unknown or given twice."""
    bits, known = 0, variant.board.bit
    for name in names:
        if name not in known:
            raise unknown_point(variant, name)
        if bits & known[name]:
            raise InputError("{name} is given twice.", name=name)
        bits |= known[name]
    return bits


def marked_stones(variant: Variant, order: Sequence[str], cells: Sequence[str], mark: str) -> int:
    """Make a bitboard of the `cells` that hold `mark`.

    There is a cell for each point of the three rings, in `order`.
    """
    require_three_rings(variant)
    return variant.board.bitboard(point for point, cell in zip(order, cells, strict=True) if cell == mark)
