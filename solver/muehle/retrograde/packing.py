"""Stage 4: from a solved array to what is stored: its statistics, its final width, its digest and its chunks."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from isal import isal_zlib

from muehle.retrograde.kernels.finish import clear_lines, count_codes
from muehle.retrograde.kernels.huffman import ZLIB_HEADER, encode, new_huffman_room
from muehle.retrograde.workshop import TASK_ENTRIES, Workshop
from muehle.tables.chunks import chunk_length, deflate, zlib_stream
from muehle.tables.codes import Array, dtype_of, recode, width_for
from muehle.tables.sector import Sector
from muehle.tables.summary import Digest, TableStats
from muehle.tables.writer import PackedTable
from muehle.workers import per_thread


def pack(shop: Workshop, sector: Sector, values: Array) -> PackedTable:
    histogram = _histogram(shop, sector, values)
    # The width follows from the values alone, so that the digest does not depend on how they were found.
    width = width_for(TableStats.from_histogram(sector, histogram, "", len(values)).deepest)
    if width != values.itemsize:
        wide, values = values, np.empty(len(values), dtype_of(width))
        shop.map("packing", lambda a, b: np.copyto(values[a:b], recode(wide[a:b], width)), len(values), 1 << 18)
    stats = TableStats.from_histogram(sector, histogram, str(Digest().add(values)), len(values))
    return PackedTable(stats, _chunks(shop, values))


def _chunks(shop: Workshop, values: Array) -> Iterator[bytes]:
    """The compressed chunks, made a slab at a time so that they need little memory."""
    room, length = per_thread(new_huffman_room), chunk_length(len(values), values.itemsize)

    def compress(plane: Array) -> bytes:
        size = encode(plane, room())
        if not size:
            return zlib_stream(plane)
        return b"".join([ZLIB_HEADER, room().out[:size].data, isal_zlib.adler32(plane.data).to_bytes(4, "big")])

    def task(skipped: int, first: int, last: int) -> list[bytes]:
        shop.report("packing", len(values[(skipped + first) * length : (skipped + last) * length]))
        return deflate(values, skipped + first, skipped + last, compress)

    total, step = -(-len(values) // length), TASK_ENTRIES // length
    slab = 16 * step * shop.workers.threads
    for start in range(0, total, slab):
        for batch in shop.map("packing", partial(task, start), min(slab, total - start), step):
            yield from batch


def _histogram(shop: Workshop, sector: Sector, values: Array) -> Array:
    """The number of positions that hold each code. Where a line wins, those that hold one are cleared and left out."""
    shape, stones, weights = shop.columns(sector), shop.stones(sector), shop.layout.weights(sector.other_on_board)
    made: list[Array] = []

    def new_histograms() -> Array:
        made.append(histograms := np.zeros(4 << 8 * values.itemsize, np.int64))
        return histograms

    mine = per_thread(new_histograms)

    def task(first: int, last: int) -> None:
        rows = values[first * shape.size : last * shape.size]
        if not shop.board.mills_capture:
            mine()[0] -= clear_lines(shop.board, shape, stones[first:last], weights[first:last], rows)
        count_codes(rows, shape.size, weights[first:last], mine())

    shop.map("packing", task, len(stones), shop.rows_per_task(sector, entries=4 * TASK_ENTRIES))
    histogram: Array = np.sum(made, axis=0).reshape(-1, 4).sum(axis=1)
    return histogram
