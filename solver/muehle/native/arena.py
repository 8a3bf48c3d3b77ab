"""Memory that units take turns in.

Fresh pages are dear: in a virtual machine, touching them first can take longer than a whole stage of solving.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import DTypeLike

from muehle.support.arrays import Array

PADDING = 1024
"""Room behind each array: kernels read whole vectors past the last entry."""


def aligned(size: int, dtype: DTypeLike) -> Array:
    """A new array of zeros that starts on a cache line, and has padding behind it."""
    return Block(np.zeros(size * np.dtype(dtype).itemsize + 2 * PADDING, np.uint8)).take(size, dtype)


def padding_behind(array: Array, size: int) -> Array:
    """The first items of the padding of an array that `aligned` or a block gave."""
    return np.lib.stride_tricks.as_strided(array, (len(array) + size,))[len(array) :]


class Block:
    """One unit's memory, handed out like a stack."""

    def __init__(self, memory: Array) -> None:
        self.memory = memory
        self._top = -memory.ctypes.data % 64

    def take(self, size: int, dtype: DTypeLike) -> Array:
        """An uninitialised array, aligned and padded. Once the block is used up, it is a new one."""
        start, length = self._top, size * np.dtype(dtype).itemsize
        if start + length + PADDING > len(self.memory):
            return aligned(size, dtype)
        self._top += (length + PADDING) & -64
        return self.memory[start : start + length].view(dtype)

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """What is taken inside is given back at the end."""
        top = self._top
        yield
        self._top = top


class Arena:
    def __init__(self, size: int) -> None:
        self.size, self._memory = size, np.empty(size, np.uint8)
        self._reserved: dict[Block, range] = {}
        self._lock = threading.Lock()

    def reserve(self, size: int) -> Block | None:
        """A block of `size` bytes, or None until another is released."""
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
