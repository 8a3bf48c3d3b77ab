"""Drawing distinct positions from several tables, each matching one as likely as any other.

Where matches are common, positions are drawn at random and probed. Where they are rare, they are all listed.
"""

from itertools import pairwise
from math import ceil, comb

import numpy as np

from muehle.arrays.images import least_images, symmetric_images
from muehle.arrays.moves import moves_of, positions_after
from muehle.arrays.packed import pack_all, unpack_all, with_no_quiet_plies
from muehle.database.database import Database
from muehle.database.samples import Sample, joined, packed
from muehle.reading.core.interface import OUTCOME
from muehle.sampling.listing import Stones, all_matches, matching, needs_a_scan
from muehle.sampling.selection import MAX_COUNT, PART, Choice, Selection, distinct_numbers
from muehle.support.arrays import Array, distinct
from muehle.support.errors import DamagedTableError
from muehle.tables.bit_tables import patterns
from muehle.tables.both_kinds import Stored
from muehle.tables.entries import arrangements
from muehle.tables.sector import Sector

_TRIES, _ORBITS = 1 << 20, 1 << 18
"""How many random positions, and how many groups of symmetric positions, are handled at a time."""
_CHOICE_TRIES = 1000
"""How many positions are tried for each wanted one that has to have certain moves, before the search gives up."""


def draw(
    database: Database, tables: list[Stored], selection: Selection, count: int, rng: np.random.Generator
) -> Sample:
    totals = [selection.count(table.stats) for table in tables]
    count = min(count, sum(totals))
    shares = np.diff(np.searchsorted(distinct_numbers(rng, sum(totals), count), np.cumsum([0, *totals])))
    parts = []
    for table, share in zip(tables, shares.tolist(), strict=True):
        if share:
            sides = _draw_from(database, table, selection, share, rng)
            values = database.probe_packed(with_no_quiet_plies(sides), in_both_measures=True)
            parts.append(Sample(database.variant, *unpack_all(sides), values.outcome, values.plies, values.quiet_plies))
    return joined(database.variant, parts)[rng.permutation(count)]


def _draw_from(database: Database, table: Stored, selection: Selection, count: int, rng: np.random.Generator) -> Array:
    """Return `count` of one table's matching positions, packed."""
    sector, entries, total = table.stats.sector, table.stats.entries, selection.count(table.stats)
    points = len(database.variant.board.points)
    tries_each = arrangements(database.variant, sector) / total
    # Listing looks at every position, or else reads the table and looks at a few candidates for each match.
    listing = entries if needs_a_scan(table, selection) else min(entries, entries // 256 + 4 * total)
    if count * tries_each >= listing or 2 * count >= total:
        return _by_listing(database, table, selection, distinct_numbers(rng, total, count))
    found = np.zeros(0, np.int64)
    while len(found) < count:
        tries = int(1.1 * (count - len(found)) * tries_each) + 16
        batches = (_at_random(points, sector, min(_TRIES, tries - done), rng) for done in range(0, tries, _TRIES))
        found = np.concatenate([found, *(matching(database, sector, selection, stones) for stones in batches)])
        found = found[np.sort(np.unique(found, return_index=True)[1])]
    return found[:count]


def _at_random(points: int, sector: Sector, size: int, rng: np.random.Generator) -> Stones:
    movers, others = sector[:2]
    mover = rng.choice(patterns(points, movers), size)
    on_free_points = rng.choice(patterns(points, others)[: comb(points - movers, others)], size)
    other = np.zeros_like(mover)
    for point in range(points):
        is_free = ~mover >> point & 1
        other |= (on_free_points & is_free) << point
        on_free_points >>= is_free
    return mover, other


def _by_listing(database: Database, table: Stored, selection: Selection, numbers: Array) -> Array:
    """Number all matching positions of a table, and return those that have these ascending `numbers`."""
    variant, folder, sector = database.variant, table.folder, table.stats.sector
    least = (
        distinct(least_images(variant, each, database.threads)) for each in all_matches(database, table, selection)
    )
    orbits, chosen, passed = distinct(numbers[:0], *least), [], 0
    for start in range(0, len(orbits), _ORBITS):
        stones = symmetric_images(variant, unpack_all(orbits[start : start + _ORBITS])[:2], threads=database.threads)
        images = distinct(pack_all(stones[:, 0].T, stones[:, 1].T, *sector[2:]).ravel())
        chosen.append(images[numbers[slice(*np.searchsorted(numbers, [passed, passed + len(images)]))] - passed])
        passed += len(images)
    if passed != (stated := selection.count(table.stats)):
        raise DamagedTableError(
            "{path} counts {matching:,} such positions, but has {passed:,}. It, or a table that it leads to, is "
            "wrong. Find which: {command}",
            path=folder.file(sector),
            matching=stated,
            passed=passed,
            command=folder.commands.line("verify", "--full"),
        )
    return np.concatenate(chosen)


def draw_with_a_choice(
    database: Database, tables: list[Stored], selection: Selection, count: int, rng: np.random.Generator, choice: Choice
) -> Sample:
    """Draw ever more positions until `count` of them have such moves as `choice` asks for, or there are no more."""
    limit = min(sum(selection.count(table.stats) for table in tables), _CHOICE_TRIES * max(count, 20), MAX_COUNT)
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
            good = some[_has_the_choice(database, drawn[some], choice)][:wanted]
            parts.append(drawn[good])
            wanted -= len(good)
    return joined(database.variant, parts)


def _has_the_choice(database: Database, drawn: Sample, choice: Choice) -> Array:
    """Tell for each position whether its moves are as `choice` asks.

    Both kinds of table give the same outcomes, so each move's may come from whichever kind has it.
    """
    moves = moves_of(drawn.variant, packed(drawn), database.threads)
    good, place = np.zeros(len(moves), bool), np.arange(len(moves)) - moves.offsets[moves.origin]
    # Most positions have many good moves, and for a single good move they are ruled out by their first few.
    for first, last in pairwise([0, 2, 4, 8, 16, len(moves)] if choice.only_move else [0, len(moves)]):
        is_open = (np.bincount(moves.origin[good], minlength=len(drawn)) < 2) & (drawn.outcome >= 0)
        asked = np.flatnonzero((first <= place) & (place < last) & is_open[moves.origin])
        replies = database.probe_packed(positions_after(moves, asked), OUTCOME)
        good[asked] = replies.outcome == -drawn.outcome[moves.origin[asked]]
    found: Array = choice.matches(moves, good) & (drawn.outcome >= 0)  # no move worsens a loss
    return found
