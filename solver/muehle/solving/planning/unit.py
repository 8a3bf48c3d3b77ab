"""Units: the sectors that have to be solved together, because quiet slides lead from each to the other."""

from functools import lru_cache

from muehle.game.variant import Variant
from muehle.tables.sector import Sector, has_cycles, successors

Unit = tuple[Sector, ...]


def unit_of(variant: Variant, sector: Sector) -> Unit:
    return tuple(sorted({sector, sector.mirror})) if has_cycles(variant, sector) else (sector,)


@lru_cache(maxsize=1 << 18)
def inputs_of(variant: Variant, unit: Unit) -> tuple[Sector, ...]:
    """Return the finished tables that the unit's exits lead to."""
    return tuple(sorted({to for sector in unit for to in successors(variant, sector)} - set(unit)))
