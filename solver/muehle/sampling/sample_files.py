"""Writing a sample as it arrives in parts, so that only one part is in memory."""

import csv
import json
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple, TextIO

import numpy as np

from muehle.arrays.moves import ValuedMoves
from muehle.database.samples import Sample
from muehle.game.variant import Variant
from muehle.support.arrays import Array

_OUTCOMES = ("draw", "win", "loss")
"""The names of the outcomes, indexed by their signs: 0, 1 and -1."""
_LONGEST_MOVE = "a1-a1xa1xa1"


class Columns(NamedTuple):
    """What to write beside the positions and their values. `best` and `moves` need a sample that has its moves."""

    best: bool
    moves: bool
    quiet_plies: bool
    """Whether CSV gets a column for the quiet plies. The other formats always have them."""


def write_csv(parts: Iterable[Sample], columns: Columns, out: TextIO) -> None:
    def cell(move: dict[str, Any]) -> str:
        return ":".join("" if item is None else str(item) for item in move.values())

    writer = csv.writer(out, lineterminator="\n")
    for number, part in enumerate(parts):
        table = _table(part, columns)
        quiet_plies = table.pop("quiet_plies")  # in CSV, their column comes after `best`
        if columns.quiet_plies:
            table["quiet_plies"] = quiet_plies
        table |= _origins(part)
        if columns.moves and part.moves is not None:
            table["moves"] = map(" ".join, _listed(part.moves, cell))
        if not number:
            writer.writerow(table)
        writer.writerows(zip(*table.values(), strict=True))


def write_json_lines(parts: Iterable[Sample], columns: Columns, out: TextIO) -> None:
    for part in parts:
        table = _table(part, columns) | _origins(part)
        lines = (json.dumps(dict(zip(table, row, strict=True))) for row in zip(*table.values(), strict=True))
        if columns.moves and part.moves is not None:
            with_moves = zip(lines, _listed(part.moves, json.dumps), strict=True)
            lines = (f'{line[:-1]}, "moves": [{", ".join(moves)}]}}' for line, moves in with_moves)
        out.writelines(line + "\n" for line in lines)


def _table(part: Sample, columns: Columns) -> dict[str, Iterable[object]]:
    table: dict[str, Iterable[object]] = {
        "position": map(str, part.positions()),
        "value": map(_OUTCOMES.__getitem__, part.outcome.data),
        "plies": map(_distance, part.plies.data),
        "quiet_plies": map(_distance, part.quiet_plies.data),
    }
    return table | {"best": _only_moves(part)} if columns.best else table


def _origins(part: Sample) -> dict[str, Iterable[object]]:
    return {} if part.game is None or part.ply is None else {"game": part.game.data, "ply": part.ply.data}


def _distance(plies: int) -> int | None:
    return None if plies < 0 else plies


def _only_moves(part: Sample) -> list[str]:
    assert part.moves is not None
    return [str(part.moves.move(index)) for index in np.flatnonzero(part.moves.optimal).tolist()]


def _listed(moves: ValuedMoves, spell: Callable[[dict[str, Any]], str]) -> Iterator[list[str]]:
    """Yield each position's moves as text. Most recur with the same value, so each distinct one is spelt only once."""
    keys = np.zeros(len(moves), np.int64)
    for points in (moves.source, moves.target, moves.capture, moves.second_capture, moves.outcome):
        keys = keys << 5 | points + 1
    keys = (keys << 17 | moves.plies + 1) << 17 | moves.quiet_plies + 1
    _, examples, which = np.unique(keys, return_index=True, return_inverse=True)

    def fields(index: int) -> dict[str, Any]:
        return {
            "move": str(moves.move(index)),
            "value": _OUTCOMES[moves.outcome[index]],
            "plies": _distance(moves.plies.item(index)),
            "quiet_plies": _distance(moves.quiet_plies.item(index)),
        }

    texts = np.array([spell(fields(index)) for index in examples.tolist()], object)[which].tolist()
    return (texts[start:stop] for start, stop in pairwise(moves.offsets.data))


def write_npz(variant: Variant, parts: Iterable[Sample], columns: Columns, out: BinaryIO, scratch: Path | None) -> None:
    """Write a sample as an .npz file.

    Such a file holds one whole array after another, so each array waits in a temporary file in the folder `scratch`.
    """
    with ExitStack() as stack:
        waiting: dict[str, tuple[np.dtype[Any], IO[bytes]]] = {}
        for arrays in _continued(parts, columns):
            for name, array in arrays.items():
                if name not in waiting:
                    waiting[name] = array.dtype, stack.enter_context(tempfile.TemporaryFile(dir=scratch))
                waiting[name][1].write(array.tobytes())
        archive = stack.enter_context(zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1))
        for name, text in (("variant", variant.name), ("points", variant.board.points)):
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, np.array(text))
        for name, (dtype, file) in waiting.items():
            header = {"descr": dtype.str, "fortran_order": False, "shape": (file.tell() // dtype.itemsize,)}
            file.seek(0)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, header)
                shutil.copyfileobj(file, member, 1 << 20)


def _continued(parts: Iterable[Sample], columns: Columns) -> Iterator[dict[str, Array]]:
    """Yield each part's arrays, with the offsets of its moves shifted so that they go on from the parts before."""
    moves_so_far = 0
    for number, part in enumerate(parts):
        arrays = {name: array for name, array in part.arrays().items() if columns.moves or not name.startswith("move_")}
        if columns.moves:
            arrays["move_offsets"] = arrays["move_offsets"][bool(number) :] + moves_so_far
            moves_so_far += len(arrays["move_source"])
        if columns.best:
            arrays["best"] = np.array(_only_moves(part), f"U{len(_LONGEST_MOVE)}")
        yield arrays
