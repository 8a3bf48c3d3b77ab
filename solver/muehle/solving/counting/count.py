"""How many positions a game can reach."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from typing import Any

from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike
from muehle.solving.compact.kernels.geometry import ATTACKER, DEFENDER
from muehle.solving.counting.by_search import Search
from muehle.solving.counting.by_sets import Sets
from muehle.solving.counting.units import Reached, Turn, units_in_order
from muehle.support import machine
from muehle.support.errors import ResourceError
from muehle.support.formatting import memory_size
from muehle.support.messages import Message, joined
from muehle.support.progress import progress_bar
from muehle.support.workers import Workers
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.rings import has_rings
from muehle.tables.entries import arrangements
from muehle.tables.folder import PathLike
from muehle.tables.sector import PHASES, phase_of, whole_game
from muehle.tables.solved_variants import find_variant

_BAR = "{l_bar}{bar}| {elapsed}"


@dataclass(frozen=True)
class Tally:
    """The counts of some reachable positions. The outcomes are for the side to move, and need compact tables."""

    reachable: int
    up_to_symmetry: int
    arrangements: int
    """The number of all ways to arrange the same numbers of stones, reachable or not."""
    wins: int | None
    draws: int | None
    losses: int | None


@dataclass(frozen=True)
class TableTally(Tally):
    """The counts for one side to move, "W" or "B", and these numbers of stones."""

    turn: str
    white_on_board: int
    black_on_board: int
    white_in_hand: int
    black_in_hand: int


@dataclass(frozen=True)
class PositionCount(Tally):
    """The counts of a whole game, with those of each phase and each table."""

    variant: Variant
    phases: dict[str, Tally]
    tables: list[TableTally]

    def to_json(self) -> dict[str, Any]:
        phases = {phase: asdict(tally) for phase, tally in self.phases.items()}
        tables = list(map(asdict, self.tables))
        return {"variant": self.variant.name, **_sums([self]), "phases": phases, "tables": tables}


def count_positions(
    variant: VariantLike, db: PathLike | None = None, *, threads: int | None = None, progress: bool = False
) -> PositionCount:
    """Count the positions that play can reach from the empty board. Finished games count, and a move limit is ignored.

    That needs no tables. If `db` has all compact ones, the wins, draws and losses among the positions are counted too.
    """
    variant, threads = find_variant(variant, db), machine.as_threads(threads) or machine.usable_cores()
    wins, losses = Counter[Turn](), Counter[Turn]()
    if not has_rings(variant):
        reached = _reached(variant, Search(variant, threads), progress)
    else:
        folder = CompactFolder(variant, db)
        has_values = folder.whole_sectors().issuperset(whole_game(variant))
        with Workers(threads) as workers:
            for white in (DEFENDER, ATTACKER) if has_values else (DEFENDER,):
                sets = Sets(folder, workers, white, has_values)
                reached = _reached(variant, sets, progress, f" ({white + 1}/2)" if has_values else "")
                wins.update(sets.wins)
                losses.update(sets.losses)
                del sets  # its memory is needed
    tables = {turn: _table(variant, turn, each, wins[turn], losses.get(turn)) for turn, each in reached.items()}
    groups = {phase: [tables[turn] for turn in tables if phase_of(variant, turn.sector) == phase] for phase in PHASES}
    phases = {phase: Tally(**_sums(group)) for phase, group in groups.items() if group}
    return PositionCount(**_sums(tables.values()), variant=variant, phases=phases, tables=list(tables.values()))


def _reached(variant: Variant, method: Sets | Search, progress: bool, suffix: str = "") -> dict[Turn, Reached]:
    if (needed := method.memory()) > (usable := machine.total_memory()):
        sizes = {"needed": memory_size(needed), "usable": memory_size(usable)}
        reasons = [Message("this needs {needed} of memory, and {usable} may be used.", **sizes)]
        if isinstance(method, Search):
            reasons.append(Message("Compact tables cannot hold this board, so each position would have to be listed."))
        raise ResourceError(joined(" ", reasons))
    units, found = units_in_order(variant), dict[Turn, Reached]()
    total = sum(map(method.size_of, units))
    with progress_bar(variant.name + suffix, total, progress, bar_format=_BAR, delay=1) as bar:
        for unit in units:
            found.update(method.count(unit))
            bar.update(method.size_of(unit))
    return found


def _table(variant: Variant, turn: Turn, reached: Reached, wins: int, losses: int | None) -> TableTally:
    outcomes: tuple[int | None, int | None, int | None] = None, None, None
    if losses is not None:
        outcomes = wins, reached.positions - wins - losses, losses
    return TableTally(*reached, arrangements(variant, turn.sector), *outcomes, "WB"[turn.colour], *turn.unit)


def _sums(tallies: Collection[Tally]) -> dict[str, Any]:
    """Add up each field of a `Tally`, by name."""
    columns = {field.name: [getattr(tally, field.name) for tally in tallies] for field in fields(Tally)}
    return {name: None if None in column else sum(column) for name, column in columns.items()}
