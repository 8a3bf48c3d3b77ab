"""Drawing distinct positions from one compact table, each matching position as likely as any other.

Where matches are common, it tries positions at random. Where they are rare, it lists them all and picks among those:
the losses from the table's bits, and the wins by taking moves back from the losses that they lead to.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import comb

import numpy as np

from muehle.arrays.generator import stones_in_mills
from muehle.arrays.packing import Positions, pack_all, with_no_quiet_plies
from muehle.database.core.records import DISTANCE, ONLY_LOSSES
from muehle.database.database import Database, values_of
from muehle.game.symmetry import symmetries
from muehle.sampling.selection import Selection, distinct_numbers
from muehle.support.arrays import Array
from muehle.support.errors import DamagedTableError
from muehle.tables.bit_tables import byte_tables, look_up, patterns
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.index import index_of
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture

_BLOCK = 1 << 18
"""How many positions are handled at a time."""
_Stones = tuple[Array, Array]
"""Two arrays of bitboards: the mover's stones and the other side's."""


def _keys(mover: Array, other: Array) -> Array:
    keys: Array = mover.astype(np.int64) << 32 | other
    return keys


def _stones(keys: Array) -> _Stones:
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32)


def _each_bit(bits: Array) -> tuple[Array, Array]:
    """Return two arrays with an item for every set bit in `bits`: the index of its item, and the bit's number."""
    index, number = np.divmod(np.flatnonzero(np.unpackbits(bits.astype("<u4").view(np.uint8), bitorder="little")), 32)
    return index, number.astype(np.uint8)


class CompactSampler:
    def __init__(self, database: Database, folder: CompactFolder, sector: Sector, selection: Selection) -> None:
        self._database, self._folder, self._sector, self._selection = database, folder, sector, selection
        self._variant = folder.variant
        self._points = len(self._variant.board.points)

    def draw(self, count: int, matching: int, rng: np.random.Generator) -> _Stones:
        """Return the mover's stones and the other side's, for `count` of the table's `matching` positions."""
        sector, entries = self._sector, self._folder.entries(self._sector)
        positions = comb(self._points, sector[0]) * comb(self._points - sector[0], sector[1])
        # Listing looks at every position, or else reads bits and looks at a few candidates for each match.
        listing = entries if self._has_to_list_all() else min(entries, entries // 256 + 4 * matching)
        if count * positions / matching < listing and 2 * count < matching:
            return _stones(self._by_trying(count, positions / matching, rng))
        return _stones(self._by_listing(count, matching, rng))

    def _packed(self, mover: Array, other: Array) -> Positions:
        return with_no_quiet_plies(pack_all(mover, other, *self._sector[2:]))

    def _matching(self, mover: Array, other: Array) -> Array:
        """Return the keys of the positions that match the selection. A key holds both sides' stones in one integer."""
        keep = np.ones(len(mover), bool)
        if self._variant.rules.mill == "wins":
            keep = stones_in_mills(self._variant, mover) | stones_in_mills(self._variant, other) == 0
        if self._selection.outcomes == {"loss"}:  # that spares the look ahead
            keep &= values_of(self._database, self._packed(mover, other), ONLY_LOSSES).outcome < 0
        mover, other = mover[keep], other[keep]
        values = values_of(self._database, self._packed(mover, other), DISTANCE)
        matches: Array = _keys(mover, other)[self._selection.matches(values.outcome, values.quiet_plies)]
        return matches

    def _by_trying(self, count: int, tries_each: float, rng: np.random.Generator) -> Array:
        found = np.zeros(0, np.int64)
        while len(found) < count:
            tries = int(1.1 * (count - len(found)) * tries_each) + 16
            sizes = [min(4 * _BLOCK, tries - done) for done in range(0, tries, 4 * _BLOCK)]
            found = np.concatenate([found, *(self._matching(*self._at_random(size, rng)) for size in sizes)])
            found = found[np.sort(np.unique(found, return_index=True)[1])]
        return found[:count]

    def _at_random(self, size: int, rng: np.random.Generator) -> _Stones:
        movers, others = self._sector[:2]
        mover = rng.choice(patterns(self._points, movers), size)
        on_free_points = rng.choice(patterns(self._points, others)[: comb(self._points - movers, others)], size)
        other = np.zeros_like(mover)
        for point in range(self._points):
            is_free = ~mover >> point & 1
            other |= (on_free_points & is_free) << point
            on_free_points >>= is_free
        return mover, other

    def _by_listing(self, count: int, matching: int, rng: np.random.Generator) -> Array:
        maps = [np.array(byte_tables([1 << point for point in each]), np.uint32) for each in symmetries(self._variant)]

        def images(keys: Array) -> tuple[Array, Array]:
            """Return each position's symmetric images, sorted, and which of them differ from the one before."""
            mover, other = _stones(keys)
            found = np.sort([_keys(look_up(tables, mover), look_up(tables, other)) for tables in maps], axis=0).T
            return found, np.diff(found, prepend=-1) != 0

        least = [np.unique(images(self._matching(*stones))[0][:, 0]) for stones in self._candidates()]
        orbits, numbers, picked, passed = (
            np.unique(np.concatenate(least)),
            distinct_numbers(rng, matching, count),
            [],
            0,
        )
        for start in range(0, len(orbits), _BLOCK):
            keys, distinct = images(orbits[start : start + _BLOCK])
            keys = keys[distinct]
            picked.append(keys[numbers[slice(*np.searchsorted(numbers, [passed, passed + len(keys)]))] - passed])
            passed += len(keys)
        if passed != matching:
            folder = self._folder
            raise DamagedTableError(
                "{path} counts {matching:,} such positions, but has {passed:,}. It, or a table that it leads to, is "
                "wrong. Find which: {command}",
                path=folder.file(self._sector),
                matching=matching,
                passed=passed,
                command=folder.commands.line("verify", "--full"),
            )
        return np.concatenate(picked)

    def _has_to_list_all(self) -> bool:
        """Tell whether all positions have to be looked at, because taking moves back would miss some matches.

        Taking single moves back from stored losses finds no draws, no wins that end the game at once, and no wins that
        begin with a pass or a double capture.
        """
        rules, outcomes = self._variant.rules, self._selection.outcomes
        if "win" in outcomes and (rules.blocked == "pass" or rules.double_mill == "two"):
            return True
        ends_at_once = rules.mill == "wins" or self._sector.other_on_board + self._sector.other_in_hand == 3
        return "draw" in outcomes or ("win" in outcomes and self._selection.least <= 0 and ends_at_once)

    def _candidates(self) -> Iterator[_Stones]:
        """Yield blocks of positions that include every matching one, up to symmetry, and others besides."""
        variant, sector, wanted = self._variant, self._sector, self._selection
        yield np.zeros(0, np.uint32), np.zeros(0, np.uint32)
        if self._has_to_list_all():
            index = index_of(variant)
            for start in range(0, size := 8 * int(index.block_starts(*sector[:2])[-1]), _BLOCK):
                yield index.stones_at(*sector[:2], np.arange(start, min(start + _BLOCK, size)))[1:]
            return
        if "loss" in wanted.outcomes:
            yield from self._losses(sector, wanted)
        for arrival in filter(None, (after_placing(variant, sector), after_sliding(variant, sector))):
            slid = arrival == sector.mirror
            if "win" in wanted.outcomes and slid:
                earlier = replace(wanted, least=wanted.least - 1, most=wanted.most - 1)
                yield from (self._taken_back(*lost, slid, captured=False) for lost in self._losses(arrival, earlier))
            if "win" in wanted.outcomes and wanted.least <= 0:
                for exit_, captured in ((None if slid else arrival, False), (with_capture(variant, arrival), True)):
                    for lost in self._losses(exit_, Selection(wanted.outcomes)) if exit_ else ():
                        yield self._taken_back(*lost, slid, captured)

    def _losses(self, sector: Sector, wanted: Selection) -> Iterator[_Stones]:
        """Yield a table's lost positions whose quiet plies are in the wanted range, some thousands at a time."""
        with self._folder.open_values(sector) as table:
            if not replace(wanted, outcomes=frozenset(["loss"])).count(table.stats):
                return
            for start in range(0, table.size, _BLOCK):
                data = table.read("lost", start, min(start + _BLOCK, table.size))
                bits = 8 * start + np.flatnonzero(np.unpackbits(data, bitorder="little"))
                quiet = table.quiet_plies(bits)
                _, mover, other = index_of(self._variant).stones_at(
                    *sector[:2], bits[(wanted.least <= quiet) & (quiet <= wanted.most)]
                )
                yield from (
                    (mover[n : n + _BLOCK // 16], other[n : n + _BLOCK // 16])
                    for n in range(0, len(mover), _BLOCK // 16)
                )

    def _taken_back(self, theirs: Array, ours: Array, slid: bool, captured: bool) -> _Stones:
        """Return the positions from which a move may lead to the given ones. Whether it is legal is not checked."""
        everywhere, one = self._variant.board.everywhere, np.uint32(1)
        index, point = _each_bit(stones_in_mills(self._variant, ours) if captured else ours)
        empty, ours, theirs = everywhere & ~(ours | theirs)[index], ours[index] ^ one << point, theirs[index]
        if slid:
            flies = self._variant.rules.flies(self._sector.mover_on_board, self._sector.mover_in_hand)
            near = np.array(self._variant.board.neighbours, np.uint32)
            index, source = _each_bit(empty if flies else empty & near[point])
            empty, ours, theirs = empty[index] ^ one << source, ours[index] | one << source, theirs[index]
        if captured:
            index, victim = _each_bit(empty)
            ours, theirs = ours[index], theirs[index] | one << victim
        return ours, theirs
