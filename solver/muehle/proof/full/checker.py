"""The checker of full tables: an entry has to be the best of its successors, one ply further from the end."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from muehle.game.position import Sides, from_sides, is_lost, raw_moves
from muehle.game.value import LOST, Value
from muehle.proof.checker import MOST_NAMED, Advance, Findings, Problem, wrong_counts, wrong_entry
from muehle.proof.full.reader import FullReader
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.support.workers import CheckWanted, Workers
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, successors


class FullChecker:
    def __init__(self, folder: FullFolder) -> None:
        self.folder, self._variant = folder, folder.variant

    def needs(self, sector: Sector) -> set[Sector]:
        return {sector, *successors(self._variant, sector)}

    def check_file(self, sector: Sector, between_blocks: CheckWanted) -> None:
        with self.folder.open(sector) as table:
            table.check(between_blocks)

    def sample(
        self, sectors: list[Sector], samples: int, rng: np.random.Generator, advance: Advance
    ) -> Iterator[Findings]:
        layout = self.folder.layout
        reader = FullReader(self.folder)
        for sector in sectors:
            entries = rng.choice(layout.entries(sector), min(samples, layout.entries(sector)), replace=False)
            checked, problems = 0, []
            with suppress(DamagedTableError, MissingTableError):  # reported with the files
                for entry in entries.tolist():
                    sides = (*layout.stones_at(sector, entry), sector.mover_in_hand, sector.other_in_hand)
                    stored, right = reader.value_at(sector, entry), self._by_the_rules(reader, sides)
                    checked += 1
                    if stored != right:
                        problems.append(self._wrong(sides, stored, right))
            advance(layout.entries(sector))
            yield Findings(checked, problems[:MOST_NAMED])

    def prove(self, sectors: list[Sector], workers: Workers, advance: Advance) -> Iterator[Findings]:
        from muehle.proof.full.prover import Prover  # only a proof needs Numba

        prover = Prover(self.folder, workers)
        for sector in sectors:
            proof = prover.prove(sector, advance)
            problems = [self._wrong(*entry) for entry in proof.wrong]
            with suppress(DamagedTableError), self.folder.open(sector) as table:  # reported with the files
                if not problems and proof.counts != (*table.stats.depth_counts, table.stats.draws):
                    problems.append(wrong_counts(self.folder, sector))
            yield Findings(self.folder.entries(sector), problems)

    def _by_the_rules(self, reader: FullReader, sides: Sides) -> Value:
        variant = self._variant
        if is_lost(variant, sides) or (variant.rules.mill == "wins" and variant.board.in_mills(sides[0])):
            return LOST
        moves = (reader.value(after).one_ply_earlier() for *_, after in raw_moves(variant, sides))
        return max(moves, default=None) or from_sides(variant, sides).result() or LOST

    def _wrong(self, sides: Sides, stored: Value, right: Value) -> Problem:
        return wrong_entry(self.folder, sides, f"a {stored}, not a {right}")
