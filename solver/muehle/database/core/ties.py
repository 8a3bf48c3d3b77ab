"""Telling apart moves that the tables call equally good, by the search of arrays/search.py.

Compact tables know how soon a stone is placed or taken, but not how soon the game ends. So a search looks for the end,
a few plies deep. Among the moves that are still level, an ordinary player's look ahead chooses the best.
"""

from muehle.arrays.generator import is_quiet, unpack
from muehle.arrays.search import foresee
from muehle.arrays.style import BEYOND_ALL, SEARCH, TIE_BREAK, WON, Search
from muehle.database.core.records import Reader
from muehle.database.core.scores import FAR, plies_left_after, rules_at
from muehle.native.bits import at, popcount, record_at, signed
from muehle.native.jit import helper, inline

_SURE_PLIES = 7
"""An end of the game within so many plies is always found."""
MOST_PLIES = _SURE_PLIES + 2
"""The search goes this deep where that is cheap. Whoever follows such a win is sure to find the rest of it again."""
_CHEAP_VISITS, _MOST_VISITS = 300, 2000
"""The search goes on after it has visited few enough positions, and gives up when they have become too many."""
_PLIES, _FREE_STEP, _OPEN_MILL, _HASTE = TIE_BREAK

search_at = record_at(SEARCH)


@inline
def _search(reader: Reader, plies: int) -> Search:
    search = search_at(reader.search)
    search.plies, search.free_step, search.open_mill, search.haste = plies, _FREE_STEP, _OPEN_MILL, _HASTE
    return search


@helper
def _foresee(reader: Reader, sides: int, after: int, plies_left: int, plies: int, floor: int, ceiling: int) -> int:
    rules = rules_at(reader.rules)
    left = plies_left_after(reader, plies_left, is_quiet(rules, sides, after))
    return foresee(rules, _search(reader, plies), after, rules.move_limit - left if left < FAR else -1, floor, ceiling)


@inline
def _only_quiet_moves_go_on(reader: Reader, sides: int) -> bool:
    """Tell whether any move that is not quiet ends the game. The quiet plies then give the plies to the end."""
    mover, other, in_hand, other_in_hand = unpack(sides)
    return not in_hand + other_in_hand and (rules_at(reader.rules).mill_wins or popcount(mover | other) == 6)


@helper
def find_ends(reader: Reader, sides: int, plies_left: int, count: int, most_plies: int) -> None:
    """For each of the reader's `moves` whose score is a win or a loss, write to `ends` how soon it ends the game.

    That is in plies with the move counted, and stays 0 if it is not known. All moves are searched equally deep, so one
    with a known end ends the game sooner than one without.
    """
    moves, scores, ends = at(reader.moves, 0), at(reader.scores, 0), at(reader.ends, 0)
    if _only_quiet_moves_go_on(reader, sides):
        for move in range(count):
            quiet_plies = FAR - abs(scores[move])
            # A win has an odd number of plies. It is one more than the quiet ones, unless it ends with a blockade.
            ends[move] = quiet_plies + (quiet_plies + (scores[move] > 0) & 1) if scores[move] else 0
        return
    search, best, has_end = search_at(reader.search), -FAR, False
    search.visits = 0
    for move in range(count):
        best = max(best, scores[move])
    for plies in range(1, most_plies + 1):
        # Beyond the sure plies, only the value of the position is of interest, and only if it is not known yet.
        is_extra = plies > _SURE_PLIES
        if is_extra and (not best or (best > 0) != plies % 2 or has_end or search.visits > _CHEAP_VISITS):
            continue
        floor = WON - 1 if plies % 2 else -WON
        for move in range(count):
            is_open = not ends[move] and scores[move] and (scores[move] > 0) == plies % 2
            if is_open and FAR - abs(scores[move]) <= plies and not (is_extra and search.visits > _MOST_VISITS):
                # One ply more shows whether the loser has a move left.
                found = _foresee(reader, sides, signed(moves[move]), plies_left, plies + 1, floor, floor + 1)
                ends[move] = plies if abs(found) >= WON and (found > 0) == plies % 2 else 0
                has_end |= ends[move] > 0 and scores[move] > 0
        for move in range(count if is_extra and search.visits > _MOST_VISITS else 0):
            ends[move] *= ends[move] != plies


@helper
def favourite(reader: Reader, sides: int, plies_left: int, count: int) -> int:
    """Among the reader's `moves` of the highest rank, return the index of the first that looks best."""
    ranks, chosen, rivals = at(reader.ranks, 0), 0, 0
    for move in range(1, count):
        rivals = 0 if ranks[move] > ranks[chosen] else rivals + (ranks[move] == ranks[chosen])
        chosen = move if ranks[move] > ranks[chosen] else chosen
    best, highest = signed(-BEYOND_ALL), ranks[chosen]
    for move in range(count if rivals else 0):
        if ranks[move] == highest:
            after = signed(at(reader.moves, 0)[move])
            found = _foresee(reader, sides, after, plies_left, signed(_PLIES), best, signed(BEYOND_ALL))
            chosen, best = (move, found) if found > best else (chosen, best)
    return chosen
