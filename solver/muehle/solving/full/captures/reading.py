"""Reading a finished table from disk into panels. Each thread has readers of its own.

    compressed chunks  --ChunkReader-->  values, row after row  --PanelReader-->  a panel of move values

A thread asks for rows in rising order, so it holds only a few chunks at a time, and never a whole table.
"""

import numpy as np

from muehle.native.arena import aligned
from muehle.native.lanes import LANES
from muehle.solving.full.captures.kernels import one_ply_earlier
from muehle.solving.full.huffman.decoding import BLOCKS
from muehle.solving.full.huffman.streams import Inflater
from muehle.solving.full.indexing.panel import load_panel, new_panel
from muehle.support.arrays import Array
from muehle.tables.chunks import unshuffle
from muehle.tables.full.codes import dtype_of, recode
from muehle.tables.full.table import FullTable


class ChunkReader:
    """A reader that inflates a table's chunks several at a time, because our Huffman decoder is fastest that way.

    A chunk that the decoder declines, or whose checksum does not come out, goes to the table's own reader. That reads
    any zlib stream, and raises the error that names the file if the chunk is damaged.
    """

    def __init__(self, table: FullTable) -> None:
        self._table, self._inflater = table, Inflater(table.values.length * table.values.width)

    def read(self, first: int) -> Array:
        """Return the values of up to BLOCKS chunks, from chunk `first` on. The next call may overwrite them."""
        dataset = self._table.values
        with self._table.reading():
            chunks, declined = self._inflater.inflate(dataset.packed_run(first, first + BLOCKS))
            values = unshuffle(chunks.reshape(len(chunks), dataset.width, -1).swapaxes(0, 1))
            for index, items in enumerate(values):
                if index in declined:
                    found = dataset.chunk(first + index)
                    items[: len(found)] = found
                else:
                    dataset.checked(first + index, items.view(np.uint8))
        return values.reshape(-1)


class PanelReader:
    """A reader of a table's rows into a panel, as the values of the moves that lead to them, in `width` bytes each."""

    def __init__(self, table: FullTable, width: int) -> None:
        self._table, self._chunks = table, ChunkReader(table)
        self._panel = new_panel(table.columns, dtype_of(width))
        self._rows = aligned(min(LANES * table.columns, table.entries), dtype_of(width))
        self._first, self._values = 0, self._rows[:0]

    def read(self, rows: Array) -> Array:
        """Return the panel of at most 32 `rows`, given by their rising numbers. The next call overwrites it."""
        columns, length, filled = self._table.columns, self._table.values.length, 0
        # Chunks take no notice of rows, so a run of rows is copied in parts, one from each read that it touches.
        for first, last in _runs(rows.tolist()):
            entry, stop = first * columns, last * columns
            while entry < stop:
                if not 0 <= entry - self._first < len(self._values):
                    self._first = entry - entry % length
                    self._values = recode(self._chunks.read(entry // length), self._rows.itemsize)
                part = self._values[entry - self._first : stop - self._first]
                self._rows[filled : filled + len(part)] = part
                entry, filled = entry + len(part), filled + len(part)
        load_panel(self._panel, self._rows, columns, len(rows))
        one_ply_earlier(self._panel.values)
        return self._panel.values


def _runs(rows: list[int]) -> list[list[int]]:
    """Group rising numbers into unbroken runs, each a start and a stop: [3, 4, 5, 9] gives [[3, 6], [9, 10]]."""
    runs: list[list[int]] = []
    for row in rows:
        if runs and runs[-1][1] == row:
            runs[-1][1] += 1
        else:
            runs.append([row, row + 1])
    return runs
