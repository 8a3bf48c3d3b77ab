"""A fixed numbering of actions, for a policy network.

Whole moves are too many to number: sources times targets times victims. So a move is a row of up to three actions, the
stone's own and one for each capture. On a board of n points:

    p                   place on point p or, later in a move, take the stone there
    n + n * from + to   slide or fly
    n + n * n           pass or, later in a move, take nothing more

OpenSpiel's actions are the same with the points in another order, and without the last.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muehle.arrays.checking import integers
from muehle.arrays.images import symmetries
from muehle.arrays.moves import Moves
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.notation.points import READING_ORDER, has_three_rings
from muehle.support.arguments import as_instance
from muehle.support.arrays import Array
from muehle.support.errors import InputError, quoted


class Actions:
    """The actions of a variant: ours, or with `numbering="openspiel"` those of OpenSpiel's nine_mens_morris."""

    def __init__(self, variant: VariantLike, numbering: str | None = None) -> None:
        self.variant = load_variant(variant)
        if numbering not in (None, "openspiel"):
            raise InputError(f"numbering must be None or 'openspiel', not {quoted(numbering)}.")
        if numbering and not _suits_openspiel(self.variant):
            raise InputError(
                f"OpenSpiel's actions do not fit {self.variant.name}: they need the board with three rings, and have "
                "no pass, no optional capture and no double capture."
            )
        points = self.variant.board.points
        order = READING_ORDER if numbering else points
        self._numbers = np.array([*map(order.index, points), -1], np.int16)
        """The number that each point has in actions, indexed by its bit. The last item keeps a -1 as it is."""
        self._pass = len(points) * (len(points) + 1)
        self.count = self._pass + (not numbering)
        """How many actions there are."""

    def of(self, moves: Moves) -> NDArray[np.int16]:
        """Return a row of actions for each move: its first action, and then its two captures, with -1 for none."""
        if as_instance("moves", moves, Moves).variant != self.variant:
            raise InputError(f"the moves belong to {moves.variant.name}, not to {self.variant.name}.")
        first = np.where(moves.target < 0, np.int16(self._pass), self._step(moves.source, moves.target))
        return np.column_stack([first, self._numbers[moves.capture], self._numbers[moves.second_capture]])

    def mask(self, moves: Moves, chosen: ArrayLike | None = None, begun: ArrayLike | None = None) -> NDArray[np.bool_]:
        """Return a matrix, indexed by position and action, that says whether a legal move starts with that action.

        `chosen` has a truth value for each move, such as `optimal`, and leaves the others out. `begun` has an action
        for each position, or a row of two; the mask is then that of the action after those.
        """
        actions, positions = self.of(moves), len(moves.offsets) - 1
        try:
            wanted = np.ones(len(moves), bool) if chosen is None else np.array(chosen)
        except ValueError:  # it is ragged
            wanted = np.zeros(0)
        if wanted.dtype != bool or wanted.shape != (len(moves),):
            raise InputError(f"chosen must have a truth value for each of the {len(moves):,} moves.")
        made = np.zeros((positions, 0), int) if begun is None else integers("begun", begun)
        made = made[:, None] if made.ndim == 1 else made
        if made.ndim != 2 or len(made) != positions or made.shape[1] > 2:
            raise InputError(f"begun must have one or two actions for each of the {positions:,} positions.")
        wanted &= (actions[:, : made.shape[1]] == made[moves.origin]).all(axis=1)
        following = np.where(actions[:, made.shape[1]] < 0, self._pass, actions[:, made.shape[1]])
        wanted &= following < self.count
        mask = np.zeros((positions, self.count), bool)
        mask[moves.origin[wanted], following[wanted]] = True
        return mask

    def symmetries(self) -> NDArray[np.int16]:
        """Return a row for each of the board's `symmetries`, in which item a is the action that action a becomes."""
        points, group = np.arange(len(self.variant.board.points)), symmetries(self.variant)
        sources, targets = np.meshgrid(np.append(points, -1), points)
        images = np.full((len(group), self.count), self._pass, np.int16)
        for row, image in zip(images, group, strict=True):
            row[self._step(sources, targets)] = self._step(np.append(image, -1)[sources], image[targets])
        return images

    def _step(self, source: Array, target: Array) -> Array:
        actions: Array = len(self.variant.board.points) * (self._numbers[source] + 1) + self._numbers[target]
        return actions


def _suits_openspiel(variant: Variant) -> bool:
    rules = variant.rules
    is_plain = rules.blocked != "pass" and rules.capture == "compulsory" and rules.double_mill == "one"
    return is_plain and has_three_rings(variant)
