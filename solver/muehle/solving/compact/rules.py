"""The game's rules, as operations on sets of positions.

The solver asks one question at a time: does the *attacker* win, or can the *defender* hold out? So there are two sets
for each sector: `won`, where the attacker is the mover, and `lost`, where the defender is. A move is *good* for the
attacker if it leads to a lost position, and for the defender if it leads to one that is not won. Then

    won  =      the attacker has a good move
    lost = not  the defender has a good move

Most methods here take a side and a sector, and return a set of positions of that sector.
"""

from typing import Protocol

from muehle.solving.compact.algebra import EVERYTHING, NOTHING, Algebra, PositionSet
from muehle.solving.compact.kernels.geometry import ATTACKER, DEFENDER, FLY, LIFT, PLACE, SLIDE
from muehle.solving.compact.kernels.steps import ANY_LINES, MORE_LINES, ONE_LINE
from muehle.solving.compact.shape import Counts
from muehle.tables.sector import Sector, after_placing, after_sliding, may_be_blocked, with_capture, with_two_captures


def counts_of(mover: int, sector: Sector) -> Counts:
    """Return the defender's and the attacker's stones on the board, in a sector where the side `mover` is to move."""
    return (sector[0], sector[1]) if mover == DEFENDER else (sector[1], sector[0])


class Finished(Protocol):
    """A source of the won and lost sets of the sectors that are already solved."""

    def lost(self, sector: Sector) -> PositionSet: ...

    def won(self, sector: Sector) -> PositionSet | None:
        """Return the sector's wins, or None if they are not at hand and have to be derived."""

    def lost_in_time(self, sector: Sector) -> PositionSet:
        """Return the losses that are still lost after one quiet ply. Without a move limit, all losses are."""


class SetRules:
    slide, flight = SLIDE, FLY
    """The kinds of step that stand for a slide and for a flight."""

    def __init__(self, algebra: Algebra, finished: Finished) -> None:
        self.algebra, self._finished = algebra, finished
        self._variant, self._rules = algebra.variant, algebra.variant.rules

    def good(self, side: int, arrival: Sector) -> PositionSet:
        """Return the positions of the finished sector `arrival` to which a move is good for `side`."""
        if arrival.is_lost:
            return EVERYTHING
        if side == ATTACKER:
            return self._finished.lost(arrival)
        return ~(self._finished.won(arrival) or self.with_good_move(ATTACKER, arrival))

    def with_good_move(self, side: int, sector: Sector) -> PositionSet:
        """Return the positions in which `side` has a good move, for a sector whose moves all lead to finished ones."""
        found = self.exits(side, sector)
        if arrival := after_sliding(self._variant, sector):
            # The defender comes here only if the reply cannot be quiet, and so is in time under any limit.
            target = self._finished.lost_in_time(arrival) if side == ATTACKER else self.good(side, arrival)
            found |= self.quiet_moves(side, sector, target)
        return found

    def exits(self, side: int, sector: Sector) -> PositionSet:
        """Return the positions in which `side` has a good move that places or captures."""
        found = NOTHING
        if arrival := after_placing(self._variant, sector):
            found = self._exits_by(PLACE, side, sector, arrival, self.good(side, arrival))
        if arrival := after_sliding(self._variant, sector):
            found |= self._exits_by(SLIDE, side, sector, arrival, NOTHING)
        return found

    def _exits_by(self, kind: int, side: int, sector: Sector, arrival: Sector, plain: PositionSet) -> PositionSet:
        """Return the positions in which `side` has a good exit by one kind of step.

        `plain` holds the positions of `arrival` that are good to reach by an exit without a capture.
        """

        def after_mill(captures: PositionSet) -> PositionSet:
            return captures if plain == NOTHING else captures | self.may_take_nothing(side, arrival) & plain

        single = after_mill(self._captures(side, arrival))
        if not with_two_captures(self._variant, arrival):
            return self._steps(kind, side, sector, plain, single)
        found = self._steps(kind, side, sector, plain, NOTHING) | self._steps(
            kind, side, sector, NOTHING, single, ONE_LINE
        )
        del single  # its memory is needed
        return found | self._steps(
            kind, side, sector, NOTHING, after_mill(self._two_captures(side, arrival)), MORE_LINES
        )

    def quiet_moves(
        self, side: int, sector: Sector, target: PositionSet, blocked: PositionSet | None = None
    ) -> PositionSet:
        """Return the positions with a quiet move into `target`: a pass, or a slide or flight that takes nothing.

        A caller that asks repeatedly may pass the `blocked` positions, so that they are not computed each time.
        """
        found = self._steps(SLIDE, side, sector, target, self.may_take_nothing(side, sector.mirror) & target)
        return found | (blocked or self.blocked(side, sector)) & target if self.passes(sector) else found

    def flies(self, sector: Sector) -> bool:
        return self._rules.flies(sector.mover_on_board, sector.mover_in_hand)

    def passes(self, sector: Sector) -> bool:
        return self._rules.blocked == "pass" and may_be_blocked(self._variant, sector)

    def blocked(self, side: int, sector: Sector) -> PositionSet:
        """Return the positions in which `side` can neither place nor slide."""
        placing = self._steps(PLACE, side, sector, EVERYTHING, EVERYTHING) if sector.mover_in_hand else NOTHING
        return ~(placing | self._steps(SLIDE, side, sector, EVERYTHING, EVERYTHING))

    def _steps(
        self, kind: int, side: int, sector: Sector, plain: PositionSet, mill: PositionSet, lines: int = ANY_LINES
    ) -> PositionSet:
        counts = counts_of(side, sector)
        if kind != SLIDE:
            return self.algebra.preimage(kind, side, counts, plain, mill, lines=lines)
        if not self._rules.may_slide(sector.mover_in_hand):
            return NOTHING
        if self.flies(sector):
            return self.algebra.flights(self.flight, side, counts, plain, mill)
        return self.algebra.preimage(self.slide, side, counts, plain, mill, lines=lines)

    def _captures(self, side: int, arrival: Sector) -> PositionSet:
        """Return the positions in which `side`, having just closed a mill, has a good capture."""
        if self._rules.mill == "wins":
            return EVERYTHING
        captured = with_capture(self._variant, arrival)
        return self._taken(side, arrival, self.good(side, captured)) if captured else NOTHING

    def _two_captures(self, side: int, arrival: Sector) -> PositionSet:
        """Return the positions in which `side`, having just closed two mills, has a good way to capture.

        The first capture must leave a good second one, or be good by itself where no second is needed.
        """
        captured = with_capture(self._variant, arrival)
        assert captured
        enough = self.may_take_nothing(side, captured)
        target = self._captures(side, captured) | (NOTHING if enough == NOTHING else enough & self.good(side, captured))
        return self._taken(side, arrival, target)

    def _taken(self, side: int, arrival: Sector, target: PositionSet) -> PositionSet:
        """Return the positions in which `side` may take a stone, and so reach `target`."""
        victim, mode = 1 - side, self._rules.capture_from_mills
        found = self.algebra.preimage(
            LIFT, victim, counts_of(victim, arrival), target, target if mode == "always" else NOTHING
        )
        if mode == "when-all" and found.storage:
            self.algebra.add_all_in_mills(found.storage, victim, target)
        return found

    def may_take_nothing(self, side: int, arrival: Sector) -> PositionSet:
        """Return the positions in which `side`, having just closed a mill, may go without a capture."""
        if self._rules.mill == "wins":
            return NOTHING
        if arrival.mover_on_board == 0 or self._rules.capture == "optional":
            return EVERYTHING
        if self._rules.capture_from_mills != "never":
            return NOTHING
        all_in_mills = self.algebra.copy(NOTHING, counts_of(1 - side, arrival))
        self.algebra.add_all_in_mills(all_in_mills, 1 - side, EVERYTHING)
        return PositionSet(all_in_mills)

    def decided_by_a_line(self, counts: Counts) -> PositionSet:
        """Return the positions that hold a winning line. They are solved like any other, and then left out."""
        if self._rules.mill != "wins":
            return NOTHING
        defenders, attackers = (
            self.algebra.preimage(LIFT, side, counts, NOTHING, EVERYTHING) for side in (DEFENDER, ATTACKER)
        )
        return defenders | attackers

    def drawn_without_a_move(self, sector: Sector) -> PositionSet:
        """Return the positions that the rules call drawn because the defender, who is to move, has no move."""
        if sector.on_board == len(self._variant.board.points):
            return EVERYTHING if self._rules.full_board == "draw" else NOTHING
        draws = self._rules.blocked == "draw" and may_be_blocked(self._variant, sector)
        return self.blocked(DEFENDER, sector) if draws else NOTHING
