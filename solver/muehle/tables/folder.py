"""The folder of one variant's tables of one kind, which is the solver's only state."""

import os
import re
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

import h5py
import platformdirs

from muehle.game.variant import Variant
from muehle.support.arguments import as_path
from muehle.support.errors import DamagedTableError, MissingTableError, unreadable
from muehle.support.messages import Message, joined
from muehle.tables.catalogue import Listing, catalogue_of
from muehle.tables.commands import Commands
from muehle.tables.entries import entries
from muehle.tables.sector import Sector, solving_order
from muehle.tables.stats import Kind
from muehle.tables.stored_file import StoredFile
from muehle.tables.table import Table
from muehle.tables.writing import PackedTable, write_table

PathLike = str | os.PathLike[str]
T_co = TypeVar("T_co", bound=Table, covariant=True)
_FILE_NAME = re.compile("-".join(["(0|[1-9][0-9]?)"] * 4) + r"\.h5")
_CLONE = Path(__file__).parents[3] / "databases"
"""The folder of the tables in a clone. It exists only if muehle runs from one."""
_MOST_BYTES_WITHOUT_VALUES = 256 << 10
"""An upper bound on the size of a table whose values were discarded, and that has only its statistics left."""


@lru_cache(maxsize=1 << 14)
def _has_values(path: Path, *version: int) -> bool:
    """Tell whether a table's file can be read and has its values. The file's `version` serves only as a key."""
    with suppress(Exception), closing(StoredFile(path)) as stored, stored.hdf5() as file:  # damage raises many kinds
        return "discarded" not in file.attrs
    return False


def resolve_root(db: PathLike | None) -> Path:
    """Return the folder that holds a folder for each variant.

    That is `db`, else $MUEHLE_DB, else ./databases if it holds tables, else that of the clone from which muehle runs,
    and else the user's data folder.
    """
    if text := os.environ.get("MUEHLE_DB") if db is None else as_path("db", db) or ".":
        return Path(os.path.expanduser(text))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    with suppress(OSError):
        if _holds_tables(nearby := Path("databases").absolute(), "*/"):
            return nearby
    return _CLONE if (_CLONE / "catalogue").is_dir() else platformdirs.user_data_path("muehle", appauthor=False)


def _holds_tables(folder: Path, below: str = "") -> bool:
    paths = chain(folder.glob(f"{below}*.h5"), folder.glob(f"{below}compact/*.h5"))
    return any(_FILE_NAME.fullmatch(path.name) for path in paths)


def _is_own_folder(root: Path, variant: Variant) -> bool:
    """Tell whether `root` is the variant's own folder, given in place of the one above it."""
    with suppress(OSError):
        if root.absolute().name == variant.name and not (root / variant.name).exists():
            return _holds_tables(root)
    return False


def on_wrong_root(root: Path | None, name: str = "*") -> Message:
    """Say how to name another folder, and why if `root` seems to be the wrong one for the variant of this `name`."""
    elsewhere = Message("If the tables are elsewhere, give --db")
    if root is None:
        return elsewhere
    if not os.path.lexists(root) and (root != resolve_root(None) or os.environ.get("MUEHLE_DB")):
        return joined(". ", [Message("The folder {path} does not exist", path=root), elsewhere])
    with suppress(OSError):
        for table in chain(root.glob(f"*/{name}/3-3-0-0.h5"), root.glob(f"*/{name}/compact/3-3-0-0.h5")):
            return Message(
                "There are tables one folder down: give --db {path}", path=root / table.relative_to(root).parts[0]
            )
    return elsewhere


class Folder(ABC, Generic[T_co]):
    """The folder of one variant's tables of one kind, with a file for each sector.

    Each kind of table has a subclass, which knows what is in those files.
    """

    kind: ClassVar[Kind]
    subfolder: ClassVar[str] = ""
    """The name of the folder below `root/<variant>/` that holds this kind of table, if it has one of its own."""

    def __init__(self, variant: Variant, root: PathLike | None = None) -> None:
        self.variant = variant
        self.root = resolve_root(root)
        if _is_own_folder(self.root, variant):
            self.root = self.root.absolute().parent if self.root == Path() else self.root.parent
        self.path = self.root / variant.name / self.subfolder
        self.lock_file = self.path / "solve.lock"
        self.commands = Commands(variant, None if self.root == resolve_root(None) else self.root, self.kind)

    def __reduce__(self) -> tuple[type[Self], tuple[Variant, Path]]:
        """Pickle the folder with its absolute path, because another process has a working directory of its own."""
        return type(self), (self.variant, self.root.resolve())

    @abstractmethod
    def _open(self, sector: Sector, remedy: str) -> T_co:
        """Open the sector's file as a table of this kind. `remedy` is the command that repairs it."""

    @abstractmethod
    def _describe(self, file: h5py.File, table: PackedTable) -> None:
        """Write everything but the table's values."""

    @property
    def catalogue(self) -> dict[Sector, Listing]:
        return catalogue_of(self.variant, self.kind)

    def entries(self, sector: Sector) -> int:
        """Count the entries of the sector's full table. That number measures the size of a table of either kind."""
        return entries(self.variant, sector)

    def file(self, sector: Sector) -> Path:
        return self.path / f"{sector.name}.h5"

    def sectors(self) -> list[Sector]:
        """List the sectors that have a file here, sound or not, in solving order."""
        try:
            names = [path.name for path in self.path.iterdir()]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise unreadable(self.path, error) from None
        found = (Sector(*map(int, match.groups())) for match in map(_FILE_NAME.fullmatch, names) if match)
        return sorted(
            (s for s in found if s.on_board <= len(self.variant.board.points) and not s.is_lost), key=solving_order
        )

    def disk_sizes(self) -> dict[Sector, int]:
        return {sector: self.file(sector).lstat().st_size for sector in self.sectors()}

    def whole_sectors(self) -> set[Sector]:
        """Find the sectors whose files have their values.

        Only a small file has to be opened for that, and only once.
        """
        statuses = {sector: self.file(sector).lstat() for sector in self.sectors()}
        return {
            sector
            for sector, status in statuses.items()
            if status.st_size > _MOST_BYTES_WITHOUT_VALUES
            or _has_values(self.file(sector), status.st_ctime_ns, status.st_size)
        }

    def state(self) -> dict[Sector, int]:
        """Return the time at which each table was written, so that a caller can notice an added or replaced one."""
        return {sector: self.file(sector).lstat().st_mtime_ns for sector in self.sectors()}

    def open(self, sector: Sector) -> T_co:
        """Open the sector's table, even if only its statistics are left."""
        try:
            return self._open(sector, self.commands.solve(sector, "--repair"))
        except (FileNotFoundError, NotADirectoryError):
            raise self.missing(sector) from None
        except OSError as error:
            raise unreadable(self.file(sector), error) from None

    def open_values(self, sector: Sector) -> T_co:
        table = self.open(sector)
        if not table.has_values:
            table.close()
            raise self.missing(sector, discarded=True)
        return table

    def has_values(self, sector: Sector) -> bool:
        """Tell whether the sector's table is there, and its values have not been discarded."""
        with suppress(MissingTableError), self.open(sector) as table:
            return table.has_values
        return False

    def write(self, table: PackedTable) -> None:
        """Store a table, unless the catalogue shows that it is wrong."""
        sector = table.stats.sector
        listing = self.catalogue.get(sector)
        if listing and not listing.matches(table.stats):
            raise DamagedTableError(
                "the table for {sector} came out other than the catalogue has it, so it was not stored. Either a "
                "table that it rests on is wrong, or this machine miscalculated. Check the tables and try again: "
                "{command}",
                sector=sector,
                command=self.commands.solve(sector, "--repair"),
            )
        write_table(self.file(sector), table, self._describe)

    def discard(self, sector: Sector) -> None:
        """Drop a table's values and keep its statistics."""
        with self.open(sector) as table:
            stub = table.without_values() if table.has_values else None
        if stub:
            self.write(stub)

    def missing(self, sector: Sector, discarded: bool = False) -> MissingTableError:
        note = Message(" (its values were discarded)") if discarded else ""
        problem = Message("no table for {sector} in {path}{note}", sector=sector, path=self.path, note=note)
        return MissingTableError(self.with_remark_on_root(problem), self.commands.solve(sector))

    def with_remark_on_root(self, problem: Message) -> Message:
        """Add to a `problem` about missing tables that they may lie in another folder."""
        has_folder = os.path.lexists(self.root / self.variant.name)
        return joined(". ", [problem, on_wrong_root(None if has_folder else self.root, self.variant.name)])
