"""The trap figure of a drawn position: the chance that the side to move goes wrong within its next few moves.

The opponent chooses as `foresight.py` has it, the tables say which of those choices lose, and in between we always
take the drawing move that has the highest figure:

    figure = the chance of a losing reply + the chance of each other reply * the best figure after our next move

That tree is too wide to follow everywhere. So each turn follows only the replies that are likeliest to be reached,
and lets them speak for the others. A turn's positions are taken as one array, to be valued at array speed.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from muehle.arrays.moves import moves_of, positions_after
from muehle.arrays.packed import Positions, pack_all
from muehle.arrays.style import Style
from muehle.game.position import Move, Position
from muehle.game.symmetry import normal_form
from muehle.reading import many
from muehle.reading.core.interface import OUTCOME
from muehle.reading.reader import Readers
from muehle.search.foresight import move_chances
from muehle.support.arrays import Array
from muehle.support.errors import MissingTableError

_STYLES = [Style(plies, free_step=14) for plies in (4, 4, 3)]
"""How the opponent chooses in each of its turns. The last turn has the most positions, so it looks less far ahead."""
_FOLLOWED = 100
"""How many replies are followed in one turn, over all its positions together."""
_LATER = 0.9
"""The factor on a mistake for each turn that it lies ahead. Without it, a trap could be put off for ever."""
_AGAIN = 0.3
"""The factor on the figure of a position that the game has seen before, and that the opponent has therefore held."""
_LEAST_INTEREST = 0.1
"""Even a position without an immediate trap is worth following, as if it had this figure."""


def trap_figures(
    readers: Readers, drawn: Sequence[Position], history: Sequence[Position], at_once: bool
) -> list[float]:
    """Return the trap figure, from 0 to 1, of each of the `drawn` positions that one side can move to.

    `history` holds the game's positions so far. With `at_once`, only the opponent's next move counts.
    """
    # Images of each other are searched once, so that they get the same figure and take no attention from the others.
    seen = Counter(position.sides for position in history)
    keys = np.array([(*normal_form(each), each.quiet_count, seen[each.sides]) for each in drawn], np.int64)
    distinct, first, alike = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    # Only the image that the game really has can repeat its history.
    searched = [(*drawn[index].sides, drawn[index].quiet_count) for index in first] if history else distinct[:, :5]
    past = _packed([(*position.sides, 0) for position in history]).sides
    search = _Search(readers, past, _STYLES[:1] if at_once else _STYLES)
    figures: list[float] = search.figures(_packed(searched), np.ones(len(first)), 0)[alike.ravel()].tolist()
    return figures


def reply_chances(position: Position) -> dict[Move, float]:
    """Find the chance that the plausible opponent chooses each of a position's moves."""
    moves = dict(position.successors())
    afters, offsets = _packed([(*after.sides, 0) for after in moves.values()]).sides, np.array([0, len(moves)])
    return dict(zip(moves, move_chances(position.variant, offsets, afters, _STYLES[0], 1).tolist(), strict=True))


def _packed(rows: ArrayLike) -> Positions:
    """Pack rows of five numbers each: a position's four `sides`, and its quiet plies so far."""
    *sides, counts = np.array(rows, np.int64).reshape(-1, 5).T
    return Positions(pack_all(*sides), counts.astype(np.uint8))


def _sums(owners: Array, items: Array, count: int) -> Array:
    return np.bincount(owners, items, count).astype(float)


class _Search:
    """One search for trap figures. A position's `interest` says how much it matters, and so which replies to follow."""

    def __init__(self, readers: Readers, history: Array, styles: list[Style]) -> None:
        self._readers, self._history, self._styles = readers, history, styles

    def figures(self, positions: Positions, interest: Array, turn: int) -> Array:
        """Return the trap figures of drawn positions with the opponent to move, in its `turn` counted from 0."""
        readers, variant, count = self._readers, self._readers.folders.variant, len(positions.sides)
        replies = moves_of(variant, positions, readers.threads)
        afters = positions_after(replies).sides
        chances = move_chances(variant, replies.offsets, afters, self._styles[turn], readers.threads)
        likely = np.flatnonzero(chances)
        loses = many.values(readers, positions_after(replies, likely), OUTCOME).outcome > 0
        figures, holding = _sums(replies.origin[likely], chances[likely] * loses, count), likely[~loses]
        if turn + 1 < len(self._styles) and len(holding):
            # The moves that are to be ranked all get the same attention. Further on, the sharper ones get more.
            interest = interest * (figures + _LEAST_INTEREST) if turn else interest
            interest = interest[replies.origin[holding]] * chances[holding]
            order = np.argsort(-interest, kind="stable")[:_FOLLOWED]
            followed, origins = holding[order], replies.origin[holding[order]]
            with suppress(MissingTableError):  # the search sees only as far as the tables go
                later = self._best_figures(positions_after(replies, followed), interest[order], turn + 1)
                shares = chances[followed] / _sums(origins, chances[followed], count)[origins]
                figures += _LATER * (1 - figures) * _sums(origins, shares * later, count)
        # The third occurrence of a position ends the game.
        occurred = (positions.sides[:, None] == self._history).sum(axis=1)
        discounted: Array = np.clip(figures, 0, 1) * np.where(occurred < 2, _AGAIN**occurred, 0)
        return discounted

    def _best_figures(self, positions: Positions, interest: Array, turn: int) -> Array:
        """Return the highest figure that a drawing move reaches from each of some drawn positions with us to move."""
        moves, best = many.valued_moves(self._readers, positions), np.zeros(len(positions.sides))
        drawing = np.flatnonzero(moves.outcome == 0)
        _, distinct, alike = np.unique(positions_after(moves, drawing).sides, return_index=True, return_inverse=True)
        interest = _sums(alike, interest[moves.origin[drawing]], len(distinct))
        figures = self.figures(positions_after(moves, drawing[distinct]), interest, turn)
        np.maximum.at(best, moves.origin[drawing], figures[alike])
        return best
