"""Any board as an SVG diagram in black and white, for print."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from muehle.game.board import Board
from muehle.game.position import Position
from muehle.notation.diagram import coordinates

_SIZE = 600
"""The length of the board's longer side, in SVG units. The origin is the board's centre, and y runs downwards."""
_MARGIN = 100
_NAME_DISTANCE = 72


class _Place(NamedTuple):
    x: float
    y: float
    ring: float
    """Half the side of the square around the centre on which the point lies. On a round board, the circle's radius."""


def svg_diagram(position: Position) -> str:
    """Draw a position as an <svg> element, with the lines, the stones and the names of files and ranks."""
    board = position.variant.board
    width, height = (max(axis) for axis in zip(*coordinates(board).values(), strict=True))
    step = _SIZE / max(width, height)
    is_round = board.shape == "round" and width == height
    places = {
        point: _place((file - width / 2) * step, (height / 2 - rank) * step, is_round)
        for point, (file, rank) in coordinates(board).items()
    }
    half_width, half_height = width * step / 2, height * step / 2
    box = -half_width - _MARGIN, -half_height - _MARGIN, 2 * (half_width + _MARGIN), 2 * (half_height + _MARGIN)
    names = _names_around(places) if is_round else _files_and_ranks(places, half_width, half_height)
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{" ".join(f"{n:.0f}" for n in box)}" role="img">',
            f"<title>{position}</title>",
            f'<path d="{" ".join(_edges(board, places, is_round))}" fill="none" stroke="#000" stroke-width="4"/>',
            *(_point(position, point, place, radius=min(0.36 * step, 44)) for point, place in places.items()),
            '<g font-size="34" font-family="sans-serif" text-anchor="middle">',
            *(f'<text x="{x:.0f}" y="{y + 11:.0f}">{name}</text>' for name, (x, y) in names.items()),
            "</g></svg>",
        ]
    )


def _place(x: float, y: float, is_round: bool) -> _Place:
    ring = max(abs(x), abs(y))
    scale = ring / math.hypot(x, y) if is_round and ring else 1
    return _Place(x * scale, y * scale, ring)


def _edges(board: Board, places: dict[str, _Place], is_round: bool) -> Iterator[str]:
    for a, b in ((places[start], places[end]) for start, end in board.edges):
        length = math.dist(a[:2], b[:2])
        detours = (math.dist(a[:2], c[:2]) + math.dist(c[:2], b[:2]) for c in places.values() if c not in (a, b))
        if is_round and a.ring == b.ring and length < a.ring:
            way = f"A{a.ring:.0f} {a.ring:.0f} 0 0 {int(a.x * b.y > a.y * b.x)} "
        elif any(detour < length + 1 for detour in detours):  # it bends around a point that it does not join
            bend = 110 / length
            way = f"Q{(a.x + b.x) / 2 + (b.y - a.y) * bend:.0f} {(a.y + b.y) / 2 - (b.x - a.x) * bend:.0f} "
        else:
            way = "L"
        yield f"M{a.x:.0f} {a.y:.0f}{way}{b.x:.0f} {b.y:.0f}"


def _point(position: Position, point: str, place: _Place, radius: float) -> str:
    bit, centre = position.variant.board.bit[point], f'cx="{place.x:.0f}" cy="{place.y:.0f}"'
    if not (position.white | position.black) & bit:
        return f'<circle {centre} r="8"/>'
    fill = "#fff" if position.white & bit else "#000"
    return f'<circle {centre} r="{radius:.0f}" fill="{fill}" stroke="#000" stroke-width="5"/>'


def _files_and_ranks(
    places: dict[str, _Place], half_width: float, half_height: float
) -> dict[str, tuple[float, float]]:
    files = {point[0]: (place.x, half_height + _NAME_DISTANCE) for point, place in places.items()}
    return files | {point[1]: (-half_width - _NAME_DISTANCE, place.y) for point, place in places.items()}


def _names_around(places: dict[str, _Place]) -> dict[str, tuple[float, float]]:
    """Place each point's name on its outer side, for a round board, which has no straight files to label."""
    return {
        point: (x * (1 + _NAME_DISTANCE / ring), y * (1 + _NAME_DISTANCE / ring)) if ring else (x + 78, y - 30)
        for point, (x, y, ring) in places.items()
    }
