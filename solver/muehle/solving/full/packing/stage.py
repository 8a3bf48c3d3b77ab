"""Stage 4, packing: from a solved array to what is stored: its statistics, final width, digest and chunks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from muehle.solving.full.context import TASK_ENTRIES, DepthContext
from muehle.solving.full.huffman.streams import Compressor
from muehle.solving.full.packing.kernels import clear_lines, count_codes
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.chunks import PACKED_BYTES, chunk_length, packed_array, shuffled
from muehle.tables.full.codes import depths, draw_code, dtype_of, recode, width_for
from muehle.tables.sector import Sector
from muehle.tables.stats import Digest, TableStats
from muehle.tables.writing import PackedTable


def pack(context: DepthContext, sector: Sector, values: Array) -> PackedTable:
    """Return the table as it is stored. Its chunks are compressed only as the writer asks for them."""
    depth_counts, draws = _by_depth(_histogram(context, sector, values), values.itemsize)
    # The width follows from the values alone, so that the digest does not depend on how they were found.
    width = width_for(len(depth_counts) - 1)
    if width != values.itemsize:
        wide, values = values, np.empty(len(values), dtype_of(width))
        context.map("packing", lambda a, b: np.copyto(values[a:b], recode(wide[a:b], width)), len(values), 1 << 18)
    stats = TableStats(sector, depth_counts, draws, str(Digest().add(values)), len(values))
    return PackedTable(stats, [packed_array("values", values, _chunks(context, values))])


def _chunks(context: DepthContext, values: Array) -> Iterator[bytes | memoryview]:
    """Yield the compressed chunks in order. They are made a slab at a time, so that few are in memory at once."""
    compressor, length = per_thread(Compressor), chunk_length(len(values), values.itemsize)
    total, step = -(-len(values) // length), TASK_ENTRIES // length
    most = min(total, 8 * step * context.workers.threads)
    out = context.memory.take(most * PACKED_BYTES, np.uint8).reshape(most, -1)

    def task(slab: Array, first: int, last: int) -> list[bytes | memoryview]:
        part = slab[first * length : last * length]
        context.report("packing", len(part))
        return compressor().compress(shuffled(part, length), out[first:last])

    for start in range(0, total, most):
        slab = partial(task, values[start * length :])
        for batch in context.map("packing", slab, min(most, total - start), step):
            yield from batch


def _by_depth(histogram: Array, width: int) -> tuple[tuple[int, ...], int]:
    """Turn the number of positions that hold each code into the number at each depth, and that of the draws."""
    decided = np.flatnonzero((histogram > 0) & (depths(width) >= 0))
    counts = np.zeros(depths(width)[decided].max(initial=0) + 1, np.int64)
    counts[depths(width)[decided]] = histogram[decided]
    return tuple(counts.tolist()), int(histogram[draw_code(width)])


def _histogram(context: DepthContext, sector: Sector, values: Array) -> Array:
    """Count the positions that have each code.

    In a game that a line wins, this also clears the entries that hold a line in `values`, and does not count them.
    """
    columns, stones = context.columns(sector), context.stones(sector)
    weights = context.layout.weights(sector.other_on_board)
    made: list[Array] = []

    def new_histograms() -> Array:
        made.append(histograms := np.zeros(4 << 8 * values.itemsize, np.int64))
        return histograms

    own_histograms = per_thread(new_histograms)

    def task(first: int, last: int) -> None:
        rows = values[first * columns.size : last * columns.size]
        if not context.board.mills_capture:
            # `count_codes` will count the cleared entries under code 0, so they are taken off there.
            own_histograms()[0] -= clear_lines(context.board, columns, stones[first:last], weights[first:last], rows)
        count_codes(rows, columns.size, weights[first:last], own_histograms())

    context.map("packing", task, len(stones), context.rows_per_task(sector, entries=4 * TASK_ENTRIES))
    histogram: Array = np.sum(made, axis=0).reshape(-1, 4).sum(axis=1)
    return histogram
