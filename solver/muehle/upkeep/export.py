"""`export`: a variant's compact tables as one file, for programs without Python."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike
from muehle.support import machine
from muehle.support.arguments import as_integer, as_path
from muehle.support.errors import InputError
from muehle.support.progress import progress_bar
from muehle.support.result_files import result_file
from muehle.support.workers import Workers
from muehle.tables.advice import advising, require_some
from muehle.tables.both_kinds import Folders
from muehle.tables.compact.exported import EXPORT, ExportWriter, chunk_count
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.folder import PathLike
from muehle.tables.sector import Sector, endgames, first_sector, reachable
from muehle.tables.solved_variants import find_variant


@dataclass(frozen=True)
class ExportReport:
    variant: Variant
    tables: int
    size: int
    """The size of the file, in bytes."""
    complete: bool
    """Whether the file holds the whole game, from the empty board on."""

    def to_json(self) -> dict[str, Any]:
        return {"variant": self.variant.name, "tables": self.tables, "size": self.size, "complete": self.complete}


def export(
    variant: VariantLike,
    output: PathLike,
    db: PathLike | None = None,
    *,
    up_to: int | None = None,
    outcomes_only: bool = False,
    threads: int | None = None,
    progress: bool = False,
) -> ExportReport:
    """Write all compact tables of a variant, or its endgames of `up_to` stones a side, to the file `output`.

    Each table is checked first, and all tables that it leads to must be there. `outcomes_only` leaves out the quiet
    plies: such a file tells who wins, but cannot be sure to finish a win.
    """
    folders = Folders(variant := find_variant(variant, db), db, "compact")
    folder, path = cast(CompactFolder, folders.all[0]), Path(as_path("output", output))
    if outcomes_only and variant.rules.move_limit:
        raise InputError(
            "under a move limit the quiet plies decide who wins, so --outcomes-only cannot leave them out."
        )
    sectors = _chosen(folders, None if up_to is None else as_integer("up_to", up_to, 3))
    sizes = [folder.file(sector).stat().st_size for sector in sectors]
    with (
        result_file(path, EXPORT) as result,
        _seekable(result) as file,
        Workers(machine.as_threads(threads) or machine.usable_cores()) as workers,
        progress_bar(variant.name, 2 * sum(sizes), progress, bar_format="{l_bar}{bar}| {elapsed}", delay=1) as bar,
    ):

        def check(index: int, _: int) -> int:
            with folder.open_values(sectors[index]) as table:
                table.check()
                bar.update(sizes[index])
                return chunk_count(table, outcomes_only)

        writer = ExportWriter(file, variant, outcomes_only, sum(workers.map(check, len(sectors), 1)))
        for sector, size in zip(sectors, sizes, strict=True):
            with folder.open_values(sector) as table:
                writer.add(table)
            bar.update(size)
        writer.finish()
    return ExportReport(variant, len(sectors), writer.size, first_sector(variant) in sectors)


@contextmanager
def _seekable(result: BinaryIO) -> Iterator[BinaryIO]:
    """Give the file to write. The header comes last, so a stream gets the export from a temporary file."""
    if result.seekable():
        yield result
        return
    with tempfile.TemporaryFile() as file:
        yield file
        file.seek(0)
        shutil.copyfileobj(file, result)


def _chosen(folders: Folders, up_to: int | None) -> list[Sector]:
    """List the tables to export, and raise if one of them is missing or has lost its values."""
    if up_to is None:
        require_some(folders)
    sectors = reachable(folders.variant, folders.sectors()) if up_to is None else endgames(folders.variant, up_to)
    for sector in reversed(sectors):  # the advice on the last of the missing tables mends the most
        with advising(folders, sector):
            folders.all[0].open_values(sector).close()
    return sectors
