"""The values in full tables, read in plain Python."""

from muehle.game.position import Sides, is_lost
from muehle.game.value import LOST, Value
from muehle.proof.plain_reading import PlainReader
from muehle.tables.full.codes import value_of
from muehle.tables.full.layout import layout_of
from muehle.tables.full.table import FullTable
from muehle.tables.sector import Sector


class FullReader(PlainReader[FullTable]):
    def value(self, sides: Sides) -> Value:
        if is_lost(self._variant, sides):
            return LOST
        layout, sector = layout_of(self._variant), Sector.of(sides)
        stones, column = layout.locate(*sides[:2])
        rows = layout.rows(sector.other_on_board)
        return self.value_at(sector, int(rows.searchsorted(rows.dtype.type(stones))) * layout.columns(sector) + column)

    def value_at(self, sector: Sector, entry: int) -> Value:
        codes = self._read(sector, "values", entry, entry + 1)
        return value_of(codes.item(), codes.itemsize)
