"""Handing a finished unit's sets on to the units that read them, through temporary files.

A table's file holds only the losses, compressed. But inflating those takes longer than a step over them, and the
defender's moves are judged by the wins, which would have to be derived from the losses one move further on. So both
sets are also written as they lie in memory, and removed once their last reader is done, mostly before the system has
put them on the disk. They only save time: whatever is missing or damaged is derived from the tables.
"""

import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from muehle.retrograde.planning.job import Job
from muehle.retrograde.planning.unit import Unit, inputs_of
from muehle.retrograde.sets.shape import half_bytes
from muehle.support.arrays import Array
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.sector import Sector
from muehle.tables.writing import TEMPORARY

_PIECE_WORDS = 1 << 19
"""Words that are read or written, and checked, in one go."""


class Handover:
    """It goes through the `units` beforehand, and picks the sectors whose sets fit into `disk` bytes at any time."""

    def __init__(self, folder: CompactFolder, units: list[Unit], disk: int) -> None:
        self._folder, self._token, variant = folder, uuid.uuid4().hex, folder.variant
        self._readers = Counter(sector for unit in units for sector in inputs_of(variant, unit))
        self._picked: set[Sector] = set()
        self.peak = 0
        """The most bytes that its files take."""
        readers, sizes = self._readers.copy(), dict[Sector, int]()
        for unit in units:
            for sector in unit:
                size = 2 * half_bytes(variant, (min(sector[:2]), max(sector[:2])))
                if readers[sector] and sum(sizes.values()) + size <= disk:
                    self._picked.add(sector)
                    sizes[sector] = size
            self.peak = max(self.peak, sum(sizes.values()))
            readers.subtract(inputs_of(variant, unit))
            for sector in inputs_of(variant, unit):
                if not readers[sector]:
                    sizes.pop(sector, None)

    def _file(self, sector: Sector, side: int) -> Path:
        return self._folder.path / f"{sector.name}.h5.{side}.{self._token}{TEMPORARY}"

    def write(self, job: Job, sector: Sector, side: int, words: Array, flipped: bool) -> None:
        """Store one side's set: its words, a checksum for each piece of them, and whether it is flipped."""
        if sector not in self._picked:
            return
        path = self._file(sector, side)

        def write_piece(start: int, stop: int) -> int:
            with path.open("r+b") as file:
                file.seek(8 * start)
                file.write(words[start:stop].data)
            return xxhash.xxh3_64_intdigest(words[start:stop].data, flipped)

        try:
            path.touch()
            checksums = job.map("handover", write_piece, len(words), _PIECE_WORDS)
            with path.open("r+b") as file:
                file.seek(words.nbytes)
                file.write(np.array([*checksums, flipped], np.uint64).data)
        except OSError:
            with suppress(OSError):
                path.unlink()

    def has(self, sector: Sector) -> bool:
        return sector in self._picked

    def read(self, job: Job, sector: Sector, side: int, out: Array) -> bool | None:
        """Fill `out` with the set's words and return whether it is flipped, or None if it is not to be had."""
        path = self._file(sector, side)

        def read_piece(start: int, stop: int) -> bool:
            with path.open("rb") as file:
                file.seek(8 * start)
                file.readinto(out[start:stop].data)
            return bool(xxhash.xxh3_64_intdigest(out[start:stop].data, flipped) == checksums[start // _PIECE_WORDS])

        with suppress(OSError, ValueError, IndexError):
            *checksums, flipped = np.fromfile(path, np.uint64, offset=out.nbytes).tolist()
            if all(job.map("handover", read_piece, len(out), _PIECE_WORDS)):
                return bool(flipped)
        return None

    def release(self, unit: Unit) -> None:
        """Remove what only this unit, which is done, still needed."""
        for sector in inputs_of(self._folder.variant, unit):
            self._readers[sector] -= 1
            for side in (0, 1) if not self._readers[sector] else ():
                with suppress(OSError):
                    self._file(sector, side).unlink()
