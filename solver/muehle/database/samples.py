"""A sample: labelled positions, as arrays."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import repeat
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muehle.arrays.checking import checked
from muehle.arrays.moves import ValuedMoves, concatenated, moves_of, of_some_positions, with_values
from muehle.arrays.packed import Positions, pack_all, with_no_quiet_plies
from muehle.game.position import Position, from_sides
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike
from muehle.notation.diagram import coordinates
from muehle.support.arguments import as_path, wrong_type
from muehle.support.errors import InputError, quoted, reason_of
from muehle.tables.folder import PathLike
from muehle.tables.solved_variants import find_variant

_MOVE_ARRAYS = ("offsets", "source", "target", "capture", "second_capture", "outcome", "plies", "quiet_plies")


@dataclass(frozen=True)
class Sample:
    """Positions as the arrays that `Database.probe_many` takes, and their values as it gives them."""

    variant: Variant
    mover: NDArray[np.uint32]
    other: NDArray[np.uint32]
    mover_in_hand: NDArray[np.uint8]
    other_in_hand: NDArray[np.uint8]
    outcome: NDArray[np.int8]
    plies: NDArray[np.int32]
    quiet_plies: NDArray[np.int32]
    quiet_count: NDArray[np.uint8] | None = None
    """Each position's quiet plies so far, which are 0 without a move limit. Only a sample from play has them."""
    game: NDArray[np.int64] | None = None
    """The number of each position's game. Only a sample from play has it."""
    ply: NDArray[np.int32] | None = None
    """How many plies of its game came before each position. Only a sample from play has them."""
    moves: ValuedMoves | None = None

    def __len__(self) -> int:
        return len(self.mover)

    def __getitem__(self, index: ArrayLike | slice) -> "Sample":
        """Pick some positions with their moves: by a slice, an array of indices or a mask.

        One index gives a sample of one.
        """
        chosen = np.arange(*index.indices(len(self))) if isinstance(index, slice) else np.atleast_1d(index)
        if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "biu"):
            raise wrong_type("an index", index, "a slice, or a flat array of integers or truth values")
        chosen = chosen if chosen.size else chosen.astype(np.int64)
        columns = {name: array[chosen] for name, array in _columns(self).items()}
        return Sample(
            self.variant, **columns, moves=None if self.moves is None else of_some_positions(self.moves, chosen)
        )

    def planes(self) -> NDArray[np.float32]:
        """Lay the positions out as they are drawn, for a network. The shape is (positions, 6, rows, columns).

        Planes 0 and 1 have the mover's stones and the other side's, and plane 2 the empty points. Planes 3 and 4 are
        filled with their stones in hand, as a share of a side's stones. Plane 5 is filled with the share of the move
        limit that is used up, or with 0.
        """
        rules, places = self.variant.rules, coordinates(self.variant.board)
        files, ranks = np.array([places[point] for point in self.variant.board.points]).T
        planes = np.zeros((len(self), 6, ranks.max() + 1, files.max() + 1), np.float32)
        stones = np.stack([self.mover, self.other, ~(self.mover | self.other)], axis=1)
        planes[:, :3, ranks.max() - ranks, files] = stones[:, :, None] >> np.arange(len(files), dtype=np.uint32) & 1
        planes[:, 3] = self.mover_in_hand[:, None, None] / rules.stones
        planes[:, 4] = self.other_in_hand[:, None, None] / rules.stones
        if rules.move_limit and self.quiet_count is not None:
            planes[:, 5] = self.quiet_count[:, None, None] / rules.move_limit
        return planes

    def arrays(self) -> dict[str, Any]:
        """Return all arrays of the sample, by the names that they have in an .npz file."""
        moves = {} if self.moves is None else {f"move_{name}": getattr(self.moves, name) for name in _MOVE_ARRAYS}
        return _columns(self) | moves

    @classmethod
    def load(cls, file: PathLike, variant: VariantLike | None = None) -> "Sample":
        """Read a sample back from its .npz file, with its moves if it has them.

        The file names its variant. Give the `variant` if that name is not enough to find it, as for a variant file.
        """
        path = as_path("file", file)
        try:
            with np.load(path) as archive:
                return _restored(dict(archive), variant)
        except OSError as error:
            raise InputError("cannot read {path}: {reason}.", path=quoted(path, 200), reason=reason_of(error)) from None
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
            raise InputError("{path} is damaged, or is not a sample's .npz file.", path=quoted(path, 200)) from error

    def positions(self) -> Iterator[Position]:
        """Yield the sample's positions as `Position` objects.

        A position from play has its true colours. In any other, White is to move, unless the mover has one more stone
        in hand than the other side.
        """
        is_black = self.mover_in_hand == self.other_in_hand + 1 if self.ply is None else self.ply % 2 == 1
        sides = zip(self.mover.data, self.other.data, self.mover_in_hand.data, self.other_in_hand.data, strict=True)
        counts = repeat(0) if self.quiet_count is None else self.quiet_count.data
        for each, black, count in zip(sides, is_black.data, counts, strict=False):
            yield from_sides(self.variant, each, "black" if black else "white", count)


def _columns(drawn: Sample) -> dict[str, Any]:
    """Return the sample's arrays that have an item for each position, by name."""
    return {each.name: array for each in fields(drawn)[1:-1] if (array := getattr(drawn, each.name)) is not None}


def _restored(arrays: dict[str, Any], given: VariantLike | None) -> Sample:
    """Make a sample from the arrays of its file. Raise KeyError, TypeError or ValueError if they are no sample."""
    variant = find_variant(str(arrays["variant"]) if given is None else given, None)
    if tuple(arrays.get("points", variant.board.points)) != variant.board.points:
        raise InputError("the sample was not drawn on the board of {variant}.", variant=variant.name)
    arrays.setdefault("quiet_plies", np.full(np.shape(arrays["outcome"]), -1, np.int32))  # muehle 1.0 stored none
    drawn = Sample(variant, **{each.name: arrays[each.name] for each in fields(Sample)[1:-1] if each.name in arrays})
    if {array.shape for array in _columns(drawn).values()} != {(len(drawn),)}:
        raise ValueError("the arrays differ in length")
    counts = 0 if drawn.quiet_count is None else drawn.quiet_count
    positions, _ = checked(variant, drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand, counts)
    if "move_offsets" not in arrays:
        return drawn
    # The file lacks the positions that the moves lead to, so the moves are listed anew.
    moves = moves_of(variant, positions, None)
    if not all(np.array_equal(getattr(moves, name), arrays[f"move_{name}"]) for name in _MOVE_ARRAYS[:-3]):
        raise InputError("the sample's moves are not the legal moves of {variant}.", variant=variant.name)
    values = (arrays[f"move_{name}"].reshape(len(moves)) for name in _MOVE_ARRAYS[-3:])
    return replace(drawn, moves=with_values(moves, *values))


def packed(drawn: Sample) -> Positions:
    sides = pack_all(drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand)
    return with_no_quiet_plies(sides) if drawn.quiet_count is None else Positions(sides, drawn.quiet_count)


def joined(variant: Variant, parts: list[Sample]) -> Sample:
    """Join several samples into one. They must all have the same arrays."""
    if not parts:
        kinds = np.uint32, np.uint32, np.uint8, np.uint8, np.int8, np.int32, np.int32
        empty: list[Any] = [np.zeros(0, kind) for kind in kinds]
        return Sample(variant, *empty)
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _columns(parts[0])}
    moves = [part.moves for part in parts if part.moves is not None]
    return Sample(variant, **columns, moves=concatenated(moves) if moves else None)
