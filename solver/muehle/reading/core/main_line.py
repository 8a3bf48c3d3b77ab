"""The main line: at each ply, the move that move_order.py puts first.

Ranking all moves at every ply would take several times as long, mostly in the search for the end. So the line first
rules moves out, and it carries along what it knows of the end. A known end comes one ply nearer with each move. An end
that is not known is more than SURE_PLIES away, so after the next move it is still at least that far.
"""

from muehle.arrays.generator import is_quiet
from muehle.arrays.move_rules import MOST_MOVES
from muehle.native.bits import at, signed
from muehle.native.jit import helper, inline
from muehle.reading.core.ends import SURE_PLIES, ends_within, find_winning_ends, plies_to_the_end, tables_know_the_end
from muehle.reading.core.interface import DISTANCE, FULL, ONLY_LOSSES, Reader
from muehle.reading.core.move_order import check_value, first_move, list_choices, rank_by_distance, value_moves
from muehle.reading.core.scores import FAR, move_score, plies_left_after, rules_at, score

_RULED_OUT = -FAR - 1
"""The score of a move that cannot come first. It is less than that of any loss."""


@inline
def _score_if_it_keeps(reader: Reader, kind: int, sides: int, after: int, plies_left: int, own: int) -> int:
    """Score a move in a position that is won or lost with the score `own`, reading as little as will do."""
    quiet = is_quiet(rules_at(reader.rules), sides, after)
    if own > 0 and score(reader, kind, after, plies_left_after(reader, plies_left, quiet), signed(ONLY_LOSSES)) >= 0:
        return _RULED_OUT
    if quiet or kind == FULL:
        return move_score(reader, kind, sides, after, plies_left, False)[0]
    return FAR if own > 0 else -FAR


@helper
def _best_score(reader: Reader, count: int) -> int:
    best = signed(_RULED_OUT)
    for move in range(count):
        best = max(best, at(reader.scores, 0)[move])
    return best


@helper
def _rule_out_by_search(reader: Reader, sides: int, plies_left: int, count: int, plies: int) -> None:
    """Rule out wins that take more than an odd number of `plies`, or losses that take no more than an even number.

    Some move is known to stay. So the best scores are tried first, and the last move that is left needs no search.
    """
    scores, wins, untried, staying = at(reader.scores, 0), plies % 2 == 1, 0, 0
    for move in range(count):
        untried += scores[move] >= (FAR - plies if wins else -FAR)
    while untried > 1 and not staying:
        best = _best_score(reader, count)
        for move in range(count):
            if scores[move] == best:
                after, is_last = signed(at(reader.moves, 0)[move]), untried == 1 and not staying
                if is_last or ends_within(reader, sides, after, plies_left, best, plies) == wins:
                    staying += 1
                else:
                    scores[move] = _RULED_OUT
                untried -= 1


@inline
def _look_for_an_end(reader: Reader, sides: int, plies_left: int, count: int) -> int:
    """Search the wins of a position whose end is not known. If some have one, rule the others out, and return it."""
    scores, ends, end = at(reader.scores, 0), at(reader.ends, 0), 0
    find_winning_ends(reader, sides, plies_left, count, signed(SURE_PLIES))
    for move in range(count):
        end = max(end, ends[move])
    for move in range(count):
        if ends[move] != end:
            scores[move] = _RULED_OUT
    return end


@inline
def _next_move(reader: Reader, sides: int, plies_left: int, end: int) -> tuple[int, int]:
    """Return the position after the first move, or -1 in a draw or a finished game, and the end with that move counted.

    `end` is the plies to the end of the game, or 0 if they are not known.
    """
    count, kind = list_choices(reader, sides, plies_left, signed(0))
    own = score(reader, kind, sides, plies_left, signed(DISTANCE)) if kind else 0
    if not own:
        return -1, 0
    moves, scores = at(reader.moves, 0), at(reader.scores, 0)
    for move in range(count):
        scores[move] = _score_if_it_keeps(reader, kind, sides, signed(moves[move]), plies_left, own)
        at(reader.ends, 0)[move] = 0
    check_value(reader, kind, sides, own, _best_score(reader, count))
    if reader.failure:
        return -1, 0

    if tables_know_the_end(reader, kind, sides):
        end = plies_to_the_end(own)
    elif own < 0:
        _rule_out_by_search(reader, sides, plies_left, count, end - 2 if 0 < end < SURE_PLIES else SURE_PLIES - 1)
    elif 0 < end <= SURE_PLIES:
        _rule_out_by_search(reader, sides, plies_left, count, end)
    else:
        end = _look_for_an_end(reader, sides, plies_left, count)

    best, kept, first = _best_score(reader, count), 0, 0
    for move in range(count):
        if scores[move] == best:
            moves[kept], kept = moves[move], kept + 1
    if kept > 1:
        value_moves(reader, kind, sides, plies_left, kept, True)
        rank_by_distance(reader, kept)
        first = first_move(reader, sides, plies_left, kept)
    return -1 if reader.failure else signed(moves[first]), end


@inline
def follow(reader: Reader, sides: int, plies_left: int) -> int:
    """Write the positions of perfect play to the reader's `line`, as far as it has room, and return their number.

    `reader.line_end` says how many plies the line still has, or is 0 if a search has not found that out.

    The line comes to an end even if some of its tables are full and others compact. Between two captures or placements
    the winner always moves from the same sector, and so by the same measure, which falls with each of those moves.
    """
    for ply in range(MOST_MOVES):
        after, end = _next_move(reader, sides, plies_left, signed(reader.line_end))
        if after < 0:
            return ply
        plies_left = plies_left_after(reader, plies_left, is_quiet(rules_at(reader.rules), sides, after))
        at(reader.line, 0)[ply] = sides = after
        reader.line_end = max(0, end - 1)
    return MOST_MOVES
