"""The keys of a variant file, their limits, and the variant that they describe."""

import re
from dataclasses import fields
from functools import reduce
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from muehle.game.board import Board
from muehle.game.variant import Rules, Variant
from muehle.support.errors import InputError, quoted, suggestion
from muehle.support.messages import Message
from muehle.support.text import is_control, plain

MAX_POINTS = 24
MAX_LINES = 32
MAX_EDGES = 64
MAX_STONES = 32
MOVE_LIMITS = range(2, 251)


def _written_as(kind: Any) -> Any:
    """Say how a variant file gives a field of `Rules` of this type: as a type of TOML, or as one of some words."""
    origin, members = get_origin(kind), get_args(kind)
    return members if origin is Literal else list if origin is tuple else members[0] if members else kind


# Each key maps to its type, to a tuple of the words that it allows, or to the keys of its section.
_KEYS: dict[str, Any] = {
    "name": str,
    "title": str,
    "aliases": list,
    "extends": str,
    "rules": {key.name: _written_as(key.type) for key in fields(Rules)},
    "board": {"lines": list, "edges": list, "shape": ("square", "round")},
}
_HOMES = dict.fromkeys(_KEYS, Message("at the top, before any section")) | {
    key: Message("under [{section}]", section=section) for section in ("rules", "board") for key in _KEYS[section]
}
_TYPES = {
    str: Message("text in quotes"),
    int: Message("a whole number"),
    bool: Message("true or false"),
    list: Message("a list of texts in quotes"),
}
# The name becomes a folder: no path can be spelt with it, nor a name that Windows or the database folder reserves.
_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d|catalogue)(\.|$))\w([\w.-]{0,62}\w)?", re.IGNORECASE)


def check_keys(data: dict[str, Any], keys: dict[str, Any] = _KEYS) -> dict[str, Any]:
    """Return `data` with its keys and words in lower case. Raise if a key is unknown, or its value is not allowed."""
    checked = {}
    for written, value in data.items():
        key = written.strip().lower().replace("-", "_")
        if key not in keys:
            hint = Message(" It belongs {place}.", place=_HOMES[key]) if key in _HOMES else suggestion(key, _HOMES)
            raise InputError("unknown key {written}.{hint}", written=quoted(written), hint=hint)
        if key in checked:
            raise InputError("the key {key!r} is given twice.", key=key)
        checked[key] = _check_value(key, value, keys[key])
    return checked


def _check_value(key: str, value: Any, wanted: Any) -> Any:
    if isinstance(wanted, dict):
        if not isinstance(value, dict):
            raise InputError("{key!r} must be a section, [{key}].", key=key)
        return check_keys(value, wanted)
    if key == "move_limit" and isinstance(value, str) and plain(value).strip().lower() == "none":
        return None  # TOML has no null, and an inherited limit has to be removable
    if isinstance(wanted, tuple):
        word = plain(value).strip().lower() if isinstance(value, str) else ""
        if word not in wanted:
            choices = reduce(
                lambda first, second: Message("{first} or {second}", first=first, second=second), map(repr, wanted)
            )
            raise InputError(
                "{key!r} must be {choices}, not {value}.{hint}",
                key=key,
                choices=choices,
                value=quoted(value),
                hint=suggestion(word, wanted),
            )
        return word
    if type(value) is not wanted or (wanted is list and not all(isinstance(item, str) for item in value)):
        raise InputError("{key!r} must be {wanted}, not {value}.", key=key, wanted=_TYPES[wanted], value=quoted(value))
    if wanted is not int and wanted is not bool and any(map(is_control, plain("".join(value)).replace("\t", ""))):
        raise InputError("{key!r} has a control character in it.", key=key)
    return value.strip() if wanted is str else value


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            "{name} cannot name a folder. Give 'name' up to 64 letters, digits, '-' and '_'.", name=quoted(name)
        )


def check_limit(plies: int) -> None:
    if plies not in MOVE_LIMITS:
        raise InputError(
            "a move limit must be from {least} to {most} plies, not {plies}.",
            least=MOVE_LIMITS[0],
            most=MOVE_LIMITS[-1],
            plies=quoted(plies),
        )


def build_variant(data: dict[str, Any], source: str) -> Variant:
    """Build the variant that `data` describes. Its keys must have been checked, and its `extends` resolved."""
    name, rules = data["name"], dict(data.get("rules", {}))
    check_name(name)
    if "board" not in data:
        raise InputError("there is no [board], and no 'extends' to take one from.")
    if "stones" not in rules:
        raise InputError("'stones' is missing under [rules].")
    if not 3 <= rules["stones"] <= MAX_STONES:
        raise InputError(
            "'stones' must be from 3 to {limit}, not {stones}.", limit=MAX_STONES, stones=quoted(rules["stones"])
        )
    if rules.get("move_limit") is not None:
        check_limit(rules["move_limit"])
    board = _build_board(data["board"])
    closed = sorted({point for text in rules.get("no_placing_on", ()) for point in _points(text)})
    if unknown := [point for point in closed if point not in board.points]:
        raise InputError("'no_placing_on' names {point}, which is not on the board.", point=unknown[0])
    rules["no_placing_on"] = tuple(closed)
    return Variant(name, board, Rules(**rules), data.get("title", name), tuple(data.get("aliases", ())), source)


def _points(text: str) -> tuple[str, ...]:
    points = tuple(re.findall(r"[^\s,-]+", plain(text).lower()))
    for point in points:
        if not re.fullmatch("[a-wyz][1-9]", point):
            raise InputError(
                "{point} is not a point: write a letter (not x) and a digit from 1 to 9, like a1.", point=quoted(point)
            )
    if len(set(points)) < len(points):
        raise InputError("{text} names a point twice.", text=quoted(text))
    return points


def _build_board(data: dict[str, Any]) -> Board:
    lines: dict[frozenset[str], tuple[str, ...]] = {}
    for text in data.get("lines", ()):
        line = _points(text)
        if len(line) != 3:
            raise InputError("the line {text} must have three points.", text=quoted(text))
        if frozenset(line) in lines:
            raise InputError("the line {text} is given twice.", text=quoted(text))
        lines[frozenset(line)] = min(line, line[::-1])
    paths = list(lines.values())
    for text in data.get("edges", ()):
        paths.append(_points(text))
        if len(paths[-1]) != 2:
            raise InputError("the edge {text} must have two points.", text=quoted(text))
    if not lines:
        raise InputError("[board] has no 'lines'. It replaces the inherited board, so it must give them all.")
    edges = sorted({(min(pair), max(pair)) for path in paths for pair in pairwise(path)})
    points = sorted({point for path in paths for point in path})
    sizes = {
        Message("points"): (len(points), MAX_POINTS),
        Message("lines"): (len(lines), MAX_LINES),
        Message("edges"): (len(edges), MAX_EDGES),
    }
    for what, (count, limit) in sizes.items():
        if count > limit:
            raise InputError("the board has {count} {what}; the limit is {limit}.", count=count, what=what, limit=limit)
    return Board(tuple(points), tuple(sorted(lines.values())), tuple(edges), data.get("shape", "square"))
