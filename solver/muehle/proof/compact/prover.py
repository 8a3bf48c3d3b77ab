"""Proving a compact table: a bit is set exactly if every move leads to a won position, and its quiet plies are the
greatest of those moves'. *Won* means what it means to a query: the bit is clear, and a move leads to one that is set.

If that holds for every entry of a table and of all that it can lead to, they are right:

1. A set bit is a true loss. Whatever the mover does, the other side has an answer that leads to a set bit again. Either
   one of the two moves places or captures, which can happen only so often, or the new bit has at least two quiet plies
   fewer. So the game ends, and with the mover's loss. The bits alone would not show this: a circle of drawn positions,
   all marked as lost, could hold itself up. But no count can fall all the way round a circle.
2. A true loss has its bit set, by induction on its depth. Each of its moves leads to a true win, whose bit is clear by
   1, and which has a move to a shallower loss, whose bit is set. So every move leads to a won position.
3. The quiet plies are the true ones. Each count is worked out from smaller ones, so the least count that is wrong,
   stored or true, would have to come from one that is less still.

Under a move limit, a win or a loss counts only if its quiet plies are below the limit, and the same holds.

A position that is stored twice needs no check of its own: each copy is an entry, and so is proved.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from muehle.game.position import Sides
from muehle.proof.checker import MOST_NAMED, Advance, require_memory
from muehle.proof.compact.blocks import Block, entries_of
from muehle.proof.compact.contents import Contents
from muehle.proof.compact.kernels import Scratch, Successors, View, check_losses, find_wins
from muehle.proof.compact.move_generator import MOST_MOVES, Moving, line_tables, moving_of, sectors_by_way
from muehle.support.arrays import Array
from muehle.support.workers import Workers, per_thread
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.index import index_of
from muehle.tables.compact.locator import Locator, blocks_of, locator_of
from muehle.tables.compact.quiet import COMMON_COUNTS
from muehle.tables.sector import Sector, after_sliding, successors

_TASK_ENTRIES = 1 << 19
_Kernel = Callable[[Moving, Locator, Block, View, Successors, Scratch], None]


class WrongEntry(NamedTuple):
    sides: Sides
    stored: int
    """The quiet plies that the table stores, or NOT_LOST."""
    right: int


class Proof(NamedTuple):
    sector: Sector
    wrong: list[WrongEntry]
    """The first few entries that are wrong."""
    counts: tuple[tuple[int, ...], tuple[int, ...], int]
    """The wins and the losses by quiet plies, and the draws, as the successors give them."""


class _Wins(NamedTuple):
    bits: Array
    counts: tuple[int, ...]
    """The number of wins by quiet plies. It is right only if the table's unit was loaded, or its mover cannot slide."""


def _trimmed(counts: Array) -> tuple[int, ...]:
    return tuple(np.trim_zeros(counts, "b").tolist() or [0])


class Prover:
    """A prover of compact tables. It keeps a table's wins while later tables need them, to find them only once."""

    def __init__(self, folder: CompactFolder, workers: Workers) -> None:
        self._folder, self._variant, self._workers = folder, folder.variant, workers
        self._index, self._line_tables = index_of(self._variant), line_tables(self._variant)
        self._wins: dict[Sector, _Wins] = {}
        self._plies: dict[Sector, Array] = {}
        """The quiet plies of the unit that is being proved. Other tables' do not matter: a move there starts afresh."""
        self._no_plies: Array = np.zeros(0, np.uint8)
        self._most_plies = 0
        """An upper bound on the quiet plies of any entry in this unit."""

    def prove(self, sectors: list[Sector], advance: Advance) -> Iterator[Proof]:
        """Prove the sectors' tables, starting from the end of the game, and taking each sector next to its mirror."""
        users = Counter(needed for sector in sectors for needed in self._wins_needed(sector))
        for sector in sorted(sectors, key=lambda s: (s.in_hand, s.on_board, min(s, s.mirror))):
            self._prepare(sector)
            yield self._check(sector, advance)
            users.subtract(self._wins_needed(sector))
            self._wins = {kept: wins for kept, wins in self._wins.items() if users[kept] > 0}

    def _wins_needed(self, sector: Sector) -> set[Sector]:
        return {sector, *successors(self._variant, sector)}

    def _prepare(self, sector: Sector) -> None:
        """Find the wins of the sector and its successors, and load its unit's quiet plies, unless they are kept."""
        slides = after_sliding(self._variant, sector)
        unit = {s for s in (sector, sector.mirror) if slides and after_sliding(self._variant, s)}
        is_new = not unit or unit != self._plies.keys()
        if is_new:
            self._plies = {}
            # A win has at most one ply more than a stored loss, and the loss that is checked against it two.
            limit = self._variant.rules.move_limit or 0
            self._most_plies = max([limit, *map(self._most_stored_plies, unit)]) + 2
            self._no_plies = np.zeros(0, np.min_scalar_type(self._most_plies))
        self._make_room(sector, unit)
        if is_new:
            self._plies = {member: self._load_plies(member) for member in unit}
            for member in unit:
                self._wins[member] = self._find_wins(member)
        for needed in self._wins_needed(sector) - self._wins.keys():
            self._wins[needed] = self._find_wins(needed)

    def _make_room(self, sector: Sector, unit: set[Sector]) -> None:
        """Raise if memory is short. If it is only tight, forget wins, which will then have to be found again."""
        needed = self._wins_needed(sector)
        # Beside the wins and the plies, one pass holds a table's bits and its successors', and may copy one of them.
        one_pass = max(2 * sum(map(self._size, self._wins_needed(walked))) for walked in needed)
        plies = 8 * self._no_plies.itemsize * sum(map(self._size, unit))
        plies += 8 * max(self._size(walked) * self._needs_plies_of_mirror(walked) for walked in needed)
        spare = require_memory(sector, sum(map(self._size, needed)) + plies + one_pass) // 2
        for kept in [kept for kept in self._wins if kept not in needed]:
            spare -= self._wins[kept].bits.nbytes
            if spare < 0:
                del self._wins[kept]

    def _find_wins(self, sector: Sector) -> _Wins:
        lost = self._lost(sector)
        own = View(lost, np.zeros_like(lost), self._plies.get(sector, self._no_plies))
        after = self._successors(sector, self._lost)
        if self._needs_plies_of_mirror(sector) and sector.mirror not in self._plies:
            after = after._replace(plies=self._load_plies(sector.mirror))
        _, counts = self._walk(find_wins, sector, own, after, lambda entries: None)
        return _Wins(own.won, _trimmed(counts))

    def _needs_plies_of_mirror(self, sector: Sector) -> bool:
        """Say whether the mirror's quiet plies are needed. Under a move limit, they decide if a quiet move wins."""
        variant = self._variant
        return bool(
            variant.rules.move_limit and after_sliding(variant, sector) and after_sliding(variant, sector.mirror)
        )

    def _check(self, sector: Sector, advance: Advance) -> Proof:
        wins = self._wins[sector]
        own = View(self._lost(sector), wins.bits, self._plies.get(sector, self._no_plies))
        won = self._successors(sector, lambda to: self._wins[to].bits)
        wrong, counts = self._walk(check_losses, sector, own, won, advance)
        return Proof(sector, wrong, (wins.counts, _trimmed(counts[:-1]), int(counts[-1])))

    def _walk(
        self, run: _Kernel, sector: Sector, own: View, after: Successors, advance: Advance
    ) -> tuple[list[WrongEntry], Array]:
        """Run a kernel over the whole table. Return the first wrong entries, and the sum of the threads' counts."""
        moving, locator = moving_of(self._variant, sector, self._line_tables), locator_of(self._variant)
        pieces = [piece for block in entries_of(self._variant).blocks(sector) for piece in block.pieces(_TASK_ENTRIES)]
        # Progress is told in the sector's entries. Those are its full table's, and not quite as many as are walked.
        walked = np.cumsum([0, *(piece.entries for piece in pieces)])
        progress = np.diff(walked * self._folder.entries(sector) // walked[-1]).tolist()
        scratches = []

        def new_scratch() -> Scratch:
            counts, wrong = np.zeros(self._most_plies + 2, np.int64), np.zeros((2, MOST_NAMED, 4), np.int64)
            scratches.append(made := Scratch(np.zeros(MOST_MOVES, np.int64), counts, wrong, np.zeros(2, np.int64)))
            return made

        scratch = per_thread(new_scratch)

        def task(number: int, _: int) -> list[list[list[int]]]:
            mine = scratch()
            mine.noted[:] = 0
            run(moving, locator, pieces[number], own, after, mine)
            advance(progress[number])
            return [wrong[:noted].tolist() for wrong, noted in zip(mine.wrong, mine.noted, strict=True)]

        # Wrong bits come first, since one of them can shift all later counts of its segment.
        parts = self._workers.map(task, len(pieces), 1)
        found = list(islice((entry for which in (0, 1) for part in parts for entry in part[which]), MOST_NAMED))
        hands = sector.mover_in_hand, sector.other_in_hand
        wrong = [WrongEntry((mover, other, *hands), stored, right) for mover, other, stored, right in found]
        return wrong, np.sum([made.counts for made in scratches], axis=0)

    def _successors(self, sector: Sector, bits_of: Callable[[Sector], Array]) -> Successors:
        ways = sectors_by_way(self._variant, sector)
        offsets = np.cumsum([0, *(self._size(to) if to else 0 for to in ways)])
        bits = np.empty(offsets[-1], np.uint8)

        def load(way: int, _: int) -> None:
            if to := ways[way]:
                bits[offsets[way] : offsets[way + 1]] = bits_of(to)

        self._workers.map(load, len(ways), 1)
        # A way that no move takes gets a row too, which is never read.
        blocks = [blocks_of(self._variant, to or sector, offsets[way]) for way, to in enumerate(ways)]
        return Successors(bits, np.array(blocks), self._plies.get(sector.mirror, self._no_plies))

    def _size(self, sector: Sector) -> int:
        """Return the number of bytes in the dataset `lost` of the sector's table."""
        return int(self._index.block_starts(sector.mover_on_board, sector.other_on_board)[-1])

    def _lost(self, sector: Sector) -> Array:
        with self._folder.open_values(sector) as table:
            return table.whole("lost")

    def _most_stored_plies(self, sector: Sector) -> int:
        with self._folder.open_values(sector) as table:
            return max(*COMMON_COUNTS, int(table.whole("rest").max()))

    def _load_plies(self, sector: Sector) -> Array:
        with self._folder.open_values(sector) as table:
            contents = Contents(table)
        plies = np.zeros(8 * len(contents.lost), self._no_plies.dtype)
        self._workers.map(lambda segment, _: contents.unpack_plies(segment, plies), contents.segments, 1)
        return plies
