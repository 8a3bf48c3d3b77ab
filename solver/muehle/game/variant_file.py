"""Finding a variant by name or path, and following its `extends`."""

import os
import re
import tomllib
import unicodedata
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from muehle.game.variant import Variant
from muehle.game.variant_schema import build_variant, check_keys, check_limit, check_name
from muehle.support.arguments import as_integer, as_path
from muehle.support.errors import InputError, quoted, suggestion
from muehle.support.messages import Message
from muehle.support.text import plain, read_file

BUILT_IN = ("round", "three", "five", "six", "seven", "nine", "lasker", "morabaraba", "morabaraba-draw")
MAX_FILE_BYTES = 64 << 10
MAX_EXTENDS = 16

VariantLike = Variant | str | os.PathLike[str]
_FOLDER = Path(__file__).parent / "variants"
_LIMITED_NAME = re.compile(r"(?P<base>.+)-limit(?P<limit>[0-9]{1,6})", re.IGNORECASE)
_LIMITED_TITLE = re.compile(r", limit [0-9]+$")


def load_variant(variant: VariantLike, *, limit: int | None = None) -> Variant:
    """Load a variant by its name, by one of its aliases, or from the path of a `.toml` file.

    A `limit` gives the variant that move limit, and a name like nine-limit40.
    """
    if not isinstance(variant, Variant):
        text = as_path("variant", variant)
        variant = _load_file(Path(text)) if _is_file(text) else built_in_variant(text)
    return variant if limit is None else _with_limit(variant, as_integer("limit", limit))


def built_in_variant(name: str) -> Variant:
    """Load a built-in variant by a name or alias, which may end like -limit40. No file of a user's is ever read."""
    if limited := _LIMITED_NAME.fullmatch(name):
        return _with_limit(_load_built_in(_built_in_name(limited["base"])), int(limited["limit"]))
    return _load_built_in(_built_in_name(name))


def _with_limit(variant: Variant, limit: int) -> Variant:
    check_limit(limit)
    if variant.rules.move_limit == limit:
        return variant
    limited = variant.rules.move_limit and _LIMITED_NAME.fullmatch(variant.name)
    name = f"{limited['base'] if limited else variant.name}-limit{limit}"
    check_name(name)
    title = f"{_LIMITED_TITLE.sub('', variant.title)}, limit {limit}"
    return replace(variant, name=name, title=title, aliases=(), rules=replace(variant.rules, move_limit=limit))


def title_of(variant: Variant) -> str:
    """Return the variant's title: a translatable `Message` for a built-in title, and plain text for a user's own."""
    title = _LIMITED_TITLE.sub("", variant.title)
    if variant.source not in BUILT_IN or title != _load_built_in(variant.source).title:
        return variant.title
    limit = variant.rules.move_limit
    return Message("{title}, limit {limit}", title=Message(title), limit=limit) if limit else Message(title)


def without_limit(variant: Variant) -> Variant:
    """Return the variant without the move limit that was added to it. Raise if the limit is one of its own rules."""
    if not variant.rules.move_limit:
        return variant
    if not (limited := _LIMITED_NAME.fullmatch(variant.name)):
        raise InputError(
            "the move limit is one of the rules of {variant}, and cannot be taken away.", variant=variant.name
        )
    title = _LIMITED_TITLE.sub("", variant.title)
    return replace(variant, name=limited["base"], title=title, rules=replace(variant.rules, move_limit=None))


def _is_file(text: str) -> bool:
    return text.lower().endswith(".toml")


def _key(name: str) -> str:
    """Normalise a variant's name by removing what people vary: case, umlauts, spaces and punctuation."""
    lower = unicodedata.normalize("NFC", name).casefold()
    return re.sub(r"[\s'\"_-]", "", re.sub("ö|oe", "o", re.sub("ü|ue", "u", plain(lower))))


@cache
def _aliases() -> dict[str, str]:
    found: dict[str, str] = {}
    for name in BUILT_IN:
        data = _read(_FOLDER / f"{name}.toml")
        found |= dict.fromkeys([name, data["title"], *data.get("aliases", ())], name)
    return found


def _built_in_name(name: str) -> str:
    if name in BUILT_IN:
        return name
    # In a name like "9 Men's Morris" or "nine men morris", the number says it all.
    keys = _key(name), re.sub(r"m[ae]ns?morris$", "", _key(name))
    for alias, known in _aliases().items():
        if _key(alias) in keys:
            return known
    hint = suggestion(name, (alias.lower() for alias in _aliases()))
    raise InputError(
        "unknown variant {name}.{hint} Give one of {names}, or a .toml file.",
        name=quoted(name),
        hint=hint,
        names=", ".join(BUILT_IN),
    )


@cache
def _load_built_in(name: str) -> Variant:
    return build_variant(_resolve(_FOLDER / f"{name}.toml", ()), source=name)


def _load_file(path: Path) -> Variant:
    data = {"name": path.stem} | _resolve(path, ())
    try:
        variant = build_variant(data, source=str(path))
    except InputError as error:
        raise InputError("{path}: {error}", path=path, error=error) from None
    known = _load_built_in(variant.name.lower()) if variant.name.lower() in BUILT_IN else None
    if known and (known.board, known.rules) != (variant.board, variant.rules):
        raise InputError(
            "{path}: {variant!r} is a built-in variant with other rules. Give yours another name.",
            path=path,
            variant=variant.name,
        )
    return variant


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:  # a word processor's quotes and spaces may be the only fault
        return tomllib.loads(plain(text))


def _read(path: Path) -> dict[str, Any]:
    text = path.read_text("utf-8") if path.parent == _FOLDER else read_file(path, MAX_FILE_BYTES)
    try:
        return check_keys(_parse(text))
    except InputError as error:
        raise InputError("{path}: {error}", path=path, error=error) from None
    except ValueError as error:
        raise InputError("{path} is not valid TOML: {error}.", path=path, error=error) from None
    except RecursionError:
        raise InputError("{path} is not a variant file: its brackets nest too deeply.", path=path) from None


def _resolve(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    """Read a variant file's keys, and merge in the rules and the board that it inherits through `extends`."""
    data = _read(path)
    chain = (*children, path.resolve())
    if chain[-1] in children:
        raise InputError("'extends' goes in a circle: {files}.", files=" -> ".join(link.name for link in chain))
    if len(children) > MAX_EXTENDS:
        raise InputError("{path}: 'extends' goes more than {limit} files deep.", path=children[0], limit=MAX_EXTENDS)
    if "extends" not in data:
        return data
    base, limit = data["extends"], {}
    if limited := _LIMITED_NAME.fullmatch(base):
        base, limit = limited["base"], {"move_limit": int(limited["limit"])}
    try:
        base_path = path.parent / base if _is_file(base) else _FOLDER / f"{_built_in_name(base)}.toml"
    except InputError as error:
        raise InputError("{path}: in 'extends': {error}", path=path, error=error) from None
    if not os.path.isfile(base_path):  # noqa: PTH113 - Path.is_file raises on some bad names
        raise InputError("{path}: cannot read {base}, which 'extends' names.", path=path, base=quoted(base))
    parent = _resolve(base_path, chain)
    inherited = {"board": parent["board"]} if "board" in parent else {}
    return inherited | data | {"rules": parent.get("rules", {}) | limit | data.get("rules", {})}
