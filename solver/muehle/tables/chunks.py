"""One-dimensional HDF5 datasets under the standard gzip filter, compressed and inflated outside h5py's lock."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import h5py
import numpy as np
from isal import isal_zlib

from muehle.support.arrays import Array
from muehle.support.language import Message

CHUNK_BYTES = 64 << 10
PACKED_BYTES = 2 * CHUNK_BYTES + 1024
"""The most that a compressed chunk may take."""
_RUN = 32
_FEW_READS = 64
"""Asking HDF5 for so many single chunks takes as long as listing where all of them are."""


def chunk_length(size: int, width: int, most_bytes: int = CHUNK_BYTES) -> int:
    """The items in each chunk that we write, for `size` items of `width` bytes. Other writers may choose fewer."""
    return max(1, min(size, most_bytes // width))


def zlib_stream(data: Array) -> bytes:
    return isal_zlib.compress(data.data, 1)


def shuffled(array: Array, length: int) -> Array:
    """A row of bytes for each chunk of `length` items, as HDF5's shuffle filter arranges them. Zeros fill the last."""
    chunks = (np.pad(array, (0, -len(array) % length)) if len(array) % length else array).reshape(-1, length)
    if array.itemsize == 1:
        return chunks
    return np.hstack([(chunks >> 8 * byte).astype(np.uint8) for byte in range(array.itemsize)])


def deflate(array: Array, length: int = 0) -> list[bytes]:
    """The chunks of `array`, as HDF5's shuffle and gzip filters would store them."""
    return list(map(zlib_stream, shuffled(array, length or chunk_length(len(array), array.itemsize))))


def unshuffle(planes: Array) -> Array:
    """The integers whose lowest bytes are the first row of `planes`, whose next bytes are the second, and so on."""
    items: Array = planes[0].astype(f"u{len(planes)}", copy=False)
    for byte in range(1, len(planes)):
        items |= planes[byte].astype(items.dtype) << 8 * byte
    return items


class PackedDataset(NamedTuple):
    """`size` unsigned integers of `width` bytes, as compressed `chunks` of `length` items."""

    name: str
    size: int
    width: int
    length: int
    chunks: Iterable[bytes | memoryview]
    """Each is used up before the next is asked for."""

    def write(self, file: h5py.File) -> None:
        filters = {"chunks": (self.length,), "compression": "gzip", "shuffle": self.width > 1}
        if self.length > self.size:  # HDF5 allows that only for a dataset that may grow
            filters["maxshape"] = (self.length,)
        dataset = file.create_dataset(self.name, (self.size,), f"<u{self.width}", track_times=False, **filters)
        write = dataset.id.write_direct_chunk
        for index, chunk in enumerate(self.chunks):
            write((index * self.length,), chunk)


def packed_array(name: str, array: Array, chunks: Iterable[bytes | memoryview] | None = None) -> PackedDataset:
    """`array` as a dataset. Its `chunks` may have been compressed elsewhere."""
    length = chunk_length(len(array), array.itemsize)
    return PackedDataset(name, len(array), array.itemsize, length, deflate(array) if chunks is None else chunks)


class PackedRun(NamedTuple):
    """Compressed chunks."""

    data: bytes
    spans: Array
    """For each, where it starts in `data`, and where it ends."""

    def chunk(self, index: int) -> memoryview:
        return memoryview(self.data)[slice(*self.spans[index].tolist())]


class ChunkedDataset:
    """Reads a dataset of a table. Damage raises: a missing chunk is never taken for zeros."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self._id, self._name = dataset.id, dataset.name.lstrip("/")
        self._dataset = dataset
        (self.size,) = dataset.shape
        (self.length,) = dataset.chunks
        self.dtype: np.dtype[Any] = dataset.dtype
        if self.dtype.str[:2] not in ("|u", "<u") or dataset.shuffle != (self.dtype.itemsize > 1):
            raise ValueError(Message("{dataset} is not stored as the format prescribes", dataset=dataset.name))
        if self.length * self.dtype.itemsize > CHUNK_BYTES:
            raise ValueError(Message("{dataset} has chunks larger than the format allows", dataset=dataset.name))
        self.chunk_count = -(-self.size // self.length)
        self._single_reads = 0

    def packed(self, index: int) -> bytes:
        # Left to itself, h5py allocates whatever size it finds, which for a chunk never written is arbitrary.
        buffer = np.empty(PACKED_BYTES, np.uint8)
        return bytes(self._id.read_direct_chunk((index * self.length,), out=buffer)[1])

    def copy(self) -> PackedDataset:
        """For another file. The chunks are taken as they are, whatever length their writer chose."""
        return PackedDataset(
            self._name, self.size, self.dtype.itemsize, self.length, map(self.packed, range(self.chunk_count))
        )

    @cached_property
    def _descriptor(self) -> int | None:
        """That of HDF5's own open file, where we can read from it too."""
        file = self._dataset.file
        is_plain = hasattr(os, "pread") and file.driver == "sec2" and not file.userblock_size
        return int(file.id.get_vfd_handle()) if is_plain else None

    @cached_property
    def _spans(self) -> Array:
        """Where each chunk starts in the file, and where it ends."""
        chunks: list[tuple[Any, ...]] = []
        self._id.chunk_iter(chunks.append)
        return np.array([chunk[2:] for chunk in chunks], np.int64).reshape(-1, 2).cumsum(axis=1)

    @property
    def _direct(self) -> int | None:
        """The descriptor, if the chunks can be read through it."""
        return self._descriptor if self._descriptor is not None and len(self._spans) == self.chunk_count else None

    def packed_run(self, first: int, last: int) -> PackedRun:
        """Several chunks, in one read that goes past HDF5: h5py lets only one thread at a time into that."""
        indices = range(first, min(last, self.chunk_count))
        if len(indices) > 1 and (descriptor := self._direct) is not None:
            spans = self._spans[first:last]
            start, size = int(spans.min()), int(spans.max() - spans.min())
            if size <= len(spans) * PACKED_BYTES and len(data := os.pread(descriptor, size, start)) == size:
                return PackedRun(data, spans - start)
        chunks = [self.packed(index) for index in indices]
        return PackedRun(b"".join(chunks), np.array(list(pairwise([0, *accumulate(map(len, chunks))]))))

    def chunks(self, first: int, last: int) -> Iterator[Array]:
        for start in range(first, min(last, self.chunk_count), _RUN):
            run = self.packed_run(start, min(start + _RUN, last))
            yield from (self.inflate(run.chunk(index)) for index in range(len(run.spans)))

    def chunk(self, index: int) -> Array:
        self._single_reads += 1
        if self._single_reads > _FEW_READS and (descriptor := self._direct) is not None:
            start, stop = self._spans[index].tolist()
            if stop - start <= PACKED_BYTES:
                return self.inflate(os.pread(descriptor, stop - start, start))
        return self.inflate(self.packed(index))

    def inflate(self, packed: bytes | memoryview) -> Array:
        data = isal_zlib.decompress(packed, bufsize=self.length * self.dtype.itemsize)
        return unshuffle(np.frombuffer(data, np.uint8).reshape(self.dtype.itemsize, self.length))

    def read(self, start: int, out: Array) -> None:
        """Fill `out` with the items from `start` on."""
        done = 0
        for chunk in self.chunks(start // self.length, -(-(start + len(out)) // self.length)):
            part = chunk[(start + done) % self.length :][: len(out) - done]
            out[done : done + len(part)] = part
            done += len(part)
        if done < len(out):
            raise ValueError(Message("its dataset {name} is too short", name=self._name))

    def whole(self) -> Array:
        items = np.empty(self.size, self.dtype)
        self.read(0, items)
        return items
