"""The one order of a position's moves.

Moves are compared by these keys in turn:

1. The outcome: wins, then draws, then losses.
2. A known end of the game, from a full table or from the search in ends.py. A win whose end is known comes first, and
   the sooner the better. A loss whose end is known comes last, and the later the better.
3. The quiet plies: the fewest for a win, and the most for a loss.
4. After a capture or a placement, the quiet plies of the position that it leads to, in the same sense.
5. For a draw, the share of the replies that lose.
6. Among the moves that are still first, how they look to an ordinary player.

A winner who follows the order makes progress, since each move shortens a known end, shortens the quiet plies, or cannot
be undone. The keys are packed into one number, the move's *rank*, which is greater for a better move. All moves of a
position get their values from one kind of table, so that they can be compared.
"""

from muehle.arrays.generator import is_lost, is_quiet, list_captures, pack, unpack
from muehle.arrays.style import BEYOND_ALL
from muehle.native.bits import at, signed
from muehle.native.jit import helper, inline
from muehle.reading.core.ends import find_losing_ends, find_winning_ends, looks, plies_to_the_end, tables_know_the_end
from muehle.reading.core.interface import (
    BY_ALL_KEYS,
    BY_OUTCOME,
    CONTRADICTION,
    DISTANCE,
    KIND_FOR_MOVES,
    KIND_FOR_VALUES,
    QUIET_SHIFT,
    Reader,
)
from muehle.reading.core.paging import fail
from muehle.reading.core.scores import FAR, moves_of, plies_left_after, rules_at, score, table_cell
from muehle.reading.core.valuing import code_of, kind_for, losing_moves, sign_of, value_move

_KEY_BITS = 18
"""The bits of a rank that each of the keys 2 to 4 takes."""
_DECIDED = 1 << 3 * _KEY_BITS + 1
"""A win's rank is counted down from this number, and a loss's up from its negative. The draws lie in between."""
_SHARE_BITS = 24
"""The bits that hold a draw's share of losing replies. They are enough to tell any two different shares apart."""


@helper
def list_choices(reader: Reader, sides: int, plies_left: int, owed: int) -> tuple[int, int]:
    """List a position's moves in `reader.moves`. Return how many there are, and the kind of table that values them.

    A side that is `owed` stones has closed a mill, and its moves are the captures alone. No table holds its position.
    """
    moves = at(reader.moves, 0)
    if owed:
        mover, other, in_hand, other_in_hand = unpack(sides)
        count = list_captures(rules_at(reader.rules), pack(other, mover, other_in_hand, in_hand), owed, moves)
        goes_on = count > 0 and not is_lost(rules_at(reader.rules), moves[0])
        return count, kind_for(reader, moves[0] if goes_on else sides, KIND_FOR_VALUES)
    count = moves_of(reader, sides, moves) if plies_left else 0
    return count, kind_for(reader, sides, KIND_FOR_MOVES) if count else 0


@helper
def value_moves(reader: Reader, kind: int, sides: int, plies_left: int, count: int, looks_on: bool) -> int:
    """Fill the reader's lists with what the tables say of each move, and return the best score."""
    scores, best, knows_ends = at(reader.scores, 0), -FAR, tables_know_the_end(reader, kind, sides)
    for move in range(count):
        found, code, later = value_move(reader, kind, sides, signed(at(reader.moves, 0)[move]), plies_left, looks_on)
        scores[move], at(reader.codes, 0)[move], at(reader.later_plies, 0)[move] = found, code, later
        at(reader.ends, 0)[move] = plies_to_the_end(found) if found and knows_ends else 0
        best = max(best, found)
    return best


@inline
def check_value(reader: Reader, kind: int, sides: int, own: int, best: int) -> None:
    """Fail unless the `best` score of a position's moves bears out its `own`."""
    if best != own and not reader.failure:
        fail(reader, CONTRADICTION, table_cell(reader, kind, sides))
        reader.failed_position, reader.failed_code = sides, code_of(kind, own)


@helper
def rank_by_distance(reader: Reader, count: int) -> None:
    """Rank the reader's moves by the keys 1 to 4."""
    for move in range(count):
        end, quiet_plies = at(reader.ends, 0)[move], at(reader.codes, 0)[move] >> QUIET_SHIFT
        distance = ((end if end else FAR) << _KEY_BITS | quiet_plies) << _KEY_BITS | at(reader.later_plies, 0)[move]
        at(reader.ranks, 0)[move] = sign_of(at(reader.scores, 0)[move]) * (_DECIDED - distance)


@inline
def _rank_draws(reader: Reader, sides: int, plies_left: int, count: int) -> None:
    """Rank the drawing moves by the share of the replies that lose, if several moves draw."""
    moves, scores, draws = at(reader.moves, 0), at(reader.scores, 0), 0
    for move in range(count):
        draws += not scores[move]
    if draws < 2:
        return
    for move in range(count):
        if not scores[move] and not reader.failure:
            left = plies_left_after(reader, plies_left, is_quiet(rules_at(reader.rules), sides, moves[move]))
            losing, replies = losing_moves(reader, moves[move], left, True)
            at(reader.ranks, 0)[move] = (losing << _SHARE_BITS) // max(1, replies)


@helper
def first_move(reader: Reader, sides: int, plies_left: int, count: int) -> int:
    """Return the index of the move that comes first: of those with the highest rank, the earliest that looks best."""
    ranks, chosen, rivals = at(reader.ranks, 0), 0, 0
    for move in range(1, count):
        rivals = 0 if ranks[move] > ranks[chosen] else rivals + (ranks[move] == ranks[chosen])
        chosen = move if ranks[move] > ranks[chosen] else chosen
    if not rivals:
        return chosen
    best, highest = signed(-BEYOND_ALL), ranks[chosen]
    for move in range(count):
        if ranks[move] == highest:
            found = looks(reader, sides, signed(at(reader.moves, 0)[move]), plies_left, best)
            chosen, best = (move, found) if found > best else (chosen, best)
    return chosen


@inline
def rank_moves(reader: Reader, sides: int, plies_left: int, owed: int, keys: int) -> int:
    """Fill the reader's lists of the moves, in the order of the rules, and return the number of moves.

    `keys` is one of the levels in interface.py. The index of the move that comes first is left in `reader.first`.
    """
    count, kind = list_choices(reader, sides, plies_left, owed)
    if not kind:
        return 0
    own = 0 if owed else score(reader, kind, sides, plies_left, signed(DISTANCE))
    best = value_moves(reader, kind, sides, plies_left, count, keys != BY_OUTCOME)
    check_value(reader, kind, sides, best if owed else own, best)
    reader.first = -1
    if keys == BY_OUTCOME or reader.failure:
        for move in range(count):
            at(reader.ranks, 0)[move] = sign_of(at(reader.scores, 0)[move])
        return count
    if not tables_know_the_end(reader, kind, sides):
        find_winning_ends(reader, sides, plies_left, count, signed(1))
        find_losing_ends(reader, sides, plies_left, count, best < 0)
    rank_by_distance(reader, count)
    if keys == BY_ALL_KEYS:
        _rank_draws(reader, sides, plies_left, count)
    reader.first = first_move(reader, sides, plies_left, count)
    return count
