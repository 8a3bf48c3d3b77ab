"""Text that can still be translated after it has been put together.

Text is made in English, as a `Message`, and `language.py` translates it only where it is shown. So exceptions, JSON and
caches never depend on the language, and a server can answer each client in its own.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self


class Message(str):
    """English text that remembers its template and its values, so that `translate` can put it together again.

    Without values, the template is taken as it stands. Space around it is left out when its translation is looked up.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format_map(values) if values else template)
        message.template, message.values = template, values
        return message


class Plural(Message):
    """A message with one form for a `count` of 1, and one for any other."""

    forms: tuple[str, str]

    def __new__(cls, one: str, many: str, count: int, /, **values: object) -> Self:
        message = super().__new__(cls, one if count == 1 else many, count=count, **values)
        message.forms = one, many
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        values = {name: value for name, value in self.values.items() if name != "count"}
        return partial(Plural, **values), (*self.forms, self.values["count"])


def joined(separator: str, parts: Iterable[object]) -> Message:
    """Join the parts as `str.join` does, but so that each can still be translated. Empty parts are left out."""
    values = {f"part{number}": part for number, part in enumerate(parts) if part != ""}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)
