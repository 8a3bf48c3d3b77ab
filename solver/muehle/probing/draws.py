"""A quick measure of a drawn position, which needs no Numba. `traps/` has the better and dearer one."""

from muehle.game.position import Position, Sides, turns
from muehle.probing.reader import Reader
from muehle.probing.tables import Tables
from muehle.support.errors import MissingTableError
from muehle.tables.sector import Sector


def losing_share(tables: Tables, position: Position, partial: bool) -> float:
    """The share of the legal moves that lose. With `partial`, a move into a missing table counts as not losing."""
    sides, plies_left = position.sides, position.plies_left
    replies = [after for *_, after in turns(tables.variant, sides)]
    by_sector: dict[Sector, list[Sides]] = {}
    for after in replies:
        by_sector.setdefault(Sector.of(after), []).append(after)

    def loses(reader: Reader, after: Sides) -> bool:
        if plies_left is None:
            return reader.is_won(after)
        return reader.move_value(sides, after).within(plies_left).outcome == "loss"

    def losing(sector: Sector) -> int:
        try:
            return tables.ask(sector, lambda reader: sum(loses(reader, after) for after in by_sector[sector]))
        except MissingTableError:
            if not partial:
                raise
            return 0

    return sum(map(losing, by_sector)) / max(1, len(replies))
