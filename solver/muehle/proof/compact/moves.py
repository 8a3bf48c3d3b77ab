"""The moves of one position, for the proof of compact tables. All its move logic is here and in proof/rules.py.

This is `turns` of game/position.py once more, as a kernel. The solver works on whole sets of positions, and shares
none of it. A move is listed as one integer, which says where it leads:

    bits 48 and up    bits 24 to 47                   bits 0 to 23
    its way           the stones that have moved      those of the side that moves next
"""

from muehle.game.variant import Variant
from muehle.game.variant_schema import MAX_POINTS
from muehle.native.bits import Pointer, lowest, signed
from muehle.native.jit import inline
from muehle.proof.rules import Rules, capturable
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture

# A move's *way* tells the table that it leads to. A move that WINS ends the game by a line or a capture, and has none.
QUIET, SLIDE_TAKING, PLACEMENT, PLACEMENT_TAKING, WINS = range(5)
MOST_MOVES = MAX_POINTS**3
"""Sources, targets and victims."""
_BOARD = (1 << MAX_POINTS) - 1


def sectors_by_way(variant: Variant, sector: Sector) -> list[Sector | None]:
    """For each way but WINS, the table that such moves lead to, if there is one."""
    slid, placed = after_sliding(variant, sector), after_placing(variant, sector)
    arrivals = slid, slid and with_capture(variant, slid), placed, placed and with_capture(variant, placed)
    return [to if to and not to.is_lost else None for to in arrivals]


@inline
def _packed(way: int, moved: int, other: int) -> int:
    return (way << MAX_POINTS | moved) << MAX_POINTS | other


@inline
def unpacked(move: int) -> tuple[int, int, int]:
    """The way, and the stones of the mover and the other side in the position that the move leads to."""
    return move >> 2 * MAX_POINTS, move & _BOARD, move >> MAX_POINTS & _BOARD


@inline
def _closes_mill(rules: Rules, moved: int, target: int) -> bool:
    closes = False
    for number in range(rules.lines_through.shape[1]):
        closes |= rules.lines_through[target, number] & ~moved == 0
    return closes


@inline
def _list_arrivals(
    rules: Rules, slides: bool, staying: int, targets: int, other: int, moves: Pointer, count: int
) -> int:
    """Add the moves that put a stone on one of the `targets`, beside those `staying`. Return the new `count`."""
    while targets:
        target = lowest(targets)
        targets &= targets - 1
        moved = staying | 1 << target
        closes = _closes_mill(rules, moved, target)
        victims = capturable(rules, other) if closes else 0
        if (closes and rules.mill_wins) or (victims and rules.capture_wins):
            moves[count] = _packed(WINS, moved, other)
            count += 1
        elif victims:
            while victims:
                moves[count] = _packed(SLIDE_TAKING if slides else PLACEMENT_TAKING, moved, other ^ victims & -victims)
                count += 1
                victims &= victims - 1
        else:
            moves[count] = _packed(QUIET if slides else PLACEMENT, moved, other)
            count += 1
    return count


@inline
def list_moves(rules: Rules, mover: int, other: int, moves: Pointer) -> int:
    """Write every legal move to `moves`, and return how many there are."""
    empty = rules.everywhere & ~mover & ~other
    count = _list_arrivals(rules, False, mover, empty & rules.placeable, other, moves, 0)
    sources = mover if len(rules.reach) else 0
    while sources:
        source = lowest(sources)
        sources &= sources - 1
        targets = empty & signed(rules.reach[source])
        count = _list_arrivals(rules, True, mover ^ 1 << source, targets, other, moves, count)
    return count
