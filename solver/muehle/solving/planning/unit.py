"""Units: the sectors that have to be solved together, because quiet slides lead from each to the other."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from muehle.game.variant import Variant
from muehle.tables.sector import Sector, has_cycles, successors

Unit = tuple[Sector, ...]


def unit_of(variant: Variant, sector: Sector) -> Unit:
    return tuple(sorted({sector, sector.mirror})) if has_cycles(variant, sector) else (sector,)


@lru_cache(maxsize=1 << 18)
def inputs_of(variant: Variant, unit: Unit) -> tuple[Sector, ...]:
    """Return the finished tables that the unit's exits lead to."""
    return tuple(sorted({to for sector in unit for to in successors(variant, sector)} - set(unit)))


def most_at_once(stays: Iterable[tuple[int, int, int]]) -> int:
    """Return the most bytes that are held at one time. A stay is a first unit, the unit after its last, and a size."""
    changes = Counter[int]()
    for start, stop, size in stays:
        changes[start] += size
        changes[stop] -= size
    return max(accumulate((changes[number] for number in sorted(changes)), initial=0))
