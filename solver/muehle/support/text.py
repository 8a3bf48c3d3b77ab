"""Text as people save it: any usual encoding and line ending, and a word processor's punctuation."""

import codecs
import io
import unicodedata
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from pathlib import Path

from muehle.support.errors import InputError, quoted, reason_of

MAX_LINE = 4096
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK_BYTES = 1 << 20

_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("→⇒⟶➔➜", "->")
    | dict.fromkeys("×✕✖", "x")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‘’‚", "'")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060\u00ad\x1a", "")
)
_NO_CHARACTERS = "\ufffe\uffff"
_DIRECTION_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def plain(text: str) -> str:
    """Replace the typographic dashes, crosses, quotes and spaces in `text` with their ASCII forms."""
    return text if text.isascii() and "\x1a" not in text else unicodedata.normalize("NFKC", text).translate(_PLAIN)


def is_control(character: str) -> bool:
    """Tell whether the character could break a line, steer a terminal, spoil XML or reverse the text around it.

    `str.isprintable` is too strict for that: it refuses the joiners of emoji and of Persian, and emoji that are new.
    """
    return (
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in _DIRECTION_CONTROLS + _NO_CHARACTERS
    )


def without_controls(text: str) -> str:
    return "".join(" " if is_control(character) else character for character in text)


def encoding_of(data: bytes) -> str:
    """Tell in which of the usual encodings a file was saved."""
    import chardet  # a command that reads no file need not wait for it

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _decoder(encoding: str) -> io.IncrementalNewlineDecoder:
    """Make a decoder that turns every line ending into a newline."""
    return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), True)


def decode(data: bytes) -> str:
    return _decoder(encoding_of(data)).decode(data, final=True)


def read_stream(stream: BufferedIOBase, name: str, limit: int) -> str:
    """Read all text of `stream`, and raise if it has more than `limit` bytes."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError("{name} is larger than the limit of {limit:,} bytes.", name=name, limit=limit)
    return decode(data)


def open_file(path: Path) -> BufferedIOBase:
    try:
        return path.open("rb")
    except (OSError, ValueError) as error:
        raise InputError("cannot read {path}: {reason}.", path=quoted(path, 200), reason=reason_of(error)) from None


def read_file(path: Path, limit: int) -> str:
    with open_file(path) as stream:
        return read_stream(stream, str(path), limit)


def stream_lines(
    stream: BufferedIOBase, before_waiting: Callable[[], object], longest: int = MAX_LINE
) -> Iterator[list[str]]:
    """Yield the lines of `stream` as they arrive, in a list for each read.

    A line is cut to one character more than `longest`, which bounds the memory. `before_waiting` is called ahead of
    every read that may block. A file's first block tells its encoding. A pipe is UTF-8, since its first line may have
    to be answered before any other is sent.
    """
    data = stream.read1(_BLOCK_BYTES)
    decoder, rest = _decoder(encoding_of(data) if stream.seekable() else "utf-8-sig"), ""
    while data:
        *lines, rest = (rest + decoder.decode(data)).split("\n")
        yield [line[: longest + 1] for line in lines]
        rest = rest[: longest + 1]
        before_waiting()
        data = stream.read1(_BLOCK_BYTES)
    if rest := rest + decoder.decode(b"", final=True):
        yield [rest.removesuffix("\n")]
