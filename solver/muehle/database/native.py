"""`Native`: the core's functions for users' own compiled code."""

from collections.abc import Callable
from typing import Self

from muehle.game.position import from_sides
from muehle.reading.core import interface
from muehle.reading.core.library import core
from muehle.reading.reader import Reader, Readers
from muehle.support.errors import InputError, MissingTableError
from muehle.tables.advice import with_advice


class Native:
    """C functions that read a database, for Numba, Cython or C. Get them from `Database.native`, in a `with` block.

    Each function takes the `handle` and then a position as four 64-bit integers: the bitboards of the side to move and
    of the other side, and their stones in hand. A result below -1 is a failure, which `check` raises.
    """

    outcome: Callable[..., int]
    """`outcome(handle, mover, other, mover_in_hand, other_in_hand)` is 1, 0 or -1 for the side to move."""
    successors: Callable[..., int]
    """`successors(handle, mover, other, mover_in_hand, other_in_hand, address, room)` is the number of legal moves.

    It writes the four integers of the position after each move to the `address`, for up to `room` moves.
    """
    handle: int
    """The first argument of `outcome` and `successors`. One thread at a time may use it, until the block ends."""

    def __init__(self, readers: Readers) -> None:
        self.outcome, self.successors = core().native_outcome, core().native_successors
        self._folders, self._reader = readers.folders, Reader(readers)
        self._reader.take_current_cache()  # it outlives the block, since another thread may still be in a call
        self.handle, self._is_over = self._reader.handle, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        try:
            if kind is None and not self._is_over:
                self.check()
        finally:
            self._reader.record["is_stopped"], self._is_over = 1, True

    def check(self) -> None:
        """Raise the error of the first call that has failed since the last check, if there is one."""
        reader, record = self._reader, self._reader.record
        failure, cell = int(record["first_failure"]), int(record["first_failed_cell"])
        if failure and self._is_over:
            raise InputError("the handle was used after the end of its block.")
        if not failure:
            return
        # Ctrl-C has stopped the handle, and outranks any earlier failure.
        failure = interface.IN_PYTHON if record["is_stopped"] else failure
        record["first_failure"] = record["is_stopped"] = 0
        if failure == interface.IMPOSSIBLE:
            reader.raised = None
            try:
                from_sides(reader.variant, tuple(record["failed_numbers"].tolist()))
            except InputError as refusal:
                raise InputError("a position, with the mover as White: {error}", error=refusal) from None
        error, reader.raised = reader.error_for(failure, cell), None
        if isinstance(error, MissingTableError):
            raise with_advice(self._folders, error.args[0], reader.pages.sector_of(cell))
        raise error
