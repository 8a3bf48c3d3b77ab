"""What every stage of solving one unit works with: the folder, the threads, and a clock."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from muehle.retrograde.arena import Block
from muehle.retrograde.kernels.crossing import Crossing, far_rows
from muehle.retrograde.kernels.geometry import Geometry, geometry_of
from muehle.retrograde.kernels.ranking import Columns, columns_of, orbits_of
from muehle.tables.codes import Array
from muehle.tables.folder import Folder
from muehle.tables.layout import Layout
from muehle.tables.sector import Sector
from muehle.workers import Workers

T = TypeVar("T")

TASK_ENTRIES = 1 << 21
"""About a hundredth of a second's work."""


@dataclass
class Workshop:
    folder: Folder
    workers: Workers
    memory: Block
    report: Callable[[str, int], object] = lambda stage, entries: None
    """Told, from any thread, of entries that have passed a stage."""
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Wall time by stage."""

    @property
    def layout(self) -> Layout:
        return self.folder.layout

    @property
    def board(self) -> Geometry:
        return geometry_of(self.layout)

    def stones(self, sector: Sector) -> Array:
        """The other side's stones in each row."""
        return self.layout.rows(sector.other_on_board)

    def columns(self, sector: Sector) -> Columns:
        return columns_of(self.layout, sector.mover_on_board, sector.other_on_board)

    def crossing(self, far: Sector, starts: Array) -> Crossing:
        """The crossing from the mirror of `far` into a table of `far` whose rows begin at `starts`."""
        rows = far_rows(starts, self.board.everywhere ^ self.stones(far))
        return Crossing(self.columns(far.mirror), self.columns(far), orbits_of(self.layout, far.other_on_board), rows)

    def map(
        self, stage: str, task: Callable[[int, int], T], total: int, step: int, threads: int | None = None
    ) -> list[T]:
        started = time.perf_counter()
        results = self.workers.map(task, total, step, threads)
        self.seconds[stage] += time.perf_counter() - started
        return results

    def rows_per_task(self, sector: Sector, multiple: int = 1, entries: int = TASK_ENTRIES) -> int:
        return max(1, entries // self.layout.columns(sector) // multiple) * multiple
