"""Choosing among moves that all draw. The move list, the player and the explorer all follow this one order."""

from collections import Counter
from collections.abc import Iterable

from muehle.game.position import Position, Sides, turns
from muehle.probing.tables import Tables
from muehle.support.errors import MissingTableError
from muehle.tables.sector import Sector


def losing_share(tables: Tables, sides: Sides, partial: bool) -> float:
    """The share of the legal moves that lose. With `partial`, a move into a missing table counts as not losing."""
    replies = [after for *_, after in turns(tables.variant, sides)]
    by_sector: dict[Sector, list[Sides]] = {}
    for after in replies:
        by_sector.setdefault(Sector.of(after), []).append(after)

    def losing(sector: Sector) -> int:
        try:
            return tables.ask(sector, lambda reader: sum(map(reader.is_won, by_sector[sector])))
        except MissingTableError:
            if not partial:
                raise
            return 0

    return sum(map(losing, by_sector)) / max(1, len(replies))


def promise(tables: Tables, drawn: list[Position], history: Iterable[Position] = ()) -> list[tuple[int, float]]:
    """For each of the `drawn` positions that a side can move to, a key that is greater the more it promises.

    A position that the game has seen less often comes first, since a trap that failed once will fail again. Then
    comes the one in which the largest share of the replies lose.
    """
    if len(drawn) < 2:
        return [(0, 0.0)] * len(drawn)
    seen = Counter(history)
    return [(-seen[position], losing_share(tables, position.sides, partial=True)) for position in drawn]
