"""`muehle variants`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import VARIANT, db_option, json_option, limit_option, print_json, print_table
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, load_variant
from muehle.notation.diagram import diagram
from muehle.probing.tables import Tables
from muehle.support.errors import DamagedTableError
from muehle.support.formatting import amount, counted, disk_size
from muehle.tables.folder import Folder
from muehle.tables.full.layout import layout_of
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
    facts = [_facts(Tables(each, db)) for each in listed]
    if as_json:
        print_json(facts[0] if variant else {"variants": facts})
    elif variant:
        print(f"{variant.name}: {', '.join((variant.title, *variant.aliases))}\n\n{diagram(Position.start(variant))}\n")
        print("\n".join(variant.describe()))
        print(f"Lines: {', '.join(' '.join(line) for line in variant.board.lines)}.\n")
        print(f"The whole game has {amount(facts[0]['entries'])} entries in {counted(facts[0]['tables'], 'table')}.")
        print("Full tables solved: {}. Compact tables solved: {}.".format(*_solved(facts[0])))
    else:
        rows = [(f["name"], f["title"], f["rules"]["stones"], amount(f["entries"]), *_solved(f)) for f in facts]
        print_table(("Variant", "Title", "Stones", "Entries", "Full tables", "Compact tables"), rows, text_columns=2)


def _facts(tables: Tables) -> dict[str, Any]:
    variant, needed = tables.variant, whole_game(tables.variant)
    full, compact = (_state(folder, needed) for folder in tables.folders)
    return {
        "name": variant.name,
        "title": variant.title,
        "aliases": variant.aliases,
        "rules": asdict(variant.rules),
        "board": asdict(variant.board),
        "symmetries": len(layout_of(variant).symmetries),
        "entries": sum(map(layout_of(variant).entries, needed)),
        "tables": len(needed),
        **full,
        "compact": compact,
    }


def _state(folder: Folder[Table], needed: list[Sector]) -> dict[str, int]:
    """How many of the `needed` tables are in which state, and the bytes of all tables."""
    states, sizes = dict.fromkeys(("solved", "discarded", "damaged"), 0), folder.disk_sizes()
    for sector in sizes.keys() & needed:
        try:
            with folder.open(sector) as table:
                states["solved" if table.has_values else "discarded"] += 1
        except DamagedTableError:
            states["damaged"] += 1
    return states | {"disk": sum(sizes.values())}


def _solved(facts: dict[str, Any]) -> list[str]:
    """For each kind, in words."""

    def in_words(state: dict[str, int]) -> str:
        others = "".join(f", {state[name]:,} {name}" for name in ("discarded", "damaged") if state[name])
        size = f" ({disk_size(state['disk'])})" if state["disk"] else ""
        return f"{state['solved']:,} of {facts['tables']:,}{others}{size}"

    return [in_words(facts), in_words(facts["compact"])]
