"""Going through all positions of one table, with one position for each group of symmetric ones.

Both kinds of table hold nearly each group once already. Only a row with a symmetry of its own can hold a group several
times, so only such rows are searched for repeats.
"""

from collections.abc import Iterator
from math import comb
from typing import cast

import numpy as np

from muehle.arrays.generator import stones_in_mills, unpack
from muehle.arrays.images import least_images
from muehle.arrays.packed import pack_all, unpack_all, with_no_quiet_plies
from muehle.game.symmetry import symmetries
from muehle.game.variant import Variant
from muehle.native.bits import at
from muehle.native.jit import kernel
from muehle.reading import many
from muehle.reading.core.interface import DISTANCE, ONLY_LOSSES
from muehle.reading.reader import Readers
from muehle.support.arrays import Array
from muehle.tables.bit_tables import look_up, patterns
from muehle.tables.compact.index import index_of
from muehle.tables.compact.locating import locate, states_of
from muehle.tables.compact.locator import Locator, blocks_of, locator_of
from muehle.tables.compact.rings import TURNS
from muehle.tables.full.array_index import array_index_of
from muehle.tables.full.codes import depths, signs
from muehle.tables.full.table import FullTable
from muehle.tables.sector import Sector
from muehle.tables.table import Table

PART = 1 << 19
"""The most entries that are handled at a time. No part of a scan has more than twice as many positions."""
_BYTE_BITS = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.uint32)


Part = tuple[Array, Array, Array, Array, Array, Array, Array]
"""The arrays of a `Sample` for some positions: their four sides, their outcomes, their plies and their quiet plies."""


def scanned(readers: Readers, table: Table, sign: int | None) -> Iterator[Part]:
    """Yield a table's positions in parts that are not empty. With a `sign`, yield only those of that outcome."""
    for part in _full(table, sign) if isinstance(table, FullTable) else _compact(readers, table.sector, sign):
        if len(part[0]):
            yield part


def _only(kept: Array | slice, part: Part) -> Part:
    return cast(Part, tuple(array[kept] for array in part))


def in_play(variant: Variant, mover: Array, other: Array) -> Array | slice:
    """Select the positions that count as such. Where a line wins, those that hold one do not."""
    if variant.rules.mill != "wins":
        return slice(None)
    found: Array = stones_in_mills(variant, mover) | stones_in_mills(variant, other) == 0
    return found


def _full(table: FullTable, sign: int | None) -> Iterator[Part]:
    layout, sector, width = table.layout, table.sector, table.values.width
    index, points = array_index_of(layout), len(layout.points)
    rows, stabilisers = layout.rows(sector.other_on_board), layout.stabilisers(sector.other_on_board)
    columns = patterns(points, sector.mover_on_board)[: comb(points - sector.other_on_board, sector.mover_on_board)]
    point_bits, step = 1 << np.array(layout.order, np.uint32), max(1, PART // max(len(columns), 256))
    for first in range(0, len(rows), step):
        some = rows[first : first + step]
        # A column has a bit for each point that its row leaves free. Each row gets byte tables from those to points.
        free, others = np.zeros((len(some), 24), np.uint32), look_up(index.to_public, some)
        free[:, :points] = point_bits[np.argsort(some[:, None] >> np.arange(points) & 1, kind="stable")]
        tables = free.reshape(-1, 3, 8) @ _BYTE_BITS
        for start in range(0, len(columns), PART):  # only a single row can be that long
            part = columns[start : start + PART]
            movers = np.bitwise_or.reduce([tables[:, n].take(part >> 8 * n & 255, axis=1) for n in range(3)])
            entry = first * len(columns) + start
            codes = table.read("values", entry, entry + movers.size).reshape(movers.shape)
            keep = np.ones(movers.shape, bool) if sign is None else signs(width).take(codes) == sign
            for row in np.flatnonzero(stabilisers[first : first + step] > 1).tolist():
                images = [
                    look_up(each, movers[row]) for each in index.images if look_up(each, others[row]) == some[row]
                ]
                keep[row] &= images[0] == np.min(images, axis=0)
            mover, other, codes = movers[keep], np.repeat(others, np.count_nonzero(keep, axis=1)), codes[keep]
            hands = np.full(len(mover), sector[2], np.uint8), np.full(len(mover), sector[3], np.uint8)
            values = signs(width).take(codes), depths(width).take(codes), np.full(len(codes), -1, np.int32)
            kept = in_play(table.variant, mover, other)
            yield _only(kept, (mover, other, *hands, *values))


def _compact(readers: Readers, sector: Sector, sign: int | None) -> Iterator[Part]:
    variant = readers.folders.variant
    for sides in _gathered(_compact_rows(variant, sector, readers.threads)):
        if variant.rules.mill == "wins":
            sides = sides[in_play(variant, *unpack_all(sides)[:2])]
        if sign == -1:  # a loss needs no look at the moves
            sides = sides[many.values(readers, with_no_quiet_plies(sides), ONLY_LOSSES, in_order=True).outcome < 0]
        values = many.values(readers, with_no_quiet_plies(sides), DISTANCE, in_order=True)
        kept = slice(None) if sign is None else values.outcome == sign
        yield _only(kept, (*unpack_all(sides), values.outcome, values.plies, values.quiet_plies))


def _gathered(pieces: Iterator[Array]) -> Iterator[Array]:
    waiting, size = [], 0
    for piece in pieces:
        waiting.append(piece)
        if (size := size + len(piece)) >= PART:
            yield np.concatenate(waiting)
            waiting, size = [], 0
    if waiting:
        yield np.concatenate(waiting)


def _compact_rows(variant: Variant, sector: Sector, threads: int | None) -> Iterator[Array]:
    """Yield the packed positions of a compact table, some rows at a time."""
    index, blocks = index_of(variant), blocks_of(variant, sector)
    states, starts, twin_wings = index.states, index.block_starts(*sector[:2]), index.rings.twin_wings
    has_other_symmetries = len(symmetries(variant)) > TURNS * (1 + twin_wings)
    hub_stones, row_stones, column_stones = (
        pack_all(mover, other, *sector[2:]) for mover, other in index.public_stones
    )
    for block in np.flatnonzero(np.diff(starts)).tolist():
        hubs, rows, columns = index.block_states(*sector[:2], block)
        all_repeat = has_other_symmetries or (twin_wings and states.class_of[rows[0]] == states.class_of[columns[0]])
        row_bits, step = 8 * -(-len(columns) // 8), max(1, PART // len(columns))
        for first in range(0, len(rows), step):
            hub, row = hubs[first : first + step], rows[first : first + step]
            sides = (hub_stones[hub] | row_stones[row])[:, None] | column_stones[columns]
            is_fixed = (states.images[1:, hub] == hub) & (states.images[1:, row] == row)
            may_repeat = is_fixed.any(axis=0) | all_repeat
            yield sides[~may_repeat].ravel()
            # Of the entries of one group, keep the one at which the group's least position is looked up.
            own_bits = 8 * starts[block] + row_bits * (first + np.flatnonzero(may_repeat))[:, None]
            doubtful = sides[may_repeat].ravel()
            _replace_by_bits(locator_of(variant), blocks, bits := least_images(variant, doubtful, threads))
            yield doubtful[bits == (own_bits + np.arange(len(columns))).ravel()]


@kernel
def _replace_by_bits(locator: Locator, blocks: Array, sides: Array) -> None:
    for index in range(len(sides)):
        mover, other, _, _ = unpack(sides[index])
        sides[index] = locate(locator, at(blocks, 0), states_of(locator, mover, other))
