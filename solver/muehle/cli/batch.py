"""`muehle query --batch`: one line of JSON for each position, streamed."""

import csv
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from muehle.cli.common import open_input
from muehle.errors import MuehleError
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.positions import looks_like_position, parse_position
from muehle.text import MAX_LINE, plain, stream_lines

_HEADERS = ("position", "positions", "pos", "fen", "stellung", "stellungen")
_FILLER = "\"',; \t"


def answer_batch(variant: Variant, name: str, answer: Callable[[Position], dict[str, Any]]) -> int:
    """Answer every position of the file, and return the exit status of the first failure."""
    status = 0
    with open_input(name) as stream:
        for text in _positions(stream_lines(stream, sys.stdout.flush)):
            try:
                reply = answer(parse_position(variant, text))
            except MuehleError as error:
                reply, status = error.to_json(), status or error.status
            sys.stdout.write(json.dumps(reply) + "\n")
    return status


def _positions(lines: Iterable[str]) -> Iterator[str]:
    """The text of each position. Blank lines, comments and a header get no answer.

    Under a header that names several columns, it is the position's column.
    """
    column, delimiter, first = None, ",", True
    for raw in lines:
        line = plain(raw)
        if len(raw) > MAX_LINE:
            yield raw
        elif not line.strip(_FILLER) or line.lstrip(_FILLER).startswith("#") or (first and line.startswith("sep=")):
            continue
        elif first and (header := _header(line)):
            column, delimiter = header
        elif column is None:
            yield line
        else:
            cells = _cells(line, delimiter)
            yield cells[column] if column < len(cells) and _is_whole(cells, column, delimiter) else line
        first = False


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))


def _is_whole(cells: list[str], column: int, delimiter: str) -> bool:
    """Whether the cell cannot be the first piece of a position whose own commas were left unquoted."""
    cell = cells[column].strip().lower()
    return delimiter != "," or "," in cell or not re.search(r":[whb][^:]*$", cell) or column == len(cells) - 1


def _header(line: str) -> tuple[int | None, str] | None:
    """If the line is a header: the position's column (None if it is the only one), and the delimiter."""
    if looks_like_position(line):
        return None
    delimiter = max("\t;,", key=line.count)
    names = [cell.strip(_FILLER).lower() for cell in _cells(line, delimiter)]
    column = next((names.index(name) for name in _HEADERS if name in names), None)
    if column is None:
        return None
    return column if sum(map(bool, names)) > 1 else None, delimiter
