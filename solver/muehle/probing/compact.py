"""Values from compact tables.

Those hold only the losses. A position is won if a move leads to a lost one, and drawn if it is neither lost nor won.
So a probe reads one bit and, if that is clear, looks one ply ahead.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from muehle.game.position import Sides, is_lost, is_quiet, turns
from muehle.game.value import DRAW, Value
from muehle.probing.cache import Cache, CachedTables
from muehle.support.arrays import Array, groups
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.index import Index, index_of
from muehle.tables.compact.quiet import SEGMENT_BYTES, many_quiet_plies, quiet_plies
from muehle.tables.compact.table import CompactTable
from muehle.tables.sector import Sector

FINISHED = Value("loss", 0, 0)


class _Shape(NamedTuple):
    """What a probe needs to know of a table, even after its file has been closed."""

    sector: Sector
    block_starts: memoryview
    chunk_lengths: dict[str, int]

    @property
    def has_quiet_plies(self) -> bool:
        return "starts" in self.chunk_lengths


class CompactReader(CachedTables[CompactTable, _Shape]):
    def __init__(self, folder: CompactFolder, cache: Cache) -> None:
        super().__init__(folder, cache)
        self._limit = folder.variant.rules.move_limit
        self._block_starts: dict[tuple[int, ...], Array] = {}

    @cached_property
    def _index(self) -> Index:
        return index_of(self._variant)

    def value(self, sides: Sides) -> Value:
        if is_lost(self._variant, sides):
            return FINISHED
        if self._is_lost(sides):
            quiet = self._quiet_plies(sides)
            return Value("loss", None, quiet) if quiet or any(turns(self._variant, sides)) else FINISHED
        slower = []
        for *_, after in turns(self._variant, sides):
            if self._is_lost(after):
                if not is_quiet(self._variant, sides, after):
                    return Value("win", None, 0)
                slower.append(after)
        return Value("win", None, 1 + min(map(self._quiet_plies, slower))).within(self._limit) if slower else DRAW

    def move_value(self, before: Sides, after: Sides) -> Value:
        if is_quiet(self._variant, before, after):
            reply = self.value(after)
            return Value(reply.outcome, None, reply.quiet_plies).one_ply_earlier().within(self._limit)
        return Value("win", None, 0) if self._is_lost(after) else Value("loss", None, 0) if self.is_won(after) else DRAW

    def is_won(self, sides: Sides) -> bool:
        if self._limit:  # a move to a lost position may come too late
            return self.value(sides).outcome == "win"
        return not self._is_lost(sides) and any(self._is_lost(after) for *_, after in turns(self._variant, sides))

    def _locate(self, sides: Sides) -> tuple[_Shape, int]:
        mover, other, mover_in_hand, other_in_hand = sides
        sector = mover.bit_count(), other.bit_count(), mover_in_hand, other_in_hand
        shape = self._shapes.get(sector) or self._shape(Sector(*sector))
        return shape, self._index.locate(shape.block_starts, mover, other)

    def _is_lost(self, sides: Sides) -> bool:
        if is_lost(self._variant, sides):
            return True
        shape, bit = self._locate(sides)
        chunk, offset = divmod(bit >> 3, shape.chunk_lengths["lost"])
        return bool(self._chunk(shape, "lost", chunk).item(offset) >> (bit & 7) & 1)

    def _quiet_plies(self, sides: Sides) -> int:
        """Those of a lost position that has a table."""
        shape, bit = self._locate(sides)
        return quiet_plies(partial(self._read, shape), bit) if shape.has_quiet_plies else 0

    def quiet_plies_at(self, sector: Sector, bits: Array) -> Array:
        """Those of the lost positions that have these bits."""
        shape, quiet = self._shape(sector), np.zeros(len(bits), np.int32)
        segments, places = np.divmod(bits, 8 * SEGMENT_BYTES)
        for segment, group in groups(segments) if shape.has_quiet_plies else ():
            quiet[group] = many_quiet_plies(partial(self._read, shape), segment, places[group])
        return quiet

    def _read(self, shape: _Shape, name: str, start: int, stop: int) -> Array:
        length = shape.chunk_lengths[name]
        parts = [self._chunk(shape, name, chunk) for chunk in range(start // length, (stop - 1) // length + 1)]
        return (parts[0] if len(parts) == 1 else np.concatenate(parts))[start % length :][: stop - start]

    def _shape_of(self, table: CompactTable) -> _Shape:
        starts = self._block_starts.setdefault(table.sector[:2], table.block_starts)
        return _Shape(table.sector, starts.data, {name: table.dataset(name).length for name in table.value_names})

    def _chunk(self, shape: _Shape, name: str, chunk: int) -> Array:
        key = shape.sector, name, chunk
        if (items := self._cache.get(key)) is not None:
            return items
        return self._cache.keep(
            key, self._cache.read(self.folder, shape.sector, lambda table: table.chunk(name, chunk))
        )
