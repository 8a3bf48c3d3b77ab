"""Asking the core about arrays of positions: the same answers as for one position, in a loop on several threads."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from muehle.arrays.packed import Positions
from muehle.reading.core.interface import ORDER_BITS
from muehle.reading.core.library import core
from muehle.reading.reader import Readers
from muehle.reading.values import Values, values_of_codes
from muehle.support.arrays import Array
from muehle.support.errors import MissingTableError
from muehle.support.workers import spread
from muehle.tables.advice import with_advice

if TYPE_CHECKING:
    from muehle.arrays.moves import ValuedMoves

_STEP = 1 << 12
"""How many positions a thread takes at a time."""


def values(
    readers: Readers, positions: Positions, detail: int, *, in_order: bool = False, in_both_measures: bool = False
) -> Values:
    """Probe packed positions. `in_order` says that they stand in the order of their files already.

    With `in_both_measures`, each gets the distance from each kind of table that has it.
    """
    codes = np.empty(len(positions.sides), np.int64)
    _ask_about_all(readers, positions, core().value_many, (codes, detail, in_both_measures), in_order)
    return values_of_codes(codes)


def valued_moves(readers: Readers, positions: Positions) -> "ValuedMoves":
    """Value the moves in the order of the positions that they lead to, so that few tables are read at a time."""
    from muehle.arrays.moves import moves_of, positions_after, with_values  # single positions do without Numba

    moves = moves_of(readers.folders.variant, positions, readers.threads)
    codes, counts = np.empty(len(moves), np.int64), np.diff(moves.offsets)
    befores = np.repeat(np.asarray(positions.sides, np.int64), counts)
    afters = Positions(positions_after(moves).sides, np.repeat(positions.quiet_count, counts))
    _ask_about_all(readers, afters, core().value_many_moves, (codes, befores))
    found = values_of_codes(codes)
    return with_values(moves, found.outcome, found.plies, found.quiet_plies)


def _ask_about_all(
    readers: Readers,
    positions: Positions,
    function: Callable[..., int],
    further: tuple[Array | int, ...],
    in_order: bool = False,
) -> None:
    """Call a `function` of the core for all positions, in the order of the files, so that a small cache is enough."""
    sides, counts = (
        np.ascontiguousarray(positions.sides, np.int64),
        np.ascontiguousarray(positions.quiet_count, np.uint8),
    )

    def task(start: int, stop: int) -> None:
        # The task itself holds the arrays, so that they outlive it even if a second Ctrl-C ends the wait for it.
        given = [each if isinstance(each, int) else each.ctypes.data for each in (sides, counts, *further)]
        with readers.borrow() as reader:
            try:
                reader.ask(function, order[start:].ctypes.data, stop - start, *given)
            except MissingTableError as error:
                sector = reader.pages.sector_of(int(reader.record["failed_cell"]))
                raise with_advice(readers.folders, error.args[0], sector) from None

    for first in range(0, len(sides), 1 << ORDER_BITS):
        some = sides[first:][: 1 << ORDER_BITS]
        order = first + (np.arange(len(some)) if in_order else _file_order(readers, some))
        spread(task, len(order), _STEP, readers.threads)


def _file_order(readers: Readers, sides: Array) -> Array:
    """Return the indices of the positions, table by table, and within a table in the order of its file."""
    keys = np.arange(len(sides))

    def task(start: int, stop: int) -> None:
        with readers.borrow() as reader:
            reader.ask(core().order_keys, sides.ctypes.data, keys.ctypes.data, start, stop)

    if len(sides) > 1:
        spread(task, len(sides), 4 * _STEP, readers.threads)
        keys.sort()
        keys &= (1 << ORDER_BITS) - 1
    return keys
