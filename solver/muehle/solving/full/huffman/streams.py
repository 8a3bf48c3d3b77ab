"""Runs of chunks as zlib streams (RFC 1950): two bytes of header, a block, and the checksum of the data.

One call of a kernel takes a whole run, so that Python, which only one thread at a time can run, has little to do.
"""

import numpy as np

from muehle.native.bits import at, signed
from muehle.native.jit import inline, kernel
from muehle.native.lanes import LANES, filled, join, load, store
from muehle.solving.full.huffman.decoding import BLOCKS, DecodingScratch, decode, new_decoding_scratch
from muehle.solving.full.huffman.encoding import HuffmanScratch, encode, new_huffman_scratch
from muehle.support.arrays import Array
from muehle.tables.chunks import PACKED_BYTES, PackedRun, zlib_stream

_HEADER = (0x78, 0x01)
_FRAME = len(_HEADER) + 4
_ADLER_BASE = 65521


@kernel
def adler32(data: Array, sums: Array) -> int:
    """Return the Adler-32 checksum of at most 64 KiB.

    Its low half is one plus the sum of the bytes, and its high half the sum of all those running sums. Each lane adds
    up every 32nd byte in that way, and `sums` is room to combine the lanes.
    """
    whole, zeros = len(data) & -LANES, filled(data, 0)
    lows = highs = filled(sums, 0)
    for start in range(0, whole, LANES):
        lows += join(join(load(data, start), zeros), join(zeros, zeros))
        highs += lows
    store(sums, 0, lows)
    store(sums, LANES, highs)
    low, high = 1, whole
    for lane in range(LANES):
        low += signed(sums[lane])
        high += LANES * signed(sums[LANES + lane]) - lane * signed(sums[lane])
    for index in range(whole, len(data)):
        low += signed(data[index])
        high += low
    return high % _ADLER_BASE << 16 | low % _ADLER_BASE


@inline
def _copy(source: Array, start: int, size: int, target: Array, first: int) -> None:
    read, written = at(source, start), at(target, first)
    for index in range(size):
        written[index] = read[index]


@kernel
def _compress_run(chunks: Array, scratch: HuffmanScratch, sums: Array, out: Array, sizes: Array) -> None:
    """Write the stream of each row of `chunks` to that row of `out`. Its size is 0 if the encoder declines it."""
    for index in range(len(chunks)):
        stream, size = out[index], encode(chunks[index], scratch, out[index, len(_HEADER) :])
        sizes[index] = size + _FRAME if size else 0
        checksum = adler32(chunks[index], sums) if size else 0
        stream[0], stream[1] = _HEADER
        for byte in range(4):
            stream[len(_HEADER) + size + byte] = checksum >> 24 - 8 * byte & 255


class Compressor:
    """A compressor of chunks into zlib streams. It holds scratch, so each thread needs its own."""

    def __init__(self) -> None:
        self._scratch, self._sums = new_huffman_scratch(), np.empty(2 * LANES, np.uint32)

    def compress(self, chunks: Array, out: Array) -> list[bytes | memoryview]:
        """Compress each row of `chunks`. The streams may lie in `out`, which has a row of PACKED_BYTES for each."""
        sizes = np.empty(len(chunks), np.int64)
        _compress_run(chunks, self._scratch, self._sums, out, sizes)
        streams = out.reshape(-1).data
        # What the encoder declines is mostly one value, where ISA-L's string matching does better.
        return [
            streams[index * PACKED_BYTES : index * PACKED_BYTES + size] if size else zlib_stream(chunks[index])
            for index, size in enumerate(sizes.tolist())
        ]


@kernel
def _inflate_run(packed: Array, spans: Array, scratch: DecodingScratch, sums: Array, out: Array) -> int:
    """Inflate each of the `spans` of `packed` to a row of `out`. Return a bit for each that did not come out right."""
    scratch.blocks[:, 0] = 0  # spoils the old headers, so that a block which is not refilled is declined
    for block in range(len(spans)):
        start, stop = spans[block, 0], spans[block, 1]
        if _FRAME < stop - start <= PACKED_BYTES and (packed[start], packed[start + 1]) == _HEADER:
            _copy(packed, start + len(_HEADER), stop - start - len(_HEADER), scratch.blocks[block], 0)
    decode(scratch, out.shape[1])
    declined = 0
    for block in range(len(spans)):
        size, data = scratch.sizes[block], scratch.out[block, : out.shape[1]]
        checksum = 0
        for byte in range(4):
            checksum = checksum << 8 | signed(scratch.blocks[block, size + byte])
        if size and size + _FRAME == spans[block, 1] - spans[block, 0] and checksum == adler32(data, sums):
            _copy(data, 0, len(data), out[block], 0)
        else:
            declined |= 1 << block
    return declined


class Inflater:
    """An inflater of chunks of `size` bytes. It holds scratch, so each thread needs its own."""

    def __init__(self, size: int) -> None:
        self._scratch, self._sums = new_decoding_scratch(), np.empty(2 * LANES, np.uint32)
        self._out = np.empty((BLOCKS, size), np.uint8)

    def inflate(self, run: PackedRun) -> tuple[Array, list[int]]:
        """Inflate at most BLOCKS chunks. Return an array with a row for each, and the numbers of the unfilled rows.

        A row stays unfilled if its stream is foreign or damaged. The next call overwrites the array.
        """
        out = self._out[: len(run.spans)]
        declined = _inflate_run(np.frombuffer(run.data, np.uint8), run.spans, self._scratch, self._sums, out)
        return out, [index for index in range(len(out)) if declined >> index & 1]
