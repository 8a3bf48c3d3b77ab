"""One-dimensional HDF5 datasets under the standard gzip filter, compressed and inflated outside h5py's lock.

The filter's own checksum, Adler-32, misses about one flipped bit in 100,000. So each dataset also carries the XXH3 of
each chunk's items, as an attribute that other readers can ignore.
"""

from collections.abc import Iterable, Iterator, Sequence
from io import FileIO
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeVar

import h5py
import numpy as np
import xxhash

from muehle.support.arrays import Array
from muehle.support.deflating import zlib
from muehle.support.messages import Message
from muehle.tables.stored_file import StoredFile, read_at

CHUNK_BYTES = 64 << 10
PACKED_BYTES = 2 * CHUNK_BYTES + 1024
"""The most bytes that a compressed chunk may take."""
_RUN = 32
"""How many chunks are taken in one read."""
_Bytes = TypeVar("_Bytes", bytes, Array)


def chunk_length(size: int, width: int, most_bytes: int = CHUNK_BYTES) -> int:
    """Return the number of items in each chunk that we write, for a dataset of `size` items of `width` bytes.

    Other writers may choose shorter chunks.
    """
    return max(1, min(size, most_bytes // width))


def zlib_stream(data: Array) -> bytes:
    packed: bytes = zlib.compress(data.data, 1)
    return packed


def shuffled(array: Array, length: int) -> Array:
    """Arrange each chunk of `length` items as a row of bytes, as HDF5's shuffle filter does.

    Zeros fill the last row.
    """
    chunks = (np.pad(array, (0, -len(array) % length)) if len(array) % length else array).reshape(-1, length)
    if array.itemsize == 1:
        return chunks
    return np.hstack([(chunks >> 8 * byte).astype(np.uint8) for byte in range(array.itemsize)])


def deflate(array: Array, length: int = 0) -> list[bytes]:
    """Compress `array` into chunks, as HDF5's shuffle and gzip filters would store them."""
    return list(map(zlib_stream, shuffled(array, length or chunk_length(len(array), array.itemsize))))


def unshuffle(planes: Array) -> Array:
    """Undo the shuffle filter. Row n of `planes` holds byte n of each integer, counted from the lowest."""
    items: Array = planes[0].astype(f"u{len(planes)}", copy=False)
    for byte in range(1, len(planes)):
        items |= planes[byte].astype(items.dtype) << 8 * byte
    return items


def checksum(items: Array | bytes) -> int:
    return xxhash.xxh3_64_intdigest(items if isinstance(items, bytes) else items.data)


def checksums_of(array: Array, length: int) -> list[int]:
    """Return the checksum of each chunk of `length` items."""
    return [checksum(array[start : start + length]) for start in range(0, len(array), length)]


def write_checksums(dataset: h5py.Dataset, checksums: Sequence[int]) -> None:
    dataset.attrs[_checksums_name(*dataset.chunks)] = np.array(checksums, "<u8")


def _checksums_name(length: int) -> str:
    """Name the attribute that holds the checksums of chunks of `length` items.

    The length is part of the name, so that the checksums lapse if another program cuts the chunks anew.
    """
    return f"checksums_{length}"


class PackedDataset(NamedTuple):
    """A dataset that is ready to be stored: `size` unsigned integers of `width` bytes, in chunks of `length` items."""

    name: str
    size: int
    width: int
    length: int
    chunks: Iterable[bytes | memoryview]
    """The compressed chunks. Each is used up before the next is asked for."""
    checksums: Sequence[int]

    def write(self, file: h5py.File) -> None:
        filters = {"chunks": (self.length,), "compression": "gzip", "shuffle": self.width > 1}
        if self.length > self.size:  # HDF5 allows that only for a dataset that may grow
            filters["maxshape"] = (self.length,)
        dataset = file.create_dataset(self.name, (self.size,), f"<u{self.width}", track_times=False, **filters)
        write_checksums(dataset, self.checksums)
        write = dataset.id.write_direct_chunk
        for index, chunk in enumerate(self.chunks):
            write((index * self.length,), chunk)


def packed_array(
    name: str, array: Array, chunks: Iterable[bytes | memoryview] | None = None, length: int = 0
) -> PackedDataset:
    """Make a dataset of `array`, in chunks of `length` items. Its `chunks` may have been compressed elsewhere."""
    length = length or chunk_length(len(array), array.itemsize)
    chunks = deflate(array, length) if chunks is None else chunks
    return PackedDataset(name, len(array), array.itemsize, length, chunks, checksums_of(array, length))


class PackedRun(NamedTuple):
    """Some compressed chunks that follow each other."""

    data: bytes
    spans: Array
    """A row for each chunk, with the offsets in `data` at which it starts and ends."""

    def chunk(self, index: int) -> memoryview:
        return memoryview(self.data)[slice(*self.spans[index].tolist())]


class ChunkedDataset:
    """A reader for one dataset of a table. Damage raises ValueError: a missing chunk is never taken for zeros.

    HDF5 is asked only where the chunks lie. They are then read from the `file` directly, because h5py lets only one
    thread at a time into HDF5.
    """

    def __init__(self, dataset: h5py.Dataset, file: StoredFile) -> None:
        self.name, self.file = dataset.name.lstrip("/"), file
        self.size: int = len(dataset)
        self.length: int = dataset.chunks[0]
        self.width: int = dataset.dtype.itemsize
        if dataset.ndim != 1 or dataset.dtype.str[:2] not in ("|u", "<u") or dataset.shuffle != (self.width > 1):
            raise ValueError(Message("{dataset} is not stored as the format prescribes", dataset=dataset.name))
        self.chunk_bytes = self.length * self.width
        if self.chunk_bytes > CHUNK_BYTES:
            raise ValueError(Message("{dataset} has chunks larger than the format allows", dataset=dataset.name))
        self.chunk_count = -(-self.size // self.length)
        self.checksums: Array | None = dataset.attrs.get(_checksums_name(self.length))
        """The checksum of each chunk. A file from muehle 1.1 or earlier stores none, so its `Table` works them out."""
        self.stores_checksums = self.checksums is not None
        places: list[tuple[object, int, int, int]] = []
        dataset.id.chunk_iter(places.append)
        self._spans = np.column_stack([np.fromiter(map(itemgetter(n), places), np.int64) for n in (2, 3)])
        """A row for each chunk, with the offsets in the file at which it starts and ends."""
        if len(self._spans) != self.chunk_count or (self._spans[:, 1] > PACKED_BYTES).any():
            raise ValueError(Message("{dataset} is not stored as the format prescribes", dataset=dataset.name))
        self._spans[:, 1] += self._spans[:, 0]

    def _extent(self, index: int) -> tuple[int, int]:
        """Return a chunk's offset in the file, and its size there."""
        start = self._spans.item(index, 0)
        return start, self._spans.item(index, 1) - start

    def packed(self, index: int) -> bytes:
        """Read one chunk as it is stored, unchecked."""
        return self.file.read(*self._extent(index))

    def packed_run(self, first: int, last: int) -> PackedRun:
        """Read several chunks as they are stored, unchecked. That takes one read if they lie together."""
        spans = self._spans[first:last]
        start, size = int(spans.min()), int(spans.max() - spans.min())
        if size <= len(spans) * PACKED_BYTES and len(data := self.file.read(start, size)) == size:
            return PackedRun(data, spans - start)
        chunks = [self.packed(first + index) for index in range(len(spans))]
        return PackedRun(b"".join(chunks), np.array(list(pairwise([0, *accumulate(map(len, chunks))]))))

    def checked(self, index: int, inflated: _Bytes) -> _Bytes:
        """Return the bytes of an inflated chunk without their padding, or raise if they fail the chunk's checksum."""
        data = inflated[: self.size * self.width - index * self.chunk_bytes]
        if self.checksums is not None and checksum(data) != self.checksums.item(index):
            raise ValueError(Message("a chunk of its dataset {name} fails its checksum", name=self.name))
        return data

    def _inflated(self, index: int, packed: bytes | memoryview) -> bytes:
        data: bytes = zlib.decompress(packed, bufsize=self.chunk_bytes)
        if len(data) != self.chunk_bytes:
            raise ValueError(Message("{dataset} is not stored as the format prescribes", dataset=self.name))
        if self.width > 1:
            data = unshuffle(np.frombuffer(data, np.uint8).reshape(self.width, -1)).tobytes()
        return self.checked(index, data)

    def joined(self, opened: FileIO, first: int, last: int) -> bytes:
        """Read the chunks from `first` up to `last` from the `opened` file, and return their checked items."""
        return b"".join([self._inflated(index, read_at(opened, *self._extent(index))) for index in range(first, last)])

    def chunk(self, index: int) -> Array:
        return np.frombuffer(self._inflated(index, self.packed(index)), f"u{self.width}")

    def chunks(self, first: int = 0, last: int | None = None) -> Iterator[Array]:
        last = self.chunk_count if last is None else last
        for start in range(first, last, _RUN):
            run = self.packed_run(start, min(start + _RUN, last))
            for index in range(len(run.spans)):
                yield np.frombuffer(self._inflated(start + index, run.chunk(index)), f"u{self.width}")

    def read(self, start: int, stop: int, out: Array | None = None) -> Array:
        """Return the items from `start` up to `stop`, in `out` if that is given."""
        if stop > self.size:
            raise ValueError(Message("its dataset {name} is too short", name=self.name))
        first, last = start // self.length, -(-stop // self.length)
        if out is None and last == first + 1:
            return self.chunk(first)[start - first * self.length :][: stop - start]
        items, done = np.empty(stop - start, f"u{self.width}") if out is None else out[: stop - start], 0
        for chunk in self.chunks(first, last):
            part = chunk[(start + done) % self.length :][: len(items) - done]
            items[done : done + len(part)] = part
            done += len(part)
        return items
