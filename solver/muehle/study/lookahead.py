"""What a player sees without the tables: a few plies ahead, counting stones.

The weaker levels choose their moves by it, and a puzzle is the harder the further one has to look.
"""

from muehle.game.board import members
from muehle.game.position import Position, Sides, from_sides, is_lost, is_quiet, turns
from muehle.game.variant import Variant

STONE = 100
"""The score for being a stone ahead. All else that an impression counts is worth less."""
WON = 100 * STONE
BEYOND_ALL = 2 * WON
_OPEN_MILL, _FREE_STEP = 8, 2


def foresee(after: Position, plies: int, floor: int = -BEYOND_ALL) -> int:
    """How good the move to `after` looks to the side that makes it, which sees so many plies, the move included.

    A score that is no better than `floor` is not worked out exactly, which saves most of the time.
    """
    return -_search(after.variant, after.sides, after.plies_left, plies - 1, -BEYOND_ALL, -floor)


def _search(variant: Variant, sides: Sides, plies_left: int | None, plies: int, floor: int, ceiling: int) -> int:
    """The score for the side to move, by alpha-beta search. Of two wins, the sooner one scores higher."""
    if is_lost(variant, sides):
        return -WON - STONE * plies
    if plies_left == 0:
        return 0
    if plies == 0:
        return _impression(variant, sides)
    options = [after for *_, after in turns(variant, sides)]
    if not options:
        return (
            0 if (result := from_sides(variant, sides).result()) and result.outcome == "draw" else -WON - STONE * plies
        )
    options.sort(key=lambda after: after[0].bit_count())  # captures first: they cut the search short most often
    for after in options:
        left = plies_left - 1 if plies_left and is_quiet(variant, sides, after) else variant.rules.move_limit
        floor = max(floor, -_search(variant, after, left, plies - 1, -ceiling, -floor))
        if floor >= ceiling:
            break
    return floor


def _impression(variant: Variant, sides: Sides) -> int:
    """What a glance says: stones count most, then lines that lack one stone, and room to move."""
    board = variant.board
    mover, other, in_hand, other_in_hand = sides
    empty = board.everywhere & ~mover & ~other

    def worth(stones: int, hand: int) -> int:
        open_mills = sum([(line & stones).bit_count() == 2 for line in board.line_bits if line & empty])
        free_steps = sum([(board.neighbours[point] & empty).bit_count() for point in members(stones)])
        return STONE * (stones.bit_count() + hand) + _OPEN_MILL * open_mills + _FREE_STEP * free_steps

    return worth(mover, in_hand) - worth(other, other_in_hand)
