"""What planning and running need to know of a solver."""

from typing import NamedTuple, Protocol

from muehle.solving.planning.job import Job
from muehle.solving.planning.unit import Unit
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.table import Table


class Space(NamedTuple):
    """In bytes."""

    memory: int
    disk: int


class Solver(Protocol):
    """It fills one folder. It can be sent to another process, and loads Numba only in `solve_unit`."""

    @property
    def folder(self) -> Folder[Table]: ...

    @property
    def spare_memory(self) -> int:
        """The most bytes beyond the largest unit's that are worth taking, for other units to run beside it."""

    def inputs(self, unit: Unit) -> tuple[Sector, ...]:
        """The finished tables that solving the unit may read."""

    def order(self, unit: Unit) -> tuple[int, ...]:
        """A key by which to sort the units first. It must not be less than that of any input."""

    def block_size(self, unit: Unit, inputs_exist: bool = False) -> int:
        """The bytes of the unit's large arrays. Once its inputs exist, they may show that it needs more."""

    def scratch_size(self, unit: Unit, threads: int) -> int:
        """The bytes that the unit needs beside those."""

    def extra_space(self, units: list[Unit], spare: Space) -> Space:
        """Say how much of what is `spare` it would use to solve these units faster."""

    def prepare(self, units: list[Unit], extra: Space) -> None:
        """Hear of all units that are to come, in order, and of the `extra` space that it may use meanwhile."""

    def finished(self, unit: Unit) -> None:
        """Hear that a unit's tables are stored."""

    def close(self) -> None:
        """Give up all that it has kept for later units."""

    def solve_unit(self, job: Job, unit: Unit) -> None:
        """Solve and store the unit's tables. Running it twice, even at the same time, does no harm."""
