"""Listing all positions of one table that match a selection, up to symmetry, for when they are too rare to be hit on.

A scan finds them, but has to look at the moves of every position in a compact table. So where it can, this module names
fewer candidates: the entries of a full table that have the right values, a compact table's losses from its bits, and
its wins by taking moves back from the losses that they lead to.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from muehle.arrays.generator import stones_in_mills
from muehle.arrays.packed import pack_all, with_no_quiet_plies
from muehle.database.database import Database
from muehle.database.samples import packed
from muehle.game.variant import Variant
from muehle.reading.core.interface import ONLY_LOSSES
from muehle.reading.scanning import in_play
from muehle.sampling.selection import Selection
from muehle.support.arrays import Array
from muehle.tables.both_kinds import Stored
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.index import index_of
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.codes import depths, signs
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, after_placing, after_sliding, with_capture

_BLOCK = 1 << 18
"""How many positions are handled at a time."""
Stones = tuple[Array, Array]
"""Two arrays of bitboards: the mover's stones and the other side's."""


def matching(database: Database, sector: Sector, selection: Selection, stones: Stones) -> Array:
    """Probe some positions of a sector, and return those that match the selection, packed."""
    sides = pack_all(*stones, *sector[2:])[in_play(database.variant, *stones)]
    if selection.outcomes == {"loss"}:  # that spares a compact table the look ahead
        sides = sides[database.probe_packed(with_no_quiet_plies(sides), ONLY_LOSSES).outcome < 0]
    found: Array = sides[selection.matches_values(database.probe_packed(with_no_quiet_plies(sides)))]
    return found


def all_matches(database: Database, table: Stored, selection: Selection) -> Iterator[Array]:
    """Yield packed positions that match the selection: at least one of each group of symmetric ones."""
    folder, sector = table.folder, table.stats.sector
    if needs_a_scan(table, selection):
        yield from (packed(part).sides[selection.matches_values(part)] for part in database.scan(sector))
    elif isinstance(folder, CompactFolder):
        yield from (matching(database, sector, selection, each) for each in _candidates(folder, sector, selection))
    else:
        assert isinstance(folder, FullFolder)
        yield from (matching(database, sector, selection, each) for each in _entries(folder, sector, selection))


def needs_a_scan(table: Stored, selection: Selection) -> bool:
    """Tell whether all positions of a table have to be looked at, because taking moves back would miss some matches.

    Taking single moves back from stored losses finds no draws, no wins that end the game at once, and no wins that
    begin with a pass or a double capture.
    """
    rules, sector, wants_wins = table.folder.variant.rules, table.stats.sector, "win" in selection.outcomes
    if table.folder.kind == "full":
        return False
    if "draw" in selection.outcomes or (wants_wins and (rules.blocked == "pass" or rules.double_mill == "two")):
        return True
    ends_at_once = rules.mill == "wins" or sector.other_on_board + sector.other_in_hand == 3
    return wants_wins and selection.least <= 0 and ends_at_once


def _entries(folder: FullFolder, sector: Sector, wanted: Selection) -> Iterator[Stones]:
    """Yield the positions at those entries of a full table that have a wanted value."""
    with folder.open_values(sector) as table:
        is_wanted = wanted.matches(signs(table.values.width), depths(table.values.width))
        for start, codes in table.blocks():
            if len(entries := np.flatnonzero(is_wanted.take(codes))):
                yield array_index_of(table.layout).stones(sector, start + entries)


def _candidates(folder: CompactFolder, sector: Sector, wanted: Selection) -> Iterator[Stones]:
    """Yield blocks of positions that include every wanted win and loss of a compact table, and others besides."""
    variant = folder.variant
    if "loss" in wanted.outcomes:
        yield from _losses(folder, sector, wanted)
    if "win" not in wanted.outcomes:
        return
    for arrival in filter(None, (after_placing(variant, sector), after_sliding(variant, sector))):
        if slid := arrival == sector.mirror:
            earlier = replace(wanted, least=wanted.least - 1, most=wanted.most - 1)
            for lost in _losses(folder, arrival, earlier):
                yield _taken_back(variant, sector, lost, slid, captured=False)
        for target, captured in ((None if slid else arrival, False), (with_capture(variant, arrival), True)):
            if target and wanted.least <= 0:
                for lost in _losses(folder, target, Selection(wanted.outcomes)):
                    yield _taken_back(variant, sector, lost, slid, captured)


def _losses(folder: CompactFolder, sector: Sector, wanted: Selection) -> Iterator[Stones]:
    """Yield a table's lost positions whose quiet plies are in the wanted range, some thousands at a time."""
    with folder.open_values(sector) as table:
        if not replace(wanted, outcomes=frozenset(["loss"])).count(table.stats):
            return
        for start in range(0, table.size, _BLOCK):
            data = table.read("lost", start, min(start + _BLOCK, table.size))
            bits = 8 * start + np.flatnonzero(np.unpackbits(data, bitorder="little"))
            quiet, step = table.quiet_plies(bits), _BLOCK // 16
            bits = bits[(wanted.least <= quiet) & (quiet <= wanted.most)]
            _, mover, other = index_of(folder.variant).stones_at(*sector[:2], bits)
            yield from ((mover[n : n + step], other[n : n + step]) for n in range(0, len(mover), step))


def _taken_back(variant: Variant, sector: Sector, after: Stones, slid: bool, captured: bool) -> Stones:
    """Return the positions of a sector from which a move may lead to those `after`. It may not be a legal one."""
    (theirs, ours), one = after, np.uint32(1)
    index, point = _each_bit(stones_in_mills(variant, ours) if captured else ours)
    empty, ours, theirs = variant.board.everywhere & ~(ours | theirs)[index], ours[index] ^ one << point, theirs[index]
    if slid:
        flies = variant.rules.flies(sector.mover_on_board, sector.mover_in_hand)
        near = np.array(variant.board.neighbours, np.uint32)
        index, source = _each_bit(empty if flies else empty & near[point])
        empty, ours, theirs = empty[index] ^ one << source, ours[index] | one << source, theirs[index]
    if captured:
        index, victim = _each_bit(empty)
        ours, theirs = ours[index], theirs[index] | one << victim
    return ours, theirs


def _each_bit(bits: Array) -> tuple[Array, Array]:
    """Return two arrays with an item for every set bit in `bits`: the index of its item, and the bit's number."""
    index, number = np.divmod(np.flatnonzero(np.unpackbits(bits.astype("<u4").view(np.uint8), bitorder="little")), 32)
    return index, number.astype(np.uint8)
