"""The folder of one variant's tables, which is the solver's only state."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from muehle.arguments import as_path
from muehle.errors import DamagedTableError, InputError, MissingTableError
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.tables.catalogue import catalogue_of
from muehle.tables.layout import Layout, layout_of
from muehle.tables.reader import Table
from muehle.tables.sector import Sector, solving_order
from muehle.tables.writer import PackedTable, write_table

PathLike = str | os.PathLike[str]


def _expanded(path: PathLike) -> Path:
    return Path(os.path.expanduser(as_path("db", path)))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def default_root() -> Path:
    return _expanded(os.environ.get("MUEHLE_DB") or "databases")


class Folder:
    """`root/<variant>/<sector>.h5`."""

    def __init__(self, variant: Variant, root: PathLike | None = None) -> None:
        self.variant = variant
        self.root = default_root() if root is None else _expanded(root)
        self.path = self.root / variant.name
        self.lock_file = self.path / "solve.lock"

    @property
    def layout(self) -> Layout:
        return layout_of(self.variant)

    def file(self, sector: Sector) -> Path:
        return self.path / f"{sector.name}.h5"

    def sectors(self) -> list[Sector]:
        """The sectors that have a file here, sound or not, in solving order."""
        try:
            names = [path.name for path in self.path.iterdir()]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise InputError(f"cannot read the folder {self.path}: {error.strerror}.") from None
        matches = (re.fullmatch("-".join(["(0|[1-9][0-9]?)"] * 4) + r"\.h5", name) for name in names)
        found = (Sector(*map(int, match.groups())) for match in matches if match)
        return sorted(
            (s for s in found if s.on_board <= len(self.variant.board.points) and not s.is_lost), key=solving_order
        )

    def require_sectors(self) -> list[Sector]:
        if sectors := self.sectors():
            return sectors
        raise MissingTableError(f"no table of {self.variant.name} in {self.path}", self.command("solve"))

    def state(self) -> dict[Sector, int]:
        """Something that changes whenever a table is added or replaced."""
        return {sector: self.file(sector).lstat().st_mtime_ns for sector in self.sectors()}

    def open(self, sector: Sector) -> Table:
        """The sector's table, even if only its statistics are left."""
        if not os.path.exists(self.file(sector)):  # noqa: PTH110 - Path.exists raises in an unreadable folder
            raise self.missing(sector)
        return Table(self.file(sector), self.layout, sector, self.solve_command(sector, "--repair"))

    def open_values(self, sector: Sector) -> Table:
        table = self.open(sector)
        if not table.has_values:
            table.close()
            raise self.missing(sector, discarded=True)
        return table

    def write(self, table: PackedTable) -> None:
        """Store a table, unless the catalogue shows that it is wrong."""
        sector = table.stats.sector
        listing = catalogue_of(self.variant).get(sector)
        if listing and not listing.matches(table.stats):
            raise DamagedTableError(
                f"the table for {sector} came out other than the catalogue has it, so it was not stored. Either a "
                "table that it rests on is wrong, or this machine miscalculated. "
                f"Check the tables and try again: {self.solve_command(sector, '--repair')}"
            )
        write_table(self.file(sector), self.layout, table)

    def discard(self, sector: Sector) -> None:
        """Drop a table's values and keep its statistics."""
        with self.open(sector) as table:
            stub = PackedTable(table.stats, None, table.full_size) if table.has_values else None
        if stub:
            self.write(stub)

    def missing(self, sector: Sector, discarded: bool = False) -> MissingTableError:
        note = " (its values were discarded)" if discarded else ""
        return MissingTableError(f"no table for {sector} in {self.path}{note}", self.solve_command(sector))

    def missing_for(self, error: MissingTableError, position: Position) -> MissingTableError:
        """The same error, with a command that solves all that `position` needs."""
        return MissingTableError(error.args[0], self.solve_command(Sector.of(position.sides), position=position))

    def solve_command(self, sector: Sector, *options: str, position: Position | None = None) -> str:
        """The command line that solves this sector."""
        if sector.in_hand == 0:
            return self.command("solve", "--up-to", str(max(sector)), *options)
        if sector == Sector(0, 0, self.variant.rules.stones, self.variant.rules.stones):
            return self.command("solve", *options)
        return self.command("solve", "--position", str(position or self._example(sector)), *options)

    def command(self, name: str, *options: str) -> str:
        """A command line for this variant and folder, quoted for the shell."""
        where = () if self.root == default_root() else ("--db", str(self.root))
        words = ["muehle", name, self.variant.source, *options, *where]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    def _example(self, sector: Sector) -> str:
        """A position of the sector in which the mover holds no line, as far as there is one."""
        board, mover = self.variant.board, 0
        for bit in board.bit.values():
            if mover.bit_count() < sector.mover_on_board and not board.in_mills(mover | bit):
                mover |= bit
        free = [point for point in board.points if not board.bit[point] & mover]
        ours = board.names(mover) + free[: sector.mover_on_board - mover.bit_count()]
        theirs = [point for point in free if point not in ours][: sector.other_on_board]
        return f"W:W{','.join(sorted(ours))}:B{','.join(theirs)}:H{sector.mover_in_hand},{sector.other_in_hand}"
