"""`muehle variants`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import VARIANT, db_option, json_option, limit_option, print_json, say
from muehle.cli.terminal import print_table
from muehle.game.position import Position
from muehle.game.symmetry import symmetries
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, load_variant, title_of
from muehle.notation.diagram import diagram
from muehle.support.errors import DamagedTableError
from muehle.support.formatting import amount, counted, disk_size
from muehle.support.language import localised, translate
from muehle.tables.both_kinds import Folders
from muehle.tables.entries import entries
from muehle.tables.folder import Folder, resolve_root
from muehle.tables.sector import Sector, whole_game
from muehle.tables.solved_variants import solved_variants
from muehle.tables.table import Table


@click.command()
@click.argument("variant", type=VARIANT, required=False)
@limit_option
@db_option
@json_option
def command(variant: Variant | None, limit: int | None, db: Path | None, as_json: bool) -> None:
    """List the variants and how much of each is solved, or draw the board of VARIANT and state its rules."""
    built_in = [load_variant(name, limit=limit) for name in BUILT_IN]
    listed = [variant] if variant else built_in + ([] if limit else solved_variants(db))
    facts = [_facts(Folders(each, db)) for each in listed]
    if as_json:
        print_json(facts[0] if variant else {"variants": facts})
    elif variant:
        _print_variant(variant, facts[0])
    else:
        header = (
            localised("Variant"),
            localised("Title"),
            localised("Stones"),
            localised("Entries"),
            localised("Full tables"),
            localised("Compact tables"),
        )
        rows = [
            (each.name, title_of(each), each.rules.stones, amount(known["entries"]), *_solved(known))
            for each, known in zip(listed, facts, strict=True)
        ]
        print_table(header, rows, text_columns=2)
    if not as_json:
        say("\nThe tables are kept in {path}.", path=resolve_root(db))


def _print_variant(variant: Variant, facts: dict[str, Any]) -> None:
    names = dict.fromkeys([translate(title_of(variant)), variant.title, *variant.aliases])
    print(f"{variant.name}: {', '.join(names)}\n\n{diagram(Position.start(variant))}\n")
    print("\n".join(map(translate, variant.describe())))
    say("Lines: {lines}.\n", lines=", ".join(" ".join(line) for line in variant.board.lines))
    size, tables, (full, compact) = amount(facts["entries"]), counted(facts["tables"], "table"), _solved(facts)
    say("The whole game has {entries} entries in {tables}.", entries=size, tables=tables)
    say("Full tables solved: {full}. Compact tables solved: {compact}.", full=full, compact=compact)


def _facts(folders: Folders) -> dict[str, Any]:
    variant, needed = folders.variant, whole_game(folders.variant)
    full, compact = (_state(folder, needed) for folder in folders.all)
    return {
        "name": variant.name,
        "title": variant.title,
        "aliases": variant.aliases,
        "rules": asdict(variant.rules),
        "board": asdict(variant.board),
        "symmetries": len(symmetries(variant)),
        "entries": sum(entries(variant, sector) for sector in needed),
        "tables": len(needed),
        **full,
        "compact": compact,
        "folder": str(folders.root / variant.name),
    }


def _state(folder: Folder[Table], needed: list[Sector]) -> dict[str, int]:
    """Count the `needed` tables that are solved, discarded or damaged, and the bytes of all the folder's tables."""
    states, sizes = dict.fromkeys(("solved", "discarded", "damaged"), 0), folder.disk_sizes()
    for sector in sizes.keys() & needed:
        try:
            with folder.open(sector) as table:
                states["solved" if table.has_values else "discarded"] += 1
        except DamagedTableError:
            states["damaged"] += 1
    return states | {"disk": sum(sizes.values())}


def _solved(facts: dict[str, Any]) -> list[str]:
    """Say in words how many of the full tables are solved, and how many of the compact ones."""

    def in_words(state: dict[str, int]) -> str:
        counts = [localised("{part:,} of {whole:,}", part=state["solved"], whole=facts["tables"])]
        counts += [localised("{count:,} discarded", count=state["discarded"])] if state["discarded"] else []
        counts += [localised("{count:,} damaged", count=state["damaged"])] if state["damaged"] else []
        return ", ".join(counts) + (f" ({translate(disk_size(state['disk']))})" if state["disk"] else "")

    return [in_words(facts), in_words(facts["compact"])]
