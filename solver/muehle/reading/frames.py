"""The memory of a cache: its frames, which are added as they are needed, and how far they may grow."""

import numpy as np

from muehle.native.structs import Record
from muehle.reading.core.interface import FRAME_BYTES, SEGMENT_BITS
from muehle.support import machine
from muehle.support.arrays import Array

FEWEST_FRAMES = 8
BYTES_PER_FRAME = FRAME_BYTES + 9
"""The memory that one frame takes, with all that is noted about it."""
_SEGMENT = 1 << SEGMENT_BITS
_MOST_FRAMES = 1 << 21
"""The frames of 64 GiB, which hold the largest game's full tables."""
_ALWAYS_BYTES, _ALWAYS_SHARE = 256 << 20, 1 / 32
"""A cache without a bound may always have so many bytes, or this share of the machine's memory if that is less."""
_LEFT_FREE, _LEFT_FREE_BY_LOAD = 1 / 4, 1 / 16
"""The share of the machine's memory that a growing cache leaves free, and that loading tables on request does."""


class Frames:
    """The frames of the cache that has this record: at most `bound` bytes, or without one as many as memory can spare.

    Each segment is decided on by the memory that is free at that moment. So any number of processes can share a
    machine. Only one thread at a time may call a method.
    """

    def __init__(self, record: Record, bound: int | None) -> None:
        self._record, self._is_bounded = record, bound is not None
        self.most = _MOST_FRAMES if bound is None else min(_MOST_FRAMES, max(FEWEST_FRAMES, bound // BYTES_PER_FRAME))
        # The system provides this memory only when it is first touched.
        self._addresses = np.zeros(-(-self.most // _SEGMENT), np.int64)
        self._used, self._owners = np.zeros(self.most, np.uint8), np.zeros(self.most, np.int64)
        record["segments"], record["used"], record["owners"] = (
            array.ctypes.data for array in (self._addresses, self._used, self._owners)
        )
        self.segments: list[Array] = []
        self.count = self.promised = 0
        """The number of frames, and the number up to which they may grow without asking the machine."""
        self._pages_until_next_look = 0

    @property
    def filled(self) -> int:
        return int(self._record["frames_filled"])

    def make_room(self) -> None:
        """Get ready for one more page. If no frame is empty, add a segment of them, unless memory is short."""
        if not self._pages_until_next_look:
            frames = min(_SEGMENT, self.most - self.count)
            if frames and self._may_grow():
                self.segments.append(np.empty(frames * FRAME_BYTES, np.uint8))
                self._addresses[len(self.segments) - 1] = self.segments[-1].ctypes.data
                self._record["frame_count"] = self.count = self.count + frames
            self._pages_until_next_look = frames or _SEGMENT
        self._pages_until_next_look -= 1

    def _may_grow(self) -> bool:
        if self.count <= self.promised:
            return True
        total, size = machine.total_memory(), (self.count + _SEGMENT) * BYTES_PER_FRAME
        if size <= min(_ALWAYS_BYTES, _ALWAYS_SHARE * total):
            return True
        return machine.free_memory() >= total * (_LEFT_FREE_BY_LOAD if self._is_bounded else _LEFT_FREE)

    def room(self) -> int:
        """Return how many more pages can be loaded on request, without pushing any other out."""
        spare = int(machine.free_memory() - _LEFT_FREE_BY_LOAD * machine.total_memory()) // BYTES_PER_FRAME
        return min(self.most, self.count + max(0, spare)) - self.filled

    def promise(self, pages: int) -> None:
        """Let the cache grow by so many pages, for which there is `room`."""
        self.promised = self.filled + pages
        if self.filled == self.count:
            self._pages_until_next_look = 0
