"""The solver of full tables, as planning and running see it."""

from dataclasses import dataclass

from muehle.retrograde.depths import costs
from muehle.retrograde.planning.job import Job
from muehle.retrograde.planning.solver import Space
from muehle.retrograde.planning.unit import Unit, inputs_of
from muehle.tables.full.codes import width_for
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector


@dataclass
class DepthSolver:
    folder: FullFolder
    spare_memory: int = 3 << 30

    def inputs(self, unit: Unit) -> tuple[Sector, ...]:
        return inputs_of(self.folder.variant, unit)

    def order(self, unit: Unit) -> tuple[int, ...]:
        return ()

    def work(self, unit: Unit) -> float:
        return costs.work(self.folder.layout, unit)

    def block_size(self, unit: Unit, inputs_exist: bool = False) -> int:
        width = costs.expected_width(self.folder.layout, unit)
        for sector in self.inputs(unit) if inputs_exist else ():
            if sector not in self.folder.catalogue:
                with self.folder.open(sector) as table:
                    width = max(width, width_for(1 + table.stats.deepest))
        return costs.block_size(self.folder.layout, unit, width)

    def scratch_size(self, unit: Unit, threads: int) -> int:
        return costs.scratch_size(self.folder.layout, unit, threads)

    def prepare(self, units: list[Unit], spare: Space) -> Space:
        return Space(0, 0)

    def finished(self, unit: Unit) -> None:
        """Its units hand nothing on but their tables."""

    def close(self) -> None:
        """It keeps nothing."""

    def solve_unit(self, job: Job, unit: Unit) -> None:
        from muehle.retrograde.depths.context import DepthContext
        from muehle.retrograde.depths.stages import solve_unit

        solve_unit(DepthContext(self.folder, job), unit)
