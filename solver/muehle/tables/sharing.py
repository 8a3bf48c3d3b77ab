"""Tables that are the same in two variants, so that one can be copied from the other's folder."""

from dataclasses import replace

from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, built_in_variant
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector
from muehle.tables.table import Table


def relatives(folder: Folder[Table]) -> list[Folder[Table]]:
    """List the folders of the same kind, beside this one, of the other built-in variants that have its board."""
    others = [built_in_variant(name) for name in BUILT_IN if name != folder.variant.name]
    return [type(folder)(other, folder.root) for other in others if other.board == folder.variant.board]


def same_table(one: Variant, other: Variant, sector: Sector) -> bool:
    """Tell whether two variants have the same table for a sector, as their differences cannot matter from there on."""
    rules = replace(one.rules, stones=other.rules.stones)
    if sector.in_hand == 0:
        rules = replace(rules, slide_while_placing=other.rules.slide_while_placing)
    if sector.on_board + sector.in_hand < len(one.board.points):
        rules = replace(rules, full_board=other.rules.full_board)
    return one.board == other.board and rules == other.rules
