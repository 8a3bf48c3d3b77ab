"""Text for the page, which gets every language at once, so that changing the language needs no request."""

import re
from pathlib import Path
from typing import Any

from muehle.support.errors import MuehleError
from muehle.support.language import LANGUAGES, translate
from muehle.support.messages import Message

STATIC = Path(__file__).parent / "static"
_MARKED = re.compile(r"""\bsay\(\s*"([^"]+)"|\bdata-text>([^<]+)<|\bdata-label="([^"]+)\"""")


def in_each_language(text: object) -> dict[str, str]:
    return {language: translate(text, language) for language in LANGUAGES}


def problem_json(error: MuehleError) -> dict[str, Any]:
    return error.to_json() | {"text": in_each_language(error)}


def page_messages() -> list[Message]:
    """Collect the texts in the page's files: in `say("...")`, in an element with `data-text`, or in `data-label`."""
    sources = (path.read_text("utf-8") for path in sorted(STATIC.iterdir()) if path.suffix in (".html", ".js"))
    return [Message("".join(groups)) for source in sources for groups in _MARKED.findall(source)]
