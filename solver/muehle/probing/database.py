"""A variant's tables, opened for reading: the public face of probing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from numpy.typing import ArrayLike

from muehle.game.owed_capture import OwedCapture
from muehle.game.position import Position
from muehle.game.value import Value
from muehle.game.variant_file import VariantLike
from muehle.notation.positions import as_position
from muehle.probing.advice import missing_for
from muehle.probing.answer import Answer, RankedMove
from muehle.probing.draws import losing_share
from muehle.probing.ranking import main_line, ranked_moves, valued_moves, with_quiet_plies
from muehle.probing.reader import Values
from muehle.probing.tables import Tables
from muehle.support.arguments import as_instance
from muehle.support.errors import MissingTableError
from muehle.support.machine import as_threads, parse_size
from muehle.tables.folder import PathLike
from muehle.tables.solved_variants import find_variant
from muehle.tables.stats import Kind, TableStats

if TYPE_CHECKING:  # they import Numba, which single positions do without
    from muehle.arrays.moves import ValuedMoves
    from muehle.probing.many.prober import Prober


class Database:
    """Files open when they are first needed, and threads may share one database.

    `db` is the folder that holds a folder for each variant: by default $MUEHLE_DB, else ./databases. `cache` bounds
    the inflated values that are kept: bytes, or a size like "1G". Full tables are used where
    there are any, and compact ones otherwise, unless `tables` insists on one kind. A position may be given as text.
    Calls on arrays use up to so many `threads`, by default one for each core.
    """

    def __init__(
        self,
        variant: VariantLike,
        db: PathLike | None = None,
        *,
        cache: int | str = 256 << 20,
        tables: Kind | None = None,
        threads: int | None = None,
    ) -> None:
        self.variant = find_variant(variant, db)
        self._tables = Tables(self.variant, db, tables, parse_size(cache, "cache"))
        self._threads = as_threads(threads)

    @cached_property
    def _prober(self) -> "Prober":
        from muehle.probing.many.prober import Prober

        return Prober(self._tables, self._threads)

    @property
    def root(self) -> Path:
        """The folder that was given as `db`."""
        return self._tables.root

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the files and drop the cache."""
        self._tables.close()
        vars(self).pop("_prober", None)

    def probe(self, position: Position | str) -> Value:
        """The value for the side to move."""
        position = as_position(self.variant, position, owed=True)
        if isinstance(position, OwedCapture):
            return self.rank_moves(position)[0].value
        try:
            return self._tables.value_of(position)
        except MissingTableError as error:
            raise missing_for(self._tables, position, error) from None

    def probe_many(
        self,
        mover: ArrayLike,
        other: ArrayLike,
        mover_in_hand: ArrayLike = 0,
        other_in_hand: ArrayLike = 0,
        quiet_count: ArrayLike = 0,
    ) -> Values:
        """The values of arrays of positions: the bitboards of the side to move and the other side, and their hands.

        Under a move limit, `quiet_count` gives the quiet plies so far.
        """
        from muehle.arrays.checking import checked

        positions, shape = checked(self.variant, mover, other, mover_in_hand, other_in_hand, quiet_count)
        values = self._prober.values(positions)
        return Values(values.outcome.reshape(shape), values.plies.reshape(shape), values.quiet_plies.reshape(shape))

    def value_moves(
        self,
        mover: ArrayLike,
        other: ArrayLike,
        mover_in_hand: ArrayLike = 0,
        other_in_hand: ArrayLike = 0,
        quiet_count: ArrayLike = 0,
    ) -> "ValuedMoves":
        """Every legal move of arrays of positions, with the value that `rank_moves` gives it.

        The positions are given as for `probe_many`, and taken as flat.
        """
        from muehle.arrays.checking import checked

        positions, _ = checked(self.variant, mover, other, mover_in_hand, other_in_hand, quiet_count)
        return self._prober.valued_moves(positions)

    def rank_moves(self, position: Position | str, *, traps: bool = False) -> list[RankedMove]:
        """Every legal move: fastest wins, then draws, then slowest losses.

        Among draws, those that leave the opponent the largest share of losing replies come first. With `traps`, which
        takes longer, each draw gets its trap figure, and they are ranked by that.
        """
        position = as_position(self.variant, position, owed=True)
        if not traps:
            return ranked_moves(self._tables, position)
        return with_traps(self, with_quiet_plies(self._tables, position, valued_moves(self._tables, position)))

    def losing_share(self, position: Position | str, *, partial: bool = False) -> float:
        """The share of the legal moves that lose. With `partial`, a move into a missing table counts as not losing."""
        position = as_position(self.variant, position)
        try:
            return losing_share(self._tables, position, partial)
        except MissingTableError as error:
            raise missing_for(self._tables, position, error) from None

    def query(self, position: Position | str, *, line: bool = True, traps: bool = False) -> Answer:
        """The value, the ranked moves and the main line. Without `line`, that is left empty, and not complete."""
        position = as_position(self.variant, position, owed=True)
        moves, followed, complete = self.rank_moves(position, traps=traps), [], False
        with suppress(MissingTableError):
            for move in main_line(self._tables, position) if line else ():
                followed.append(move)
            complete = line
        # The move that ends the game soonest need not be the one that captures soonest.
        value = moves[0].value if moves and moves[0].value.plies is None else value_in_both_measures(self, position)
        return Answer(position, value, moves, followed, complete)

    def stats(self) -> list[TableStats]:
        """The statistics of every table in the folder, in solving order. Discarded tables count."""
        return [table.stats for table in self._tables.stored()]


def tables_of(database: Database) -> Tables:
    """For the parts of muehle that are given a database, and need more than its public methods."""
    return as_instance("database", database, Database)._tables


def prober_of(database: Database) -> "Prober":
    """Likewise, for those that work on packed positions."""
    return as_instance("database", database, Database)._prober


def with_traps(
    database: Database, moves: list[RankedMove], history: Sequence[Position] = (), *, at_once: bool = False
) -> list[RankedMove]:
    """The `moves` of one position, each draw with its trap figure, and best first. See `trap_figures`."""
    if not (drawn := [move.position for move in moves if move.value.outcome == "draw"]):
        return moves
    from muehle.probing.traps.search import trap_figures

    figures = dict(zip(drawn, trap_figures(prober_of(database), drawn, history, at_once=at_once), strict=True))
    moves = [replace(move, trap=figures.get(move.position)) for move in moves]
    return sorted(moves, key=lambda move: (move.value, move.trap or 0), reverse=True)


def value_in_both_measures(database: Database, position: Position) -> Value:
    """`probe`, with quiet plies too where full tables give the value and compact ones stand beside them."""
    value = database.probe(position)
    return value if isinstance(position, OwedCapture) else tables_of(database).with_quiet_plies(value, position.sides)


def open_database(
    variant: VariantLike,
    db: PathLike | None = None,
    *,
    cache: int | str = 256 << 20,
    tables: Kind | None = None,
    threads: int | None = None,
) -> Database:
    """The variant's tables, for use in a `with` block. See `Database`."""
    return Database(variant, db, cache=cache, tables=tables, threads=threads)
