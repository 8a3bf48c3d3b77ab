"""The game's rules, as operations on sets of positions.

The solver asks one question at a time: does the *attacker* win, or can the *defender* hold out? So there are two sets
for each sector: `won`, where the attacker is the mover, and `lost`, where the defender is. A move is *good* for the
attacker if it leads to a lost position, and for the defender if it leads to one that is not won. Then

    won  =      the attacker has a good move
    lost = not  the defender has a good move

Every function here takes a side and a sector, and gives positions of that sector.
"""

from collections.abc import Callable

from muehle.retrograde.sets.algebra import EVERYTHING, NOTHING, Algebra, PositionSet
from muehle.retrograde.sets.kernels.geometry import ATTACKER, DEFENDER, LIFT, PLACE, SLIDE
from muehle.retrograde.sets.shape import Counts
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture


def counts_of(mover: int, sector: Sector) -> Counts:
    """The defender's and the attacker's stones on the board."""
    return (sector[0], sector[1]) if mover == DEFENDER else (sector[1], sector[0])


class SetRules:
    """`finished` gives a side's set for a finished sector: `lost` always, and `won` if it is still at hand."""

    def __init__(self, algebra: Algebra, finished: Callable[[int, Sector], PositionSet | None]) -> None:
        self.algebra, self._finished = algebra, finished
        self._variant, self._rules = algebra.variant, algebra.variant.rules

    def good(self, side: int, arrival: Sector) -> PositionSet:
        """The positions of a finished sector that `side` is glad to move to."""
        if arrival.is_lost:
            return EVERYTHING
        found = self._finished(1 - side, arrival) or self.with_good_move(ATTACKER, arrival)
        return found if side == ATTACKER else ~found

    def with_good_move(self, side: int, sector: Sector) -> PositionSet:
        """For a sector whose moves all lead to finished ones."""
        slides = after_sliding(self._variant, sector)
        return self.exits(side, sector) | (
            self.quiet_moves(side, sector, self.good(side, slides)) if slides else NOTHING
        )

    def exits(self, side: int, sector: Sector) -> PositionSet:
        """The positions with a good move that places or captures."""
        found = NOTHING
        if arrival := after_placing(self._variant, sector):
            mill, plain = self._captures(side, arrival), self.good(side, arrival)
            mill |= self.nothing_to_take(side, arrival) & plain
            found = self.algebra.preimage(PLACE, side, counts_of(side, sector), plain, mill)
            del plain, mill  # their memory is needed
        if arrival := after_sliding(self._variant, sector):
            found |= self._slides(side, sector, NOTHING, self._captures(side, arrival))
        return found

    def quiet_moves(self, side: int, sector: Sector, target: PositionSet) -> PositionSet:
        """The positions with a slide or flight into `target` that takes nothing."""
        return self._slides(side, sector, target, self.nothing_to_take(side, sector.mirror) & target)

    def flies(self, sector: Sector) -> bool:
        return self._rules.flies(sector.mover_on_board, sector.mover_in_hand)

    def _slides(self, side: int, sector: Sector, plain: PositionSet, mill: PositionSet) -> PositionSet:
        if self.flies(sector):
            return self.algebra.flights(side, counts_of(side, sector), plain, mill)
        return self.algebra.preimage(SLIDE, side, counts_of(side, sector), plain, mill)

    def _captures(self, side: int, arrival: Sector) -> PositionSet:
        """The positions in which `side`, having just closed a mill, has a good capture."""
        if self._rules.mill == "wins":
            return EVERYTHING
        if not (captured := with_capture(self._variant, arrival)):
            return NOTHING
        victim, target, mode = 1 - side, self.good(side, captured), self._rules.capture_from_mills
        found = self.algebra.preimage(
            LIFT, victim, counts_of(victim, arrival), target, target if mode == "always" else NOTHING
        )
        if mode == "when-all" and found.storage:
            self.algebra.add_all_in_mills(found.storage, victim, target)
        return found

    def nothing_to_take(self, side: int, arrival: Sector) -> PositionSet:
        """The positions in which a mill that `side` has just closed is a move like any other."""
        if self._rules.mill == "wins":
            return NOTHING
        if arrival.mover_on_board == 0:
            return EVERYTHING
        if self._rules.capture_from_mills != "never":
            return NOTHING
        all_in_mills = self.algebra.copy(NOTHING, counts_of(1 - side, arrival))
        self.algebra.add_all_in_mills(all_in_mills, 1 - side, EVERYTHING)
        return PositionSet(all_in_mills)

    def decided_by_a_line(self, counts: Counts) -> PositionSet:
        """Where a line wins, the positions that hold one. They are solved like any other, and then left out."""
        if self._rules.mill != "wins":
            return NOTHING
        defenders, attackers = (
            self.algebra.preimage(LIFT, side, counts, NOTHING, EVERYTHING) for side in (DEFENDER, ATTACKER)
        )
        return defenders | attackers

    def drawn_without_a_move(self, sector: Sector) -> PositionSet:
        full = sector.on_board == len(self._variant.board.points)
        return EVERYTHING if full and self._rules.full_board == "draw" else NOTHING
