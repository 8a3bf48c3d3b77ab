"""Stage 4: from a solved array to what is stored: its statistics, its final width, its digest and its chunks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from muehle.retrograde.depths.context import TASK_ENTRIES, DepthContext
from muehle.retrograde.depths.packing.kernels import clear_lines, count_codes
from muehle.retrograde.huffman.encoding import ZLIB_HEADER, encode, new_huffman_scratch
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.chunks import chunk_length, deflate, packed_array, zlib_stream, zlib_trailer
from muehle.tables.full.codes import dtype_of, recode, width_for
from muehle.tables.sector import Sector
from muehle.tables.stats import Digest, TableStats
from muehle.tables.writing import PackedTable


def pack(context: DepthContext, sector: Sector, values: Array) -> PackedTable:
    histogram = _histogram(context, sector, values)
    # The width follows from the values alone, so that the digest does not depend on how they were found.
    width = width_for(TableStats.from_histogram(sector, histogram, "", len(values)).deepest)
    if width != values.itemsize:
        wide, values = values, np.empty(len(values), dtype_of(width))
        context.map("packing", lambda a, b: np.copyto(values[a:b], recode(wide[a:b], width)), len(values), 1 << 18)
    stats = TableStats.from_histogram(sector, histogram, str(Digest().add(values)), len(values))
    return PackedTable(stats, [packed_array("values", values, _chunks(context, values))])


def _chunks(context: DepthContext, values: Array) -> Iterator[bytes]:
    """The compressed chunks, made a slab at a time so that they need little memory."""
    scratch, length = per_thread(new_huffman_scratch), chunk_length(len(values), values.itemsize)

    def compress(plane: Array) -> bytes:
        size = encode(plane, scratch())
        if not size:
            return zlib_stream(plane)
        return b"".join([ZLIB_HEADER, scratch().out[:size].data, zlib_trailer(plane)])

    def task(skipped: int, first: int, last: int) -> list[bytes]:
        context.report("packing", len(values[(skipped + first) * length : (skipped + last) * length]))
        return deflate(values, skipped + first, skipped + last, compress)

    total, step = -(-len(values) // length), TASK_ENTRIES // length
    slab = 16 * step * context.workers.threads
    for start in range(0, total, slab):
        for batch in context.map("packing", partial(task, start), min(slab, total - start), step):
            yield from batch


def _histogram(context: DepthContext, sector: Sector, values: Array) -> Array:
    """The number of positions that hold each code. Where a line wins, those that hold one are cleared and left out."""
    shape, stones, weights = (
        context.columns(sector),
        context.stones(sector),
        context.layout.weights(sector.other_on_board),
    )
    made: list[Array] = []

    def new_histograms() -> Array:
        made.append(histograms := np.zeros(4 << 8 * values.itemsize, np.int64))
        return histograms

    mine = per_thread(new_histograms)

    def task(first: int, last: int) -> None:
        rows = values[first * shape.size : last * shape.size]
        if not context.board.mills_capture:
            mine()[0] -= clear_lines(context.board, shape, stones[first:last], weights[first:last], rows)
        count_codes(rows, shape.size, weights[first:last], mine())

    context.map("packing", task, len(stones), context.rows_per_task(sector, entries=4 * TASK_ENTRIES))
    histogram: Array = np.sum(made, axis=0).reshape(-1, 4).sum(axis=1)
    return histogram
