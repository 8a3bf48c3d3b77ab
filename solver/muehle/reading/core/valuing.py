"""The value of a position or of a move, from whichever kind of table answers for it.

Python chooses which kind of table answers for a sector, and the directory remembers that. Where a full table answers
and a compact one stands beside it, the quiet plies are a second question.
"""

from muehle.arrays.generator import draws_without_a_move, is_lost, is_quiet
from muehle.native.bits import at, signed
from muehle.native.jit import helper, inline
from muehle.reading.core.interface import (
    COMPACT,
    DISAGREEMENT,
    DISTANCE,
    FULL,
    KIND_FOR_VALUES,
    MISSING,
    OUTCOME,
    PLIES_SHIFT,
    QUIET_SHIFT,
    VALUES,
    Reader,
)
from muehle.reading.core.paging import cache_at, directory_cell, fail
from muehle.reading.core.scores import FAR, entry_of, move_score, moves_of, plies_left_after, rules_at, score

_DRAW = 1
"""The code of a draw."""


@inline
def sign_of(number: int) -> int:
    return signed(number > 0) - signed(number < 0)


@inline
def code_of(kind: int, found: int) -> int:
    """Turn a score from one kind of table into the code of a value."""
    if not found:
        return _DRAW
    return sign_of(found) + 1 | FAR - abs(found) + 1 << (PLIES_SHIFT if kind == FULL else QUIET_SHIFT)


@inline
def _code_of_a_lost_game(reader: Reader) -> int:
    return code_of(FULL, -FAR) | (code_of(COMPACT, -FAR) if cache_at(reader.cache).has_compact else 0)


@inline
def kind_for(reader: Reader, sides: int, question: int) -> int:
    return directory_cell(reader, entry_of(reader, sides) + question)


@inline
def _lacks_quiet_plies(reader: Reader, code: int) -> bool:
    """Tell whether a win or a loss comes from a full table alone, although compact tables may know it too."""
    return code != _DRAW and not code >> QUIET_SHIFT and cache_at(reader.cache).has_compact and not reader.failure


@inline
def _with_quiet_plies(reader: Reader, sides: int, code: int, compact_score: int) -> int:
    """Add the compact score of a position, or of the move to it, to the code from its full table.

    A missing compact table is no failure here, but two different outcomes are.
    """
    if reader.failure == MISSING:
        reader.failure = 0
        return code
    if not reader.failure and sign_of(compact_score) != (code & 3) - 1:
        fail(reader, DISAGREEMENT, VALUES)
        reader.failed_position = sides
    return code | code_of(COMPACT, compact_score)


@helper
def value(reader: Reader, sides: int, plies_left: int, detail: int) -> int:
    """Return the code of a position's value. A finished game needs no table.

    The reader must not have failed before, because this function may clear the failure.
    """
    rules = rules_at(reader.rules)
    if not plies_left:
        return _DRAW
    if is_lost(rules, sides):
        return _code_of_a_lost_game(reader)
    kind = kind_for(reader, sides, KIND_FOR_VALUES)
    found = score(reader, kind, sides, plies_left, detail) if kind else 0
    may_be_over = reader.failure == MISSING or (found == -FAR and detail >= DISTANCE and not reader.failure)
    if may_be_over and not moves_of(reader, sides, at(reader.look_ahead, 0)):
        reader.failure = 0
        return _DRAW if draws_without_a_move(rules, sides) else _code_of_a_lost_game(reader)
    return code_of(kind, found)


@inline
def value_in_both_measures(reader: Reader, sides: int, plies_left: int) -> int:
    """Return the code of a position's value, with the distance from each kind of table that has it."""
    code = value(reader, sides, plies_left, signed(DISTANCE))
    if not _lacks_quiet_plies(reader, code):
        return code
    return _with_quiet_plies(reader, sides, code, score(reader, signed(COMPACT), sides, plies_left, signed(DISTANCE)))


@helper
def value_move(
    reader: Reader, kind: int, sides: int, after: int, plies_left: int, looks_on: bool
) -> tuple[int, int, int]:
    """Value the move from `sides` to `after`, as `move_score` does.

    Return its score in this kind of table, the code of its value in both measures, and the later quiet plies.
    """
    found, later = move_score(reader, kind, sides, after, plies_left, looks_on)
    code = code_of(kind, found)
    if _lacks_quiet_plies(reader, code):
        compact_score, later = move_score(reader, signed(COMPACT), sides, after, plies_left, looks_on)
        later = 0 if reader.failure else later
        code = _with_quiet_plies(reader, after, code, compact_score)
    return found, code, later


@helper
def losing_moves(reader: Reader, sides: int, plies_left: int, partial: bool) -> tuple[int, int]:
    """Return how many of a position's moves lose, and how many moves it has.

    With `partial`, a move into a missing table counts as not losing.
    """
    replies, losing = at(reader.replies, 0), 0
    count = moves_of(reader, sides, replies) if plies_left else 0
    for reply in range(count):
        left = plies_left_after(reader, plies_left, is_quiet(rules_at(reader.rules), sides, replies[reply]))
        outcome = (value(reader, replies[reply], left, signed(OUTCOME)) & 3) - 1
        if partial and reader.failure == MISSING:
            reader.failure = 0
        elif reader.failure:
            break
        elif outcome > 0:
            losing += 1
    return losing, count
