"""Retrograde analysis of a unit in which both sides slide: the two sets grow, one quiet ply at a time.

    won[0]      = the attacker has a good exit
    lost[0]     = the defender has no good exit, and no quiet move
    won[t + 1]  = won[t], or the attacker has a quiet move into lost[t]
    lost[t + 1] = the defender has no good exit, and no quiet move out of won[t]

A position's quiet plies are the first t at which it is in its set. What is in neither when a ply adds nothing is
not a win for the attacker. A move limit just ends the loop early.

While a ply decides many positions, it is a *sweep* over all words. Once few are left, it goes position by position,
from the *frontier* that the last ply decided.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from muehle.solving.compact.algebra import EVERYTHING, NO_WORDS, NOTHING, PositionSet, Storage, addresses
from muehle.solving.compact.kernels import growth, positions
from muehle.solving.compact.kernels.geometry import ATTACKER, DEFENDER, SLIDE_BACK
from muehle.solving.compact.rules import SetRules, counts_of
from muehle.solving.compact.solution import Losses, Wins
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.sector import Sector

WORDS_PER_POSITION = 28
"""A sweep over this many words takes as long as following one position of the frontier."""
_FEWEST_POSITIONS, _MOST_POSITIONS = 1024, 8192
"""The bounds on the positions of the frontier that one task follows."""

Frontier = Array | None
"""The positions that the last ply decided, or None if there are more than are worth listing."""


class GrowingSet:
    """A set that grows by the quiet moves of one side, which is the mover of `sector`.

    One move into the other set is enough to join it. But the defender's losses are given the positions that are
    `closed` to them, and need all moves to lead there.
    """

    def __init__(
        self, rules: SetRules, side: int, sector: Sector, grown: Storage, closed: Storage | None = None
    ) -> None:
        self._rules, self._algebra, self._side, self._sector = rules, rules.algebra, side, sector
        self._geometry, self._counts = rules.algebra.geometry, grown.counts
        self.grown, self._closed, self._are_losses = PositionSet(grown), closed or grown, closed is not None
        self.frontier: Frontier = None
        self.by_quiet_plies: list[int] = []
        self.planes: list[Storage] = []
        self._most_listed = int(len(grown.kept) / WORDS_PER_POSITION)
        self._quiet_mills = rules.may_take_nothing(side, sector.mirror)
        self._passes = rules.passes(sector)
        self._blocked = rules.blocked(side, sector) if self._passes and not sector.mover_in_hand else None
        self._mover = positions.Mover(
            side, self._quiet_mills == EVERYTHING, self._quiet_mills != NOTHING, self._passes, rules.slide == SLIDE_BACK
        )
        self._origins = per_thread(lambda: np.empty(_MOST_POSITIONS * positions.MOST_MOVES, np.int64))

    def prepare(self, other: PositionSet, frontier: Frontier, at_once: bool) -> Callable[[], None]:
        """Find the positions that this ply decides, and return a function that adds them to this side's set.

        `other` and `frontier` are the other side's set and its frontier. With `at_once`, the caller promises to call
        the function before the other set changes, so that finding and adding can be one pass.
        """
        flies = self._rules.flies(self._sector)
        # The kernels for single positions handle neither flights nor a side that is blocked with a stone in hand.
        always_sweeps = flies or (self._passes and self._sector.mover_in_hand > 0)
        if frontier is not None and not (always_sweeps and len(frontier)):
            return partial(self._add_positions, self._follow(other, frontier))
        # The attacker needs a move into the other set. The defender is decided if there is none out of it.
        target, flip = (~other, -1) if self._are_losses else (other, 0)
        if at_once and not (flies or self._passes):
            step = self._algebra.step(self._rules.slide, self._side, target, self._quiet_mills & target)
            return partial(
                self._add_matrices,
                lambda growing, matrices, listing: growth.add_preimage(
                    self._geometry, growing, step, flip, matrices, listing, self._algebra.step_scratch()
                ),
            )
        found = self._rules.quiet_moves(self._side, self._sector, target, self._blocked)
        found = ~found if flip else found
        return partial(
            self._add_matrices,
            lambda growing, matrices, listing: growth.add_set(
                self._geometry.orbits, growing, found.bits, matrices, listing
            ),
        )

    def _follow(self, other: PositionSet, frontier: Array) -> list[Array]:
        closed, target = PositionSet(self._closed).bits, other.bits

        def task(first: int, last: int) -> Array:
            origins, scratch = self._origins(), self._algebra.position_scratch()
            count = positions.open_origins(self._geometry, self._mover, frontier[first:last], closed, origins, scratch)
            if self._are_losses:
                count = positions.keep_cornered(self._geometry, self._mover, origins[:count], target, scratch)
            return origins[:count].copy()

        share = -(-len(frontier) // self._algebra.job.workers.threads)
        step = min(max(share, _FEWEST_POSITIONS), _MOST_POSITIONS)
        return self._algebra.job.map("positions", task, len(frontier), step)

    def _growth(self) -> growth.Growth:
        """Return the sets that this ply's positions join.

        Only the defender's quiet plies are stored, each bit of them in a set of its own, a *plane*.
        """
        quiet = len(self.by_quiet_plies) if self._are_losses else 0
        while quiet >> len(self.planes):
            self.planes.append(self._algebra.copy(NOTHING, self._counts))
        planes = addresses(plane for bit, plane in enumerate(self.planes) if quiet >> bit & 1)
        return growth.Growth(self.grown.bits, self._closed.kept, planes)

    def _add_matrices(self, add: Callable[[growth.Growth, Array, growth.Frontier], int]) -> None:
        growing, listing = self._growth(), growth.Frontier(np.empty(self._most_listed, np.int64), np.zeros(1, np.int64))
        added = self._algebra.by_matrices(
            "sweeps", self._counts, lambda matrices: add(growing, matrices, listing), self._side
        )
        self.by_quiet_plies.append(sum(added))
        self.frontier = listing.positions[: listing.size[0]] if listing.size[0] <= self._most_listed else None

    def _add_positions(self, lists: list[Array]) -> None:
        add = partial(growth.add_positions, self._geometry, self._growth()) if any(map(len, lists)) else None
        added = self._algebra.job.map("positions", lambda index, _: add(lists[index]), len(lists), 1) if add else []
        self.by_quiet_plies.append(sum(total for _, total in added))
        new = [found[:kept] for found, (kept, _) in zip(lists, added, strict=False)]
        self.frontier = np.concatenate([NO_WORDS, *new]) if sum(map(len, new)) <= self._most_listed else None

    @property
    def frontier_size(self) -> float:
        return np.inf if self.frontier is None else len(self.frontier)


def solve_sliding(rules: SetRules, sector: Sector) -> tuple[Losses, Wins]:
    """Solve one question of a unit with cycles: return the losses of `sector`, and the wins of its mirror."""
    algebra, counts = rules.algebra, counts_of(DEFENDER, sector)
    left_out = rules.decided_by_a_line(counts)
    closed = algebra.copy(rules.exits(DEFENDER, sector) | rules.drawn_without_a_move(sector) | left_out, counts)
    won = algebra.copy(rules.exits(ATTACKER, sector.mirror) | left_out, counts)
    attacker = GrowingSet(rules, ATTACKER, sector.mirror, won)
    attacker.by_quiet_plies.append(algebra.size(attacker.grown - left_out, counts))
    lost = algebra.copy(NOTHING, counts)
    defender = GrowingSet(rules, DEFENDER, sector, lost, closed)
    defender.prepare(NOTHING, None, at_once=True)()

    limit = algebra.variant.rules.move_limit
    while (attacker.frontier_size or defender.frontier_size) and len(defender.by_quiet_plies) != limit:
        # Each side must see the other's set as the last ply left it. So the one that has less to do finds its new
        # positions first, and adds them last.
        early, late = sorted((attacker, defender), key=lambda side: side.frontier_size, reverse=True)
        if late.frontier is not None and early.frontier is not None:
            # Only sweeps need the mirrored halves. In the rare case of a later one, they are made anew.
            won.mirrored = lost.mirrored = NO_WORDS
        add_early = early.prepare(late.grown, late.frontier, at_once=False)
        late.prepare(early.grown, early.frontier, at_once=True)()
        add_early()
        del add_early
    return Losses(defender.grown, defender.planes, defender.by_quiet_plies), Wins(
        attacker.grown, attacker.by_quiet_plies
    )
