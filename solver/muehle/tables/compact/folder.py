"""The folder of a variant's compact tables."""

import h5py
import numpy as np

from muehle.tables.chunks import packed_array
from muehle.tables.compact.rings import rings_of
from muehle.tables.compact.table import CompactTable, ring_attributes
from muehle.tables.folder import Folder
from muehle.tables.header import set_text, write_header
from muehle.tables.sector import Sector
from muehle.tables.writing import PackedTable

_ENCODING = "lost: a bit for each position, set if the mover loses; not_1, not_3, not_5, rest: the losses' quiet plies"


class CompactFolder(Folder[CompactTable]):
    kind = "compact"
    subfolder = "compact"

    def _open(self, sector: Sector, remedy: str) -> CompactTable:
        return CompactTable(self.file(sector), self.variant, sector, remedy)

    def _describe(self, file: h5py.File, table: PackedTable) -> None:
        write_header(file, CompactTable.format, self.variant, table.stats)
        points, others = ring_attributes(rings_of(self.variant))
        set_text(file, "points", points)
        set_text(file, "encoding", _ENCODING)
        file.attrs.update(others)
        packed_array("quiet_wins", np.array(table.stats.by_distance("win"), np.uint64)).write(file)
        packed_array("quiet_losses", np.array(table.stats.by_distance("loss"), np.uint64)).write(file)
