"""Saying things in the user's language.

The translations of all `Message`s are gettext's, in `muehle/locale/`, and `make translations` brings them up to date.
"""

import gettext
import string
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message, Plural

LANGUAGES = ("en", "de")
DOMAIN = "muehle"
LOCALE = Path(__file__).parents[1] / "locale"
_DIGIT_MARKS = {"en": {}, "de": str.maketrans(",.", ".,")}
_language = "en"


def language() -> str:
    return _language


def set_language(language: str) -> None:
    """Choose "en" or "de" for `translate`, progress bars, PGN comments, sheets and plots, in the whole process."""
    global _language
    _language = as_language(language)


def as_language(name: object) -> str:
    """Return the code of the language in a name like de, DE, de-CH or de_DE.UTF-8. Raise if it is not supported."""
    if (code := str(name).strip().lower().replace("_", "-").partition("-")[0]) not in LANGUAGES:
        raise InputError("unknown language {name}. Choose en or de.", name=quoted(name))
    return code


def translate(text: object, language: str | None = None) -> str:
    """Translate an error, a notice or a value into `language`, by default the one chosen with `set_language`.

    Any other text stays as it is.
    """
    language = _language if language is None else as_language(language)
    return str(text) if language == "en" else Filler(language).text_of(text)


def localised(template: str, /, **values: object) -> str:
    """Fill in a template and translate it at once, for text that is shown right away."""
    return translate(Message(template, **values))


class Filler(string.Formatter):
    """A translator into one language, which fills in a message's values and translates those too."""

    def __init__(self, language: str) -> None:
        self._language = language

    def text_of(self, text: object) -> str:
        message = getattr(text, "_message", text)  # a class whose `str` has words offers those as `_message`
        if not isinstance(message, Message):
            return str(text)
        template = self.template_of(message)
        return self.vformat(template, (), message.values) if message.values else template

    def template_of(self, message: Message) -> str:
        translations, core = _translations(self._language), message.template.strip()
        if isinstance(message, Plural):
            return translations.ngettext(*message.forms, message.values["count"])
        return message.template.replace(core, translations.gettext(core)) if core else message.template

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Real):
            return format(value, format_spec).translate(_DIGIT_MARKS[self._language])
        return format(self.text_of(value), format_spec)


@cache
def _translations(language: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, LOCALE, [language], fallback=language == "en")
