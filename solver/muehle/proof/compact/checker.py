"""The checker of compact tables: an entry has to be lost exactly if every move leads to a won position."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from muehle.game.position import Sides, from_sides, is_lost, is_quiet, raw_moves
from muehle.game.value import DRAW
from muehle.proof.checker import MOST_NAMED, Advance, Findings, Problem, wrong_counts, wrong_entry
from muehle.proof.compact.contents import Contents, ones
from muehle.proof.compact.entries import NOT_LOST, Block, entries_of, stones_at
from muehle.proof.compact.reader import CompactReader
from muehle.support.arrays import Array
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.support.formatting import counted
from muehle.support.workers import CheckWanted, Workers
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.quiet import SEGMENT_BYTES
from muehle.tables.sector import Sector, successors


class CompactChecker:
    def __init__(self, folder: CompactFolder) -> None:
        self.folder, self._variant = folder, folder.variant

    def needs(self, sector: Sector) -> set[Sector]:
        """Return the sector, its successors, and theirs too, since wins are found by looking one ply ahead."""
        near = {sector, *successors(self._variant, sector)}
        return near.union(*(successors(self._variant, to) for to in near))

    def check_file(self, sector: Sector, between_blocks: CheckWanted) -> None:
        with self.folder.open(sector) as table:
            table.check(between_blocks)
            if table.has_values and (fault := Contents(table).fault(entries_of(self._variant).blocks(sector))):
                raise table.damaged(fault)

    def sample(
        self, sectors: list[Sector], samples: int, rng: np.random.Generator, advance: Advance
    ) -> Iterator[Findings]:
        reader = CompactReader(self.folder)
        for sector in sectors:
            checked, problems = 0, []
            with suppress(DamagedTableError, MissingTableError):  # reported with the files
                for sides, stored in self._draw(reader, sector, samples, rng) if samples else ():
                    right = self._by_the_rules(reader, sides)
                    checked += 1
                    if stored != right:
                        problems.append(self._wrong(sides, stored, right))
            advance(self.folder.entries(sector))
            yield Findings(checked, problems[:MOST_NAMED])

    def prove(self, sectors: list[Sector], workers: Workers, advance: Advance) -> Iterator[Findings]:
        from muehle.proof.compact.prover import Prover  # only a proof needs Numba

        for proof in Prover(self.folder, workers).prove(sectors, advance):
            problems = [self._wrong(*entry) for entry in proof.wrong]
            with suppress(DamagedTableError), self.folder.open(proof.sector) as table:  # reported with the files
                stats = table.stats
                stated = stats.by_distance("win"), stats.by_distance("loss"), stats.draws
                if not problems and proof.counts != stated:
                    problems.append(wrong_counts(self.folder, proof.sector))
            yield Findings(self.folder.entries(proof.sector), problems)

    def _draw(
        self, reader: CompactReader, sector: Sector, samples: int, rng: np.random.Generator
    ) -> Iterator[tuple[Sides, int]]:
        """Yield random entries, each with its stored quiet plies or NOT_LOST.

        Half are drawn from the losses, which can be very rare, and are the only entries that have quiet plies stored.
        """
        with self.folder.open_values(sector) as table:
            lost = table.whole("lost")
        blocks = entries_of(self._variant).blocks(sector)
        bits = dict.fromkeys([*_some_losses(lost, samples // 2, rng), *_some_entries(blocks, samples, rng)])
        for bit in list(bits)[:samples]:
            if stones := stones_at(blocks, bit):
                is_set = lost[bit >> 3] >> (bit & 7) & 1
                stored = reader.quiet_plies_at(sector, bit) if is_set else NOT_LOST
                yield (*stones, sector.mover_in_hand, sector.other_in_hand), stored

    def _by_the_rules(self, reader: CompactReader, sides: Sides) -> int:
        """Work out what the table has to store for an entry: its quiet plies, or NOT_LOST."""
        variant = self._variant
        if is_lost(variant, sides) or (variant.rules.mill == "wins" and variant.board.in_mills(sides[0])):
            return NOT_LOST  # a line has ended the game, and the entry is unused
        if result := from_sides(variant, sides).result():
            return NOT_LOST if result == DRAW else 0
        latest = 0
        for *_, after in raw_moves(variant, sides):
            if (soonest := reader.soonest_win(after)) is None:
                return NOT_LOST
            latest = max(latest, soonest + 1 if is_quiet(variant, sides, after) else 0)
        return latest if latest < (variant.rules.move_limit or latest + 1) else NOT_LOST

    def _wrong(self, sides: Sides, stored: int, right: int) -> Problem:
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
