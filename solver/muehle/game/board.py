"""A board: its points, the lines that make mills, and the edges that stones slide along."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property


def members(bits: int) -> Iterator[int]:
    """The indices of the set bits, lowest first."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


@dataclass(frozen=True)
class Board:
    """Bit i of a bitboard is `points[i]`, and the points are sorted by name."""

    points: tuple[str, ...]
    lines: tuple[tuple[str, ...], ...]
    edges: tuple[tuple[str, str], ...]
    """Every join, on a line or not."""
    shape: str = field(default="square", compare=False)
    """For drawing only: "round" puts the outer points on a circle."""

    @cached_property
    def bit(self) -> dict[str, int]:
        """Each point's bitboard."""
        return {name: 1 << index for index, name in enumerate(self.points)}

    @cached_property
    def everywhere(self) -> int:
        return (1 << len(self.points)) - 1

    @cached_property
    def line_bits(self) -> tuple[int, ...]:
        return tuple(self.bitboard(line) for line in self.lines)

    @cached_property
    def lines_through(self) -> tuple[tuple[int, ...], ...]:
        """For each point, the bitboards of the lines that it lies on."""
        return tuple(tuple(line for line in self.line_bits if line & bit) for bit in self.bit.values())

    @cached_property
    def neighbours(self) -> tuple[int, ...]:
        """For each point, the bitboard of the points joined to it."""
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
        """For each byte of a bitboard and each value of that byte, the names of its points."""
        tables: list[list[list[str]]] = [[[]], [[]], [[]]]
        for point in range(24):
            tables[point // 8] += [[*names, *self.points[point : point + 1]] for names in tables[point // 8]]
        return tables

    def in_mills(self, stones: int) -> int:
        """Those of `stones` that stand in a complete line."""
        found = 0
        for line in self.line_bits:
            if stones & line == line:
                found |= line
        return found
