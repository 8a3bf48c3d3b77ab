"""Asking the core about one position, and turning its numbers into values and moves."""

from muehle.arrays.packed import pack, unpack
from muehle.database.answer import RankedMove
from muehle.game.owed_capture import OwedCapture
from muehle.game.position import Move, Position, successor
from muehle.game.value import Value
from muehle.reading.core.interface import BY_OUTCOME
from muehle.reading.core.library import core
from muehle.reading.reader import Readers
from muehle.reading.values import value_of_code
from muehle.support.errors import MissingTableError
from muehle.tables.advice import missing_for


def value(readers: Readers, position: Position, *, in_both_measures: bool = False) -> Value:
    if isinstance(position, OwedCapture):  # no table holds it
        return max(entry.value for entry in ranked_moves(readers, position, BY_OUTCOME))
    question = core().value_in_both_measures if in_both_measures else core().value
    try:
        with readers.borrow() as reader:
            code = reader.ask(question, pack(*position.sides), position.quiet_count, about=position)
    except MissingTableError as error:
        raise missing_for(readers.folders, position, error) from None
    return value_of_code(code)


def ranked_moves(readers: Readers, position: Position, keys: int) -> list[RankedMove]:
    """List the legal moves, best first. `keys` is a level of core/interface.py. Equals keep the order of the rules."""
    owed = position.stones_owed if isinstance(position, OwedCapture) else 0
    try:
        with readers.borrow() as reader:
            question = pack(*position.sides), position.quiet_count, owed, keys
            count = reader.ask(core().rank_moves, *question, about=position)
            lists, first = (reader.moves, reader.codes, reader.ends, reader.ranks), int(reader.record["first"])
            afters, codes, ends, ranks = (items[:count].tolist() for items in lists)
    except MissingTableError as error:
        raise missing_for(readers.folders, position, error) from None
    moves: list[RankedMove] = []
    for index in sorted(range(count), key=ranks.__getitem__, reverse=True):
        move, after = successor(position, unpack(afters[index]))
        entry = RankedMove(move, value_of_code(codes[index]), after, None, ends[index] or None, ranks[index])
        moves.insert(0 if index == first else count, entry)
    return moves


def losing_share(readers: Readers, position: Position, partial: bool) -> float:
    try:
        with readers.borrow() as reader:
            counts = reader.ask(core().losing_moves, pack(*position.sides), position.quiet_count, partial)
    except MissingTableError as error:
        raise missing_for(readers.folders, position, error) from None
    losing, moves = divmod(counts, 1 << 32)
    return losing / max(1, moves)


def main_line(readers: Readers, ranked: list[RankedMove]) -> tuple[list[Move], bool]:
    """Follow perfect play from the best of a position's moves. Also return whether the line is complete."""
    if not ranked or ranked[0].value.outcome == "draw":
        return [], True
    line, position = [ranked[0].move], ranked[0].position
    with readers.borrow() as reader:
        reader.record["line_end"] = (ranked[0].ends_in or 1) - 1
        while True:
            count = core().main_line(reader.handle, pack(*position.sides), position.quiet_count)
            for after in reader.line[:count].tolist():
                move, position = successor(position, unpack(after))
                line.append(move)
            if reader.record["failure"]:
                try:
                    reader.recover(position)
                except MissingTableError:
                    return line, False
            elif count < len(reader.line):
                return line, True
