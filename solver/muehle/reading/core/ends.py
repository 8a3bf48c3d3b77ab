"""How soon a move ends the game, and how it looks at a glance. Both come from the search of arrays/search.py.

Compact tables know how soon a stone is placed or taken, but not how soon the game ends. So a search looks for the end,
a few plies deep. All wins of a position are searched equally deep, and so are all its losses. A move with a known end
therefore ends the game sooner than one without.
"""

from muehle.arrays.generator import is_quiet, unpack
from muehle.arrays.search import foresee
from muehle.arrays.style import BEYOND_ALL, SEARCH, TIE_BREAK, WON, Search
from muehle.native.bits import at, popcount, record_at, signed
from muehle.native.jit import helper, inline
from muehle.reading.core.interface import FULL, Reader
from muehle.reading.core.scores import FAR, plies_left_after, rules_at

SURE_PLIES = 7
"""An end of the game within so many plies is always found."""
_CHEAP_VISITS, _MOST_VISITS = 300, 2000
"""The search goes two plies further if it has visited few positions, and gives that up once they are too many.

Whoever follows an end that was found so is sure to find the rest of it again.
"""
_PLIES, _FREE_STEP, _OPEN_MILL, _HASTE = TIE_BREAK

search_at = record_at(SEARCH)


@inline
def _search(reader: Reader, plies: int) -> Search:
    search = search_at(reader.search)
    search.plies, search.free_step, search.open_mill, search.haste = plies, _FREE_STEP, _OPEN_MILL, _HASTE
    search.most_visits = _MOST_VISITS if plies > SURE_PLIES + 1 else 0
    return search


@helper
def _foresee(reader: Reader, sides: int, after: int, plies_left: int, plies: int, floor: int, ceiling: int) -> int:
    rules = rules_at(reader.rules)
    left = plies_left_after(reader, plies_left, is_quiet(rules, sides, after))
    return foresee(rules, _search(reader, plies), after, rules.move_limit - left if left < FAR else -1, floor, ceiling)


@inline
def looks(reader: Reader, sides: int, after: int, plies_left: int, floor: int) -> int:
    """Score a move as an ordinary player would, or return `floor` if it is no better than that."""
    return _foresee(reader, sides, after, plies_left, signed(_PLIES), floor, signed(BEYOND_ALL))


@inline
def tables_know_the_end(reader: Reader, kind: int, sides: int) -> bool:
    """Tell whether a position's table gives the plies to the end.

    A compact table does so if every move that is not quiet ends the game.
    """
    mover, other, in_hand, other_in_hand = unpack(sides)
    is_last_fight = rules_at(reader.rules).mill_wins or popcount(mover | other) == 6
    return kind == FULL or (is_last_fight and not in_hand + other_in_hand)


@inline
def plies_to_the_end(found: int) -> int:
    """Turn the score of a win or a loss into plies, where the tables know the end."""
    plies = FAR - abs(found)
    # A win has an odd number of plies. It is one more than the quiet ones, unless it ends with a blockade.
    return plies + (plies + (found > 0) & 1)


@helper
def ends_within(reader: Reader, sides: int, after: int, plies_left: int, found: int, plies: int) -> bool:
    """Tell whether a move that wins or loses with the score `found` ends the game within so many `plies`."""
    if FAR - abs(found) > plies:
        return False
    floor = WON - 1 if found > 0 else -WON
    # One ply more shows whether the loser has a move left.
    result = _foresee(reader, sides, after, plies_left, plies + 1, floor, floor + 1)
    return result >= WON if found > 0 else result <= -WON


@helper
def _mark_ends(reader: Reader, sides: int, plies_left: int, count: int, plies: int) -> tuple[int, int]:
    """Write `plies` to the `ends` of the moves that end the game so soon. Odd plies are for wins, even ones for losses.

    Return how many moves were marked, and how many of that outcome still have no end. Beyond the sure plies, the search
    may give up, and then marks none.
    """
    moves, scores, ends, marked, left = at(reader.moves, 0), at(reader.scores, 0), at(reader.ends, 0), 0, 0
    for move in range(count):
        if (scores[move] > 0 if plies % 2 else scores[move] < 0) and not ends[move]:
            has_end = ends_within(reader, sides, signed(moves[move]), plies_left, signed(scores[move]), plies)
            if plies > SURE_PLIES and search_at(reader.search).visits > _MOST_VISITS:
                _forget_ends(reader, count, plies)
                return 0, marked + left + 1
            if has_end:
                ends[move], marked = plies, marked + 1
            else:
                left += 1
    return marked, left


@inline
def _forget_ends(reader: Reader, count: int, plies: int) -> None:
    for move in range(count):
        if at(reader.ends, 0)[move] == plies:
            at(reader.ends, 0)[move] = 0


@helper
def find_winning_ends(reader: Reader, sides: int, plies_left: int, count: int, least_plies: int) -> None:
    """Write to the reader's `ends` how soon each of its winning `moves` ends the game.

    The caller knows that none does so in fewer than `least_plies`.
    """
    search, marked = search_at(reader.search), 0
    for plies in range(least_plies, SURE_PLIES + 1, 2):
        search.visits = 0
        marked += _mark_ends(reader, sides, plies_left, count, plies)[0]
    if not marked and search.visits <= _CHEAP_VISITS:
        _mark_ends(reader, sides, plies_left, count, signed(SURE_PLIES + 2))


@helper
def find_losing_ends(reader: Reader, sides: int, plies_left: int, count: int, goes_further: bool) -> None:
    """Write to the reader's `ends` how soon each of its losing `moves` ends the game.

    If all moves lose, the search `goes_further` for the end of the position itself. What it finds there is kept only if
    every move has an end then, so it never changes the order, and a main line can do without it.
    """
    search = search_at(reader.search)
    search.visits = 0
    for plies in range(2, SURE_PLIES, 2):
        _mark_ends(reader, sides, plies_left, count, plies)
    last = signed(SURE_PLIES + 1)
    if goes_further and search.visits <= _CHEAP_VISITS and _mark_ends(reader, sides, plies_left, count, last)[1]:
        _forget_ends(reader, count, last)
