"""The solver of compact tables, as planning and running see it."""

from contextlib import ExitStack
from functools import lru_cache

from muehle.game.variant import Variant
from muehle.solving.compact.handover import Handover, most_waiting
from muehle.solving.compact.shape import half_bytes
from muehle.solving.planning.job import Job
from muehle.solving.planning.solver import Space
from muehle.solving.planning.unit import Unit, inputs_of
from muehle.support.beside import run_beside
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.rings import rings_of
from muehle.tables.sector import Sector, has_cycles, successors

_MOST_HANDED_ON = Space(memory=16 << 30, disk=8_000_000_000)
_SLOTS = 8
"""The most half sets that are held at once while the exits are found. Flights take more, but only in small tables."""
_SLOTS_FOR_A_HOUSE_RULE = 4
_SLOTS_OUTSIDE_THE_ARENA = 5
"""The measured memory, in slots, for the packed tables and shrunk sets of a unit being written and of the next one."""
_MOST_QUIET_PLIES = 255
"""The most quiet plies that memory is planned for where no catalogue tells."""


@lru_cache(maxsize=1 << 16)
def _inputs(variant: Variant, unit: Unit) -> tuple[Sector, ...]:
    """Return the unit's successors and theirs too: a finished sector's wins follow from the losses one move further."""
    near = inputs_of(variant, unit)
    return tuple(sorted({*near, *(far for sector in near for far in successors(variant, sector))}))


class CompactSolver:
    spare_memory = 0
    hands_on = True

    def __init__(self, folder: CompactFolder) -> None:
        rings_of(folder.variant)  # a board of the wrong shape is refused at once
        self.folder, self._handover = folder, Handover(folder, [], 0, 0)
        self._closing = ExitStack()

    def __reduce__(self) -> tuple[type["CompactSolver"], tuple[CompactFolder]]:
        """Pickle without the handover: another process solves a single unit, and reads all inputs from the tables."""
        return CompactSolver, (self.folder,)

    def extra_space(self, units: list[Unit], spare: Space) -> Space:
        waiting = most_waiting(self.folder.variant, units)
        memory = min(spare.memory, _MOST_HANDED_ON.memory, waiting)
        return Space(memory, min(spare.disk // 2, _MOST_HANDED_ON.disk, waiting - memory))

    def prepare(self, units: list[Unit], extra: Space) -> None:
        from muehle.native.jit import on_compiling

        self._handover = Handover(self.folder, units, *extra)
        self._closing.callback(self._handover.close)
        warm_up = run_beside("muehle.solving.compact.warm_up", waits=False)
        self._closing.enter_context(on_compiling(lambda: self._closing.enter_context(warm_up)))

    def finished(self, unit: Unit) -> None:
        self._handover.release(unit)

    def close(self) -> None:
        self._closing.close()

    def inputs(self, unit: Unit) -> tuple[Sector, ...]:
        return _inputs(self.folder.variant, unit)

    def order(self, unit: Unit) -> tuple[int, ...]:
        totals = unit[0].mover_on_board + unit[0].mover_in_hand, unit[0].other_on_board + unit[0].other_in_hand
        return max(totals), min(totals)

    def _slot_bytes(self, unit: Unit) -> int:
        """Return the size of a slot, which must hold half a set of any of the unit's sectors or inputs."""
        variant = self.folder.variant
        # A file's bytes are held in a slot too, and need a word of zeros behind them.
        return max(half_bytes(variant, sector[:2]) for sector in (*unit, *self.inputs(unit))) + 64

    def block_size(self, unit: Unit, inputs_exist: bool = False) -> int:
        rules, slots = self.folder.variant.rules, _SLOTS
        if has_cycles(self.folder.variant, unit[0]):
            listings = [self.folder.catalogue.get(sector) for sector in unit]
            planes = max(
                listing.deepest if listing else rules.move_limit or _MOST_QUIET_PLIES for listing in listings
            ).bit_length()
            # The six slots hold both halves of both sets, the closed positions, and a ply that waits to be added.
            slots = max(slots, 6 + planes)
        slots += _SLOTS_FOR_A_HOUSE_RULE * (rules.double_mill == "two" or rules.blocked != "loss")
        return slots * (self._slot_bytes(unit) + 2048)

    def scratch_size(self, unit: Unit, threads: int) -> int:
        slot = self._slot_bytes(unit)
        return _SLOTS_OUTSIDE_THE_ARENA * slot + min(threads * (16 << 20), 4 * slot)

    def solve_unit(self, job: Job, unit: Unit) -> None:
        from muehle.solving.compact.algebra import Algebra
        from muehle.solving.compact.stages import solve_unit

        solve_unit(self.folder, Algebra(self.folder.variant, job, self._slot_bytes(unit)), self._handover, unit)
