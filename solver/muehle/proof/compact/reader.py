"""The losses and wins in compact tables, read in plain Python."""

from functools import partial

from muehle.game.position import Sides, is_lost, is_quiet, raw_moves
from muehle.proof.plain_reading import PlainReader
from muehle.tables.compact.index import index_of
from muehle.tables.compact.quiet import quiet_plies
from muehle.tables.compact.table import CompactTable
from muehle.tables.sector import Sector


class CompactReader(PlainReader[CompactTable]):
    def soonest_win(self, sides: Sides) -> int | None:
        """Return the quiet plies of a won position, or None if it is not won."""
        if self._is_lost(sides):
            return None
        quiet_wins = []
        for *_, after in raw_moves(self._variant, sides):
            if self._is_lost(after):
                if not is_quiet(self._variant, sides, after):
                    return 0
                quiet_wins.append(1 + self.quiet_plies_at(*self._locate(after)))
        limit = self._variant.rules.move_limit
        return min((plies for plies in quiet_wins if not limit or plies < limit), default=None)

    def quiet_plies_at(self, sector: Sector, bit: int) -> int:
        """Look up the quiet plies of the lost position that has this bit."""
        return quiet_plies(partial(self._read, sector), bit) if "starts" in self._table(sector).value_names else 0

    def _locate(self, sides: Sides) -> tuple[Sector, int]:
        sector = Sector.of(sides)
        return sector, index_of(self._variant).locate(self._table(sector).block_starts.data, *sides[:2])

    def _is_lost(self, sides: Sides) -> bool:
        if is_lost(self._variant, sides):
            return True
        sector, bit = self._locate(sides)
        return bool(self._read(sector, "lost", bit >> 3, (bit >> 3) + 1).item() >> (bit & 7) & 1)
