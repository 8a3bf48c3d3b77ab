"""The interface through which planning and running use a solver."""

from typing import NamedTuple, Protocol

from muehle.solving.planning.job import Job
from muehle.solving.planning.unit import Unit
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.table import Table


class Space(NamedTuple):
    """An amount of memory and an amount of disk, in bytes."""

    memory: int
    disk: int


class Solver(Protocol):
    """A solver fills one folder. It can be sent to another process, and loads Numba only to solve."""

    @property
    def folder(self) -> Folder[Table]: ...

    @property
    def spare_memory(self) -> int:
        """The most bytes beyond the largest unit's block that are worth taking, so that other units run beside it."""

    @property
    def hands_on(self) -> bool:
        """Whether results reach later units in memory, so that those can start while the tables are being written."""

    def inputs(self, unit: Unit) -> tuple[Sector, ...]:
        """Return the finished tables that solving the unit may read."""

    def order(self, unit: Unit) -> tuple[int, ...]:
        """Return the first key by which units are sorted. A unit's key must not be less than that of any input."""

    def block_size(self, unit: Unit, inputs_exist: bool = False) -> int:
        """Return the bytes of the unit's large arrays. Once its inputs exist, they may show that it needs more."""

    def scratch_size(self, unit: Unit, threads: int) -> int:
        """Return the bytes that the unit needs outside its block of large arrays, when it runs on so many threads."""

    def extra_space(self, units: list[Unit], spare: Space) -> Space:
        """Return how much of the `spare` space the solver would use to solve these units faster."""

    def prepare(self, units: list[Unit], extra: Space) -> None:
        """Tell the solver all units that are to come, in order, and the `extra` space that it may use meanwhile."""

    def finished(self, unit: Unit) -> None:
        """Tell the solver that a unit's tables are stored."""

    def close(self) -> None:
        """Free everything that the solver has kept for later units."""

    def solve_unit(self, job: Job, unit: Unit) -> None:
        """Solve and store the unit's tables. Solving a unit twice, even at the same time, does no harm."""
