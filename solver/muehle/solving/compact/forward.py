"""The game's rules run forward: from a set of positions to those that one move leads to.

A move can be taken back from just the positions that it leads to. So this is again a preimage, of a step back.
"""

from collections.abc import Iterator

from muehle.solving.compact.algebra import EVERYTHING, NOTHING, PositionSet
from muehle.solving.compact.kernels.geometry import DROP, FLY_BACK, LIFT, PLACE_BACK, SLIDE, SLIDE_BACK
from muehle.solving.compact.kernels.steps import ANY_LINES, MORE_LINES, ONE_LINE
from muehle.solving.compact.rules import SetRules, counts_of
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture, with_two_captures

Arrivals = Iterator[tuple[Sector, PositionSet]]
"""Sets of positions in which the other side is to move, each with its sector."""


class ForwardRules(SetRules):
    """Rules whose `quiet_moves` are the positions that a quiet move leads to from a set."""

    slide, flight = SLIDE_BACK, FLY_BACK

    def may_take_nothing(self, side: int, arrival: Sector) -> PositionSet:
        """Return the same as the solver's rules, but also where `side` has no mill yet, as before its move."""
        if self._rules.capture_from_mills == "never" and self._rules.capture != "optional":
            return self._all_in_mills(1 - side, arrival) if self._rules.mill != "wins" else NOTHING
        return super().may_take_nothing(side, arrival)

    def after_exits(self, side: int, sector: Sector, origins: PositionSet) -> Arrivals:
        """Yield where the moves of `side` lead from `origins`, if they place, capture or complete a winning line."""
        if arrival := after_placing(self._variant, sector):
            counts, wins = counts_of(1 - side, arrival), self._rules.mill == "wins"
            mills = origins if wins else origins & self.may_take_nothing(side, sector.mirror)
            yield arrival, self.algebra.preimage(PLACE_BACK, side, counts, origins, mills)
            for lines in self._numbers_of_lines(arrival):
                closed = self.algebra.preimage(PLACE_BACK, side, counts, NOTHING, origins, lines=lines)
                yield from self._after_captures(side, arrival, closed, lines == MORE_LINES)
        if arrival := after_sliding(self._variant, sector):
            if self._rules.mill == "wins":
                yield arrival, self._steps(SLIDE, side, sector, NOTHING, origins)
            for lines in self._numbers_of_lines(arrival):
                closed = self._steps(SLIDE, side, sector, NOTHING, origins, lines)
                yield from self._after_captures(side, arrival, closed, lines == MORE_LINES)

    def _numbers_of_lines(self, arrival: Sector) -> tuple[int, ...]:
        """Return the cases of closed lines that capture differently. There is none if no move can capture."""
        if with_two_captures(self._variant, arrival):
            return ONE_LINE, MORE_LINES
        return (ANY_LINES,) if with_capture(self._variant, arrival) else ()

    def _after_captures(self, side: int, arrival: Sector, closed: PositionSet, takes_two: bool) -> Arrivals:
        """Yield what is left of the positions in which `side` has just `closed` a mill, once it has captured."""
        victim, mode, captured = 1 - side, self._rules.capture_from_mills, with_capture(self._variant, arrival)
        assert captured
        if mode == "when-all":
            from_a_mill = closed & self._all_in_mills(victim, arrival)
        else:
            from_a_mill = closed if mode == "always" else NOTHING
        found = self.algebra.preimage(DROP, victim, counts_of(victim, captured), closed, from_a_mill)
        del closed, from_a_mill  # their memory is needed
        yield captured, found & self.may_take_nothing(side, captured) if takes_two else found
        if takes_two:
            yield from self._after_captures(side, captured, found, False)

    def _all_in_mills(self, side: int, sector: Sector) -> PositionSet:
        """Return the positions in which `side`, the mover of the sector, has no stone outside a mill."""
        if not sector.mover_on_board:
            return EVERYTHING
        return ~self.algebra.preimage(LIFT, side, counts_of(side, sector), EVERYTHING, NOTHING)
