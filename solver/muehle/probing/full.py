"""Values from full tables."""

from bisect import bisect_left
from typing import NamedTuple

from muehle.game.position import Sides, is_lost
from muehle.game.value import LOST, Value
from muehle.probing.cache import Cache, CachedTables
from muehle.support.arrays import Array
from muehle.tables.full.codes import value_of
from muehle.tables.full.folder import FullFolder
from muehle.tables.full.table import FullTable
from muehle.tables.sector import Sector


class _Shape(NamedTuple):
    """What a probe needs to know of a table, even after its file has been closed."""

    rows: memoryview
    columns: int
    chunk_length: int


class FullReader(CachedTables[FullTable, _Shape]):
    def __init__(self, folder: FullFolder, cache: Cache) -> None:
        super().__init__(folder, cache)
        self._layout = folder.layout
        self._rows: dict[int, Array] = {}

    def value(self, sides: Sides) -> Value:
        if is_lost(self._variant, sides):
            return LOST
        mover, other, mover_in_hand, other_in_hand = sides
        sector = mover.bit_count(), other.bit_count(), mover_in_hand, other_in_hand
        shape = self._shapes.get(sector) or self._shape(Sector(*sector))
        row, column = self._layout.locate(mover, other)
        chunk, offset = divmod(bisect_left(shape.rows, row) * shape.columns + column, shape.chunk_length)
        codes = self._chunk(sector, chunk)
        return value_of(codes.item(offset), codes.itemsize)

    def move_value(self, before: Sides, after: Sides) -> Value:
        return self.value(after).one_ply_earlier()

    def is_won(self, sides: Sides) -> bool:
        return self.value(sides).outcome == "win"

    def value_at(self, sector: Sector, entry: int) -> Value:
        chunk, offset = divmod(entry, self._shape(sector).chunk_length)
        codes = self._chunk(sector, chunk)
        return value_of(codes.item(offset), codes.itemsize)

    def _shape_of(self, table: FullTable) -> _Shape:
        if (stones := table.sector.other_on_board) not in self._rows:
            self._rows[stones] = table.whole("rows")
        return _Shape(self._rows[stones].data, table.columns, table.values.length)

    def _chunk(self, counts: tuple[int, ...], chunk: int) -> Array:
        if (codes := self._cache.get(key := (counts, "values", chunk))) is not None:
            return codes
        codes = self._cache.read(self.folder, Sector(*counts), lambda table: table.chunk("values", chunk))
        return self._cache.keep(key, codes)
