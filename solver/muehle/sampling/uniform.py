"""Drawing distinct positions from several tables, each matching one as likely as any other."""

from itertools import pairwise
from math import ceil

import numpy as np

from muehle.arrays.moves import moves_of, positions_after
from muehle.arrays.packing import pack_all, with_no_quiet_plies
from muehle.database import many
from muehle.database.core.records import OUTCOME
from muehle.database.database import Database, threads_of, values_of
from muehle.database.samples import Sample, joined, packed, picked
from muehle.sampling.compact import CompactSampler
from muehle.sampling.full import FullSampler
from muehle.sampling.selection import MAX_COUNT, PART, Selection, distinct_numbers, has_one_good_move
from muehle.support.arrays import Array
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.folders import Stored
from muehle.tables.full.folder import FullFolder

_PUZZLE_TRIES = 1000
"""How many positions are tried for each wanted one with a single good move, before the search gives up."""


def draw(
    database: Database, tables: list[Stored], selection: Selection, count: int, rng: np.random.Generator
) -> Sample:
    matching = [selection.count(table.stats) for table in tables]
    count = min(count, sum(matching))
    shares = np.diff(np.searchsorted(distinct_numbers(rng, sum(matching), count), np.cumsum([0, *matching])))
    parts = []
    for table, total, share in zip(tables, matching, shares.tolist(), strict=True):
        if share:
            mover, other = _draw_from(database, table, selection, share, total, rng)
            sector = table.stats.sector
            hands = np.full(share, sector.mover_in_hand, np.uint8), np.full(share, sector.other_in_hand, np.uint8)
            values = many.values_in_both_measures(
                database._readers, with_no_quiet_plies(pack_all(mover, other, *hands))
            )
            parts.append(
                Sample(database.variant, mover, other, *hands, values.outcome, values.plies, values.quiet_plies)
            )
    return picked(joined(database.variant, parts), rng.permutation(count))


def _draw_from(
    database: Database, table: Stored, selection: Selection, count: int, matching: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return the mover's stones and the other side's, for `count` of the table's `matching` positions."""
    if isinstance(table.folder, CompactFolder):
        return CompactSampler(database, table.folder, table.stats.sector, selection).draw(count, matching, rng)
    assert isinstance(table.folder, FullFolder)
    with table.folder.open_values(table.stats.sector) as file:
        return FullSampler(file, selection).draw(count, matching, rng)


def draw_with_one_good_move(
    database: Database, tables: list[Stored], selection: Selection, count: int, rng: np.random.Generator
) -> Sample:
    """Draw ever more positions until `count` of them have a single good move, or there are no more."""
    limit = min(sum(selection.count(table.stats) for table in tables), _PUZZLE_TRIES * max(count, 20), MAX_COUNT)
    tried, parts, wanted, size, so_far = np.zeros(0, np.int64), [], count, 0, 0
    while wanted and size < limit:
        likely_enough = ceil(1.3 * wanted * so_far / (count - wanted)) if wanted < count else limit
        size = min(limit, max(min(4 * so_far, likely_enough), 8 * count))
        so_far += size
        drawn = draw(database, tables, selection, size, rng)
        sides = packed(drawn).sides
        untried, tried = np.flatnonzero(~np.isin(sides, tried)), np.append(tried, sides)
        while wanted and len(untried):  # valuing moves is dear, so value only a few more than may be needed
            some, untried = np.split(untried, [min(max(4 * wanted + 16, len(untried) // 4), 8 * PART)])
            good = some[_has_one_good_move(database, picked(drawn, some))][:wanted]
            parts.append(picked(drawn, good))
            wanted -= len(good)
    return joined(database.variant, parts)


def _has_one_good_move(database: Database, drawn: Sample) -> Array:
    """Tell for each position whether it has several moves, of which just one keeps the outcome.

    Both kinds of table give the same outcomes, so each move's may come from whichever kind has it.
    """
    moves = moves_of(drawn.variant, packed(drawn), threads_of(database))
    good, place = np.zeros(len(moves), bool), np.arange(len(moves)) - moves.offsets[moves.origin]
    # Most positions have many good moves, and are ruled out by their first few.
    for first, last in pairwise([0, 2, 4, 8, 16, len(moves)]):
        is_open = np.bincount(moves.origin[good], minlength=len(drawn)) < 2
        asked = np.flatnonzero((first <= place) & (place < last) & is_open[moves.origin])
        replies = values_of(database, positions_after(moves, asked), OUTCOME)
        good[asked] = replies.outcome == -drawn.outcome[moves.origin[asked]]
    return has_one_good_move(moves, good)
