"""The folder of a variant's full tables."""

import h5py
import numpy as np

from muehle.tables.chunks import packed_array
from muehle.tables.folder import Folder
from muehle.tables.full.layout import Layout, layout_of
from muehle.tables.full.table import FullTable
from muehle.tables.header import set_text, write_header
from muehle.tables.sector import Sector
from muehle.tables.writing import PackedTable

_ENCODING = "loss in 2k plies: k; draw: half the range; win in 2k+1 plies: the top of the range less k"


class FullFolder(Folder[FullTable]):
    kind = "full"

    @property
    def layout(self) -> Layout:
        return layout_of(self.variant)

    def _open(self, sector: Sector, remedy: str) -> FullTable:
        return FullTable(self.file(sector), self.variant, sector, remedy)

    def _describe(self, file: h5py.File, table: PackedTable) -> None:
        layout, sector = self.layout, table.stats.sector
        write_header(file, FullTable.format, self.variant, table.stats)
        set_text(file, "points", " ".join(layout.points))
        set_text(file, "encoding", _ENCODING)
        file.attrs["symmetries"] = np.array(layout.symmetries, np.uint8)
        file.attrs["shape"] = np.array([layout.row_count(sector.other_on_board), layout.columns(sector)], np.int64)
        packed_array("depth_counts", np.array(table.stats.depth_counts, np.uint64)).write(file)
        if table.datasets is not None:
            packed_array("rows", layout.rows(sector.other_on_board)).write(file)
