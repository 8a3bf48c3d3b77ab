"""The words behind `go`."""

from dataclasses import dataclass, field
from itertools import takewhile

from muehle.game.position import Colour
from muehle.support.arguments import as_integer
from muehle.support.errors import InputError, quoted

_NUMBERS = ("movetime", "wtime", "btime", "winc", "binc", "movestogo", "topn", "depth", "nodes")
"""The words that a number follows. The last two limit a search, and the tables' answer needs none."""
_WORDS = (*_NUMBERS, "searchmoves", "infinite", "ponder", "mate", "logical")
_MOVES_LEFT = 30
"""The number of moves for which the clock has to last, unless `movestogo` says otherwise."""


@dataclass
class Request:
    numbers: dict[str, int] = field(default_factory=dict)
    searchmoves: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """The words that ask for another kind of answer than this engine gives."""

    def seconds(self, turn: Colour, usual: int) -> float | None:
        """Return the time for this move, or None if it has no limit. `usual` is in milliseconds, and 0 for none."""
        times = [self.numbers["movetime"]] if self.numbers.get("movetime") else []
        if (clock := self.numbers.get(f"{turn[0]}time")) is not None:
            share = clock // (self.numbers.get("movestogo") or _MOVES_LEFT) + self.numbers.get(f"{turn[0]}inc", 0)
            times.append(min(share, clock // 2))
        return min(times or [usual]) / 1000 if times or usual else None


def read_request(text: str) -> Request:
    request, words = Request(), text.lower().split()
    while words:
        word = words.pop(0)
        if word in _NUMBERS and words and words[0].removeprefix("-").isdecimal():
            request.numbers[word] = max(0, number(word, words.pop(0), -(1 << 63), 1 << 64))
        elif word == "searchmoves":
            request.searchmoves += (moves := list(takewhile(lambda each: each not in _WORDS, words)))
            del words[: len(moves)]
        elif word != "infinite":
            request.ignored.append(word)
    return request


def number(name: str, text: str, least: int, most: int) -> int:
    if not (text.isascii() and text.removeprefix("-").isdigit() and len(text) <= 30):
        raise InputError(f"{name} must be a whole number, not {quoted(text)}.")
    return as_integer(name, int(text), least, most)
