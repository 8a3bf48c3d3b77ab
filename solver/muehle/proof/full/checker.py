"""The checker of full tables: an entry has to be the best of its successors, one ply further from the end."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from muehle.game.position import Sides, from_sides
from muehle.game.value import DRAW, LOST, Value
from muehle.proof.checker import Advance, Findings, Problem, wrong_counts, wrong_entry
from muehle.support.errors import DamagedTableError
from muehle.support.workers import Workers
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.codes import depth_of
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, successors


class FullChecker:
    unused = 0

    def __init__(self, folder: FullFolder) -> None:
        self.folder, self._variant = folder, folder.variant

    def needs(self, sector: Sector) -> set[Sector]:
        return {sector, *successors(self._variant, sector)}

    def check_file(self, sector: Sector) -> None:
        with self.folder.open(sector) as table:
            table.check()

    def draw(self, sector: Sector, samples: int, rng: np.random.Generator) -> list[tuple[Sides, int]]:
        with self.folder.open_values(sector) as table:
            entries = rng.choice(table.entries, min(samples, table.entries), replace=False)
            stored = [depth_of(table.read("values", at, at + 1).item(), table.values.width) for at in entries.tolist()]
        movers, others = array_index_of(table.layout).stones(sector, entries)
        stones = zip(movers.tolist(), others.tolist(), stored, strict=True)
        return [((mover, other, sector.mover_in_hand, sector.other_in_hand), plies) for mover, other, plies in stones]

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

    def by_the_rules(self, sides: Sides, successors: dict[Sides, Value]) -> int:
        moves = (value.one_ply_earlier() for value in successors.values())
        value = max(moves, default=None) or from_sides(self._variant, sides).result() or LOST
        return -1 if value.plies is None else value.plies

    def wrong(self, sides: Sides, stored: int, right: int) -> Problem:
        return self._wrong(sides, *(DRAW if n < 0 else Value("win" if n % 2 else "loss", n) for n in (stored, right)))

    def _wrong(self, sides: Sides, stored: Value, right: Value) -> Problem:
        return wrong_entry(self.folder, sides, f"a {stored}, not a {right}")
