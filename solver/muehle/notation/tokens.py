"""Cutting the text of game records into tokens, whichever program or person wrote it."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from muehle.notation.foreign import digit_first, engine_line, respelt
from muehle.notation.prose import DASHLESS, OPENS_MOVES, end_of_prose, is_remark
from muehle.notation.recognising import looks_like_position
from muehle.notation.results import RESULT
from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message

MAX_NESTING = 64

Kind = Literal[
    "tag",
    "setting",
    "position",
    "number",
    "move",
    "capture",
    "result",
    "comment",
    "variation",
    "remark",
    "divider",
    "fault",
]


class Token(NamedTuple):
    kind: Kind
    line: int
    text: str
    """The token's text. A tag or a setting has its name here, and a fault its message."""
    value: str = ""
    """The value of a tag or a setting, the dots of a move number, or a move as it was written."""


_POINT = rf"(?:[a-z][0-9]|{digit_first.POINT}|[0-9]{{1,6}}+)"
_GAP = r"\s{0,8}+"
_CAPTURE = rf"x{_GAP}{_POINT}"
_TOKEN = re.compile(
    rf"""
      (?P<tag> \[ {_GAP} (?P<name>[^\s"\[\]]{{1,64}}+) {_GAP}
               " (?P<value> (?:\\.|"(?![ \t]{{0,8}}+\])|[^"\\\n]){{0,4096}}+ ) " {_GAP} \] )
    | (?P<comment> \{{ (?: [^}}\n] | \n(?!\[\w{{1,64}}+[ ]") )*+ (?P<comment_end> \}}? ) | ^[ \t]*+[%\#].* )
    | (?P<divider> ^[ \t]*+ (?: (?:```|~~~)[a-z]*+[ \t]*+ | [-=_*|+][-=_*|+: \t]{{2,}}+ ) $ )
    | (?P<gap> [ \t]++ | [\s,"'`!?+\#.|] | \$[0-9]++ | ;(?=[ ]*+[0-9]++\.)
             | ^>[ >]*+ | \*\*++      # Markdown's quotation and bold type
             | \[(?=[0-9]++[,\]]) | (?<=[0-9])\] )  # around a list that a program printed
    | (?P<result> {RESULT} )
    | (?P<date> [0-9]{{1,2}}\.[0-9]{{1,2}}\.[0-9]{{4}} )
    | (?P<number> (?P<digits> [0-9]{{1,6}}+ ) (?P<dots> [ ]?\.++ (?:[ ]\.\.\.|[ ]?-{{1,3}}+(?!>))? | : | (?=\)) ) )
    | (?P<capture> (?:/{_GAP})? (?:{_CAPTURE})++ (?![^\W_]) )
    | (?P<move> (?: (?: {DASHLESS} | {_POINT} (?: {_GAP}-{{1,2}}>?{_GAP}{_POINT} )? ) (?:{_CAPTURE})*+
                | pass | aussetzen ) (?![^\W_]) )
    | (?P<word> \([ 0-9]++,[ 0-9]++\) | [^\s,;()][^\s,;(){{]*+ )
    | (?P<bracket> [()] )
    | (?P<semicolon> ; )
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_TAG_VALUE = re.compile(r"""(?<=[^\s,\[] )("(?:\\.|[^"\\\n]){0,4096}+"\])""")
_SETTING = re.compile(r"\s*+(?![a-z][0-9]\b)(?P<name>[^\W\d][\w .-]{0,63}+)\t*+[:=](?!//)(?P<value>.*)", re.IGNORECASE)


def tokens(text: str, first_line: int, in_pgn: Callable[[], bool]) -> Iterator[Token]:
    """Cut `text` into tokens. A variation is one token, with all that is in its brackets.

    The lines are not counted if `first_line` is 0. `in_pgn` tells whether the game at hand has tags.
    """
    # A tag's value is kept as it is written. Everything else is made plain, and spelt our way.
    parts = _TAG_VALUE.split(text.replace("\r\n", "\n").replace("\r", "\n"))
    text = "".join(part if index % 2 else respelt(part) for index, part in enumerate(parts))
    return _Scanner(text, first_line, in_pgn).tokens()


class _Scanner:
    def __init__(self, text: str, first_line: int, in_pgn: Callable[[], bool]) -> None:
        self._text, self._in_pgn = text, in_pgn
        self._offset, self._line = 0, first_line
        self._nesting = 0
        self._variation_line = self._variation_start = 0
        self._on_line: list[Token] = []
        """The last token of the current line, as a list that is empty if the line has had none."""

    def tokens(self) -> Iterator[Token]:
        while self._offset < len(self._text):
            start, token = self._offset, None
            if not self._nesting and (start == 0 or self._text[start - 1] == "\n"):
                token = self._whole_line()
            token = token or self._next_token()
            if token and token.kind == "tag":
                yield from self._close_variations()
            if token:
                self._on_line = [token]
                yield token
            if line_ends := self._text.count("\n", start, self._offset):
                self._line, self._on_line = self._line and self._line + line_ends, []
        yield from self._close_variations()

    def _token(self, kind: Kind, text: str, value: str = "") -> Token:
        return Token(kind, self._line, text, value)

    def _take(self, end: int) -> str:
        taken, self._offset = self._text[self._offset : end], end
        return taken.strip()

    def _end_of_line(self) -> int:
        end = self._text.find("\n", self._offset)
        return len(self._text) if end < 0 else end

    def _whole_line(self) -> Token | None:
        """Read the line as a position, a setting or a remark, if it is one. Moves on it are left to be read later."""
        end = self._end_of_line()
        line = self._text[self._offset : end]
        if not line.strip():
            return None
        if looks_like_position(line):
            start, moves = engine_line.split(line.strip("\"'` \t"))
            self._take(self._text.rindex(moves, self._offset, end))
            return self._token("position", start)
        setting = _SETTING.match(line)
        if setting and setting["value"].strip() and not OPENS_MOVES.match(setting["value"]):
            self._take(end)
            kind: Kind = "position" if looks_like_position(value := setting["value"].strip()) else "setting"
            return self._token(kind, value if kind == "position" else setting["name"].strip(), value)
        return self._remark_behind_one_token(end)

    def _remark_behind_one_token(self, end_of_line: int) -> Token | None:
        """Read a remark that opens with what looks like a move or its number: "d6 was bad", "12 May 2024"."""
        kinds, offset = list[str | None](), self._offset
        while len(kinds) < 2 and (match := _TOKEN.match(self._text, offset, end_of_line)):
            offset = match.end()
            kinds += [match.lastgroup] * (match.lastgroup != "gap")
        if kinds not in (["move", "word"], ["number", "word"]):
            return None
        end = end_of_prose(self._text, offset - 1)
        words = self._text[self._offset : end]
        if not is_remark(words, behind_moves=False) or (kinds[0] == "move" and len(words.split()) == 2):
            return None
        return self._token("remark", self._take(end))

    def _next_token(self) -> Token | None:
        match = _TOKEN.match(self._text, self._offset)
        assert match, "every character begins some token"
        self._offset = match.end()
        match match.lastgroup:
            case "gap":
                return None
            case "tag":
                return self._token("tag", match["name"], re.sub(r'\\([\\"])', r"\1", match["value"]))
            case "comment" if match["comment_end"] == "":
                return self._token("fault", Message("a { opens a comment that never ends."))
            case "comment":
                return self._token("comment", match[0])
            case "semicolon":  # PGN's comment to the end of the line, but a separator in a plain list
                return self._token("comment", f"; {self._take(self._end_of_line())}") if self._in_pgn() else None
            case "bracket":
                return self._bracket(match[0])
            case _ if self._nesting:
                return None
            case "number":
                self._offset += not match["dots"]  # the bracket of "1)"
                # A dash stands for the move that White does not have, as three dots do.
                return self._token("number", match["digits"], match["dots"].replace("-", "."))
            case "move" | "capture" as kind:
                move = digit_first.respell("".join(match[0].lower().split()).removeprefix("/"))
                return self._token(kind, move, match[0])
            case "result" | "divider" as kind:
                return self._token(kind, match[0])
        return self._prose(match)

    def _bracket(self, bracket: str) -> Token | None:
        if bracket == ")" and not self._nesting:
            return self._token("fault", Message("a ) closes no variation."))
        if not self._nesting:
            self._variation_line, self._variation_start = self._line, self._offset
        self._nesting += 1 if bracket == "(" else -1
        if self._nesting > MAX_NESTING:
            raise InputError("variations nest more than {limit} deep.", limit=MAX_NESTING)
        return None if self._nesting else self._token("variation", self._text[self._variation_start : self._offset - 1])

    def _close_variations(self) -> Iterator[Token]:
        if self._nesting:
            self._nesting = 0
            yield Token("fault", self._variation_line, Message("a ( opens a variation that never ends."))

    def _prose(self, word: re.Match[str]) -> Token:
        """Read a word that is no token, with the words behind it, as either a remark or a fault."""
        self._offset = word.start()
        words = self._take(max(word.end(), end_of_prose(self._text, word.start())))
        if is_remark(words, behind_moves=any(token.kind not in ("result", "tag") for token in self._on_line)):
            return self._token("remark", words)
        if words.startswith("["):  # a broken tag, whose value must not be read as moves
            self._take(self._end_of_line())
        return self._token("fault", not_a_token(word[0]))


def not_a_token(text: str) -> str:
    return Message("{text} is not a move, a move number, a comment or a tag.", text=quoted(text))
