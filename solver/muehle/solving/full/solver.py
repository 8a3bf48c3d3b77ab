"""The solver of full tables, as planning and running see it."""

from dataclasses import dataclass

from muehle.solving.full import memory
from muehle.solving.planning.job import Job
from muehle.solving.planning.solver import Space
from muehle.solving.planning.unit import Unit, inputs_of
from muehle.tables.full.codes import width_for
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector


@dataclass
class FullSolver:
    folder: FullFolder
    spare_memory = 3 << 30
    hands_on = False

    def inputs(self, unit: Unit) -> tuple[Sector, ...]:
        return inputs_of(self.folder.variant, unit)

    def order(self, unit: Unit) -> tuple[int, ...]:
        return ()

    def block_size(self, unit: Unit, inputs_exist: bool = False) -> int:
        width = memory.expected_width(self.folder.layout, unit)
        for sector in self.inputs(unit) if inputs_exist else ():
            if sector not in self.folder.catalogue:
                with self.folder.open(sector) as table:
                    width = max(width, width_for(1 + table.stats.deepest))
        return memory.block_size(self.folder.layout, unit, width)

    def scratch_size(self, unit: Unit, threads: int) -> int:
        return memory.scratch_size(self.folder.layout, unit, threads)

    def extra_space(self, units: list[Unit], spare: Space) -> Space:
        return Space(0, 0)

    def prepare(self, units: list[Unit], extra: Space) -> None:
        """The solver of full tables needs no preparation."""

    def finished(self, unit: Unit) -> None:
        """Do nothing: a unit of full tables hands nothing on but its tables."""

    def close(self) -> None:
        """Do nothing: the solver of full tables keeps nothing between units."""

    def solve_unit(self, job: Job, unit: Unit) -> None:
        from muehle.solving.full.context import DepthContext
        from muehle.solving.full.stages import solve_unit

        solve_unit(DepthContext(self.folder, job), unit)
