"""Users' own variants, recovered from their tables: each file records the rules that it was solved under."""

import json
import logging
from contextlib import closing, suppress
from itertools import chain, pairwise, permutations
from pathlib import Path

from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, VariantLike, built_in_variant, load_variant
from muehle.game.variant_schema import build_variant, check_keys
from muehle.support.errors import InputError, ResourceError, unreadable
from muehle.tables.both_kinds import Folders
from muehle.tables.folder import PathLike, on_wrong_root, resolve_root
from muehle.tables.header import get_text, rules_json
from muehle.tables.stats import Kind
from muehle.tables.stored_file import StoredFile

_log = logging.getLogger("muehle")


def find_variant(variant: VariantLike, db: PathLike | None) -> Variant:
    """Load a variant as `load_variant` does, but also find a user's own by its name if it has tables in `db`."""
    try:
        found = load_variant(variant)
    except InputError:
        if own := _named(variant, db):
            return own
        raise
    # A variant of the user's own may have a name like nine-limit40, or one that is an alias of a built-in variant.
    return found if variant in BUILT_IN else _named(variant, db) or found


def _named(name: VariantLike, db: PathLike | None) -> Variant | None:
    if isinstance(name, str) and name == Path(name).name:
        for folder in (resolve_root(db) / name, resolve_root(db)):
            if folder.absolute().name == name and (found := _recovered(folder)):
                return found
    return None


def solved_variants(db: PathLike | None) -> list[Variant]:
    """List the variants that have tables in `db`, other than the plain built-in ones.

    A folder whose tables the system fails to read is left out with a warning, so that the others can still be used.
    """
    found = []
    with suppress(OSError):
        for folder in sorted(folder for folder in resolve_root(db).iterdir() if folder.name not in BUILT_IN):
            try:
                found.append(_recovered(folder))
            except ResourceError as error:
                _log.warning(error.args[0])
    return list(filter(None, found))


def variants_with_tables(db: PathLike | None, kind: Kind | None = None) -> list[Variant]:
    """List the variants, built-in or not, that have tables of any kind or of one `kind`. Raise if there is none."""

    def has_tables(variant: Variant) -> bool:
        return any(folder.sectors() for folder in Folders(variant, db).all if kind in (None, folder.kind))

    if found := list(filter(has_tables, (*map(built_in_variant, BUILT_IN), *solved_variants(db)))):
        return found
    root = resolve_root(db)
    raise InputError(
        "no variant has tables in {path}. {remark}. Solve some first: muehle solve --help",
        path=root,
        remark=on_wrong_root(root),
    )


def _recovered(folder: Path) -> Variant | None:
    """Return the variant whose tables lie in the folder. Raise ResourceError if only the system keeps us from it."""
    failure = None
    with suppress(OSError, ValueError):
        for path in chain(folder.glob("*.h5"), folder.glob("compact/*.h5")):
            try:
                with closing(StoredFile(path)) as stored, stored.hdf5() as file:
                    variant = _from_rules(get_text(file.attrs, "variant"), rules := get_text(file.attrs, "rules"))
            except Exception as error:  # a damaged file raises many kinds of error, and the next one may do
                if isinstance(error, OSError) and error.errno:
                    failure = unreadable(path, error)
                continue
            if variant.name == folder.absolute().name and rules_json(variant) == rules:
                return _as_built_in(variant) or variant
    if failure:
        raise failure
    return None


def _as_built_in(recovered: Variant) -> Variant | None:
    """Return the built-in variant with a move limit that `recovered` is the same as, if there is one.

    The built-in one is preferred because it has a title and a shape, which tables do not record.
    """
    with suppress(InputError):
        known = built_in_variant(recovered.name)
        if (known.name, rules_json(known)) == (recovered.name, rules_json(recovered)):
            return known
    return None


def _from_rules(name: str, text: str) -> Variant:
    rules = json.loads(text)
    lines, edges = rules.pop("lines"), rules.pop("edges")

    def along_edges(line: list[str]) -> tuple[str, ...]:
        return next(order for order in permutations(line) if all(sorted(pair) in edges for pair in pairwise(order)))

    board = {"lines": [" ".join(along_edges(line)) for line in lines], "edges": list(map(" ".join, edges))}
    return build_variant(check_keys({"name": name, "rules": rules, "board": board}), name)
