"""What a player sees without the tables: an alpha-beta search of a few plies, which counts stones and room to move.

The weaker levels choose their moves by it, a puzzle is graded by it, and a trap is a mistake that it would make. They
differ only in their `Style`. It also breaks the tables' ties, and proves short wins, of which compact tables know no
length. Python reaches it through the reading core, so that none of them has to import Numba.

Compiled helpers cannot call themselves, so the search keeps its own stack, with a list of moves for each ply.
"""

from muehle.arrays.generator import draws_without_a_move, is_lost, is_quiet, list_moves, mapped, unpack
from muehle.arrays.move_rules import MOST_MOVES, MoveRules
from muehle.arrays.style import BEYOND_ALL, STONE, WON, Search
from muehle.native.bits import Pointer, at, lowest, popcount, signed
from muehle.native.jit import helper, inline


@inline
def _odd(tables: Pointer, points: int) -> int:
    """Look up the edges, or the lines, that have an odd number of these `points`."""
    return signed(tables[points & 255] ^ tables[256 + (points >> 8 & 255)] ^ tables[512 + (points >> 16)])


@inline
def _open_mills(rules: MoveRules, stones: int, others: int) -> int:
    """Return the lines that lack one of the `stones` for a mill. Each has one empty point, and none of the `others`."""
    lacking = _odd(at(rules.lines_at, 0), rules.everywhere & ~stones & ~others)
    return lacking & mapped(at(rules.lines_through, 0), stones) & ~mapped(at(rules.lines_through, 0), others)


@inline
def _slides_to_a_win(rules: MoveRules, sides: int) -> bool:
    """Tell whether the mover can slide into a mill that takes the third last stone. Most proofs of a win end so."""
    mover, other, in_hand, other_in_hand = unpack(sides)
    if in_hand or other_in_hand or popcount(other) != 3 or rules.mills_always_safe or is_lost(rules, sides):
        return False
    lines = _open_mills(rules, mover, other)
    while lines:
        points = signed(at(rules.points_on, 0)[256 * (lowest(lines) >> 3) + (1 << (lowest(lines) & 7))])
        if at(rules.neighbours, lowest(points & ~mover))[0] & mover & ~points:
            return True
        lines &= lines - 1
    return False


@inline
def _may_win(rules: MoveRules, sides: int, moves: int) -> bool:
    """Tell whether the mover might end the game within so many of its own moves. If not, no search is needed."""
    mover, other, in_hand, other_in_hand = unpack(sides)
    stones, most_taken = popcount(other) + other_in_hand, 1 + rules.takes_two
    mills = max(0, moves - (_open_mills(rules, mover, other) == 0))
    if (rules.mill_wins and mills) or stones - mills * most_taken < 3:
        return True
    if rules.placeable != rules.everywhere or popcount(mover) + in_hand + stones > popcount(rules.everywhere):
        return True
    if other_in_hand >= moves:
        return False
    # It remains to block the other side. Pair its stones with empty neighbours, each of which is used once. That side
    # can keep its pairs by sliding to and fro, and loses at most one to each stone that arrives or is taken.
    empty, pairs = rules.everywhere & ~mover & ~other, 0
    while other:
        ways = signed(at(rules.neighbours, lowest(other))[0]) & empty
        other, empty, pairs = other & other - 1, empty ^ ways & -ways, pairs + (ways != 0)
    flies = rules.flying and stones == 3 and popcount(rules.everywhere) > rules.stones + 3
    return not flies and pairs <= moves + mills * most_taken + other_in_hand


@inline
def _impression(rules: MoveRules, search: Search, sides: int) -> int:
    """Score a position at a glance, for the side to move."""
    if is_lost(rules, sides):
        return -WON
    mover, other, in_hand, other_in_hand = unpack(sides)
    # An edge is open to a side if it has one of that side's stones at one end, and no stone at the other.
    ours, theirs = _odd(at(rules.edges_at, 0), mover), _odd(at(rules.edges_at, 0), other)
    score = STONE * (popcount(mover) + in_hand - popcount(other) - other_in_hand)
    score += search.free_step * (popcount(ours & ~theirs) - popcount(theirs & ~ours))
    if search.open_mill:
        ours, theirs = _open_mills(rules, mover, other), _open_mills(rules, other, mover)
        score += search.open_mill * (popcount(ours) - popcount(theirs))
    return signed(score)


@inline
def _best_first(
    rules: MoveRules, search: Search, sides: int, is_last_quiet_ply: bool, moves: Pointer, count: int
) -> int:
    """Bring the move that looks best at a glance to the front, where it cuts the search short most often.

    Return that move's score.
    """
    best, place = -WON, 0
    for index in range(count):
        draws = is_last_quiet_ply and is_quiet(rules, sides, moves[index])
        score = 0 if draws else -_impression(rules, search, moves[index])
        best, place = (score, index) if score > best else (best, place)
    moves[0], moves[place] = moves[place], moves[0]
    return best


@helper
def foresee(rules: MoveRules, search: Search, after: int, quiet_count: int, floor: int, ceiling: int) -> int:
    """Score the move to `after` for the side that makes it, or return `floor` if it is no better than that.

    A score that reaches the `ceiling` may be less than the true one.
    `quiet_count` is the quiet plies so far in the position `after`, or -1 to take no notice of a move limit.
    """
    moves, positions, counts = at(search.moves, 0), at(search.positions, 0), at(search.quiet_counts, 0)
    next_move, last_move, floors, ceilings = (
        at(search.next_move, 0),
        at(search.last_move, 0),
        at(search.floors, 0),
        at(search.ceilings, 0),
    )
    limit, ply = rules.move_limit if rules.move_limit and quiet_count >= 0 else BEYOND_ALL, 0
    moves[0], next_move[0], last_move[0], floors[0], ceilings[0] = after, 0, 1, floor, ceiling
    while True:
        if next_move[ply] < last_move[ply] and floors[ply] < ceilings[ply]:
            sides, replies, plies_left = (
                moves[next_move[ply]],
                at(moves, (ply + 1) * MOST_MOVES),
                search.plies - ply - 1,
            )
            next_move[ply] += 1
            quiet = counts[ply] + 1 if ply and is_quiet(rules, positions[ply], sides) else 0 if ply else quiet_count
            # Where only a win would change the result, and none is in reach, the position may as well be drawn.
            is_futile = ceilings[ply] <= 1 - WON and not _may_win(rules, sides, (plies_left + 1) // 2)
            goes_on = plies_left > 0 and quiet < limit and not is_futile
            wins = goes_on and _slides_to_a_win(rules, sides)
            count = list_moves(rules, sides, replies) if goes_on and not wins else 0
            search.visits += count > 0
            if search.visits > search.most_visits > 0:
                return floor
            if wins:
                score = WON + search.haste * (plies_left - 1)
            elif count:
                score = _best_first(rules, search, sides, quiet + 1 == limit, replies, count)
            elif is_futile or (quiet >= limit and not is_lost(rules, sides)):
                score = 0
            elif not plies_left:
                score = _impression(rules, search, sides)
            elif is_lost(rules, sides) or not draws_without_a_move(rules, sides):
                score = -WON - search.haste * plies_left
            else:
                score = 0
            if count and plies_left > 1:
                ply += 1
                next_move[ply], last_move[ply] = ply * MOST_MOVES, ply * MOST_MOVES + count
                positions[ply], counts[ply], floors[ply], ceilings[ply] = (
                    sides,
                    quiet,
                    -ceilings[ply - 1],
                    -floors[ply - 1],
                )
                continue
        elif ply:
            score, ply = floors[ply], ply - 1
        else:
            return signed(floors[0])
        floors[ply] = max(floors[ply], -score)
