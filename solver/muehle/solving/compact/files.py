"""Turning a set of losses into the datasets of its file, and reading it back."""

from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from muehle.solving.compact.algebra import Algebra, PositionSet, addresses
from muehle.solving.compact.kernels import packing
from muehle.solving.compact.kernels.geometry import DEFENDER
from muehle.solving.compact.rules import counts_of
from muehle.solving.compact.shape import MOST_WORDS
from muehle.solving.compact.solution import Losses
from muehle.support.arrays import Array
from muehle.support.workers import per_thread
from muehle.tables.chunks import PackedDataset, checksums_of, chunk_length, deflate
from muehle.tables.compact.index import index_of
from muehle.tables.compact.quiet import LISTS, SEGMENT_BYTES, many_quiet_plies
from muehle.tables.compact.table import CompactTable, dataset_names
from muehle.tables.sector import Sector
from muehle.tables.stats import Digest

_CHUNK_BYTES = SEGMENT_BYTES
_TASK_CHUNKS = 32


class PackedLosses(NamedTuple):
    datasets: list[PackedDataset]
    digest: str
    by_quiet_plies: list[int]


def pack(algebra: Algebra, sector: Sector, losses: Losses) -> PackedLosses:
    names, digest, datasets = dataset_names(algebra.variant, sector), Digest(), []
    arrays = _in_file_order(algebra, sector, losses, len(names) > 1)
    for name, items in zip(names, arrays, strict=True):
        # HDF5 has no chunks for an empty dataset.
        items = items if len(items) else np.zeros(1, items.dtype)
        datasets.append(_compressed(algebra, name, items, digest))
    return PackedLosses(datasets, str(digest), losses.by_quiet_plies)


def _in_file_order(algebra: Algebra, sector: Sector, losses: Losses, has_counts: bool) -> list[Array]:
    counts, orbits = counts_of(DEFENDER, sector), algebra.geometry.orbits
    block_starts, order = index_of(algebra.variant).block_starts(*counts), packing.file_order_of(algebra.variant)
    size = int(block_starts[-1])
    levels = [algebra.slot().view(np.uint8) for _ in range(len(LISTS) if has_counts else 1)]
    out = packing.Packed(block_starts, tuple((levels * len(LISTS))[: len(LISTS)]))
    lost, planes = losses.lost.bits, addresses(losses.planes if has_counts else ())
    scratch = per_thread(partial(packing.new_packing_scratch, orbits))
    most_words = min(len(lost.kept), MOST_WORDS + len(scratch().levels[0]))
    rest = per_thread(lambda: np.empty(64 * most_words * has_counts, np.uint16))
    width = np.uint8 if len(np.trim_zeros(losses.by_quiet_plies, "b")) <= 256 else np.uint16

    def task(matrices: Array) -> Array:
        return rest()[: packing.pack(orbits, order, lost, planes, matrices, out, rest(), scratch())].astype(width)

    rests = algebra.by_matrices("packing", counts, task)
    if not has_counts:
        return [levels[0][:size]]
    lists, starts = _squeezed(algebra, levels, size)
    return [levels[0][:size], *lists, np.concatenate(rests), starts]


def _squeezed(algebra: Algebra, levels: list[Array], size: int) -> tuple[list[Array], Array]:
    """Squeeze each level after the first into a list of bits, with one for each position of the level before it.

    Return those lists, and the dataset `starts`. The levels are those of `kernels.packing`.
    """
    segments = -(-size // SEGMENT_BYTES)
    bits = np.zeros((len(levels), segments), np.int64)
    """The number of positions in each level and segment."""
    for level in levels:
        level[size : size + 8] = 0

    def task(first: int, last: int) -> list[Array]:
        parts = [level[first * SEGMENT_BYTES : min(last * SEGMENT_BYTES, size)] for level in levels]
        out, lists = np.empty((last - first) * SEGMENT_BYTES + 8, np.uint8), []
        for number, among in enumerate(parts):
            lengths = bits[number, first:last]
            # The last level is squeezed by itself, just to count it.
            lists.append(out[: packing.squeeze(parts[min(number + 1, len(parts) - 1)], among, out, lengths)].copy())
        return lists[:-1]

    pieces = algebra.job.map("packing", task, segments, _TASK_CHUNKS)
    lengths = np.vstack([(bits[:-1] + 7) // 8, bits[-1]])
    starts = (np.cumsum(lengths, axis=1) - lengths).T.astype(np.uint64).ravel()
    return [np.concatenate(parts) for parts in zip(*pieces, strict=True)], starts


def _compressed(algebra: Algebra, name: str, items: Array, digest: Digest) -> PackedDataset:
    """Compress a dataset, and add its items to the `digest`."""
    length = chunk_length(len(items), items.itemsize, _CHUNK_BYTES)

    def task(start: int, stop: int) -> tuple[list[bytes], list[int]]:
        if start == 0:  # the digest cannot be shared out, so it runs beside the other tasks
            digest.add(items)
        return deflate(items[start:stop], length), checksums_of(items[start:stop], length)

    chunks, checksums = zip(*algebra.job.map("compressing", task, len(items), _TASK_CHUNKS * length), strict=True)
    return PackedDataset(name, len(items), items.itemsize, length, chain(*chunks), list(chain(*checksums)))


def _drop_late_losses(table: CompactTable, data: Array, below: int, segment: int, _: int) -> None:
    part = data[segment * SEGMENT_BYTES : min((segment + 1) * SEGMENT_BYTES, table.size)]
    if len(lost := np.flatnonzero(bits := np.unpackbits(part, bitorder="little"))):
        bits[lost] = many_quiet_plies(table.read, segment, lost) < below
        part[:] = np.packbits(bits, bitorder="little")


def unpack(algebra: Algebra, table: CompactTable, below: int | None = None) -> PositionSet:
    """Read a table's losses into a set: all of them, or only those whose quiet plies are `below` a number."""
    lost = PositionSet(algebra.new(counts := counts_of(DEFENDER, table.sector)))
    data = algebra.slot().view(np.uint8)
    step = _TASK_CHUNKS * table.dataset("lost").length
    algebra.job.map("reading", lambda start, stop: table.read("lost", start, stop, data[start:]), table.size, step)
    if below is not None and len(table.stats.quiet_losses) > below:
        algebra.job.map("reading", partial(_drop_late_losses, table, data, below), -(-table.size // SEGMENT_BYTES), 1)
    scratch = per_thread(partial(packing.new_packing_scratch, algebra.geometry.orbits))
    fixed, bits = (algebra.geometry, packing.file_order_of(algebra.variant), table.block_starts, data), lost.bits
    algebra.by_matrices("unpacking", counts, lambda matrices: packing.unpack(*fixed, matrices, bits, scratch()))
    return lost
