"""A board: its points, the lines that make mills, and the edges that stones slide along."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property


def members(bits: int) -> Iterator[int]:
    """Yield the indices of the set bits, lowest first."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


@dataclass(frozen=True)
class Board:
    """The points, lines and edges of a board.

    The points are sorted by name. A *bitboard* is a set of points as an integer, whose bit i stands for `points[i]`.
    """

    points: tuple[str, ...]
    lines: tuple[tuple[str, ...], ...]
    edges: tuple[tuple[str, str], ...]
    """Every pair of points that a stone can slide between, whether or not they lie on a line."""
    shape: str = field(default="square", compare=False)
    """How the board is drawn: "round" puts the outer points on a circle. The shape has no effect on play."""

    @cached_property
    def bit(self) -> dict[str, int]:
        """The bitboard of each single point, by the point's name."""
        return {name: 1 << index for index, name in enumerate(self.points)}

    @cached_property
    def everywhere(self) -> int:
        return (1 << len(self.points)) - 1

    @cached_property
    def line_bits(self) -> tuple[int, ...]:
        return tuple(self.bitboard(line) for line in self.lines)

    @cached_property
    def lines_through(self) -> tuple[tuple[int, ...], ...]:
        """The bitboards of the lines that each point lies on."""
        return tuple(tuple(line for line in self.line_bits if line & bit) for bit in self.bit.values())

    @cached_property
    def neighbours(self) -> tuple[int, ...]:
        """The bitboard of each point's neighbours, which are the points that an edge joins to it."""
        return tuple(
            self.bitboard(b if a == name else a for a, b in self.edges if name in (a, b)) for name in self.points
        )

    def bitboard(self, names: Iterable[str]) -> int:
        return sum(self.bit[name] for name in set(names))

    def names(self, bits: int) -> list[str]:
        low, middle, high = self._names_by_byte
        return low[bits & 255] + middle[bits >> 8 & 255] + high[bits >> 16 & 255]

    @cached_property
    def _names_by_byte(self) -> list[list[list[str]]]:
        """A table for `names`: item [byte][value] names the points that this value stands for in this byte."""
        tables: list[list[list[str]]] = [[[]], [[]], [[]]]
        for point in range(24):
            tables[point // 8] += [[*names, *self.points[point : point + 1]] for names in tables[point // 8]]
        return tables

    def in_mills(self, stones: int) -> int:
        """Return the bitboard of the `stones` that stand in a complete line."""
        found = 0
        for line in self.line_bits:
            if stones & line == line:
                found |= line
        return found
