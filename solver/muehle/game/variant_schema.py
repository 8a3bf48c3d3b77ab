"""The keys of a variant file, their limits, and the variant that they describe."""

import re
from itertools import pairwise
from typing import Any

from muehle.game.board import Board
from muehle.game.variant import Rules, Variant
from muehle.support.errors import InputError, quoted, suggestion
from muehle.support.text import is_control, plain

MAX_POINTS = 24
MAX_LINES = 32
MAX_EDGES = 64
MAX_STONES = 32
MOVE_LIMITS = range(2, 251)

# A type, a tuple of allowed words, or the keys of a section.
_KEYS: dict[str, Any] = {
    "name": str,
    "title": str,
    "aliases": list,
    "extends": str,
    "rules": {
        "stones": int,
        "flying": bool,
        "slide_while_placing": bool,
        "mill": ("captures", "wins"),
        "capture_from_mills": ("when-all", "never", "always"),
        "full_board": ("loss", "draw"),
        "no_placing_on": list,
        "move_limit": int,
        "double_mill": ("one", "two"),
        "capture": ("compulsory", "optional"),
        "blocked": ("loss", "pass", "draw"),
    },
    "board": {"lines": list, "edges": list, "shape": ("square", "round")},
}
_HOMES = dict.fromkeys(_KEYS, "at the top, before any section") | {
    key: f"under [{section}]" for section in ("rules", "board") for key in _KEYS[section]
}
_TYPES = {str: "text in quotes", int: "a whole number", bool: "true or false", list: "a list of texts in quotes"}
# The name becomes a folder: no path can be spelt with it, nor a name that Windows or the database folder reserves.
_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d|catalogue)(\.|$))\w([\w.-]{0,62}\w)?", re.IGNORECASE)


def check_keys(data: dict[str, Any], keys: dict[str, Any] = _KEYS) -> dict[str, Any]:
    """`data` with its keys and words in lower case, if all are known and of the right type."""
    checked = {}
    for written, value in data.items():
        key = written.strip().lower().replace("-", "_")
        if key not in keys:
            hint = f" It belongs {_HOMES[key]}." if key in _HOMES else suggestion(key, _HOMES)
            raise InputError(f"unknown key {quoted(written)}.{hint}")
        if key in checked:
            raise InputError(f"the key {key!r} is given twice.")
        checked[key] = _check_value(key, value, keys[key])
    return checked


def _check_value(key: str, value: Any, wanted: Any) -> Any:
    if isinstance(wanted, dict):
        if not isinstance(value, dict):
            raise InputError(f"{key!r} must be a section, [{key}].")
        return check_keys(value, wanted)
    if key == "move_limit" and isinstance(value, str) and plain(value).strip().lower() == "none":
        return None  # TOML has no null, and an inherited limit has to be removable
    if isinstance(wanted, tuple):
        word = plain(value).strip().lower() if isinstance(value, str) else ""
        if word not in wanted:
            choices = " or ".join(map(repr, wanted))
            raise InputError(f"{key!r} must be {choices}, not {quoted(value)}.{suggestion(word, wanted)}")
        return word
    if type(value) is not wanted or (wanted is list and not all(isinstance(item, str) for item in value)):
        raise InputError(f"{key!r} must be {_TYPES[wanted]}, not {quoted(value)}.")
    if wanted is not int and wanted is not bool and any(map(is_control, plain("".join(value)).replace("\t", ""))):
        raise InputError(f"{key!r} has a control character in it.")
    return value.strip() if wanted is str else value


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{quoted(name)} cannot name a folder. Give 'name' up to 64 letters, digits, '-' and '_'.")


def check_limit(plies: int) -> None:
    if plies not in MOVE_LIMITS:
        raise InputError(f"a move limit must be from {MOVE_LIMITS[0]} to {MOVE_LIMITS[-1]} plies, not {quoted(plies)}.")


def build_variant(data: dict[str, Any], source: str) -> Variant:
    """The variant that checked and fully inherited `data` describes."""
    name, rules = data["name"], dict(data.get("rules", {}))
    check_name(name)
    if "board" not in data:
        raise InputError("there is no [board], and no 'extends' to take one from.")
    if "stones" not in rules:
        raise InputError("'stones' is missing under [rules].")
    if not 3 <= rules["stones"] <= MAX_STONES:
        raise InputError(f"'stones' must be from 3 to {MAX_STONES}, not {quoted(rules['stones'])}.")
    if rules.get("move_limit") is not None:
        check_limit(rules["move_limit"])
    board = _build_board(data["board"])
    closed = sorted({point for text in rules.get("no_placing_on", ()) for point in _points(text)})
    if unknown := [point for point in closed if point not in board.points]:
        raise InputError(f"'no_placing_on' names {unknown[0]}, which is not on the board.")
    rules["no_placing_on"] = tuple(closed)
    return Variant(name, board, Rules(**rules), data.get("title", name), tuple(data.get("aliases", ())), source)


def _points(text: str) -> tuple[str, ...]:
    points = tuple(re.findall(r"[^\s,-]+", plain(text).lower()))
    for point in points:
        if not re.fullmatch("[a-wyz][1-9]", point):
            raise InputError(
                f"{quoted(point)} is not a point: write a letter (not x) and a digit from 1 to 9, like a1."
            )
    if len(set(points)) < len(points):
        raise InputError(f"{quoted(text)} names a point twice.")
    return points


def _build_board(data: dict[str, Any]) -> Board:
    lines: dict[frozenset[str], tuple[str, ...]] = {}
    for text in data.get("lines", ()):
        line = _points(text)
        if len(line) != 3:
            raise InputError(f"the line {quoted(text)} must have three points.")
        if frozenset(line) in lines:
            raise InputError(f"the line {quoted(text)} is given twice.")
        lines[frozenset(line)] = min(line, line[::-1])
    paths = list(lines.values())
    for text in data.get("edges", ()):
        paths.append(_points(text))
        if len(paths[-1]) != 2:
            raise InputError(f"the edge {quoted(text)} must have two points.")
    if not lines:
        raise InputError("[board] has no 'lines'. It replaces the inherited board, so it must give them all.")
    edges = sorted({(min(pair), max(pair)) for path in paths for pair in pairwise(path)})
    points = sorted({point for path in paths for point in path})
    sizes = {"points": (len(points), MAX_POINTS), "lines": (len(lines), MAX_LINES), "edges": (len(edges), MAX_EDGES)}
    for what, (count, limit) in sizes.items():
        if count > limit:
            raise InputError(f"the board has {count} {what}; the limit is {limit}.")
    return Board(tuple(points), tuple(sorted(lines.values())), tuple(edges), data.get("shape", "square"))
