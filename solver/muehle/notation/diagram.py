"""Any board as ASCII art, drawn from the names of its points."""

from muehle.game.board import Board
from muehle.game.position import Position
from muehle.support.arguments import as_instance
from muehle.support.language import localised

Cell = tuple[int, int]
"""The place of a character in a diagram: its line and its column."""


def coordinates(board: Board) -> dict[str, tuple[int, int]]:
    """Return each point's file and rank, counted from the bottom left point."""
    raw = {point: (ord(point[0]), int(point[1])) for point in board.points}
    left, bottom = (min(axis) for axis in zip(*raw.values(), strict=True))
    return {point: (file - left, rank - bottom) for point, (file, rank) in raw.items()}


def _stroke(start: Cell, end: Cell) -> dict[Cell, str]:
    """Return the characters that draw a straight stroke between two cells, by the cells that they fill."""
    down, right = end[0] - start[0], end[1] - start[1]
    mark = "-" if not down else "|" if not right else "\\" if down * right > 0 else "/"
    steps = abs(down) or abs(right)
    return {(start[0] + down * n // steps, start[1] + round(right * n / steps)): mark for n in range(1, steps)}


def _square(board: Board) -> tuple[dict[str, Cell], dict[Cell, str], list[str]]:
    """Lay a board out on a grid. Return the points' cells, the strokes, and the edges that cannot be drawn straight."""
    places = coordinates(board)
    top = max(rank for _, rank in places.values())
    cells = {point: (2 * (top - rank), 4 * file) for point, (file, rank) in places.items()}
    canvas: dict[Cell, str] = {}
    hidden = []
    for a, b in board.edges:
        stroke = _stroke(cells[a], cells[b])
        if stroke.keys() & set(cells.values()):
            hidden.append(f"{a}-{b}")
        else:
            canvas |= {cell: "X" if {canvas.get(cell), mark} == {"/", "\\"} else mark for cell, mark in stroke.items()}
    return cells, canvas, hidden


_WHEEL = r"""
       .---+---.
   +-'     |     '-+
  /   '.   |   .'   \
 |       \ | /       |
 +---------+---------+
 |       / | \       |
  \   .'   |   '.   /
   +-.     |     .-+
       '---+---'
""".strip("\n")
_WHEEL_POINTS = ("b3", "a3", "c3", "a2", "b2", "c2", "a1", "c1", "b1")


def _wheel(marks: dict[str, str]) -> list[str]:
    """Draw the board of `round` as a wheel, with the name of each outer point beside it."""
    lines = _WHEEL.replace("+", "{}").format(*(marks[point] for point in _WHEEL_POINTS)).splitlines()
    beside = {1: ("a3", "c3"), 4: ("a2", "c2"), 7: ("a1", "c1")}
    named = [f"{beside[n][0]}{line:23}{beside[n][1]}" if n in beside else f"  {line}" for n, line in enumerate(lines)]
    return [f"{'b3':>15}", *named, f"{'b1':>15}"]


def _is_wheel(board: Board) -> bool:
    spokes = sum("b2" in edge for edge in board.edges)
    return board.shape == "round" and set(board.points) == set(_WHEEL_POINTS) and (spokes, len(board.edges)) == (8, 16)


def diagram(position: Position) -> str:
    """Draw a position as ASCII art, with W and B for the stones and o for an empty point."""
    board = as_instance("position", position, Position).variant.board
    marks = {p: "W" if position.white & bit else "B" if position.black & bit else "o" for p, bit in board.bit.items()}
    if _is_wheel(board):
        return "\n".join(_wheel(marks))
    cells, canvas, hidden = _square(board)
    canvas |= {cells[point]: mark for point, mark in marks.items()}
    height, width = (max(axis) + 1 for axis in zip(*canvas, strict=True))
    ranks = {line: point[1] for point, (line, _) in cells.items()}
    files = {column: point[0] for point, (_, column) in cells.items()}
    lines = [f"{ranks.get(y, ' ')}  " + "".join(canvas.get((y, x), " ") for x in range(width)) for y in range(height)]
    lines.append("   " + "".join(files.get(x, " ") for x in range(width)))
    if hidden:
        lines.append(localised("Also joined: {edges}", edges=", ".join(hidden)))
    return "\n".join(line.rstrip() for line in lines)
