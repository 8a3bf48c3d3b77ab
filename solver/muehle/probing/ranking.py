"""Valuing a position's moves. This one ranking stands behind the best move, the move list and the main line."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from muehle.game.owed_capture import OwedCapture
from muehle.game.position import Move, Position, Turn, is_lost, successor, turns_of
from muehle.game.value import Value
from muehle.probing.advice import missing_for
from muehle.probing.answer import RankedMove
from muehle.probing.draws import losing_share
from muehle.probing.reader import Reader
from muehle.probing.tables import Tables
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.tables.sector import Sector

T = TypeVar("T")


def valued_moves(tables: Tables, position: Position) -> list[RankedMove]:
    """The legal moves, best first, once they are seen to bear out the position's own value. Draws are not ordered."""

    def with_reader(reader: Reader) -> list[RankedMove]:
        value, moves = _value(reader, position), []
        for turn, move_value in _valued_turns(reader, position):
            move, after = successor(position, turn)
            moves.append(RankedMove(move, move_value, after))
        if max(move.value for move in moves) != value:
            raise _contradiction(reader, position, value)
        return sorted(moves, key=lambda move: move.value, reverse=True)

    try:
        return [] if position.result() else _in_one_measure(tables, position, with_reader)
    except MissingTableError as error:
        raise missing_for(tables, position, error) from None


def ranked_moves(tables: Tables, position: Position) -> list[RankedMove]:
    """`valued_moves`, with those draws first that leave the largest share of losing replies."""
    moves = with_quiet_plies(tables, position, valued_moves(tables, position))
    drawn = [move.position for move in moves if move.value.outcome == "draw"]
    shares = {after: losing_share(tables, after, partial=True) for after in drawn} if len(drawn) > 1 else {}
    return sorted(moves, key=lambda move: (move.value, shares.get(move.position, 0)), reverse=True)


def with_quiet_plies(tables: Tables, position: Position, moves: list[RankedMove]) -> list[RankedMove]:
    if not tables.has_compact:
        return moves
    return [replace(m, value=tables.with_quiet_plies(m.value, m.position.sides, position.sides)) for m in moves]


def main_line(tables: Tables, position: Position) -> Iterator[Move]:
    """The first move that keeps the value, until the game ends. That is the first of `ranked_moves` each time.

    It ends with either measure, and with a mix: between two captures or placements the winner always moves from the
    same sector, so by the same measure, which falls with each of those moves.
    """

    def with_reader(reader: Reader) -> Turn | None:
        if (value := _value(reader, position)).outcome == "draw":
            return None
        for turn, move_value in _valued_turns(reader, position):
            if move_value == value:
                return turn
        raise _contradiction(reader, position, value)

    while not position.result() and (best := _in_one_measure(tables, position, with_reader)):
        move, position = successor(position, best)
        yield move


def _in_one_measure(tables: Tables, position: Position, with_reader: Callable[[Reader], T]) -> T:
    """The result of the first reader that has all the tables it takes."""
    errors = []
    for reader in tables.ranking_readers(Sector.of(position.sides)):
        try:
            return with_reader(reader)
        except MissingTableError as error:
            errors.append(error)
    raise errors[0]


def _value(reader: Reader, position: Position) -> Value:
    if isinstance(position, OwedCapture):  # no table holds it
        return max(value for _, value in _valued_turns(reader, position))
    return reader.value(position.sides).within(position.plies_left)


def _valued_turns(reader: Reader, position: Position) -> Iterator[tuple[Turn, Value]]:
    """Each legal move with its value, in the order that decides among equal ones."""

    def naturalness(turn: Turn) -> tuple[bool, bool]:
        *_, taken, after = turn
        return is_lost(position.variant, after), taken != 0

    sides, plies_left = position.sides, position.plies_left
    turns: Iterable[Turn] = turns_of(position)
    if reader.folder.kind == "compact":
        # Quiet plies cannot tell captures and placements apart. Winning at once, or taking a stone, is more natural.
        turns = sorted(turns, key=naturalness, reverse=True)
    for turn in turns:
        yield turn, reader.move_value(sides, turn[-1]).within(plies_left)


def _contradiction(reader: Reader, position: Position, value: Value) -> DamagedTableError:
    return DamagedTableError(
        "{path} says that {position} is a {value}, but its moves do not bear that out. It, or a table that it leads "
        "to, is wrong. Find which: {command}",
        path=reader.folder.file(Sector.of(position.sides)),
        position=position,
        value=value,
        command=reader.folder.commands.line("verify", "--full"),
    )
