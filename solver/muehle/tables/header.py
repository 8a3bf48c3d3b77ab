"""The attributes by which a table's file describes itself, and the check that it is the table that was asked for."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from muehle.game.variant import Variant, recorded_keys
from muehle.support.errors import IncompatibleTableError
from muehle.support.messages import Message, joined
from muehle.tables.sector import Sector
from muehle.tables.stats import TableStats


class Format(NamedTuple):
    name: str
    version: int


@lru_cache(maxsize=16)
def rules_json(variant: Variant) -> str:
    """Write the rules and the board, which are all that the values depend on, as JSON in one canonical spelling."""
    board = {"lines": sorted(sorted(line) for line in variant.board.lines), "edges": variant.board.edges}
    return json.dumps(recorded_keys(variant.rules) | board, sort_keys=True, separators=(",", ":"))


def fingerprint(variant: Variant) -> str:
    return hashlib.sha256(rules_json(variant).encode()).hexdigest()


def set_text(file: h5py.File, name: str, text: str) -> None:
    # Variable-length strings live in a heap that has no checksum.
    file.attrs[name] = np.bytes_(text.encode())


def get_text(attributes: h5py.AttributeManager, name: str) -> str:
    return bytes(attributes[name]).decode()


def write_variant(file: h5py.File, variant: Variant) -> None:
    set_text(file, "variant", variant.name)
    set_text(file, "rules", rules_json(variant))
    set_text(file, "rules_fingerprint", fingerprint(variant))


def write_header(file: h5py.File, form: Format, variant: Variant, stats: TableStats) -> None:
    """Write the attributes that tables of every kind have."""
    set_text(file, "format", form.name)
    file.attrs["format_version"] = np.int64(form.version)
    write_variant(file, variant)
    file.attrs["sector"] = np.array(stats.sector, np.int64)
    set_text(file, "digest", stats.digest)
    file.attrs["draws"] = np.int64(stats.draws)


def check_header(attributes: h5py.AttributeManager, path: Path, form: Format, variant: Variant, sector: Sector) -> None:
    """Raise unless these are the attributes of this sector's table, under these rules, in a format that we read."""
    if "format" not in attributes or get_text(attributes, "format") != form.name:
        raise ValueError(Message("it is an HDF5 file, but not a {kind}", kind=form.name.replace("-", " ")))
    if (version := int(attributes["format_version"])) > form.version:
        raise IncompatibleTableError(
            "{path} has format version {version}, and this muehle reads up to {newest}. Upgrade muehle.",
            path=path,
            version=version,
            newest=form.version,
        )
    if (rules := get_text(attributes, "rules")) != rules_json(variant):
        differences = _differences(json.loads(rules), json.loads(rules_json(variant)))
        if (name := get_text(attributes, "variant")) != variant.name:
            raise ValueError(
                Message(
                    "it is a table of {name}, made under other rules ({differences})",
                    name=name,
                    differences=differences,
                )
            )
        raise IncompatibleTableError(
            "{path} was solved under other rules ({differences}). Give the variant a new name, or move {folder} away.",
            path=path,
            differences=differences,
            folder=path.parent,
        )
    if get_text(attributes, "rules_fingerprint") != fingerprint(variant):
        raise ValueError(Message("its fingerprint is not that of its rules"))
    if (found := Sector(*attributes["sector"].tolist())) != sector:
        raise ValueError(Message("it holds the table {found}, so it was renamed", found=found.name))


def _differences(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    def describe(key: str) -> str:
        if key in ("lines", "edges"):
            return Message("other {key}", key=key)
        was, now = (json.dumps(rules[key]) if key in rules else Message("not set") for rules in (stored, wanted))
        return Message("{key} was {was}, now {now}", key=key, was=was, now=now)

    return joined("; ", (describe(key) for key in sorted(stored | wanted) if stored.get(key) != wanted.get(key)))
