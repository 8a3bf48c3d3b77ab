"""One thread's way from a finished table on disk to panels.

    compressed chunks  --ChunkReader-->  values, row after row  --PanelReader-->  a panel of move values

A thread asks for rows in rising order, so it holds only a few chunks at a time, and never a whole table.
"""

from muehle.native.arena import aligned
from muehle.native.lanes import LANES
from muehle.retrograde.depths.captures.kernels import one_ply_earlier
from muehle.retrograde.depths.indexing.panel import load_panel, new_panel
from muehle.retrograde.huffman.decoding import BLOCKS, decode, new_decoding_scratch
from muehle.retrograde.huffman.encoding import ZLIB_HEADER
from muehle.support.arrays import Array
from muehle.tables.chunks import unshuffle, zlib_trailer
from muehle.tables.full.codes import dtype_of, recode
from muehle.tables.full.table import FullTable


class ChunkReader:
    """Inflates a table's chunks, several at a time, because our Huffman decoder is fastest that way.

    A chunk that the decoder declines, or whose checksum does not come out, goes to the table's own reader. That reads
    any zlib stream, and raises the error that names the file if the chunk is damaged.
    """

    def __init__(self, table: FullTable) -> None:
        self._table, self._scratch = table, new_decoding_scratch()
        self._size, self._first = table.chunk_length * table.width, 0
        self._blocks = [block.data for block in self._scratch.blocks]
        self._packed: list[memoryview] = []

    def chunk(self, index: int) -> Array:
        """The chunk's values, which the next call may overwrite."""
        if not 0 <= index - self._first < len(self._packed):
            self._decode(index)
        block = index - self._first
        packed, data = self._packed[block], self._scratch.out[block, : self._size]
        size = self._scratch.sizes[block]  # 0 if the decoder declined the block
        if size and packed[len(ZLIB_HEADER) + size :] == zlib_trailer(data):
            return data if self._table.width == 1 else unshuffle(data.reshape(self._table.width, -1))
        return self._table.inflate(packed)

    def _decode(self, first: int) -> None:
        """Read and decode the chunks from `first` on, as many as the decoder takes at once."""
        self._first, self._packed = first, self._table.packed_run(first, first + BLOCKS)
        self._scratch.blocks[:, 0] = 0  # spoils the old headers, so that a block which is not refilled is declined
        for block, packed in zip(self._blocks, self._packed, strict=False):
            if packed[: len(ZLIB_HEADER)] == ZLIB_HEADER and len(packed) <= len(block):
                block[: len(packed) - len(ZLIB_HEADER)] = packed[len(ZLIB_HEADER) :]
        decode(self._scratch, self._size)


class PanelReader:
    """Reads rows of a table into a panel, as the values of the moves that lead to them, in `width` bytes each."""

    def __init__(self, table: FullTable, width: int) -> None:
        self._table, self._chunks = table, ChunkReader(table)
        self._panel = new_panel(table.columns, dtype_of(width))
        self._rows = aligned(min(LANES * table.columns, table.entries), dtype_of(width))
        self._index, self._chunk = -1, self._rows[:0]

    def read(self, rows: Array) -> Array:
        """The panel of at most 32 `rows`, given by their rising numbers. The next call overwrites it."""
        columns, length, filled = self._table.columns, self._table.chunk_length, 0
        # Chunks take no notice of rows, so a run of rows is copied in parts, one from each chunk that it touches.
        for first, last in _runs(rows.tolist()):
            entry, stop = first * columns, last * columns
            while entry < stop:
                if entry // length != self._index:
                    self._index = entry // length
                    self._chunk = recode(self._chunks.chunk(self._index), self._rows.itemsize)
                part = self._chunk[entry % length :][: stop - entry]
                self._rows[filled : filled + len(part)] = part
                entry, filled = entry + len(part), filled + len(part)
        load_panel(self._panel, self._rows, columns, len(rows))
        one_ply_earlier(self._panel.values)
        return self._panel.values


def _runs(rows: list[int]) -> list[list[int]]:
    """Rising numbers as the starts and stops of their unbroken runs: [3, 4, 5, 9] gives [[3, 6], [9, 10]]."""
    runs: list[list[int]] = []
    for row in rows:
        if runs and runs[-1][1] == row:
            runs[-1][1] += 1
        else:
            runs.append([row, row + 1])
    return runs
