"""A variant's tables, opened for reading. One ranking stands behind the best move, the move list and the main line."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from muehle.analysis.answer import Answer, RankedMove
from muehle.analysis.store import Store
from muehle.errors import DamagedTableError, MissingTableError
from muehle.game.position import Move, Position, Sides, is_lost, turns
from muehle.game.value import DRAW, LOST, Value
from muehle.game.variant_file import VariantLike, load_variant
from muehle.machine import parse_size
from muehle.notation.positions import as_position
from muehle.tables.folder import Folder, PathLike
from muehle.tables.sector import Sector
from muehle.tables.summary import TableStats

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from muehle.analysis.vectorised import Values


class Database:
    """Files open when they are first needed, and threads may share one database.

    `db` is the folder that holds a folder for each variant: by default $MUEHLE_DB, else ./databases. `cache` bounds
    the inflated values that are kept: bytes, or a size like "1G". A position may be given as text.
    """

    def __init__(self, variant: VariantLike, db: PathLike | None = None, *, cache: int | str = 256 << 20) -> None:
        self.variant = load_variant(variant)
        self._folder = Folder(self.variant, db)
        self._store = Store(self._folder, parse_size(cache, "cache"))

    @property
    def root(self) -> Path:
        """The folder that was given as `db`."""
        return self._folder.root

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the files and drop the cache."""
        self._store.close()

    def probe(self, position: Position | str) -> Value:
        """The value for the side to move."""
        position = as_position(self.variant, position)
        try:
            return self._value(position.sides)
        except MissingTableError as error:
            raise self._folder.missing_for(error, position) from None

    def probe_many(
        self, mover: "ArrayLike", other: "ArrayLike", mover_in_hand: "ArrayLike" = 0, other_in_hand: "ArrayLike" = 0
    ) -> "Values":
        """The values of arrays of positions: the bitboards of the side to move and the other side, and their hands."""
        from muehle.analysis.vectorised import probe_many

        return probe_many(self._folder.layout, self._store, (mover, other, mover_in_hand, other_in_hand))

    def rank_moves(self, position: Position | str) -> list[RankedMove]:
        """Every legal move: fastest wins, then draws, then slowest losses.

        Among draws, those that leave the opponent the largest share of losing replies come first.
        """
        position = as_position(self.variant, position)
        moves = self._valued_moves(position)
        if sum(move.value == DRAW for move in moves) > 1:
            moves.sort(key=lambda move: -self.losing_share(move.position, partial=True) if move.value == DRAW else 0)
        return sorted(moves, key=lambda move: move.value, reverse=True)

    def losing_share(self, position: Position | str, *, partial: bool = False) -> float:
        """The share of the legal moves that lose. With `partial`, a move into a missing table counts as not losing."""
        replies = [sides for *_, sides in turns(self.variant, as_position(self.variant, position).sides)]
        losing = 0
        for sides in replies:
            try:
                losing += self._value(sides).outcome == "win"
            except MissingTableError:
                if not partial:
                    raise
        return losing / max(1, len(replies))

    def query(self, position: Position | str) -> Answer:
        """The value, the ranked moves and the main line."""
        position = as_position(self.variant, position)
        moves, value, line = self.rank_moves(position), self.probe(position), []
        with suppress(MissingTableError):
            for move in self._line(position, value):
                line.append(move)
        return Answer(position, value, moves, line, len(line) == (value.plies or 0))

    def stats(self) -> list[TableStats]:
        """The statistics of every table in the folder, in solving order. Discarded tables count."""
        found = []
        for sector in self._folder.sectors():
            with self._folder.open(sector) as table:
                found.append(table.stats)
        return found

    def _value(self, sides: Sides) -> Value:
        return LOST if is_lost(self.variant, sides) else self._store.value(sides)

    def _valued_moves(self, position: Position) -> list[RankedMove]:
        """The legal moves, unordered, once they are seen to bear out the position's own value."""
        value = self.probe(position)
        try:
            moves = [RankedMove(m, self._value(to.sides).one_ply_earlier(), to) for m, to in position.successors()]
        except MissingTableError as error:
            raise self._folder.missing_for(error, position) from None
        if max((move.value for move in moves), default=None) != value and position.result() != value:
            raise self._contradiction(position, value)
        return moves

    def _line(self, position: Position, value: Value) -> Iterator[Move]:
        """The first move that keeps the value, again and again. That is the first of `rank_moves` each time."""
        while value.plies:
            for move, after in position.successors():
                if (reply := self._value(after.sides)).one_ply_earlier() == value:
                    yield move
                    position, value = after, reply
                    break
            else:
                raise self._contradiction(position, value)

    def _contradiction(self, position: Position, value: Value) -> DamagedTableError:
        return DamagedTableError(
            f"{self._folder.file(Sector.of(position.sides))} says that {position} is a {value}, but its moves do not "
            "bear that out. It, or a table that it leads to, is wrong. "
            f"Find which: {self._folder.command('verify', '--full')}"
        )


def open_database(variant: VariantLike, db: PathLike | None = None, *, cache: int | str = 256 << 20) -> Database:
    """The variant's tables, for use in a `with` block. See `Database`."""
    return Database(variant, db, cache=cache)
