"""Batch files: a position or a list of moves to a row, bare, in a column of a CSV file, or in a line of JSON."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import built_in_variant
from muehle.notation.foreign import digit_first, respelt
from muehle.notation.foreign.engine_line import START
from muehle.notation.games import read_moves
from muehle.notation.position_text import Reading, play_line, read_position
from muehle.notation.prose import DASHLESS
from muehle.notation.recognising import looks_like_position
from muehle.notation.rows import Rows
from muehle.notation.variant_tags import fits
from muehle.support.errors import InputError, as_notice, at_line, quoted
from muehle.support.messages import Message
from muehle.support.text import MAX_LINE, plain

MAX_TITLE_ROWS = 100
MAX_JSON_LINE = 1 << 20
_NAMES = ("position", "positions", "pos", "fen", "stellung", "stellungen")
_MOVE_NAMES = ("moves", "züge", "zuege")
"""The names of a column of moves. They count only in a header that has no name for a column of positions."""
_MOVE_LIST = re.compile(rf"(?:1\s*+\.\s*+)?(?:{DASHLESS}|[a-w][0-9]|{digit_first.POINT})(?![0-9a-wyz])", re.IGNORECASE)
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
    return not looks_like_position(text) and bool(_MOVE_LIST.match(respelt(text).lstrip(_FILLER)))


def _is_json(row: str) -> bool:
    return row.lstrip().startswith('{"')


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
            if looks_like_position(text) or _is_json(text) or (header and looks_like_moves(text)):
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
    if _is_json(row) or (len(row) > MAX_LINE and "\n" not in row):  # a row that long will be refused
        return row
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
    if _is_json(text):
        return _read_json(variant, text)
    if text.strip(_FILLER) == "[]":
        return Reading(Position.start(variant))
    in_numbers = numbering and text.lstrip(_FILLER + "[")[:1].isdigit() and not looks_like_position(text)
    if len(text) > MAX_LINE or text.startswith(("W:", "B:")) or not (in_numbers or looks_like_moves(text)):
        return read_position(variant, text)
    game = read_moves(Position.start(variant), text.strip(_FILLER), numbering)
    return Reading(game.end, game.notices)


def _read_json(variant: Variant, text: str) -> Reading:
    """Read an object that has a `position`. Its `moves` are played if they are a game's, and not a list of choices."""
    try:
        data = json.loads(text) if len(text) <= MAX_JSON_LINE else None
    except (ValueError, RecursionError):
        data = None
    if not data:
        raise InputError("this is no whole line of JSON of at most {limit:,} characters.", limit=MAX_JSON_LINE)
    name, start, moves = data.get("variant", variant.name), data.get("position"), data.get("moves")
    with suppress(InputError):  # the name may be that of a user's own variant
        name = variant.name if fits(built_in_variant(str(name)), variant) else name
    if name != variant.name:
        raise InputError("the position belongs to {other}, not to {variant}.", other=quoted(name), variant=variant.name)
    if isinstance(moves, list):
        moves = [move.get("move") if isinstance(move, dict) else move for move in moves if not _is_choice(move)]
    if not isinstance(start := start or (START if moves else None), str):
        raise InputError("the line of JSON has no position.")
    position, notices = read_position(variant, start)
    if not moves:
        return Reading(position, notices)
    played, on_moves = play_line(position, " ".join(map(str, moves)) if isinstance(moves, list) else str(moves))
    return Reading(played.end, (*notices, *on_moves))


def _is_choice(move: object) -> bool:
    return isinstance(move, dict) and "ply" not in move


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
