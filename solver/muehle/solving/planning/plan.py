"""The plan of a solve: which tables to solve, copy and discard, given its goal and what the folder already holds."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from muehle.game.variant import Variant
from muehle.solving.planning.solver import Solver
from muehle.solving.planning.unit import Unit, inputs_of, unit_of
from muehle.support.errors import DamagedTableError, IncompatibleTableError, ResourceError
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector, solving_order, successors
from muehle.tables.sharing import relatives, same_table
from muehle.tables.table import Table

DISCARD_ABOVE = 16_000_000
"""The number of entries above which `--discard` drops a table's values."""


@dataclass(frozen=True)
class Goal:
    sectors: list[Sector]
    """The sectors whose tables are wanted. The list includes every sector that a move from one of them leads to."""
    discard: bool = False
    keep: frozenset[Sector] = frozenset()
    """The sectors whose values are never discarded."""


@dataclass
class Plan:
    solver: Solver
    goal: Goal
    present: dict[Sector, bool]
    """The sound tables in the folder, and whether each has its values."""
    units: list[Unit] = field(default_factory=list)
    """The units to solve, in an order that puts each after its inputs."""
    borrowed: dict[Sector, tuple[Folder[Table], bool]] = field(default_factory=dict)
    """The tables to copy from other variants, each with the folder that has it and whether its values are needed."""
    expendable: list[Sector] = field(default_factory=list)
    """The tables of earlier runs whose values are discarded, because the disk needs the room."""

    @property
    def folder(self) -> Folder[Table]:
        return self.solver.folder

    @property
    def solved(self) -> list[Sector]:
        return [sector for unit in self.units for sector in unit]

    @property
    def is_empty(self) -> bool:
        return not (self.units or self.borrowed)

    def may_discard(self, sector: Sector) -> bool:
        goal = self.goal
        return goal.discard and sector not in goal.keep and self.folder.entries(sector) > DISCARD_ABOVE

    def is_disposable(self, sector: Sector) -> bool:
        """Tell whether a table loses its values once no unit needs them.

        One that was there before mostly keeps them.
        """
        return sector in self.expendable if self.present.get(sector) else self.may_discard(sector)

    def readers(self) -> Counter[Sector]:
        """Count, for each table, the units of the plan that read it."""
        return Counter(sector for unit in self.units for sector in self.solver.inputs(unit))

    def spare(self) -> list[Sector]:
        """List the tables whose values can be discarded at once, because no unit of the plan reads them."""
        readers = self.readers()
        return [sector for sector in self.expendable if not readers[sector]]


def survey(folder: Folder[Table], goal: Goal, repair: bool) -> dict[Sector, bool]:
    """Find the goal's tables that the folder holds, and whether each has its values.

    With `repair`, each is read in full, and a damaged one is left out. So are the tables that an earlier release may
    have built on wrong values, unless the catalogue vouches for them.
    """
    present, misleading = {}, set()
    for sector in sorted(set(folder.sectors()) & set(goal.sectors), key=solving_order):
        try:
            with folder.open(sector) as table:
                if repair:
                    table.check()
                present[sector] = table.has_values
        except DamagedTableError as error:
            if not repair or isinstance(error, IncompatibleTableError):
                raise
            if not folder.catalogue and _reads_without_an_error(folder, sector):
                misleading.add(sector)
    while misleading and (resting := _resting_on(folder.variant, misleading, goal.sectors)):
        misleading |= resting
    return {sector: has_values for sector, has_values in present.items() if sector not in misleading}


def _resting_on(variant: Variant, tables: set[Sector], among: list[Sector]) -> set[Sector]:
    """Find the further sectors from which one move leads into these `tables`."""
    return {sector for sector in among if tables.intersection(successors(variant, sector))} - tables


def _reads_without_an_error(folder: Folder[Table], sector: Sector) -> bool:
    with suppress(DamagedTableError), folder.open(sector) as table:
        return table.has_values and table.inflates()
    return False


def make_plan(solver: Solver, goal: Goal, present: dict[Sector, bool], borrow: bool = True) -> Plan:
    plan, folder, variant, units = Plan(solver, goal, present), solver.folder, solver.folder.variant, set()
    lending = [(other, set(other.sectors())) for other in relatives(folder) if borrow]
    # Each sector is paired with whether its values are needed.
    wanted = [(sector, not plan.is_disposable(sector)) for sector in goal.sectors]
    handled: dict[Sector, bool] = {}
    while wanted:
        sector, values = wanted.pop()
        if any(sector in have and (have[sector] or not values) for have in (present, handled)):
            continue
        handled[sector] = values
        lenders = (other for other, sectors in lending if sector in sectors)
        if lender := next((other for other in lenders if _can_lend(other, variant, sector, values)), None):
            plan.borrowed[sector] = lender, values
        else:
            units.add(unit := unit_of(variant, sector))
            wanted += [(needed, True) for needed in solver.inputs(unit)]
    plan.units = sorted(units, key=lambda unit: (solver.order(unit), _unit_order(variant, unit)))
    for sector in plan.solved:
        plan.borrowed.pop(sector, None)
    return plan


def _unit_order(variant: Variant, unit: Unit) -> tuple[int, ...]:
    # In a handicap a sector can slide into its mirror, which cannot slide back: the mirror goes first.
    return unit[0].in_hand, unit[0].on_board, unit[0].mirror in inputs_of(variant, unit), *solving_order(unit[0])


def _can_lend(lender: Folder[Table], variant: Variant, sector: Sector, values: bool) -> bool:
    if not same_table(lender.variant, variant, sector):
        return False
    try:
        with lender.open(sector) as table:
            return table.has_values or not values
    except (DamagedTableError, ResourceError):
        return False
