"""The context in which every stage solves a unit: the folder, the job, and the look-up tables of each sector."""

from muehle.solving.full.indexing.crossing import Crossing, far_rows
from muehle.solving.full.indexing.geometry import Geometry, geometry_of
from muehle.solving.full.indexing.ranking import Columns, columns_of, orbits_of
from muehle.solving.planning.job import Job
from muehle.support.arrays import Array
from muehle.tables.costs import STAGE_WORK
from muehle.tables.full.folder import FullFolder
from muehle.tables.full.layout import Layout
from muehle.tables.sector import Sector

TASK_ENTRIES = 1 << 21
"""The number of entries that a thread takes at a time, which is about a hundredth of a second's work."""


class DepthContext:
    def __init__(self, folder: FullFolder, job: Job) -> None:
        self.folder, self._job = folder, job
        self.workers, self.memory, self.seconds, self.map = job.workers, job.memory, job.seconds, job.map

    def report(self, stage: str, entries: int) -> None:
        """Note, from any thread, that entries have passed a stage."""
        self._job.report(entries * STAGE_WORK[stage])

    @property
    def layout(self) -> Layout:
        return self.folder.layout

    @property
    def board(self) -> Geometry:
        return geometry_of(self.layout)

    def stones(self, sector: Sector) -> Array:
        """Return the other side's stones in each row of the sector's table."""
        return self.layout.rows(sector.other_on_board)

    def columns(self, sector: Sector) -> Columns:
        return columns_of(self.layout, sector.mover_on_board, sector.other_on_board)

    def crossing(self, far: Sector, starts: Array) -> Crossing:
        """Return the crossing from the mirror of `far` into an array that is indexed like the table of `far`.

        `starts` says where each row begins in that array, whose layout is the caller's: strips, or a frontier's bits.
        """
        rows = far_rows(starts, self.board.everywhere ^ self.stones(far))
        return Crossing(self.columns(far.mirror), self.columns(far), orbits_of(self.layout, far.other_on_board), rows)

    def rows_per_task(self, sector: Sector, multiple: int = 1, entries: int = TASK_ENTRIES) -> int:
        """Return how many rows hold about `entries` entries, as a multiple of `multiple`, such as a panel's 32 rows."""
        return max(1, entries // self.layout.columns(sector) // multiple) * multiple
