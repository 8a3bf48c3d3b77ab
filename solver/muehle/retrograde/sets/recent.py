"""The won positions of the latest units, kept in memory.

Files hold only the losses, but the defender's moves are judged by the wins of the sectors that they lead to. Those can
always be derived from the losses one move further on. This merely saves that work where the wins are still at hand.
"""

import threading
from typing import NamedTuple

import numpy as np

from muehle.support.arrays import Array
from muehle.tables.sector import Sector


class _Entry(NamedTuple):
    start: int
    stop: int
    flipped: bool


class RecentWins:
    """A ring buffer of `size` bytes: new sets overwrite the oldest."""

    def __init__(self, size: int) -> None:
        self._words = np.empty(size // 8, np.int64)
        self._entries: dict[Sector, _Entry] = {}
        self._next = 0
        self._lock = threading.Lock()

    def keep(self, sector: Sector, words: Array, flipped: bool) -> None:
        if len(words) <= len(self._words):
            with self._lock:
                start = self._next if self._next + len(words) <= len(self._words) else 0
                self._next = stop = start + len(words)
                self._entries = {
                    key: old for key, old in self._entries.items() if old.stop <= start or stop <= old.start
                }
                self._words[start:stop] = words
                self._entries[sector] = _Entry(start, stop, flipped)

    def fetch(self, sector: Sector, out: Array) -> bool | None:
        """Copy the sector's words to `out` and return whether they are flipped, or None if they are gone."""
        with self._lock:
            if entry := self._entries.get(sector):
                out[:] = self._words[entry.start : entry.stop]
            return entry.flipped if entry else None
