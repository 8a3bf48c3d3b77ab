"""The choices that make an opening tree a repertoire: one move for our side, and the mistakes worth knowing."""

from collections.abc import Callable
from heapq import nlargest

from muehle.database.answer import RankedMove, alike_moves
from muehle.database.database import Database
from muehle.game.position import Position

_COST_OF_A_REPLY = 0.02
"""How much of its trap figure a move is charged for each sound reply that has to be learnt."""
_TEMPTING = 0.05
"""The least chance that a plausible opponent makes a mistake, for it to be listed."""
_MOST_MISTAKES = 2


def own_choice(database: Database, sound: list[RankedMove], is_known: Callable[[Position], bool]) -> RankedMove:
    """Choose the move to learn. In a draw, it sets traps and leaves few sound replies, or leads to a known position."""
    if sound[0].value.outcome != "draw" or not sound[1:]:
        return sound[0]

    def appeal(entry: RankedMove) -> float:
        replies = () if is_known(entry.position) else database.moves_by_outcome(entry.position)
        to_learn = alike_moves(reply for reply in replies if reply.value.outcome == "draw")
        return (entry.trap or 0) - _COST_OF_A_REPLY * len(to_learn)

    return max(database.with_traps(sound), key=appeal)


def tempting_mistakes(position: Position, groups: list[list[RankedMove]]) -> list[RankedMove]:
    """List the likeliest mistakes among a position's moves, which are given best first in their symmetric groups."""
    from muehle.search.traps import reply_chances  # it imports Numba

    chances = reply_chances(position)
    mistakes = [group for group in groups if group[0].value.sign < groups[0][0].value.sign]
    likely = {group[0]: sum(chances[entry.move] for entry in group) for group in mistakes}
    return [each for each in nlargest(_MOST_MISTAKES, likely, key=likely.__getitem__) if likely[each] >= _TEMPTING]
