"""How a move looks to an ordinary player, who sees a few plies ahead and has no tables.

The weaker levels choose their moves by that, and a puzzle is the harder the further one has to look.
"""

from muehle.arrays.style import BEYOND_ALL, ordinary
from muehle.database import foresight
from muehle.game.position import Position


def foresee(after: Position, plies: int, floor: int = -BEYOND_ALL) -> int:
    """Score the move to `after` for a side that looks `plies` ahead, the move included. Return at least `floor`."""
    return foresight.foresee(after, ordinary(plies), floor)
