"""`muehle variants`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from muehle.cli.common import VARIANT, db_option, json_option, print_json, print_table
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, built_in_variant
from muehle.notation.diagram import diagram
from muehle.probing.tables import Tables
from muehle.support.errors import DamagedTableError
from muehle.support.formatting import amount
from muehle.tables.full.layout import layout_of
from muehle.tables.sector import whole_game


@click.command()
@click.argument("variant", type=VARIANT, required=False)
@db_option
@json_option
def command(variant: Variant | None, db: Path | None, as_json: bool) -> None:
    """List the variants and how much of each is solved, or draw the board of VARIANT and state its rules."""
    facts = [_facts(Tables(each, db)) for each in ([variant] if variant else map(built_in_variant, BUILT_IN))]
    if as_json:
        print_json(facts[0] if variant else {"variants": facts})
    elif variant:
        print(f"{variant.name}: {', '.join((variant.title, *variant.aliases))}\n\n{diagram(Position.start(variant))}\n")
        print("\n".join(variant.describe()))
        print(f"Lines: {', '.join(' '.join(line) for line in variant.board.lines)}.\n")
        print(f"Tables solved: {_solved(facts[0])}. The whole game has {amount(facts[0]['entries'])} entries.")
    else:
        rows = [(f["name"], f["title"], f["rules"]["stones"], amount(f["entries"]), _solved(f)) for f in facts]
        print_table(("Variant", "Title", "Stones", "Entries", "Tables solved"), rows, text_columns=2)


def _facts(tables: Tables) -> dict[str, Any]:
    variant, needed, folder = tables.variant, whole_game(tables.variant), tables.folders[0]
    states = dict.fromkeys(("solved", "discarded", "damaged"), 0)
    for sector in set(folder.sectors()).intersection(needed):
        try:
            with folder.open(sector) as table:
                states["solved" if table.has_values else "discarded"] += 1
        except DamagedTableError:
            states["damaged"] += 1
    return {
        "name": variant.name,
        "title": variant.title,
        "aliases": variant.aliases,
        "rules": asdict(variant.rules),
        "board": asdict(variant.board),
        "symmetries": len(layout_of(variant).symmetries),
        "entries": sum(map(folder.entries, needed)),
        "tables": len(needed),
        **states,
    }


def _solved(facts: dict[str, Any]) -> str:
    others = "".join(f", {facts[state]:,} {state}" for state in ("discarded", "damaged") if facts[state])
    return f"{facts['solved']:,} of {facts['tables']:,}{others}"
