"""Batch files: a position to a line, bare or in a column."""

import csv
import re
from collections.abc import Iterable, Iterator

from muehle.notation.positions import looks_like_position
from muehle.support.text import MAX_LINE, plain

_HEADERS = ("position", "positions", "pos", "fen", "stellung", "stellungen")
_FILLER = "\"',; \t"


def read_batch(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The number and the text of each line that asks something. Blank lines, comments and a header do not.

    Under a header that names several columns, the text is that of the position's column.
    """
    column, delimiter, in_heading = None, ",", True
    for number, raw in enumerate(lines, 1):
        line = plain(raw)
        if len(raw) > MAX_LINE:
            yield number, raw
        elif column is not None and looks_like_position(cell := _cell(line, column, delimiter)):
            yield number, cell
        elif line.lstrip(_FILLER)[:1] in ("", "#") or (in_heading and line.startswith("sep=")):
            continue
        elif in_heading and (header := _header(line)):
            (column, delimiter), in_heading = header, False
        else:
            in_heading = in_heading and not looks_like_position(line)
            yield number, line if column is None else _cell(line, column, delimiter) or line


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))


def _cell(line: str, column: int, delimiter: str) -> str:
    """The cell's text. If it may be only the first piece of a position with unquoted commas, the rest of the line."""
    cells = _cells(line, delimiter)[column:] or [""]
    is_cut = delimiter == "," and "," not in cells[0] and re.search(r":\s*[whb][^:]*$", cells[0], re.IGNORECASE)
    return ",".join(cells) if is_cut else cells[0]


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
