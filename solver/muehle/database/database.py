"""`Database`: the one door to a variant's values. Every question goes from here to the compiled core."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from numpy.typing import ArrayLike

from muehle.arrays.packed import Positions
from muehle.database import single
from muehle.database.answer import Answer, RankedMove
from muehle.database.native import Native
from muehle.game.position import Position
from muehle.game.value import Outcome, Value
from muehle.game.variant_file import VariantLike
from muehle.notation.position_text import as_position
from muehle.reading import many
from muehle.reading.core.interface import BY_ALL_KEYS, BY_DISTANCE, BY_OUTCOME, DISTANCE
from muehle.reading.reader import Readers
from muehle.reading.values import Values
from muehle.support.arguments import as_choice, as_instance, as_integer
from muehle.support.forking import holding_off_forks, holds_off_forks
from muehle.support.machine import as_threads, parse_size
from muehle.tables.advice import advising, require_some
from muehle.tables.both_kinds import Folders
from muehle.tables.folder import Folder, PathLike
from muehle.tables.sector import Sector, as_sector, as_sectors, endgames
from muehle.tables.solved_variants import find_variant
from muehle.tables.stats import Kind, TableStats
from muehle.tables.table import Table

if TYPE_CHECKING:  # these import Numba, which single positions do without
    from muehle.arrays.moves import ValuedMoves
    from muehle.database.samples import Sample


class Database:
    """A variant's tables, opened for reading. Threads may share a database, and it can be pickled for another process.

    `db` is the folder that holds a folder for each variant: by default that of the commands. The cache of inflated
    values grows as it is used, while memory is spare. `cache` bounds it, in bytes or as a size like "1G". Full tables
    are used where there are any, and compact ones otherwise, unless `tables` insists on one kind. `threads` is the most
    threads that a call on arrays may use, by default one for each core. The methods take a `Position` or its text.
    """

    def __init__(
        self,
        variant: VariantLike,
        db: PathLike | None = None,
        *,
        cache: int | str | None = None,
        tables: Kind | None = None,
        threads: int | None = None,
    ) -> None:
        self.variant = find_variant(variant, db)
        size = None if cache is None else parse_size(cache, "cache")
        self.folders, self.threads = Folders(self.variant, db, tables), as_threads(threads)
        self._readers = Readers(self.folders, size, self.threads)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the options and the absolute path, since the copy may run in another folder. It gets its own cache."""
        options: dict[str, Any] = {
            "cache": self._readers.cache_size,
            "tables": self.folders.kind,
            "threads": self.threads,
        }
        return partial(type(self), **options), (self.variant, self.root.absolute())

    @property
    def root(self) -> Path:
        """The folder that was given as `db`."""
        return self.folders.root

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @holds_off_forks
    def close(self) -> None:
        """Drop the cache, and all that is known of the files."""
        self._readers.give_up()

    @holds_off_forks
    def load(
        self, tables: Iterable[Sector | str] | None = None, *, up_to: int | None = None, progress: bool = True
    ) -> None:
        """Inflate all tables into the cache, or those that are named, or the endgames of `up_to` stones a side.

        Processes that are forked afterwards share that memory. If it cannot fit, a ResourceError is raised at once.
        """
        from muehle.reading.loading import load  # a query need not wait for the progress bar's library

        if tables is None and up_to is None:
            require_some(self.folders)
            return load(self._readers, self.folders.sectors(), progress)
        sectors = as_sectors(self.variant, tables or ())
        sectors += endgames(self.variant, as_integer("up_to", up_to, 3)) if up_to is not None else []
        for sector in reversed(sectors):  # the advice on the last of the missing tables mends the most
            with advising(self.folders, sector):
                self.folder_for(sector).open_values(sector).close()
        load(self._readers, list(dict.fromkeys(sectors)), progress)

    @holds_off_forks
    def native(self) -> Native:
        """Return the functions by which compiled code probes the tables, for a `with` block in one thread."""
        return Native(self._readers)

    @holds_off_forks
    def probe(self, position: Position | str) -> Value:
        """Look up a position's value for the side to move."""
        return single.value(self._readers, as_position(self.variant, position, owed=True))

    @holds_off_forks
    def probe_many(
        self,
        mover: ArrayLike,
        other: ArrayLike,
        mover_in_hand: ArrayLike = 0,
        other_in_hand: ArrayLike = 0,
        quiet_count: ArrayLike = 0,
    ) -> Values:
        """Look up the values of arrays of positions, each for its side to move.

        A position is given by the bitboards of the side to move and of the other side, and by their stones in hand.
        Under a move limit, `quiet_count` gives the quiet plies so far.
        """
        from muehle.arrays.checking import checked

        positions, shape = checked(self.variant, mover, other, mover_in_hand, other_in_hand, quiet_count)
        values = self.probe_packed(positions)
        return Values(values.outcome.reshape(shape), values.plies.reshape(shape), values.quiet_plies.reshape(shape))

    @holds_off_forks
    def value_moves(
        self,
        mover: ArrayLike,
        other: ArrayLike,
        mover_in_hand: ArrayLike = 0,
        other_in_hand: ArrayLike = 0,
        quiet_count: ArrayLike = 0,
    ) -> "ValuedMoves":
        """List every legal move of arrays of positions, with the value that `rank_moves` gives it.

        The positions are given as for `probe_many`, and the arrays are flattened.
        """
        from muehle.arrays.checking import checked

        positions, _ = checked(self.variant, mover, other, mover_in_hand, other_in_hand, quiet_count)
        return self.value_packed_moves(positions)

    @holds_off_forks
    def rank_moves(self, position: Position | str, *, traps: bool = False) -> list[RankedMove]:
        """List every legal move with its value: the fastest wins first, then the draws, then the slowest losses.

        Among draws, those that leave the opponent the largest share of losing replies come first. With `traps`, which
        takes longer, each draw gets its trap figure, and they are ranked by that.
        """
        moves = single.ranked_moves(self._readers, as_position(self.variant, position, owed=True), BY_ALL_KEYS)
        return self.with_traps(moves) if traps else moves

    @holds_off_forks
    def losing_share(self, position: Position | str, *, partial: bool = False) -> float:
        """Return the share of a position's legal moves that lose.

        With `partial`, a move into a missing table counts as not losing.
        """
        return single.losing_share(self._readers, as_position(self.variant, position), bool(partial))

    @holds_off_forks
    def query(self, position: Position | str, *, line: bool = True, traps: bool = False) -> Answer:
        """Return a position's value, its ranked moves and its main line.

        With `line=False`, the main line is left empty and marked as incomplete. `traps` is as for `rank_moves`.
        """
        position = as_position(self.variant, position, owed=True)
        moves = self.rank_moves(position, traps=traps)
        followed, complete = single.main_line(self._readers, moves) if line else ([], False)
        return Answer(position, self.value_in_both_measures(position), moves, followed, complete)

    @holds_off_forks
    def scan(self, table: Sector | str, *, value: Outcome | None = None) -> Iterator["Sample"]:
        """Yield all positions of a table with their values, in samples of at most about a million positions.

        Of each group of symmetric positions, one is given. With a `value`, only the positions of that outcome are.
        """
        from muehle.database.samples import Sample
        from muehle.reading.scanning import scanned

        sector = as_sector(self.variant, table)
        sign = None if value is None else Value(as_choice("value", value, get_args(Outcome))).sign
        with advising(self.folders, sector), self.folder_for(sector).open_values(sector) as stored:
            parts = scanned(self._readers, stored, sign)  # a table can still be read once it is closed
        return (Sample(self.variant, *part) for part in holding_off_forks(parts))

    @holds_off_forks
    def stats(self) -> list[TableStats]:
        """Return the statistics of the variant's tables, one for each sector, in solving order.

        Tables whose values have been discarded are included.
        """
        return [table.stats for table in self.folders.stored()]

    # The methods from here on are for the rest of muehle. They check no argument, and are not part of the public API.

    @holds_off_forks
    def folder_for(self, sector: Sector) -> Folder[Table]:
        """Return the folder whose table answers for the positions of a sector."""
        return self._readers.pages().folder_for(sector)

    @holds_off_forks
    def value_in_both_measures(self, position: Position) -> Value:
        """Probe a position, and give the distance from each kind of table that has it."""
        return single.value(self._readers, position, in_both_measures=True)

    @holds_off_forks
    def moves_by_outcome(self, position: Position) -> list[RankedMove]:
        """List a position's moves with their values, ranked by their outcomes alone."""
        return single.ranked_moves(self._readers, position, BY_OUTCOME)

    @holds_off_forks
    def moves_by_distance(self, position: Position) -> list[RankedMove]:
        """Rank a position's moves as `rank_moves` does, but spare the work of ordering the draws."""
        return single.ranked_moves(self._readers, position, BY_DISTANCE)

    @holds_off_forks
    def with_traps(
        self, moves: list[RankedMove], history: Sequence[Position] = (), *, at_once: bool = False
    ) -> list[RankedMove]:
        """Give each draw among one position's `moves` its figure from `trap_figures`, and order the draws by it."""
        if not (drawn := [move.position for move in moves if move.value.outcome == "draw"]):
            return moves
        from muehle.search.traps import trap_figures  # it imports Numba

        figures = dict(zip(drawn, trap_figures(self._readers, drawn, history, at_once), strict=True))
        moves = [replace(move, trap=figures.get(move.position)) for move in moves]
        return sorted(moves, key=lambda move: (move.value.sign, move.trap or 0), reverse=True)

    @holds_off_forks
    def probe_packed(self, positions: Positions, detail: int = DISTANCE, *, in_both_measures: bool = False) -> Values:
        """Probe packed positions. `detail` is one of the levels in reading/core/interface.py."""
        return many.values(self._readers, positions, detail, in_both_measures=in_both_measures)

    @holds_off_forks
    def value_packed_moves(self, positions: Positions) -> "ValuedMoves":
        return many.valued_moves(self._readers, positions)


def as_database(database: object) -> Database:
    return as_instance("database", database, Database)


def open_database(
    variant: VariantLike,
    db: PathLike | None = None,
    *,
    cache: int | str | None = None,
    tables: Kind | None = None,
    threads: int | None = None,
) -> Database:
    """Open a variant's tables for reading, usually in a `with` block. `Database` explains the arguments."""
    return Database(variant, db, cache=cache, tables=tables, threads=threads)
