"""Valuing a position's moves. This one ranking stands behind the best move, the move list and the main line."""

from collections.abc import Iterator

from muehle.game.position import Move, Position
from muehle.game.value import Value
from muehle.probing.advice import missing_for
from muehle.probing.answer import RankedMove
from muehle.probing.draws import promise
from muehle.probing.reader import Reader
from muehle.probing.tables import Tables
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.tables.sector import Sector


def valued_moves(tables: Tables, position: Position) -> list[RankedMove]:
    """The legal moves, best first, once they are seen to bear out the position's own value. Draws are not ordered."""
    reader = tables.ranking_readers(Sector.of(position.sides))[0]
    try:
        value, moves = reader.value(position.sides), list(_moves(reader, position))
    except MissingTableError as error:
        raise missing_for(tables, position, error) from None
    if max((move.value for move in moves), default=None) != value and position.result() != value:
        raise _contradiction(reader, position, value)
    return sorted(moves, key=lambda move: move.value, reverse=True)


def ranked_moves(tables: Tables, position: Position) -> list[RankedMove]:
    """`valued_moves`, with the most promising draws first."""
    moves = valued_moves(tables, position)
    drawn = [move.position for move in moves if move.value.outcome == "draw"]
    promises = dict(zip(drawn, promise(tables, drawn), strict=True))
    return sorted(moves, key=lambda move: (move.value, promises.get(move.position, ())), reverse=True)


def main_line(tables: Tables, position: Position) -> Iterator[Move]:
    """The first move that keeps the value, until the game ends. That is the first of `ranked_moves` each time."""
    while not position.result():
        reader = tables.ranking_readers(Sector.of(position.sides))[0]
        if (value := reader.value(position.sides)).outcome == "draw":
            return
        best = next((move for move in _moves(reader, position) if move.value == value), None)
        if not best:
            raise _contradiction(reader, position, value)
        yield best.move
        position = best.position


def _moves(reader: Reader, position: Position) -> Iterator[RankedMove]:
    for move, after in position.successors():
        yield RankedMove(move, reader.value(after.sides).one_ply_earlier(), after)


def _contradiction(reader: Reader, position: Position, value: Value) -> DamagedTableError:
    return DamagedTableError(
        f"{reader.folder.file(Sector.of(position.sides))} says that {position} is a {value}, but its moves do not "
        "bear that out. It, or a table that it leads to, is wrong. "
        f"Find which: {reader.folder.commands.line('verify', '--full')}"
    )
