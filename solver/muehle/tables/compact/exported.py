"""Writing compact tables as one file for programs without Python. docs/export-format.md defines it.

reader/muehle.c reads the file, and names its parts, settings and datasets in the same order as here.
"""

import json
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np

from muehle.game.variant import Variant
from muehle.game.variant_schema import MAX_LINES, MAX_POINTS
from muehle.support.arrays import Array
from muehle.support.deflating import zlib
from muehle.support.result_files import FileKind
from muehle.tables.chunks import chunk_length, deflate
from muehle.tables.compact.index import index_of
from muehle.tables.compact.locator import hub_tables
from muehle.tables.compact.quiet import LISTS
from muehle.tables.compact.table import CompactTable
from muehle.tables.header import rules_json

VERSION = 1
_MAGIC = b"muehle\r\n"
EXPORT = FileKind((".muehle",), _MAGIC)
_REFERENCE = struct.Struct("<QII")
"""The offset, the size and the CRC-32 of some bytes of the file."""
_PARTS = 8
_HEADER_BYTES = len(_MAGIC) + 4 + _PARTS * _REFERENCE.size + 4
_CHUNK_BYTES = 32 << 10
_DATASETS = ("lost", *LISTS, "starts")


def chunk_count(table: CompactTable, outcomes_only: bool) -> int:
    """Count the chunks that a table takes in the file."""
    datasets = map(table.dataset, _exported_names(table, outcomes_only))
    sizes = _blocks(table).nbytes, *(dataset.size * dataset.width for dataset in datasets)
    return sum(-(-size // _CHUNK_BYTES) for size in sizes)


def _exported_names(table: CompactTable, outcomes_only: bool) -> tuple[str, ...]:
    return table.value_names[:1] if outcomes_only else table.value_names


class ExportWriter:
    """A writer of one file, which has to be told beforehand how many `chunks` its tables have in all."""

    def __init__(self, file: BinaryIO, variant: Variant, outcomes_only: bool, chunks: int) -> None:
        self._file, self._variant, self._outcomes_only = file, variant, outcomes_only
        self._references, self._directory = list[bytes](), list[int]()
        self.size = file.seek(_HEADER_BYTES + chunks * _REFERENCE.size)
        """The size of the file so far."""

    def add(self, table: CompactTable) -> None:
        blocks = _blocks(table)
        self._directory += table.sector
        self._add_dataset(len(blocks), 1, _deflated(blocks))
        for name in _DATASETS:
            if name in _exported_names(table, self._outcomes_only):
                self._add_dataset(table.dataset(name).size, table.dataset(name).width, _chunks(table, name))
            else:
                self._add_dataset(0, 8 if name == "starts" else 1, ())

    def finish(self) -> None:
        """Write the parts that follow the tables, and then the header and the references to the chunks."""
        variant, has_quiet_plies = self._variant, not self._outcomes_only
        parts = (
            _description(variant, has_quiet_plies),
            _rules(variant, len(self._references), has_quiet_plies),
            *_index(variant),
            np.array(self._directory, "<u4").tobytes(),
        )
        header = _MAGIC + struct.pack("<I", VERSION) + b"".join(self._append(part, 0) for part in parts)
        self._file.seek(0)
        self._file.writelines([header, struct.pack("<I", zlib.crc32(header)), *self._references])

    def _add_dataset(self, items: int, width: int, chunks: Iterable[bytes]) -> None:
        self._directory += len(self._references), items, width
        for chunk in chunks:
            self._references.append(self._append(chunk, len(self._references)))

    def _append(self, data: bytes, seed: int) -> bytes:
        """Write some bytes, and return the reference to them."""
        self.size += self._file.write(data)
        return _REFERENCE.pack(self.size - len(data), len(data), zlib.crc32(data, seed))


def _deflated(items: Array) -> list[bytes]:
    return deflate(items, chunk_length(len(items), items.itemsize, _CHUNK_BYTES))


def _chunks(table: CompactTable, name: str) -> Iterator[bytes]:
    """Yield a dataset's chunks as they are stored, unless another program has cut them to another length."""
    with table.reading():
        dataset = table.dataset(name)
        if dataset.length == chunk_length(dataset.size, dataset.width, _CHUNK_BYTES):
            yield from map(dataset.packed, range(dataset.chunk_count))
        else:
            yield from _deflated(table.whole(name))


def _blocks(table: CompactTable) -> Array:
    """Return the bytes of a list that has the start of each block, by the class of the hub and of the rows' wing."""
    hub_classes = index_of(table.variant).states.hub_classes
    return table.block_starts[:-1].reshape(hub_classes, -1)[:, hub_classes:].astype("<u4").ravel().view(np.uint8)


def _description(variant: Variant, has_quiet_plies: bool) -> bytes:
    names = {"variant": variant.name, "title": variant.title, "points": variant.board.points}
    return json.dumps(names | {"rules": json.loads(rules_json(variant)), "quiet_plies": has_quiet_plies}).encode()


def _rules(variant: Variant, chunks: int, has_quiet_plies: bool) -> bytes:
    board, rules, index = variant.board, variant.rules, index_of(variant)
    words = [chunks, has_quiet_plies, rules.stones, board.everywhere, variant.placeable, rules.move_limit or 0]
    words += rules.flying, rules.slide_while_placing, rules.mill == "wins"
    words += rules.capture_from_mills != "always", rules.capture_from_mills == "never"
    words += rules.double_mill == "two", rules.capture == "optional"
    words += rules.blocked == "pass", rules.blocked == "draw", rules.full_board == "draw"
    hub, *wings = index.states.empty.tolist()
    words += hub, *(state - len(index.least_hub) for state in wings)
    words += [*board.line_bits] + [0] * (MAX_LINES - len(board.lines))
    for point, name in enumerate(board.points):
        ring, place = divmod(index.rings.bit_of[point], 8)
        words += int.from_bytes(name.encode(), "little"), board.neighbours[point], ring, 3**place
    return np.array(words + [0] * 4 * (MAX_POINTS - len(board.points)), "<u4").tobytes()


def _index(variant: Variant) -> list[bytes]:
    """Return the look-up tables of `locator.py` as five parts. Here, the wings' states and classes count from 0."""
    index, hubs = index_of(variant), hub_tables(variant)
    states, first_state = index.states, len(index.least_hub)
    first_class, wing_classes = states.hub_classes, states.class_of[first_state:]
    rows, rows_before = hubs.rows[:, first_state:], hubs.rows_before[:, first_class:]
    classes = rows_before.shape[1]
    by_hub = hubs.choice * rows.shape[1], hubs.orbit * classes, states.class_of[:first_state] * classes
    return [
        np.column_stack(by_hub).astype("<u4").tobytes(),
        np.column_stack([wing_classes - first_class, index.row_bytes[wing_classes]]).astype("<u2").tobytes(),
        states.rank[states.images[:, first_state:].T].astype("<u2").tobytes(),
        rows.astype("<u2").tobytes(),
        rows_before.astype("<u4").tobytes(),
    ]
