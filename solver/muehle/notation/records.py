"""Splitting the text of game records into tags and moves, whichever program or person wrote it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from muehle.notation.positions import looks_like_position
from muehle.notation.sanmill import RINGS
from muehle.support.errors import InputError, quoted
from muehle.support.text import plain

MAX_FILE_BYTES = 16 << 20
MAX_NESTING = 64
MAX_PLIES = 10_000

_POINT = r"(?:[a-z][0-9]|[0-9]{1,6}+|\([ ]?[1-3][ ]?,[ ]?[1-8][ ]?\))"
_GAP = r"\s{0,8}+"
_TOKEN = re.compile(
    rf"""
      \[ {_GAP} (?P<tag>\w{{1,64}}+) {_GAP} " (?P<value> (?:\\.|"(?![ \t]{{0,8}}+\])|[^"\\\n]){{0,4096}}+ ) " {_GAP} \]
    | \{{ (?: [^}}\n] | \n(?!\[\w{{1,64}}+[ ]") )*+ (?P<comment_end> \}}? )
    | ^[ \t]*+[%\#].* | \$[0-9]++
    | (?P<result> (?:1-0|0-1|1[/⁄]2-1[/⁄]2)(?![0-9]) | \* )
    | (?P<number> [0-9]{{1,6}}+ ) (?P<dots> [ ]?\.++ (?:[ ]\.\.\.)? | : | (?=\)) )
    | (?P<move>
        {_POINT} (?: {_GAP}-{{1,2}}>?{_GAP}{_POINT}(?<!\)) | {_GAP}->{_GAP}{_POINT} )?
        (?: {_GAP}x{_GAP}{_POINT} | {_GAP}-(?=\(){_POINT} )? (?![^\W_])
      )
    | ; (?=[ ]*+[0-9]++\.) | [\s,"'!?+\#.|]
    | (?P<junk> \([ 0-9]++,[ 0-9]++\) | [^\s,;()][^\s,;(){{]*+ )
    | (?P<mark> [();] )
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_TAG_VALUE = re.compile(r"""(?<=\w )("(?:\\.|[^"\\\n]){0,4096}+"\])""")
_RING_POINT = re.compile(r"(->|-)?\((\d),(\d)\)")


class Number(NamedTuple):
    """A move number, and how many moves stand before it. `resumes` marks the form "1...", before Black's move."""

    number: int
    ply: int
    resumes: bool = False


@dataclass
class Record:
    """One game as it is written. Nothing has been checked against any rules yet."""

    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    numbers: list[Number] = field(default_factory=list)
    result: str | None = None
    fault: str | None = None
    """What could not be read."""

    def tag(self, name: str) -> str:
        return next((value.strip() for key, value in self.tags.items() if key.lower() == name.lower()), "")

    def check_numbers(self, black_starts: bool) -> None:
        """Refuse numbers that count neither turns nor plies: a move left out would exchange the colours."""
        if not self.numbers:
            return
        first = self.numbers[0]
        base = first.number if first.ply == 0 else 1

        def fitting(per_number: int, skipped: int) -> int:
            def fits(mark: Number) -> bool:
                turn, half = divmod(mark.ply + skipped, per_number)
                return mark.number == base + turn and (mark.ply == 0 or per_number == 1 or mark.resumes == half)

            return len(list(takewhile(fits, self.numbers)))

        good = max(fitting(2, 0), fitting(2, black_starts), fitting(1, 0) if first.ply == 0 else 0)
        if good < len(self.numbers):
            wrong = self.numbers[good]
            raise InputError(
                f"the number {wrong.number} does not fit after {wrong.ply} of the moves. "
                "A move before it is missing, doubled or mistyped."
            )


def _named(match: re.Match[str]) -> str:
    """A point as old Sanmill gave it, by ring and index, under its name."""
    return {"->": "-", "-": "x", None: ""}[match[1]] + RINGS[int(match[2]) - 1][int(match[3]) - 1]


def _starts_another(token: re.Match[str], record: Record, nesting: int) -> bool:
    if token["tag"]:
        return bool(record.moves) or token["tag"] in record.tags
    return token["number"] == "1" and token["dots"].count(".") < 2 and bool(record.moves) and not nesting


def split_records(text: str) -> Iterator[Record]:
    """The games in `text`, without comments and variations. A tag, a result or a new "1." parts them."""
    if looks_like_position(text):
        raise InputError("this is a position, not a list of moves. Give it with --position, or in a FEN tag.")
    # A tag's value is kept as it is written. Everything else is made plain.
    parts = _TAG_VALUE.split(text.replace("\r\n", "\n").replace("\r", "\n"))
    text = "".join(part if index % 2 else plain(part) for index, part in enumerate(parts))
    record, nesting, offset, line, counted_to = Record(), 0, 0, 1, 0
    while token := _TOKEN.match(text, offset):
        offset, fault = token.end(), None
        if _starts_another(token, record, nesting):
            yield _closed(record, nesting)
            record, nesting = Record(), 0
        if token["tag"]:
            record.tags[token["tag"]] = re.sub(r'\\([\\"])', r"\1", token["value"])
        elif token["comment_end"] == "":
            fault = "a { opens a comment that never ends"
        elif token["mark"] == ";":  # PGN's comment to the end of the line, but a separator in a plain list
            offset = offset if not record.tags else (text.find("\n", offset) + 1 or len(text))
        elif token["mark"]:
            fault = "a ) closes no variation" if token[0] == ")" and not nesting else None
            nesting = nesting + 1 if token[0] == "(" else max(0, nesting - 1)
            if nesting > MAX_NESTING:
                raise InputError(f"variations nest more than {MAX_NESTING} deep.")
        elif nesting:
            continue
        elif token["junk"]:
            fault = f"{quoted(token[0])} is not a move, a move number, a comment or a tag"
            if token[0].startswith("["):
                offset = text.find("\n", offset) + 1 or len(text)
        elif token["number"]:
            record.numbers.append(Number(int(token["number"]), len(record.moves), token["dots"].count(".") > 1))
            offset += not token["dots"]  # the bracket of "1)"
        elif token["move"]:
            record.moves.append(_RING_POINT.sub(_named, "".join(token[0].lower().split())))
            if len(record.moves) > 2 * MAX_PLIES:
                raise InputError(f"a game has more than {MAX_PLIES:,} moves.")
        elif token["result"] and (record.tags or record.moves or record.fault):
            record.result = token[0].replace("⁄", "/")
            yield _closed(record, nesting)
            record = Record()
        if fault and not record.fault:
            line, counted_to = line + text.count("\n", counted_to, token.start()), token.start()
            record.fault = f"line {line}: {fault}."
    if record.tags or record.moves or record.numbers or record.fault or nesting:
        yield _closed(record, nesting)


def _closed(record: Record, nesting: int) -> Record:
    """Settle whether bare numbers are PlayOK's points or move numbers."""
    written, fault = record.moves, "a ( opens a variation that never ends." if nesting else None
    bare = [index for index, word in enumerate(written) if word.isdigit()]
    if all(word[0].isdigit() for word in written):
        if not record.numbers and len(written) > 3 and all(w == str(n) for n, w in enumerate(written[::3], 1)):
            fault = fault or "every third number could count the turns or be a point. Write turn numbers as 1. and 2."
    elif bare and (record.numbers or bare[0]):
        fault = fault or f"{written[bare[0]]} is neither a move nor a move number."
    elif bare:
        record.numbers = [Number(int(written[index]), index - before) for before, index in enumerate(bare)]
        record.moves = [word for word in written if not word.isdigit()]
    if len(record.moves) > MAX_PLIES:
        raise InputError(f"a game has more than {MAX_PLIES:,} moves.")
    record.fault = record.fault or fault
    return record
