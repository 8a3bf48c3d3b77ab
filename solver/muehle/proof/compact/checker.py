"""The checker of compact tables: an entry has to be lost exactly if every move leads to a won position."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from muehle.game.position import Sides, from_sides, is_quiet
from muehle.game.value import DRAW, Value
from muehle.proof.checker import Advance, Findings, Problem, wrong_counts, wrong_entry
from muehle.proof.compact.blocks import NOT_LOST, Block, entries_of, stones_at
from muehle.proof.compact.contents import Contents, ones
from muehle.support.arrays import Array
from muehle.support.errors import DamagedTableError
from muehle.support.formatting import counted
from muehle.support.workers import Workers
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.quiet import SEGMENT_BYTES
from muehle.tables.sector import Sector, successors


class CompactChecker:
    unused = NOT_LOST

    def __init__(self, folder: CompactFolder) -> None:
        self.folder, self._variant = folder, folder.variant

    def needs(self, sector: Sector) -> set[Sector]:
        """Return the sector, its successors, and theirs too, since wins are found by looking one ply ahead."""
        near = {sector, *successors(self._variant, sector)}
        return near.union(*(successors(self._variant, to) for to in near))

    def check_file(self, sector: Sector) -> None:
        with self.folder.open(sector) as table:
            table.check()
            if table.has_values and (fault := Contents(table).fault(entries_of(self._variant).blocks(sector))):
                raise table.damaged(fault)

    def prove(self, sectors: list[Sector], workers: Workers, advance: Advance) -> Iterator[Findings]:
        from muehle.proof.compact.prover import Prover  # only a proof needs Numba

        for proof in Prover(self.folder, workers).prove(sectors, advance):
            problems = [self.wrong(*entry) for entry in proof.wrong]
            with suppress(DamagedTableError), self.folder.open(proof.sector) as table:  # reported with the files
                stats = table.stats
                stated = stats.by_distance("win"), stats.by_distance("loss"), stats.draws
                if not problems and proof.counts != stated:
                    problems.append(wrong_counts(self.folder, proof.sector))
            yield Findings(self.folder.entries(proof.sector), problems)

    def draw(self, sector: Sector, samples: int, rng: np.random.Generator) -> list[tuple[Sides, int]]:
        """Draw random entries, each with its stored quiet plies or NOT_LOST.

        Half are drawn from the losses, which can be very rare, and are the only entries that have quiet plies stored.
        """
        blocks = entries_of(self._variant).blocks(sector)
        with self.folder.open_values(sector) as table:
            lost = table.whole("lost")
            drawn = dict.fromkeys([*_some_losses(lost, samples // 2, rng), *_some_entries(blocks, samples, rng)])
            bits = np.array(list(drawn)[:samples], np.int64)
            stored, is_set = np.full(len(bits), NOT_LOST), lost[bits >> 3] >> (bits & 7) & 1 == 1
            stored[is_set] = table.quiet_plies(bits[is_set])
        found = ((stones_at(blocks, bit), plies) for bit, plies in zip(bits.tolist(), stored.tolist(), strict=True))
        return [((*stones, sector.mover_in_hand, sector.other_in_hand), plies) for stones, plies in found if stones]

    def by_the_rules(self, sides: Sides, successors: dict[Sides, Value]) -> int:
        variant = self._variant
        if not successors:
            return NOT_LOST if from_sides(variant, sides).result() == DRAW else 0
        best = max(value.one_ply_earlier(is_quiet(variant, sides, after)) for after, value in successors.items())
        return (best.quiet_plies or 0) if best.within(variant.rules.move_limit).outcome == "loss" else NOT_LOST

    def wrong(self, sides: Sides, stored: int, right: int) -> Problem:
        def described(plies: int) -> str:
            return "not lost" if plies == NOT_LOST else f"lost with {counted(plies, 'quiet ply', 'quiet plies')}"

        return wrong_entry(self.folder, sides, f"{described(stored)}, but should have it as {described(right)}")


def _some_of(sizes: list[int], count: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Draw up to `count` different items from groups of these sizes, each as its group and its place in the group."""
    ends = np.cumsum(sizes)
    items = rng.choice(ends[-1], min(count, ends[-1]), replace=False)
    groups = ends.searchsorted(items, side="right")
    return list(zip(groups.tolist(), (items - (ends - sizes)[groups]).tolist(), strict=True))


def _some_entries(blocks: list[Block], count: int, rng: np.random.Generator) -> list[int]:
    return [blocks[block].bit(entry) for block, entry in _some_of([block.entries for block in blocks], count, rng)]


def _some_losses(lost: Array, count: int, rng: np.random.Generator) -> list[int]:
    segments = np.split(lost, range(SEGMENT_BYTES, len(lost), SEGMENT_BYTES))
    bits = []
    for segment, place in _some_of(list(map(ones, segments)), count, rng):
        set_bits = np.flatnonzero(np.unpackbits(segments[segment], bitorder="little").view(bool))
        bits.append(8 * SEGMENT_BYTES * segment + int(set_bits[place]))
    return bits
