"""Text for the page, which gets every language at once, so that changing the language needs no request."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from muehle.game.variant_file import BUILT_IN, built_in_variant, title_of
from muehle.support.errors import InputError, MissingTableError, MuehleError
from muehle.support.language import LANGUAGES, Filler
from muehle.support.messages import Message

STATIC = Path(__file__).parent / "static"
_MARKED = re.compile(r"""\bsay\(\s*"([^"]+)"|\bdata-text>([^<]+)<|\bdata-label="([^"]+)\"""")
_NAMES_AN_OPTION = re.compile(r"--[a-z]|`muehle")
_VARIANT_FIELDS = ("variant", "tagged", "other")


class _PageFiller(Filler):
    """A translator that gives a variant its title, and leaves out any sentence about the command line."""

    def template_of(self, message: Message) -> str:
        sentences = re.split(r"(?<=\.) ", super().template_of(message))
        return " ".join(sentence for sentence in sentences if not _NAMES_AN_OPTION.search(sentence))

    def get_value(self, key: int | str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        value = super().get_value(key, args, kwargs)
        if key in _VARIANT_FIELDS and type(value) is str and value.partition("-limit")[0] in BUILT_IN:
            with suppress(InputError):
                return title_of(built_in_variant(value))
        return value


def in_each_language(text: object) -> dict[str, str]:
    return {language: _PageFiller(language).text_of(text) for language in LANGUAGES}


def problem_json(error: MuehleError) -> dict[str, Any]:
    """Describe an error for the page, which sets a missing table's command and its cost in words of its own."""
    cost = {"cost": in_each_language(error.cost)} if isinstance(error, MissingTableError) and error.cost else {}
    return error.to_json() | {"text": in_each_language(error)} | cost


def page_messages() -> list[Message]:
    """Collect the texts in the page's files: in `say("...")`, in an element with `data-text`, or in `data-label`."""
    sources = (path.read_text("utf-8") for path in sorted(STATIC.iterdir()) if path.suffix in (".html", ".js"))
    return [Message("".join(groups)) for source in sources for groups in _MARKED.findall(source)]
