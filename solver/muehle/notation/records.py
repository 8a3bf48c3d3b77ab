"""Splitting the text of game records into tags and moves, whichever program or person wrote it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from muehle.errors import InputError, quoted
from muehle.notation.sanmill import RINGS
from muehle.text import plain

MAX_FILE_BYTES = 16 << 20
MAX_NESTING = 64
MAX_PLIES = 10_000

_POINT = r"(?:[a-z][0-9]|[0-9]{1,2}+|\([ ]?[1-3][ ]?,[ ]?[1-8][ ]?\))"
_GAP = r"\s{0,8}+"
_TOKEN = re.compile(
    rf"""
      \[ {_GAP} (?P<tag>\w{{1,64}}+) {_GAP} " (?P<value> (?:\\.|"(?![ \t]{{0,8}}+\])|[^"\\\n])*+ ) " {_GAP} \]
    | \{{ [^}}]*+ \}} | ^[ \t]*+[%\#].* | \$[0-9]++
    | (?P<result> (?:1-0|0-1|1[/⁄]2-1[/⁄]2)(?![0-9]) | \* )
    | (?P<number> [0-9]{{1,6}}+ ) (?P<dots> [ ]?\.++ (?:[ ]\.\.\.)? | : )
    | (?P<count> [0-9]{{3,6}}+ )
    | (?P<move>
        {_POINT} (?: {_GAP}-{{1,2}}>?{_GAP}{_POINT}(?<!\)) | {_GAP}->{_GAP}{_POINT} )?
        (?: {_GAP}x{_GAP}{_POINT} | {_GAP}-(?=\(){_POINT} )? (?![^\W_])
      )
    | (?P<mark> [();] )
    | [\s,"'!?+\#.|]
    | (?P<junk> [^\s,;]++ )
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_TAG_VALUE = re.compile(r"""(?<=\w )("(?:\\.|[^"\\\n]){0,4096}+"\])""")
_RING_POINT = re.compile(r"(->|-)?\((\d),(\d)\)")


@dataclass
class Record:
    """One game as it is written. Nothing has been checked against any rules yet."""

    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    result: str | None = None
    fault: str | None = None
    """What could not be read."""

    def tag(self, name: str) -> str:
        return next((value.strip() for key, value in self.tags.items() if key.lower() == name.lower()), "")


def _named(match: re.Match[str]) -> str:
    """A point as old Sanmill gave it, by ring and index, under its name."""
    return {"->": "-", "-": "x", None: ""}[match[1]] + RINGS[int(match[2]) - 1][int(match[3]) - 1]


def split_records(text: str) -> Iterator[Record]:
    """The games in `text`, without comments and variations. A tag, a result or a new "1." parts them."""
    # A tag's value is kept as it is written. Everything else is made plain.
    parts = _TAG_VALUE.split(text.replace("\r\n", "\n").replace("\r", "\n"))
    text = "".join(part if index % 2 else plain(part) for index, part in enumerate(parts))
    record, nesting, offset, line, counted_to = Record(), 0, 0, 1, 0
    while token := _TOKEN.match(text, offset):
        offset, fault = token.end(), None
        restarts = token["number"] == "1" and token["dots"].count(".") == 1 and len(record.moves) > 1 and not nesting
        if restarts or (token["tag"] and record.moves):
            yield _closed(record, nesting)
            record, nesting = Record(), 0
        if token["tag"]:
            record.tags[token["tag"]] = re.sub(r"\\(.)", r"\1", token["value"])
        elif token["mark"] == ";":  # PGN's comment to the end of the line, but a separator in a plain list
            offset = offset if not record.tags else (text.find("\n", offset) + 1 or len(text))
        elif token["mark"] == "(":
            nesting += 1
            if nesting > MAX_NESTING:
                raise InputError(f"variations nest more than {MAX_NESTING} deep.")
        elif token["mark"]:
            is_numbering = not nesting and record.moves and record.moves[-1].isdigit()  # as in "1) d6"
            fault = None if nesting or is_numbering else "a ) closes no variation"
            nesting = max(0, nesting - 1)
        elif token["junk"] and token["junk"].startswith("{"):
            fault, offset = "a { opens a comment that never ends", len(text)
        elif nesting:
            offset = token.start() + max(1, len(re.split("[(){]", token[0])[0])) if token["junk"] else offset
        elif token["junk"]:
            fault = f"{quoted(token[0])} is not a move, a move number, a comment or a tag"
            if token[0].startswith("["):
                offset = text.find("\n", offset) + 1 or len(text)
        elif token["move"]:
            record.moves.append(_RING_POINT.sub(_named, "".join(token[0].lower().split())))
            if len(record.moves) > 2 * MAX_PLIES:
                raise InputError(f"a game has more than {MAX_PLIES:,} moves.")
        elif token["result"]:
            record.result = token[0].replace("⁄", "/")
            yield _closed(record, nesting)
            record = Record()
        if fault and not record.fault:
            line, counted_to = line + text.count("\n", counted_to, token.start()), token.start()
            record.fault = f"line {line}: {fault}."
    if record.tags or record.moves or record.fault or nesting:
        yield _closed(record, nesting)


def _closed(record: Record, nesting: int) -> Record:
    if nesting:
        record.fault = record.fault or "a ( opens a variation that never ends."
    if not all(move[0].isdigit() for move in record.moves):  # then a bare number counts moves, and is no point
        record.moves = [move for move in record.moves if not move.isdigit()]
    if len(record.moves) > MAX_PLIES:
        raise InputError(f"a game has more than {MAX_PLIES:,} moves.")
    return record
