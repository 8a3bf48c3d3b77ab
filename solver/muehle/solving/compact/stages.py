"""Solving one unit, from its inputs on disk to its tables on disk."""

import time

import numpy as np

from muehle.solving.compact import files
from muehle.solving.compact.algebra import EVERYTHING, NOTHING, Algebra, PositionSet
from muehle.solving.compact.handover import Handover
from muehle.solving.compact.kernels.geometry import ATTACKER, DEFENDER
from muehle.solving.compact.ply_loop import solve_sliding
from muehle.solving.compact.rules import SetRules, counts_of
from muehle.solving.compact.solution import Losses, Wins
from muehle.solving.planning.unit import Unit
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.sector import Sector, after_sliding, has_cycles
from muehle.tables.stats import TableStats
from muehle.tables.writing import PackedTable


class FinishedSets:
    """The sets of finished sectors, taken from the handover if it has them, and otherwise read from their tables."""

    def __init__(self, folder: CompactFolder, algebra: Algebra, handover: Handover) -> None:
        self._folder, self._algebra, self._handover = folder, algebra, handover

    def won(self, sector: Sector) -> PositionSet | None:
        return self._handed_on(ATTACKER, sector)

    def lost(self, sector: Sector) -> PositionSet:
        return self._handed_on(DEFENDER, sector) or self._stored(sector)

    def lost_in_time(self, sector: Sector) -> PositionSet:
        limit = self._folder.variant.rules.move_limit
        return EVERYTHING if sector.is_lost else self._stored(sector, limit - 1) if limit else self.lost(sector)

    def _handed_on(self, side: int, sector: Sector) -> PositionSet | None:
        if not (parcel := self._handover.get((sector, side))):
            return None
        storage = self._algebra.restored(parcel.piece, counts_of(side, sector))
        return PositionSet(storage, parcel.flipped) if storage else None

    def _stored(self, sector: Sector, below: int | None = None) -> PositionSet:
        self._algebra.job.wait_for_inputs()
        with self._folder.open_values(sector) as table:
            return files.unpack(self._algebra, table, below)


def solve_unit(folder: CompactFolder, algebra: Algebra, handover: Handover, unit: Unit) -> None:
    def hand_on(side: int, sector: Sector, members: PositionSet) -> None:
        if members.storage and handover.wants(sector):
            handover.put((sector, side), algebra.shrunk(members.storage), members.flipped)

    rules, packed, wins_by_plies = SetRules(algebra, FinishedSets(folder, algebra, handover)), {}, {}
    for sector in unit:
        if has_cycles(folder.variant, sector):
            winner, (losses, wins) = sector.mirror, solve_sliding(rules, sector)
        else:
            winner, losses, wins = sector, _losses_without_cycles(rules, sector), _wins_without_cycles(rules, sector)
        hand_on(ATTACKER, winner, wins.won)
        hand_on(DEFENDER, sector, losses.lost)
        wins_by_plies[winner] = wins.by_quiet_plies
        del wins  # its memory is needed
        if after_sliding(folder.variant, sector) and not losses.planes:
            losses.planes.append(algebra.copy(NOTHING, counts_of(DEFENDER, sector)))
        packed[sector] = files.pack(algebra, sector, losses)
        del losses
    tables = []
    for sector in unit:
        counts = counts_of(DEFENDER, sector)
        won, lost = (_trimmed(plies) for plies in (wins_by_plies[sector], packed[sector].by_quiet_plies))
        draws = algebra.size(~rules.decided_by_a_line(counts), counts) - sum(won) - sum(lost)
        stats = TableStats(sector, (), draws, packed[sector].digest, folder.entries(sector), won, lost)
        tables.append(PackedTable(stats, packed[sector].datasets))
    algebra.job.only_writing()
    algebra.job.wait_for_inputs()  # no table is stored before those that it rests on have passed the catalogue's check
    started = time.perf_counter()
    for table in tables:
        folder.write(table)
    handover.make_room()
    algebra.job.seconds["writing"] += time.perf_counter() - started


def _trimmed(by_quiet_plies: list[int]) -> tuple[int, ...]:
    return tuple(np.trim_zeros(by_quiet_plies, "b")) or (0,)


# Without cycles, at most one side slides, and the other's reply is never quiet. So no position has more than one quiet
# ply.


def _losses_without_cycles(rules: SetRules, sector: Sector) -> Losses:
    algebra, counts = rules.algebra, counts_of(DEFENDER, sector)
    safe = rules.with_good_move(DEFENDER, sector) | rules.drawn_without_a_move(sector) | rules.decided_by_a_line(counts)
    lost = ~safe if safe.storage else PositionSet(algebra.copy(~safe, counts))
    total = algebra.size(lost, counts)
    if not after_sliding(algebra.variant, sector):
        return Losses(lost, [], [total])
    delaying = algebra.copy(lost & rules.quiet_moves(DEFENDER, sector, EVERYTHING), counts)
    delayed = algebra.size(PositionSet(delaying), counts)
    return Losses(lost, [delaying], [total - delayed, delayed])


def _wins_without_cycles(rules: SetRules, sector: Sector) -> Wins:
    algebra, counts = rules.algebra, counts_of(ATTACKER, sector)
    left_out, won = rules.decided_by_a_line(counts), rules.exits(ATTACKER, sector)
    at_once = algebra.size(won - left_out, counts)
    if not (arrival := after_sliding(algebra.variant, sector)):
        return Wins(won, [at_once])
    won |= rules.quiet_moves(ATTACKER, sector, rules.good(ATTACKER, arrival))
    return Wins(won, [at_once, algebra.size(won - left_out, counts) - at_once])
