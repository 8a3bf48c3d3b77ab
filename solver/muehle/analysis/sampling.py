"""`sample`: seeded positions by table, value and depth, for training data and puzzles."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from muehle.analysis.database import Database
from muehle.analysis.drawing import TableDraw, distinct_numbers
from muehle.arguments import as_instance, as_integer, as_items, wrong_type
from muehle.errors import InputError, quoted
from muehle.game.position import Position, from_sides
from muehle.game.value import Outcome
from muehle.game.variant import Variant
from muehle.tables.codes import WIDE_DEPTH, Array
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector, is_table
from muehle.tables.summary import TableStats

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


def _from_rows(variant: Variant, rows: Array) -> Sample:
    """From rows of mover, other, the two hands and plies."""
    plies = rows[:, 4].astype(np.int32)
    outcome = np.where(plies < 0, 0, plies % 2 * 2 - 1).astype(np.int8)
    mover, other = (rows[:, n].astype(np.uint32) for n in (0, 1))
    return Sample(variant, mover, other, rows[:, 2].astype(np.uint8), rows[:, 3].astype(np.uint8), outcome, plies)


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
    count, folder = (
        as_integer("count", count, 0, MAX_COUNT),
        Folder(as_instance("database", database, Database).variant, database.root),
    )
    try:
        rng = np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise wrong_type("seed", seed, "an integer from 0 up") from None
    wanted = _wanted(value, min_plies, max_plies)
    stats = _chosen(
        folder, list(map(_as_sector, [tables] if isinstance(tables, str | Sector) else as_items("tables", tables)))
    )
    groups = [([table], _deepest(table, wanted)) for table in stats] if deepest else [(stats, wanted)]
    parts = [
        _puzzles(database, folder, group, depths, count, rng) if only_move else _draw(folder, group, depths, count, rng)
        for group, depths in groups
    ]
    return _from_rows(database.variant, np.concatenate(parts))


def _as_sector(table: Sector | str) -> Sector:
    if isinstance(table, str):
        return Sector.parse(table)
    counts = [as_integer("a table's count", count) for count in as_items("a table", table)]
    if not 2 <= len(counts) <= 4:
        raise wrong_type("a table", table, "a Sector or its name")
    return Sector(*counts)


def _wanted(value: str | None, min_plies: int | None, max_plies: int | None) -> Array:
    """For each number of plies, and last for a draw, whether it matches."""
    if value not in (None, "win", "draw", "loss"):
        raise InputError(f"the value must be win, draw or loss, not {quoted(value)}.")
    bounded = min_plies is not None or max_plies is not None
    if value == "draw" and bounded:
        raise InputError("a draw has no depth, so it cannot have a range of plies.")
    low = 0 if min_plies is None else as_integer("min_plies", min_plies)
    high = WIDE_DEPTH if max_plies is None else as_integer("max_plies", max_plies)
    if low > high:
        raise InputError(f"the range of plies from {low} to {high} is empty.")
    plies = np.arange(WIDE_DEPTH + 2)
    parity = plies % 2 == (value == "win") if value else True
    return np.append(
        parity & (low <= plies) & (plies <= high) & (value != "draw"), value in (None, "draw") and not bounded
    )


def _chosen(folder: Folder, sectors: list[Sector]) -> list[TableStats]:
    found = []
    for sector in dict.fromkeys(sectors) or folder.require_sectors():
        if not is_table(folder.variant, sector):
            raise InputError(f"{folder.variant.name} has no table {sector.name}.")
        with folder.open_values(sector) if sectors else folder.open(sector) as table:
            found += [table.stats] if table.has_values else []
    if not found:
        raise folder.missing(folder.sectors()[0], discarded=True)
    return found


def _deepest(table: TableStats, wanted: Array) -> Array:
    only = np.zeros_like(wanted)
    only[np.flatnonzero(wanted[: table.deepest + 1] * table.depth_counts)[-1:]] = True
    return only


def _matching(table: TableStats, wanted: Array) -> int:
    return int(np.dot(table.depth_counts, wanted[: table.deepest + 1])) + table.draws * int(wanted[-1])


def _draw(folder: Folder, tables: list[TableStats], wanted: Array, count: int, rng: np.random.Generator) -> Array:
    matching = [_matching(table, wanted) for table in tables]
    numbers = distinct_numbers(rng, sum(matching), min(count, sum(matching)))
    shares = np.bincount(np.searchsorted(np.cumsum(matching), numbers, side="right"), minlength=len(tables))
    parts = [np.zeros((0, 5), np.int32)]
    for stats, total, share in zip(tables, matching, shares.tolist(), strict=True):
        if share:
            with folder.open_values(stats.sector) as table:
                mover, other, plies = TableDraw(table, wanted).draw(share, total, rng)
            columns = np.broadcast_arrays(mover, other, *stats.sector[2:], plies)
            parts.append(np.stack(columns, axis=1, dtype=np.int32, casting="unsafe"))
    return np.concatenate(parts)[rng.permutation(len(numbers))]


def _puzzles(
    database: Database, folder: Folder, tables: list[TableStats], wanted: Array, count: int, rng: np.random.Generator
) -> Array:
    """Draw ever more positions until `count` of them have a single good move, or there are no more."""
    limit = min(sum(_matching(table, wanted) for table in tables), _PUZZLE_TRIES * max(count, 20), MAX_COUNT)
    tried, found, size = set[Position](), list[Array](), 0
    while len(found) < count and size < limit:
        size = min(limit, max(4 * size, 8 * count))
        rows = _draw(folder, tables, wanted, size, rng)
        for row, position in zip(rows, _from_rows(folder.variant, rows).positions(), strict=True):
            if len(found) < count and position not in tried:
                tried.add(position)
                found += [row] if _has_one_good_move(database, position) else []
    return np.array(found, np.int32).reshape(-1, 5)


def _has_one_good_move(database: Database, position: Position) -> bool:
    sign, successors = database.probe(position).sign, position.successors()
    good = (after for _, after in successors if database.probe(after).sign == -sign)
    return len(successors) > 1 and next(good, None) is not None and next(good, None) is None
