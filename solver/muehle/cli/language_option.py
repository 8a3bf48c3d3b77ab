"""The option --lang, and the help in that language."""

import copy
import gettext
import inspect
import os
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import TypeVar

import click

from muehle.support.language import DOMAIN, LANGUAGES, LOCALE, language, localised, set_language

C = TypeVar("C", bound=click.Command)

LANGUAGE_OPTION = click.Option(
    ["--lang"],
    metavar=f"[{'|'.join(LANGUAGES)}]",
    expose_value=False,
    help="The language of all but JSON and CSV.  [default: $MUEHLE_LANG, else en]",
)


def choose_language(arguments: Sequence[str]) -> None:
    """Set the language from --lang or $MUEHLE_LANG before click parses, since click's errors have to be in it too."""
    options = list(takewhile("--".__ne__, arguments))
    parts = [
        part for option in options for part in (option.split("=", 1) if option.startswith("--lang=") else [option])
    ]
    given = [value for name, value in pairwise(parts) if name == "--lang"]
    set_language(given[-1] if given else os.environ.get("MUEHLE_LANG") or "en")
    # Click asks gettext's default domain, in the language that the environment names.
    os.environ["LANGUAGE"] = language()
    gettext.bindtextdomain(DOMAIN, LOCALE)
    gettext.textdomain(DOMAIN)


def paragraphs(help_text: str | None) -> list[str]:
    """Split a help text into paragraphs of one line each, which is the form in which they are translated.

    Examples, which begin with a backspace, keep their line breaks.
    """
    parts = inspect.cleandoc(help_text or "").split("\n\n")
    return [part if part.startswith("\b") else " ".join(part.split()) for part in parts]


def in_language(command: C) -> C:
    """Return a copy of the command that takes --lang and has its help translated."""
    command = copy.copy(command)
    command.help = "\n\n".join(map(localised, paragraphs(command.help)))
    command.params = [copy.copy(parameter) for parameter in dict.fromkeys([*command.params, LANGUAGE_OPTION])]
    for option in command.params:
        if isinstance(option, click.Option) and option.help:
            option.help = localised(option.help)
    return command
