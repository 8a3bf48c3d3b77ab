"""The rows of a CSV file as it streams in. A row is a line, or several if a quoted cell holds line breaks."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Self

from muehle.support.text import MAX_LINE

MAX_ROW_LINES = 100
_CLOSED = re.compile(r'# .*|\s*+[{\[]".*|(?:[^"]*[,;\t])?"[^"]*+"[^"]*+')
"""A pattern for the lines that leave no quote open: a comment, JSON, and the usual row with one quoted cell."""


class Rows:
    """An iterator over each row's first line number and its text. A quote that never closes spoils only its own line.

    The lines come in `blocks`, one for each read. If they are `live`, their writer may be a program that waits for an
    answer before it sends more.
    """

    def __init__(self, blocks: Iterable[list[str]], *, live: bool) -> None:
        self.delimiter: str | None = None
        """The character between the cells, once it is known that the file has several columns."""
        self._blocks, self._live = iter(blocks), live
        self._lines = deque[str]()
        self._lines_read = 0

    @property
    def would_wait(self) -> bool:
        """Whether the next row may come only after an answer."""
        return self._live and not self._lines

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[int, str]:
        if not (self._lines or self._fetch()):
            raise StopIteration
        number, height = self._lines_read + 1, self._height() if '"' in self._lines[0] else 1
        self._lines_read += height
        return number, self._lines.popleft() if height == 1 else "\n".join(self._lines.popleft() for _ in range(height))

    def _fetch(self) -> bool:
        self._lines.extend(block := next(filter(None, self._blocks), []))
        return bool(block)

    def _height(self) -> int:
        """Count the lines of the next row."""
        if _CLOSED.fullmatch(self._lines[0]):
            return 1
        # A program that sends bare positions gets an answer to each line, whatever it does with its quotes.
        may_wait = self.delimiter is not None or not self._live
        for delimiter in self.delimiter or ",;\t":
            reader = csv.reader(self._ahead(may_wait), delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                next(reader)
            except (csv.Error, StopIteration):
                continue
            if reader.line_num > 1:
                return reader.line_num
        return 1

    def _ahead(self, may_wait: bool) -> Iterator[str]:
        """Yield the coming lines without using them up."""
        for index in range(MAX_ROW_LINES):
            if (index == len(self._lines) and not (may_wait and self._fetch())) or len(self._lines[index]) > MAX_LINE:
                return
            yield self._lines[index] + "\n"
