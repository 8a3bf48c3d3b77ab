"""The arena: one large piece of memory that the units of a solve use one after another.

Fresh pages are dear: in a virtual machine, touching them first can take longer than a whole stage of solving.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import DTypeLike

from muehle.support.arrays import Array

PADDING = 1024
"""The bytes of room behind each array, because kernels read whole vectors past the last entry."""


def aligned(size: int, dtype: DTypeLike) -> Array:
    """Make an array of zeros that starts on a cache line, and has padding behind it."""
    return Block(np.zeros(size * np.dtype(dtype).itemsize + 2 * PADDING, np.uint8)).take(size, dtype)


def padding_behind(array: Array, size: int) -> Array:
    """Return the first `size` items of the padding behind an array that came from `aligned` or from a block."""
    return np.lib.stride_tricks.as_strided(array, (len(array) + size,))[len(array) :]


class Block:
    """One unit's memory, handed out like a stack."""

    def __init__(self, memory: Array) -> None:
        self.memory = memory
        self._top = -memory.ctypes.data % 64

    def take(self, size: int, dtype: DTypeLike) -> Array:
        """Take an uninitialised array from the block, aligned and padded. If there is no room, allocate a new one."""
        start, length = self._top, size * np.dtype(dtype).itemsize
        if start + length + PADDING > len(self.memory):
            return aligned(size, dtype)
        self._top += (length + PADDING) & -64
        return self.memory[start : start + length].view(dtype)

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """Give back all arrays that are taken inside the `with` statement, when it ends."""
        top = self._top
        yield
        self._top = top


class Arena:
    """Memory that is allocated once, and from which each unit reserves a block."""

    def __init__(self, size: int) -> None:
        self.size, self._memory = size, np.empty(size, np.uint8)
        self._reserved: dict[Block, range] = {}
        self._lock = threading.Lock()

    def reserve(self, size: int) -> Block | None:
        """Reserve a block of `size` bytes. Return None if there is no room until another block is released."""
        with self._lock:
            taken = sorted(self._reserved.values(), key=lambda span: span.start)
            starts, stops = [0, *(span.stop for span in taken)], [*(span.start for span in taken), len(self._memory)]
            gaps = [range(start, stop) for start, stop in zip(starts, stops, strict=True) if stop - start >= size]
            if not gaps:
                return None
            # Blocks keep to the two ends, so that two of them leave one gap and not three.
            span = gaps[0][:size] if gaps[0].start == 0 else gaps[-1][-size:]
            block = Block(self._memory[span.start : span.stop])
            self._reserved[block] = span
            return block

    def release(self, block: Block) -> None:
        with self._lock:
            del self._reserved[block]
