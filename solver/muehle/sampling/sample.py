"""`sample`: seeded positions by table, value and depth, for training data and puzzles."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from muehle.game.position import Position, from_sides
from muehle.game.value import Outcome
from muehle.game.variant import Variant
from muehle.probing.advice import advising, require_some
from muehle.probing.compact import CompactReader
from muehle.probing.database import Database, tables_of
from muehle.probing.full import FullReader
from muehle.probing.reader import Values, fill_quiet_plies
from muehle.probing.tables import Stored, Tables
from muehle.sampling.compact import CompactSampler
from muehle.sampling.full import FullSampler
from muehle.sampling.selection import Selection, distinct_numbers
from muehle.support.arguments import as_integer, as_items, wrong_type
from muehle.support.arrays import Array
from muehle.support.errors import InputError
from muehle.tables.sector import Sector, is_table, successors

_log = logging.getLogger("muehle")
MAX_COUNT = 20_000_000
_PUZZLE_TRIES = 1000
"""Positions that are tried for each one with a single good move, before giving up."""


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
    quiet_plies: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))

    def __post_init__(self) -> None:
        fill_quiet_plies(self)

    def __len__(self) -> int:
        return len(self.mover)

    def arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    def positions(self) -> Iterator[Position]:
        """White is to move, unless the mover has one more stone in hand, as Black has while placing."""
        for sides in zip(
            self.mover.data, self.other.data, self.mover_in_hand.data, self.other_in_hand.data, strict=True
        ):
            yield from_sides(self.variant, sides, "black" if sides[2] == sides[3] + 1 else "white")


def _joined(variant: Variant, parts: list[Sample]) -> Sample:
    empty = (np.zeros(0, kind) for kind in (np.uint32, np.uint32, np.uint8, np.uint8, np.int8, np.int32, np.int32))
    columns = zip(empty, *(part.arrays().values() for part in parts), strict=True)
    return Sample(variant, *(np.concatenate(column, dtype=column[0].dtype, casting="unsafe") for column in columns))


def _picked(drawn: Sample, indices: Array | list[int]) -> Sample:
    return Sample(drawn.variant, *(array[indices] for array in drawn.arrays().values()))


def sample(
    database: Database,
    count: int,
    *,
    seed: int | None = None,
    tables: Iterable[Sector | str] = (),
    value: Outcome | None = None,
    min_plies: int | None = None,
    max_plies: int | None = None,
    only_move: bool = False,
    deepest: bool = False,
) -> Sample:
    """Up to `count` distinct positions, each matching one as likely as any other, from `tables` or from all tables.

    `only_move` keeps those in which one move of several keeps the outcome. `deepest` draws up to `count` from each
    table, among its deepest matching positions.
    """
    source, count = tables_of(database), as_integer("count", count, 0, MAX_COUNT)
    try:
        rng = np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise wrong_type("seed", seed, "an integer from 0 up") from None
    selection = Selection.of(value, min_plies, max_plies)
    names = [tables] if isinstance(tables, str | Sector) else as_items("tables", tables)
    chosen = _chosen(source, list(map(_as_sector, names)))
    if (deepest or (min_plies, max_plies) != (None, None)) and any(table.stats.kind == "compact" for table in chosen):
        _log.info("Compact tables know no plies to the end, so there the depth is that in quiet plies.")
    groups = [([table], selection.deepest(table.stats)) for table in chosen] if deepest else [(chosen, selection)]
    draw = _draw_with_one_good_move if only_move else _draw
    return _joined(source.variant, [draw(source, group, wanted, count, rng) for group, wanted in groups])


def _as_sector(table: Sector | str) -> Sector:
    if isinstance(table, str):
        return Sector.parse(table)
    counts = [as_integer("a table's count", count) for count in as_items("a table", table)]
    if not 2 <= len(counts) <= 4:
        raise wrong_type("a table", table, "a Sector or its name")
    return Sector(*counts)


def _chosen(source: Tables, sectors: list[Sector]) -> list[Stored]:
    """The tables of these sectors, or without any, all that have their values."""
    if not sectors:
        require_some(source)
        if found := [table for table in source.stored() if table.has_values and _can_answer(table)]:
            return found
    chosen = []
    for sector in dict.fromkeys(sectors or source.sectors()):
        if not is_table(source.variant, sector):
            raise InputError(f"{source.variant.name} has no table {sector.name}.")
        reader = source.reader_of(sector)
        with advising(source, sector), reader.folder.open_values(sector) as table:
            chosen.append(Stored(reader, table.stats, True, table.full_size))
    return chosen


def _can_answer(table: Stored) -> bool:
    """A compact table tells wins from draws only with its successors, which may have been discarded."""
    needed = successors(table.reader.folder.variant, table.stats.sector) if table.stats.kind == "compact" else ()
    return all(map(table.reader.has, needed))


def _draw(source: Tables, tables: list[Stored], selection: Selection, count: int, rng: np.random.Generator) -> Sample:
    matching = [selection.count(table.stats) for table in tables]
    count = min(count, sum(matching))
    shares = np.diff(np.searchsorted(distinct_numbers(rng, sum(matching), count), np.cumsum([0, *matching])))
    parts = []
    for table, total, share in zip(tables, matching, shares.tolist(), strict=True):
        if share:
            sector = table.stats.sector
            mover, other, values = _draw_from(table, selection, share, total, rng)
            hands = np.full(share, sector.mover_in_hand, np.uint8), np.full(share, sector.other_in_hand, np.uint8)
            quiet_plies = source.with_many_quiet_plies(values, sector, mover, other).quiet_plies
            parts.append(Sample(source.variant, mover, other, *hands, values.outcome, values.plies, quiet_plies))
    return _picked(_joined(source.variant, parts), rng.permutation(count))


def _draw_from(
    table: Stored, selection: Selection, count: int, matching: int, rng: np.random.Generator
) -> tuple[Array, Array, Values]:
    if isinstance(table.reader, CompactReader):
        return CompactSampler(table.reader, table.stats.sector, selection).draw(count, matching, rng)
    assert isinstance(table.reader, FullReader)
    with table.reader.folder.open_values(table.stats.sector) as file:
        return FullSampler(file, selection).draw(count, matching, rng)


def _draw_with_one_good_move(
    source: Tables, tables: list[Stored], selection: Selection, count: int, rng: np.random.Generator
) -> Sample:
    """Draw ever more positions until `count` of them have a single good move, or there are no more."""
    limit = min(sum(selection.count(table.stats) for table in tables), _PUZZLE_TRIES * max(count, 20), MAX_COUNT)
    tried, parts, wanted, size = set[Position](), [], count, 0
    while wanted and size < limit:
        size = min(limit, max(4 * size, 8 * count))
        drawn, good = _draw(source, tables, selection, size, rng), list[int]()
        for index, position in enumerate(drawn.positions()):
            if len(good) < wanted and position not in tried:
                tried.add(position)
                good += [index] if _has_one_good_move(source, position, drawn.outcome[index]) else []
        parts.append(_picked(drawn, good))
        wanted -= len(good)
    return _joined(source.variant, parts)


def _has_one_good_move(source: Tables, position: Position, sign: int) -> bool:
    moves = position.successors()
    good = (after for _, after in moves if source.value_of(after).sign == -sign)
    return len(moves) > 1 and next(good, None) is not None and next(good, None) is None
