"""What the core answers about one position: its value, its moves' values, their ranking, and the main line.

Python chooses which kind of table answers for a sector, and the directory remembers that. All moves of a position get
their values from one kind, so that they can be compared.
"""

from muehle.arrays.generator import draws_without_a_move, is_lost, is_quiet, list_captures, pack, unpack
from muehle.arrays.rules import MOST_MOVES
from muehle.database.core.paging import cache_at, directory_cell, fail
from muehle.database.core.records import (
    BOTH_MEASURES,
    BY_REPLIES,
    BY_VALUE,
    COMPACT,
    CONTRADICTION,
    DISAGREEMENT,
    DISTANCE,
    FULL,
    KIND_FOR_MOVES,
    KIND_FOR_VALUES,
    MISSING,
    ONLY_LOSSES,
    OUTCOME,
    PLIES_SHIFT,
    QUIET_SHIFT,
    VALUES,
    Reader,
)
from muehle.database.core.scores import (
    FAR,
    entry_of,
    move_score,
    moves_of,
    plies_left_after,
    rules_at,
    score,
    table_cell,
)
from muehle.database.core.ties import MOST_PLIES, favourite, find_ends
from muehle.native.bits import at, signed
from muehle.native.jit import helper, inline

_DRAW = 1
"""The code of a draw."""
_SHARE_BITS = 24
"""The bits of a rank that hold the share of losing replies. They are enough to tell any two different shares apart."""
_RANKED_PLIES = 5
"""Only an end within so many plies changes a move's rank. A main line ranks at every ply, and cannot afford more."""


@inline
def _sign(number: int) -> int:
    return signed(number > 0) - signed(number < 0)


@inline
def _code(kind: int, found: int) -> int:
    """Turn a score from one kind of table into the code of a value."""
    if not found:
        return _DRAW
    return _sign(found) + 1 | FAR - abs(found) + 1 << (PLIES_SHIFT if kind == FULL else QUIET_SHIFT)


@inline
def _code_of_a_lost_game(reader: Reader) -> int:
    return _code(FULL, -FAR) | (_code(COMPACT, -FAR) if cache_at(reader.cache).has_compact else 0)


@inline
def kind_for(reader: Reader, sides: int, question: int) -> int:
    return directory_cell(reader, entry_of(reader, sides) + question)


@inline
def _wants_quiet_plies(reader: Reader, kind: int, found: int, detail: int) -> bool:
    is_wanted = detail == BOTH_MEASURES and kind == FULL and found != 0
    return is_wanted and cache_at(reader.cache).has_compact and not reader.failure


@inline
def _in_both_measures(reader: Reader, sides: int, full_score: int, compact_score: int) -> int:
    """Combine the full and the compact score of a position, or of the move to it, into one code.

    A missing compact table is no failure here, but two different outcomes are.
    """
    if reader.failure == MISSING:
        reader.failure = 0
        return _code(FULL, full_score)
    if not reader.failure and _sign(compact_score) != _sign(full_score):
        fail(reader, DISAGREEMENT, VALUES)
        reader.failed_position = sides
    return _code(FULL, full_score) | _code(COMPACT, compact_score)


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
    if _wants_quiet_plies(reader, kind, found, detail):
        return _in_both_measures(reader, sides, found, score(reader, signed(COMPACT), sides, plies_left, detail))
    return _code(kind, found)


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


@helper
def _list_moves(reader: Reader, sides: int, plies_left: int, owed: int) -> tuple[int, int]:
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


@inline
def _contradicts(reader: Reader, kind: int, sides: int, own: int) -> None:
    if not reader.failure:
        fail(reader, CONTRADICTION, table_cell(reader, kind, sides))
        reader.failed_position, reader.failed_code = sides, _code(kind, own)


@helper
def value_move(reader: Reader, kind: int, sides: int, after: int, plies_left: int) -> tuple[int, int]:
    """Return the score of the move from `sides` to `after` in one kind of table, and the code of its value."""
    detail = signed(BOTH_MEASURES)
    found = move_score(reader, kind, sides, after, plies_left, detail)
    if not _wants_quiet_plies(reader, kind, found, detail):
        return found, _code(kind, found)
    compact_score = move_score(reader, signed(COMPACT), sides, after, plies_left, detail)
    return found, _in_both_measures(reader, after, found, compact_score)


@inline
def _rank(found: int, detail: int) -> int:
    """Return the rank of a move, which is greater for a better one, from its score and a `detail` among equals.

    The lowest bit is left for the favourite.
    """
    return (found << _SHARE_BITS + 1 | detail) << 1


@helper
def _choose(reader: Reader, kind: int, sides: int, plies_left: int, count: int, most_plies: int) -> int:
    """Search for ends within `most_plies`, rank moves of the same score by those, and return the best move's index."""
    scores, ends = at(reader.scores, 0), at(reader.ends, 0)
    if kind == COMPACT:
        find_ends(reader, sides, plies_left, count, most_plies)
    for move in range(count if kind == COMPACT else 0):
        if scores[move]:
            plies = ends[move] if 0 < ends[move] <= _RANKED_PLIES else FAR
            at(reader.ranks, 0)[move] = _rank(scores[move], FAR - plies if scores[move] > 0 else plies)
    return favourite(reader, sides, plies_left, count)


@inline
def rank_moves(reader: Reader, sides: int, plies_left: int, owed: int, care: int) -> int:
    """Fill the reader's lists of the moves, in the order of the rules, and return the number of moves.

    The best move has to bear out the position's own value.
    """
    count, kind = _list_moves(reader, sides, plies_left, owed)
    if not kind:
        return 0
    moves, best = at(reader.moves, 0), -FAR
    own = 0 if owed else score(reader, kind, sides, plies_left, signed(BOTH_MEASURES))
    for move in range(count):
        found, at(reader.codes, 0)[move] = value_move(reader, kind, sides, moves[move], plies_left)
        at(reader.scores, 0)[move], at(reader.ranks, 0)[move], at(reader.ends, 0)[move] = found, _rank(found, 0), 0
        best = max(best, found)
    if best != own and not owed:
        _contradicts(reader, kind, sides, own)
    if care == BY_REPLIES:
        _order_draws(reader, sides, plies_left, count)
    if care != BY_VALUE and count and not reader.failure:
        at(reader.ranks, 0)[_choose(reader, kind, sides, plies_left, count, signed(MOST_PLIES))] |= 1
    return count


@inline
def _order_draws(reader: Reader, sides: int, plies_left: int, count: int) -> None:
    """Raise the rank of each drawing move by the share of the replies that lose, if several moves draw."""
    moves, codes, draws = at(reader.moves, 0), at(reader.codes, 0), 0
    for move in range(count):
        draws += codes[move] == _DRAW
    for move in range(count if draws > 1 else 0):
        if codes[move] == _DRAW and not reader.failure:
            left = plies_left_after(reader, plies_left, is_quiet(rules_at(reader.rules), sides, moves[move]))
            losing, replies = losing_moves(reader, moves[move], left, draws > 1)
            at(reader.ranks, 0)[move] = _rank(0, (losing << _SHARE_BITS) // max(1, replies))


@inline
def _best_move(reader: Reader, sides: int, plies_left: int) -> int:
    """Return the position after the move of the highest rank, or -1 in a draw or a finished game.

    Only the moves that keep the value are ranked, so the others need no more than to show that they do not.
    """
    count, kind = _list_moves(reader, sides, plies_left, signed(0))
    own = score(reader, kind, sides, plies_left, signed(DISTANCE)) if kind else 0
    if not own or reader.failure:
        return -1
    moves, detail, kept = at(reader.moves, 0), ONLY_LOSSES if own > 0 else DISTANCE, 0
    for move in range(count):
        if own < 0 and kind == COMPACT and not is_quiet(rules_at(reader.rules), sides, moves[move]):
            found = -FAR  # it loses as all moves do, and has no quiet plies
        else:
            found = move_score(reader, kind, sides, moves[move], plies_left, detail)
        if found == own:
            moves[kept], at(reader.scores, 0)[kept], at(reader.ranks, 0)[kept] = moves[move], own, _rank(own, 0)
            at(reader.ends, 0)[kept], kept = 0, kept + 1
    if not kept:
        _contradicts(reader, kind, sides, own)
    if reader.failure:
        return -1
    return signed(moves[_choose(reader, kind, sides, plies_left, kept, signed(_RANKED_PLIES)) if kept > 1 else 0])


@inline
def main_line(reader: Reader, sides: int, plies_left: int) -> int:
    """Write the positions of perfect play to the reader's `line`, as far as it has room, and return their number.

    The line comes to an end even if some of its tables are full and others compact. Between two captures or placements
    the winner always moves from the same sector, and so by the same measure, which falls with each of those moves.
    """
    for ply in range(MOST_MOVES):
        after = _best_move(reader, sides, plies_left)
        if after < 0:
            return ply
        plies_left = plies_left_after(reader, plies_left, is_quiet(rules_at(reader.rules), sides, after))
        at(reader.line, 0)[ply] = sides = after
    return MOST_MOVES
