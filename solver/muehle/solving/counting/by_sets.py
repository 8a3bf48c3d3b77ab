"""Reaching positions as whole sets, with the compact solver's algebra."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from muehle.native.arena import Block
from muehle.solving.compact.algebra import EVERYTHING, NOTHING, Algebra, PositionSet, Storage
from muehle.solving.compact.forward import ForwardRules
from muehle.solving.compact.handover import Handover
from muehle.solving.compact.kernels.geometry import ATTACKER, DEFENDER
from muehle.solving.compact.ply_loop import GrowingSet
from muehle.solving.compact.rules import SetRules, counts_of
from muehle.solving.compact.shape import half_bytes
from muehle.solving.compact.stages import FinishedSets
from muehle.solving.counting.symmetric import up_to_symmetry
from muehle.solving.counting.units import WHITE, Reached, Turn, most_waiting, turns_of, units_in_order
from muehle.solving.planning.job import Job
from muehle.support.arrays import Array
from muehle.support.workers import Workers
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.sector import Sector, after_sliding, first_sector

_SLOTS = 14
"""The half sets that are set aside for the work on one unit."""
_USUAL_SHRINKING = 0.3
"""The share of its size that a waiting set is estimated to keep. That is safe for the large built-in games."""


class Sets:
    """The reachable positions of a game, as sets in which White is the side `white`: the defender or the attacker.

    With `values`, the folder's tables give the defender's losses and the attacker's wins among them, since that is how
    they are stored. So the other half of the values takes a second pass, with the sides exchanged.
    """

    def __init__(self, folder: CompactFolder, workers: Workers, white: int, values: bool) -> None:
        self._variant, self._white = folder.variant, white
        self._slot_bytes = max(map(self.size_of, units_in_order(self._variant))) + 64
        # The block is empty, so each slot is allocated when it is first needed.
        self._algebra = Algebra(self._variant, Job(workers, Block(np.empty(0, np.uint8))), self._slot_bytes)
        self._tables = FinishedSets(folder, self._algebra, Handover(folder, [], 0, 0))
        self._rules, self._has_values = ForwardRules(self._algebra, self._tables), values
        self._waiting: dict[Turn, list[tuple[list[Array], bool]]] = defaultdict(list)
        """The sets that have been handed to each later turn: their shrunk pieces, and whether they are flipped."""
        self.wins, self.losses = Counter[Turn](), Counter[Turn]()

    def size_of(self, sector: Sector) -> int:
        return half_bytes(self._variant, sector[:2])

    def memory(self) -> int:
        return int(_USUAL_SHRINKING * most_waiting(self._variant, self.size_of)) + _SLOTS * self._slot_bytes

    def count(self, unit: Sector) -> Iterator[tuple[Turn, Reached]]:
        """Complete a unit, count its positions, and hand on those that they lead to."""
        algebra, counts = self._algebra, counts_of(self._white, unit)
        arrived, decided = {turn: self._arrived(turn) for turn in turns_of(unit)}, self._rules.decided_by_a_line(counts)
        ended = {turn: members & decided for turn, members in arrived.items()}
        going_on = self._with_quiet_moves({turn: arrived.pop(turn) - decided for turn in turns_of(unit)})
        for turn, members in going_on.items():
            if members == NOTHING or turn.sector.is_lost:
                continue
            for sector, after in self._rules.after_exits(self._side(turn), turn.sector, members):
                if (later := Turn(1 - turn.colour, sector)) in ended:
                    ended[later] |= after
                elif after.storage and algebra.size(after, after.storage.counts):
                    self._waiting[later].append((algebra.shrunk(after.storage), after.flipped))
                del after  # its memory is needed
        for turn, members in going_on.items():
            everything = members | ended[turn]
            if size := algebra.size(everything, counts):
                yield turn, Reached(size, up_to_symmetry(algebra, everything, counts, size))
                if self._has_values:
                    self._add_values(turn, members, size)

    def _side(self, turn: Turn) -> int:
        return self._white if turn.colour == WHITE else 1 - self._white

    def _arrived(self, turn: Turn) -> PositionSet:
        """Return the positions of a turn that a placement or a capture leads to, or the empty board."""
        counts, found = counts_of(self._side(turn), turn.sector), NOTHING
        if turn == (WHITE, first_sector(self._variant)):
            return PositionSet(self._algebra.copy(EVERYTHING, counts))
        for pieces, flipped in self._waiting.pop(turn, ()):
            found |= PositionSet(self._algebra.restored(pieces.__getitem__, counts), flipped)
        return found

    def _with_quiet_moves(self, reached: dict[Turn, PositionSet]) -> dict[Turn, PositionSet]:
        """Add to the sets of a unit's two turns all that quiet moves lead to."""
        movers = [turn for turn in reached if not turn.sector.is_lost and after_sliding(self._variant, turn.sector)]
        movers.sort(key=lambda turn: reached[turn] == NOTHING)  # a side that has positions goes first
        if not movers or reached[movers[0]] == NOTHING:
            return reached
        growing = []
        for turn in movers:
            storage = self._unflipped(turn.other, reached[turn.other])
            growing.append(GrowingSet(self._rules, self._side(turn), turn.sector, storage))
            reached[turn.other] = growing[-1].grown
        for turn, each in zip(movers, growing, strict=True):
            each.prepare(reached[turn], None, at_once=True)()
        while len(growing) == 2 and growing[1].frontier_size:
            growing.reverse()
            growing[1].prepare(growing[0].grown, growing[0].frontier, at_once=True)()
        return reached

    def _unflipped(self, turn: Turn, members: PositionSet) -> Storage:
        """Return storage that holds the set unflipped, so that it can grow in place."""
        if members.storage and not members.flipped:
            return members.storage
        return self._algebra.copy(members, counts_of(self._side(turn), turn.sector))

    def _add_values(self, turn: Turn, going_on: PositionSet, size: int) -> None:
        """Count the losses of a turn if the defender is to move, and else its wins."""
        side, sector = self._side(turn), turn.sector
        if side == DEFENDER:
            not_lost = NOTHING if sector.is_lost else going_on - self._tables.lost(sector)
            self.losses[turn] = size - self._algebra.size(not_lost, counts_of(side, sector))
        elif not sector.is_lost:
            won = going_on & SetRules(self._algebra, self._tables).with_good_move(ATTACKER, sector)
            self.wins[turn] = self._algebra.size(won, counts_of(side, sector))
