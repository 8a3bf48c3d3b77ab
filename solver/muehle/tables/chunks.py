"""One-dimensional HDF5 datasets under the standard gzip filter, compressed and inflated outside h5py's lock."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import h5py
import numpy as np
from isal import isal_zlib

from muehle.support.arrays import Array

CHUNK_BYTES = 64 << 10
PACKED_BYTES = 2 * CHUNK_BYTES + 1024
"""The most that a compressed chunk may take."""


def chunk_length(size: int, width: int, most_bytes: int = CHUNK_BYTES) -> int:
    """The items in each chunk that we write, for `size` items of `width` bytes. Other writers may choose fewer."""
    return max(1, min(size, most_bytes // width))


def zlib_stream(data: Array) -> bytes:
    return isal_zlib.compress(data.data, 1)


def zlib_trailer(data: Array) -> bytes:
    """The checksum that ends a zlib stream of `data`."""
    return isal_zlib.adler32(data.data).to_bytes(4, "big")


def deflate(
    array: Array,
    first: int = 0,
    last: int | None = None,
    compress: Callable[[Array], bytes] = zlib_stream,
    length: int = 0,
) -> list[bytes]:
    """The chunks of `array` from `first` up to `last`, as HDF5's shuffle and gzip filters would store them."""
    length, packed = length or chunk_length(len(array), array.itemsize), []
    for start in range(0, len(array), length)[first:last]:
        chunk = array[start : start + length]
        if len(chunk) < length:
            chunk = np.pad(chunk, (0, length - len(chunk)))
        if array.itemsize > 1:
            chunk = np.concatenate([(chunk >> 8 * byte).astype(np.uint8) for byte in range(array.itemsize)])
        packed.append(compress(chunk))
    return packed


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
    chunks: Iterable[bytes]

    def write(self, file: h5py.File) -> None:
        filters = {"chunks": (self.length,), "compression": "gzip", "shuffle": self.width > 1}
        if self.length > self.size:  # HDF5 allows that only for a dataset that may grow
            filters["maxshape"] = (self.length,)
        dataset = file.create_dataset(self.name, (self.size,), f"<u{self.width}", track_times=False, **filters)
        write = dataset.id.write_direct_chunk
        for index, chunk in enumerate(self.chunks):
            write((index * self.length,), chunk)


def packed_array(name: str, array: Array, chunks: Iterable[bytes] | None = None) -> PackedDataset:
    """`array` as a dataset. Its `chunks` may have been compressed elsewhere."""
    length = chunk_length(len(array), array.itemsize)
    return PackedDataset(name, len(array), array.itemsize, length, deflate(array) if chunks is None else chunks)


class ChunkedDataset:
    """Reads a dataset of a table. Damage raises: a missing chunk is never taken for zeros."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self._id, self._name = dataset.id, dataset.name.lstrip("/")
        (self.size,) = dataset.shape
        (self.length,) = dataset.chunks
        self.dtype: np.dtype[Any] = dataset.dtype
        if self.dtype.str[:2] not in ("|u", "<u") or dataset.shuffle != (self.dtype.itemsize > 1):
            raise ValueError(f"{dataset.name} is not stored as the format prescribes")
        if self.length * self.dtype.itemsize > CHUNK_BYTES:
            raise ValueError(f"{dataset.name} has chunks larger than the format allows")
        self.chunk_count = -(-self.size // self.length)

    def packed(self, index: int) -> bytes:
        # Left to itself, h5py allocates whatever size it finds, which for a chunk never written is arbitrary.
        buffer = np.empty(PACKED_BYTES, np.uint8)
        return bytes(self._id.read_direct_chunk((index * self.length,), out=buffer)[1])

    def copy(self) -> PackedDataset:
        """For another file. The chunks are taken as they are, whatever length their writer chose."""
        return PackedDataset(self._name, self.size, self.dtype.itemsize, self.length, self.packed_chunks())

    def packed_chunks(self, first: int = 0) -> Iterator[bytes]:
        return map(self.packed, range(first, self.chunk_count))

    def chunk(self, index: int) -> Array:
        return self.inflate(self.packed(index))

    def inflate(self, packed: bytes) -> Array:
        data = isal_zlib.decompress(packed, bufsize=self.length * self.dtype.itemsize)
        return unshuffle(np.frombuffer(data, np.uint8).reshape(self.dtype.itemsize, self.length))

    def read(self, start: int, out: Array) -> None:
        """Fill `out` with the items from `start` on."""
        done = 0
        while done < len(out):
            index, skip = divmod(start + done, self.length)
            part = self.chunk(index)[skip : skip + len(out) - done]
            out[done : done + len(part)] = part
            done += len(part)

    def whole(self) -> Array:
        items = np.empty(self.size, self.dtype)
        self.read(0, items)
        return items
