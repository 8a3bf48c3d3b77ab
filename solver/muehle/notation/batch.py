"""Batch files: a position or a list of moves to a row, bare or in a column of a CSV file."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.foreign.engine_line import START
from muehle.notation.games import read_moves
from muehle.notation.positions import Reading, looks_like_position, read_position
from muehle.notation.rows import Rows
from muehle.support.errors import as_notice, at_line, quoted
from muehle.support.messages import Message
from muehle.support.text import MAX_LINE, plain

MAX_TITLE_ROWS = 100
_NAMES = ("position", "positions", "pos", "fen", "stellung", "stellungen")
_MOVE_NAMES = ("moves", "züge", "zuege")
"""The names of a column of moves. They count only in a header that has no name for a column of positions."""
_MOVE_LIST = re.compile(r"(?:1\s*+\.\s*+)?[a-w][0-9](?![0-9a-wyz])", re.IGNORECASE)
_FILLER = "\"',; \t\n"
_ASKS_NOTHING = re.compile(rf"[{_FILLER}]*+(?:\Z|#|(?:```|~~~)[a-z]*+\s*+\Z)")
"""The pattern of a row that asks nothing: a blank row, a comment, or a fence of Markdown."""
_OPEN_LIST = re.compile(r":\s*+[whb][^:]*+$", re.IGNORECASE)
_log = logging.getLogger("muehle")


class _Header(NamedTuple):
    row: str
    delimiter: str
    column: int
    """The index of the column that holds the position."""
    width: int
    has_moves: bool
    """Whether the position's column has one of the names for a list of moves."""


def looks_like_moves(text: str) -> bool:
    """Tell whether `text` starts with a move that is written with the names of points, and is not a position."""
    return bool(_MOVE_LIST.match(plain(text).lstrip(_FILLER))) and not looks_like_position(text)


def read_batch(rows: Rows) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each row that asks about a position.

    Blank rows, comments, a title and a header are skipped. Under a header that names several columns, the text is that
    of the position's column.
    """
    header = None
    unexplained: list[tuple[int, str]] = []  # a title if a header follows, and else positions that are mistyped
    for number, row in rows:
        if len(row) <= MAX_LINE and (found := _header(row)) and found != header:
            for line, title in unexplained:
                skipped = Message("{title} was taken for a title, and gets no answer.", title=quoted(title))
                _log.warning(as_notice(at_line(line, skipped)))
            header, unexplained = found, []
            rows.delimiter = header.delimiter if header.width > 1 else None
        elif (text := _question(row, header)) is not None and not plain(row).lstrip(_FILLER).startswith("sep="):
            unexplained.append((number, text))
            if looks_like_position(text) or (header and looks_like_moves(text)):
                break
        if rows.would_wait or len(unexplained) > MAX_TITLE_ROWS:
            yield from unexplained
            unexplained = []
    yield from unexplained
    for number, row in rows:
        if (text := _question(row, header)) is not None:
            yield number, text


def _question(row: str, header: _Header | None) -> str | None:
    """Return the text that a row gives for a position, or None if the row asks nothing."""
    if len(row) > MAX_LINE and "\n" not in row:
        return row  # it has been cut, and will be refused
    if header and row == header.row:
        return None
    cell = _cell(row, header) if header and header.width > 1 else ""
    if not _ASKS_NOTHING.match(plain(row)):
        return cell or (_without_cell(row, header) if header and header.width > 1 else row)
    # A first cell may begin with # too, as in "#12".
    return cell if cell and (looks_like_position(cell) or re.match("#[0-9]", row)) else None


def _without_cell(row: str, header: _Header) -> str:
    """Return the text to read for a row whose position cell is empty.

    The row may be a bare position, but its other cells never pass for moves.
    """
    if looks_like_position(row) or header.delimiter not in row:
        return row
    return START if header.has_moves else ""


def read_question(variant: Variant, text: str, numbering: str | None) -> Reading:
    """Read the position that a row gives, or that its moves lead to.

    Moves in numbers are read only if a `numbering` is given, because a stray number would otherwise pass for a move.
    """
    in_numbers = numbering and text.lstrip(_FILLER + "[")[:1].isdigit() and not looks_like_position(text)
    if len(text) > MAX_LINE or not (in_numbers or looks_like_moves(text)):
        return read_position(variant, text)
    game = read_moves(Position.start(variant), text.strip(_FILLER), numbering)
    return Reading(game.end, game.notices)


def _cells(row: str, delimiter: str) -> list[str]:
    # A word processor's quotes enclose cells only where there are no real ones.
    text = row if '"' in row else plain(row)
    return next(csv.reader(io.StringIO(text.strip(" ")), delimiter=delimiter, skipinitialspace=True), [])


def _cell(row: str, header: _Header) -> str:
    """Return the text of a row's position cell, with the rest of the row if unquoted commas may have split it."""
    cells = _cells(row, header.delimiter)
    cell, *rest = cells[header.column :] or [""]
    if header.delimiter != "," or "," in cell:
        return cell
    spills = any(cells[header.width :]) and ("moves" in cell.lower() or not looks_like_position(cell))
    return ",".join([cell, *rest]) if spills or _OPEN_LIST.search(cell) else cell


def _header(row: str) -> _Header | None:
    for delimiter in sorted("\t;,", key=row.count, reverse=True):
        names = [plain(cell).strip(_FILLER).lower() for cell in _cells(row, delimiter)]
        known = [name for name in (*_NAMES, *_MOVE_NAMES) if name in names]
        if known and not any(looks_like_position(name) for name in names if not name.isalpha()):
            width = max(place for place, name in enumerate(names, 1) if name)
            return _Header(row, delimiter, names.index(known[0]), width, known[0] in _MOVE_NAMES)
    return None
