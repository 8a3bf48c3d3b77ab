"""`upgrade`: giving the tables of earlier releases their checksums, without solving them again."""

from muehle.game.variant_file import VariantLike
from muehle.support import machine
from muehle.support.errors import DamagedTableError
from muehle.support.messages import joined
from muehle.support.progress import progress_bar
from muehle.support.workers import Workers
from muehle.tables import costs
from muehle.tables.advice import require_some
from muehle.tables.both_kinds import Folders
from muehle.tables.folder import Folder, PathLike
from muehle.tables.lock import locked
from muehle.tables.sector import Sector, solving_order
from muehle.tables.solved_variants import find_variant
from muehle.tables.table import Table


def upgrade(
    variant: VariantLike, db: PathLike | None = None, *, threads: int | None = None, progress: bool = False
) -> int:
    """Add checksums to each of the variant's tables that lacks them, and return how many tables got them.

    Each table is held against its digest and the catalogue first. A damaged one stays as it is, and is named in a
    DamagedTableError once all others are done.
    """
    folders = Folders(find_variant(variant, db), db)
    require_some(folders)
    with Workers(machine.as_threads(threads) or machine.usable_cores()) as workers:
        runs = [_Upgrade(folder, workers) for folder in folders.all]
        upgraded = sum(run.add_checksums(progress) for run in runs)
    if errors := [run.damaged[sector] for run in runs for sector in sorted(run.damaged, key=solving_order)]:
        raise DamagedTableError(joined("\n", errors))
    return upgraded


class _Upgrade:
    """The upgrade of one folder."""

    def __init__(self, folder: Folder[Table], workers: Workers) -> None:
        self._folder, self._workers = folder, workers
        self.damaged: dict[Sector, DamagedTableError] = {}

    def add_checksums(self, progress: bool) -> int:
        """Add the checksums that the folder lacks, and return how many tables got them.

        A folder that needs none is not locked, and so may be read-only.
        """
        folder = self._folder
        if not (lacking := list(filter(self._lacks_checksums, folder.sectors()))):
            return 0
        size = costs.disk(folder, lacking)
        with locked(folder), progress_bar(folder.variant.name, size, progress, unit="B", unit_scale=True) as bar:

            def task(index: int, _: int) -> bool:
                is_done = self._add_to(lacking[index])
                bar.update(costs.disk(folder, [lacking[index]]))
                return is_done

            return sum(self._workers.map(task, len(lacking), 1))

    def _lacks_checksums(self, sector: Sector) -> bool:
        try:
            with self._folder.open(sector) as table:
                return not table.has_checksums
        except DamagedTableError as error:
            self.damaged[sector] = error
            return False

    def _add_to(self, sector: Sector) -> bool:
        try:
            with self._folder.open(sector) as table:
                table.copy_to(table.path.resolve(), table.variant)
        except DamagedTableError as error:
            self.damaged[sector] = error
        return sector not in self.damaged
