"""What can go wrong, with the exit status and the JSON kind of each."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from muehle.support.messages import Message


class MuehleError(Exception):
    """The base class of every error that muehle raises on purpose."""

    status = 1
    kind = "error"

    def __init__(self, *args: object, **values: object) -> None:
        """Take as the first argument a `Message`, or a template that the `values` fill to make one."""
        if args and type(args[0]) is str:
            args = Message(args[0], **values), *args[1:]
        super().__init__(*args)

    @property
    def _message(self) -> object:
        return self.args[0] if len(self.args) == 1 else str(self)

    def to_json(self) -> dict[str, str]:
        return {"error": str(self), "kind": self.kind}


class DamagedTableError(MuehleError):
    """A table's file is damaged, or is not the table that its name says."""

    status = 1
    kind = "damaged-table"


class IncompatibleTableError(DamagedTableError):
    """A table is sound, but was made under other rules or in a newer format. Such a table is never overwritten."""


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
        self.command, self.cost = command, cost

    def __str__(self) -> str:
        return str(self._message)

    @property
    def _message(self) -> Message:
        cost = self.cost and Message(" ({cost})", cost=self.cost)
        return Message("{problem}. Solve it{cost}: {command}", problem=self.args[0], cost=cost, command=self.command)

    def to_json(self) -> dict[str, str]:
        return super().to_json() | {"command": self.command}


class ResourceError(MuehleError):
    """There is not enough memory or disk, or the system cannot read or write a file."""

    status = 4
    kind = "resources"


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency inside the block into an error that names the extra to install."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            "{purpose} needs the package {error}, from the extra {extra!r}. In a clone: pip install '.[{extra}]'",
            purpose=purpose,
            error=error.name,
            extra=extra,
        ) from None


def quoted(text: object, limit: int = 60) -> str:
    """Quote a user's text for a message: cut short, on one line, and with control characters escaped."""
    try:
        text = str(text)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"
    return repr(text if len(text) <= limit else text[:limit] + "...")


def reason_of(error: Exception) -> Message:
    """Return the reason that the system gives for an error. The usual reasons have a translation."""
    return Message(getattr(error, "strerror", None) or str(error))


def unreadable(path: object, error: OSError) -> ResourceError:
    """Make the error for a table or a folder that may well be sound, but that the system has failed to read."""
    return ResourceError("cannot read {path}: {reason}.", path=path, reason=reason_of(error))


def at_line(line: int, message: str) -> str:
    """Put a line number before a message. Line 0 adds nothing: it stands for text whose lines are not counted."""
    return Message("line {line}: {message}", line=line, message=message) if line else message


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that proposes the choice nearest to `word`, or an empty string if none is near."""
    near = difflib.get_close_matches(word[:100].lower(), list(choices), n=1)
    return Message(" Did you mean {word!r}?", word=near[0]) if near else ""


def as_notice(text: str) -> Message:
    return Message("Notice: {text}", text=text)


def as_error(error: object) -> Message:
    return Message("Error: {error}", error=error)
