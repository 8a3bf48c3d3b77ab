"""The attributes by which a table's file describes itself, and the check that it is the table that was asked for."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from muehle.errors import IncompatibleTableError
from muehle.game.variant import Variant
from muehle.tables.layout import Layout
from muehle.tables.sector import Sector

FORMAT = "muehle-table"
FORMAT_VERSION = 1
_ENCODING = "loss in 2k plies: k; draw: half the range; win in 2k+1 plies: the top of the range less k"


@lru_cache(maxsize=16)
def rules_json(variant: Variant) -> str:
    """Everything that the values depend on, in one canonical spelling."""
    board = {"lines": sorted(sorted(line) for line in variant.board.lines), "edges": variant.board.edges}
    return json.dumps(variant.rules.recorded() | board, sort_keys=True, separators=(",", ":"))


def fingerprint(variant: Variant) -> str:
    return hashlib.sha256(rules_json(variant).encode()).hexdigest()


def set_text(file: h5py.File, name: str, text: str) -> None:
    # Variable-length strings live in a heap that has no checksum.
    file.attrs[name] = np.bytes_(text.encode())


def get_text(file: h5py.File, name: str) -> str:
    return bytes(file.attrs[name]).decode()


def write_header(file: h5py.File, layout: Layout, sector: Sector) -> None:
    set_text(file, "format", FORMAT)
    file.attrs["format_version"] = np.int64(FORMAT_VERSION)
    set_text(file, "variant", layout.variant.name)
    set_text(file, "rules", rules_json(layout.variant))
    set_text(file, "rules_fingerprint", fingerprint(layout.variant))
    set_text(file, "points", " ".join(layout.points))
    set_text(file, "encoding", _ENCODING)
    file.attrs["symmetries"] = np.array(layout.symmetries, np.uint8)
    file.attrs["sector"] = np.array(sector, np.int64)
    file.attrs["shape"] = np.array([layout.row_count(sector.other_on_board), layout.columns(sector)], np.int64)


def check_header(file: h5py.File, path: Path, layout: Layout, sector: Sector) -> None:
    """Raise unless `file` is this sector's table, under these rules, in a format that we read."""
    variant = layout.variant
    if "format" not in file.attrs or get_text(file, "format") != FORMAT:
        raise ValueError("it is an HDF5 file, but not a muehle table")
    if (version := int(file.attrs["format_version"])) > FORMAT_VERSION:
        raise IncompatibleTableError(
            f"{path} has format version {version}, and this muehle reads up to {FORMAT_VERSION}. Upgrade muehle."
        )
    if (rules := get_text(file, "rules")) != rules_json(variant):
        differences = _differences(json.loads(rules), json.loads(rules_json(variant)))
        if (name := get_text(file, "variant")) != variant.name:
            raise ValueError(f"it is a table of {name}, made under other rules ({differences})")
        raise IncompatibleTableError(
            f"{path} was solved under other rules ({differences}). "
            f"Give the variant a new name, or move {path.parent} away."
        )
    if get_text(file, "rules_fingerprint") != fingerprint(variant):
        raise ValueError("its fingerprint is not that of its rules")
    if (found := Sector(*file.attrs["sector"].tolist())) != sector:
        raise ValueError(f"it holds the table {found.name}, so it was renamed")
    if get_text(file, "points").split() != list(layout.points):
        raise ValueError("its point order is not that of the format")


def check_description(file: h5py.File, layout: Layout, sector: Sector) -> None:
    """Raise unless the attributes that only other readers need are right too."""
    attributes = dict(file.attrs)
    if attributes["symmetries"].tolist() != [list(symmetry) for symmetry in layout.symmetries]:
        raise ValueError("its symmetries are not those of its rules")
    if attributes["shape"].tolist() != [layout.row_count(sector.other_on_board), layout.columns(sector)]:
        raise ValueError("its shape is not that of its sector")


def _differences(stored: dict[str, Any], wanted: dict[str, Any]) -> str:
    def describe(key: str) -> str:
        if key in ("lines", "edges"):
            return f"other {key}"
        was, now = (json.dumps(rules[key]) if key in rules else "not set" for rules in (stored, wanted))
        return f"{key} was {was}, now {now}"

    return "; ".join(describe(key) for key in sorted(stored | wanted) if stored.get(key) != wanted.get(key))
