"""Saying things in the user's language.

Text is made in English, as a `Message`, and translated only where it is shown. So exceptions, JSON and caches never
depend on the language, and a server can answer each client in its own. The translations are gettext's, in
`muehle/locale/`, and `make translations` brings them up to date.
"""

import gettext
import string
from collections.abc import Iterable
from functools import cache, partial
from numbers import Real
from pathlib import Path
from typing import Any, Self

LANGUAGES = ("en", "de")
DOMAIN = "muehle"
LOCALE = Path(__file__).parents[1] / "locale"
_DIGIT_MARKS = {"en": {}, "de": str.maketrans(",.", ".,")}
_language = "en"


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

    def template_in(self, language: str) -> str:
        core = self.template.strip()
        return self.template.replace(core, _translations(language).gettext(core)) if core else self.template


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

    def template_in(self, language: str) -> str:
        return _translations(language).ngettext(*self.forms, self.values["count"])


def joined(separator: str, parts: Iterable[object]) -> Message:
    """Like `str.join`, but each part can still be translated. Empty ones are left out."""
    values = {f"part{number}": part for number, part in enumerate(parts) if part != ""}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)


def language() -> str:
    return _language


def set_language(language: str) -> None:
    """Choose "en" or "de" for `translate`, progress bars, PGN comments, sheets and plots, in the whole process."""
    global _language
    _language = as_language(language)


def as_language(name: object) -> str:
    """The language in a name like de, DE, de-CH or de_DE.UTF-8."""
    from muehle.support.errors import InputError, quoted  # errors are made of messages

    if (code := str(name).strip().lower().replace("_", "-").partition("-")[0]) not in LANGUAGES:
        raise InputError("unknown language {name}. Choose en or de.", name=quoted(name))
    return code


def translate(text: object, language: str | None = None) -> str:
    """An error, a notice or a value in the `language`, by default that of `set_language`. Other text stays as it is."""
    return _Filler(_language if language is None else as_language(language)).text_of(text)


def words(template: str, /, **values: object) -> str:
    """A message that is shown at once."""
    return translate(Message(template, **values))


class _Filler(string.Formatter):
    def __init__(self, language: str) -> None:
        self._language = language

    def text_of(self, text: object) -> str:
        message = getattr(text, "_message", text)  # a class whose `str` has words offers those as `_message`
        if self._language == "en" or not isinstance(message, Message):
            return str(text)
        template = message.template_in(self._language)
        return self.vformat(template, (), message.values) if message.values else template

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Real):
            return format(value, format_spec).translate(_DIGIT_MARKS[self._language])
        return format(self.text_of(value), format_spec)


@cache
def _translations(language: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, LOCALE, [language], fallback=language == "en")
