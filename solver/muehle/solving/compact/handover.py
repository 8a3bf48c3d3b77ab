"""Handing a finished unit's sets on to the units that read them.

A table's file holds only the losses, compressed. But inflating those takes longer than a step over them, and the
defender's moves are judged by the wins, which would have to be derived from the losses one move further on. So both
sets are also kept, lightly shrunk, until their last reader is done: the latest in memory, and older ones in temporary
files. They only save time. Whatever finds no room, or comes back damaged, is derived from the tables.
"""

import threading
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from muehle.game.variant import Variant
from muehle.solving.compact.shape import half_bytes
from muehle.solving.planning.unit import Unit, inputs_of, most_at_once
from muehle.support.arrays import Array
from muehle.tables.chunks import checksum
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.sector import Sector
from muehle.tables.writing import TEMPORARY

_USUAL_SHRINKING = 0.5
"""The share of its size that a shrunk set is estimated to keep. It is on the safe side for the large built-in games."""
Key = tuple[Sector, int]
"""The key of a parcel: a sector, and the side whose set it is."""


@dataclass(frozen=True)
class Parcel:
    """One set that is handed on, as shrunk pieces. Once the pieces are in a file, only their checksums stay here."""

    flipped: bool
    sizes: list[int]
    """The size of each piece, in bytes."""
    pieces: list[Array] | None
    path: Path
    checksums: tuple[int, ...] = ()

    def piece(self, number: int) -> Array | None:
        """Return a piece from memory or from the file, or None if it is damaged or gone."""
        if self.pieces:
            return self.pieces[number]
        with suppress(OSError):
            piece = np.fromfile(self.path, np.int64, self.sizes[number] // 8, offset=sum(self.sizes[:number]))
            return piece if checksum(piece) == self.checksums[number] else None
        return None


def most_waiting(variant: Variant, units: list[Unit]) -> int:
    """Estimate the most bytes that wait for a reader at any one time, if the units are solved in this order."""
    last_reader = {sector: number for number, unit in enumerate(units) for sector in inputs_of(variant, unit)}
    return most_at_once(
        (number, last_reader[sector] + 1, int(2 * half_bytes(variant, sector[:2]) * _USUAL_SHRINKING))
        for number, unit in enumerate(units)
        for sector in last_reader.keys() & unit
    )


class Handover:
    """The store of parcels that wait for their readers. Threads may share it.

    It serves these `units`, which are solved in order, and keeps within so many bytes of `memory` and `disk`.
    """

    def __init__(self, folder: CompactFolder, units: list[Unit], memory: int, disk: int) -> None:
        self._folder, self._token, self._lock = folder, uuid.uuid4().hex, threading.Lock()
        self._spilling = threading.Lock()
        """The lock that is held while a file is written, so that `_lock` can stay free meanwhile."""
        self._readers = Counter(sector for unit in units for sector in inputs_of(folder.variant, unit))
        self._parcels: dict[Key, Parcel] = {}
        self._free_memory, self._free_disk = memory, disk

    def wants(self, sector: Sector) -> bool:
        return self._readers[sector] > 0

    def get(self, key: Key) -> Parcel | None:
        return self._parcels.get(key)

    def put(self, key: Key, pieces: list[Array], flipped: bool) -> None:
        """Store a set's shrunk pieces. They stay in memory, beyond the limit if need be, until `make_room`."""
        path = self._folder.path / f"{key[0].name}.h5.{key[1]}.{self._token}{TEMPORARY}"
        parcel = Parcel(flipped, [piece.nbytes for piece in pieces], pieces, path)
        with self._lock:
            self._parcels[key] = parcel
            self._free_memory -= sum(parcel.sizes)

    def make_room(self) -> None:
        """Move the oldest parcels from memory to files, or drop them, until the rest fit."""
        with self._spilling:
            while oldest := self._oldest_too_many():
                key, parcel = oldest
                size = sum(parcel.sizes)
                on_disk = _spilled(parcel) if size <= self._free_disk else None
                with self._lock:
                    # Its last reader may have released it meanwhile.
                    is_wanted = self._parcels.get(key) is parcel
                    self._free_memory += size if is_wanted else 0
                    if is_wanted and on_disk:
                        self._parcels[key], self._free_disk = on_disk, self._free_disk - size
                        continue
                    self._parcels.pop(key, None)
                _remove(parcel)

    def _oldest_too_many(self) -> tuple[Key, Parcel] | None:
        with self._lock:
            in_memory = (item for item in self._parcels.items() if item[1].pieces)
            return next(in_memory, None) if self._free_memory < 0 else None

    def release(self, unit: Unit) -> None:
        """Drop the parcels whose last reader was this finished unit."""
        with self._lock:
            for sector in inputs_of(self._folder.variant, unit):
                self._readers[sector] -= 1
                for side in (0, 1) if not self._readers[sector] else ():
                    if parcel := self._parcels.pop((sector, side), None):
                        self._free_memory += sum(parcel.sizes) if parcel.pieces else 0
                        self._free_disk += 0 if parcel.pieces else sum(parcel.sizes)
                        _remove(parcel)

    def close(self) -> None:
        with self._spilling, self._lock:
            self._free_disk = 0  # a unit that is being stopped may still put something
            while self._parcels:
                _remove(self._parcels.popitem()[1])
            self._readers.clear()
            self._free_memory = 0


def _spilled(parcel: Parcel) -> Parcel | None:
    """Write a parcel to its file, and return a parcel that refers to the file. Return None if the write fails."""
    with suppress(OSError):
        with parcel.path.open("wb") as file:
            file.writelines(piece.data for piece in parcel.pieces or ())
        checksums = tuple(map(checksum, parcel.pieces or ()))
        return replace(parcel, pieces=None, checksums=checksums)
    return None


def _remove(parcel: Parcel) -> None:
    with suppress(OSError):
        parcel.path.unlink()
