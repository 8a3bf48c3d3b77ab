"""What can go wrong, with the exit status and the JSON kind of each."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class MuehleError(Exception):
    """Base of every error that muehle raises on purpose."""

    status = 1
    kind = "error"

    def to_json(self) -> dict[str, str]:
        return {"error": str(self), "kind": self.kind}


class DamagedTableError(MuehleError):
    """A table's file is damaged, or is not the table that its name says."""

    status = 1
    kind = "damaged-table"


class IncompatibleTableError(DamagedTableError):
    """A sound table that was made under other rules, or in a newer format. It is never overwritten."""


class InputError(MuehleError, ValueError):
    """A variant, position, move, file or option is not valid."""

    status = 2
    kind = "bad-input"


class MissingTableError(MuehleError, LookupError):
    """A table has not been solved, or its values were discarded. `command` solves it, at some `cost`."""

    status = 3
    kind = "missing-table"

    def __init__(self, problem: str, command: str, cost: str = "") -> None:
        super().__init__(problem, command)
        self.command, self._cost = command, cost

    def __str__(self) -> str:
        return f"{self.args[0]}. Solve it{self._cost and f' ({self._cost})'}: {self.command}"

    def to_json(self) -> dict[str, str]:
        return super().to_json() | {"command": self.command}


class ResourceError(MuehleError):
    """There is not enough memory or disk, or a folder cannot be written."""

    status = 4
    kind = "resources"


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the import of an optional dependency."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the package {error.name}, from the extra {extra!r}. In a clone: pip install '.[{extra}]'"
        ) from None


def quoted(text: object, limit: int = 60) -> str:
    """Users' text for a message: short, on one line, and without control characters."""
    try:
        text = str(text)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"
    return repr(text if len(text) <= limit else text[:limit] + "...")


def at_line(line: int, message: str) -> str:
    """The message with the line that it is about. Line 0 stands for text that has no lines to speak of."""
    return f"line {line}: {message}" if line else message


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that proposes the choice nearest to `word`, or nothing."""
    near = difflib.get_close_matches(word[:100].lower(), list(choices), n=1)
    return f" Did you mean {near[0]!r}?" if near else ""
