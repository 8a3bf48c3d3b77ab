"""The command lines that messages recommend."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from muehle.game.position import Position
from muehle.game.variant import Variant, needs_compact_tables
from muehle.tables.sector import Sector, first_sector
from muehle.tables.stats import Kind


@dataclass(frozen=True)
class Commands:
    """A maker of the command lines that messages recommend for one variant's tables."""

    variant: Variant
    db: Path | None
    """The folder to name with --db, or None for the default folder."""
    kind: Kind | None = None
    """The kind of table on which `muehle solve` has to insist, or None if it may choose."""

    def line(self, name: str, *options: str) -> str:
        """Make the command line of the subcommand `name` for this variant, quoted for the shell."""
        limit = ("--limit", str(self.variant.rules.move_limit)) if self.variant.rules.move_limit else ()
        words = ["muehle", name, self.variant.source, *limit, *options, *(("--db", str(self.db)) if self.db else ())]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    def solve(self, sector: Sector | None = None, *options: str, position: Position | None = None) -> str:
        """Make the command that solves `sector`, or without one the whole game.

        A sector with stones in hand is named by one of its positions: `position`, or else one that is made up.
        """
        if sector is None or sector == first_sector(self.variant):
            goal: tuple[str, ...] = ()
        elif sector.in_hand == 0:
            goal = "--up-to", str(max(sector))
        else:
            goal = "--position", str(position or self._example(sector))
        has_a_choice = self.kind and not needs_compact_tables(self.variant.rules)
        return self.line("solve", *([f"--{self.kind}"] if has_a_choice else []), *goal, *options)

    def _example(self, sector: Sector) -> str:
        """Make up a position of the sector, as text. The mover holds no line in it, as far as that can be arranged."""
        board, mover = self.variant.board, 0
        for bit in board.bit.values():
            if mover.bit_count() < sector.mover_on_board and not board.in_mills(mover | bit):
                mover |= bit
        free = [point for point in board.points if not board.bit[point] & mover]
        ours = board.names(mover) + free[: sector.mover_on_board - mover.bit_count()]
        theirs = [point for point in free if point not in ours][: sector.other_on_board]
        return f"W:W{','.join(sorted(ours))}:B{','.join(theirs)}:H{sector.mover_in_hand},{sector.other_in_hand}"
