"""Bring the gettext files in solver/muehle/locale/ up to date: `make translations`.

It adds each new message to the .po file, drops those that are gone, and compiles the .mo file that muehle reads.
Entries with a comment, such as click's own messages, come from elsewhere and are left alone.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import click
import polib

import muehle
from muehle.cli import cli
from muehle.cli.language_option import paragraphs
from muehle.support.language import DOMAIN, LANGUAGES, LOCALE
from muehle.web.texts import page_messages

PACKAGE = Path(muehle.__file__).parent
TAKE_A_TEMPLATE = {
    "Message",
    "localised",
    "say",
    "InputError",
    "ResourceError",
    "DamagedTableError",
    "IncompatibleTableError",
}
ONLY_FOR_PROGRAMS = ("arrays", "bench", "play/engine", "support/arguments.py")
Forms = tuple[str, str]
"""A message, and its plural or nothing."""


def calls() -> Iterator[tuple[str, ast.Call]]:
    """The calls of plain names in all code that can speak to a player."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if not path.relative_to(PACKAGE).as_posix().startswith(ONLY_FOR_PROGRAMS):
            nodes = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
            for node in sorted(nodes, key=lambda node: node.lineno):
                if isinstance(node.func, ast.Name):
                    yield node.func.id, node


def in_code() -> Iterator[Forms]:
    for name, call in calls():
        texts = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
        if name in TAKE_A_TEMPLATE and texts:
            yield texts[0], ""
        elif name == "Plural" and texts:
            yield texts[0], texts[1]
        elif name == "counted":
            yield texts[0], texts[1] if texts[1:] else texts[0] + "s"


def in_help() -> Iterator[Forms]:
    context = click.Context(cli)
    for command in (cli, *(cli.get_command(context, name) for name in cli.list_commands(context))):
        yield from ((part, "") for part in paragraphs(command.help) if not part.startswith("\b"))
        yield from ((option.help or "", "") for option in command.params if isinstance(option, click.Option))


def messages() -> dict[str, str]:
    """Each message that has words of its own, with its plural."""
    titles = ((muehle.load_variant(name).title, "") for name in muehle.BUILT_IN)
    found = (*titles, *in_code(), *in_help(), *((message, "") for message in page_messages()))
    return {one.strip(): many for one, many in found if re.search("[a-z]", re.sub(r"\{.*?\}", "", one))}


def source_of(language: str) -> Path:
    return LOCALE / language / "LC_MESSAGES" / f"{DOMAIN}.po"


def updated(language: str) -> polib.POFile:
    translations = polib.pofile(str(source_of(language)), wrapwidth=120)
    known, foreign = {entry.msgid: entry for entry in translations}, [entry for entry in translations if entry.tcomment]
    ours = [
        known.get(one) or polib.POEntry(msgid=one, msgid_plural=many, msgstr_plural={0: "", 1: ""} if many else {})
        for one, many in messages().items()
    ]
    translations[:] = [entry for entry in ours if not entry.tcomment] + foreign
    return translations


if __name__ == "__main__":
    for language in LANGUAGES[1:]:
        translations = updated(language)
        translations.save()
        translations.save_as_mofile(str(source_of(language).with_suffix(".mo")))
        print(f"{source_of(language)}: {len(translations.untranslated_entries())} left to translate")
