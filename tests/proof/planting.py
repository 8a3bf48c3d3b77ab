"""Planting faults in compact tables, under valid checksums and a matching digest."""

from dataclasses import replace

import numpy as np

import muehle
from muehle.game.symmetry import symmetries
from muehle.proof.compact.blocks import NOT_LOST, entries_of, stones_at
from muehle.proof.compact.contents import Contents
from muehle.tables.chunks import packed_array
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.compact.quiet import COMMON_COUNTS, LISTS, SEGMENT_BYTES
from muehle.tables.compact.table import dataset_names
from muehle.tables.stats import Digest
from muehle.tables.writing import PackedTable, write_table


def stored_plies(variant, db, sector):
    """For each bit of a table, its quiet plies or NOT_LOST."""
    with CompactFolder(variant, db).open(sector) as table:
        contents = Contents(table)
    plies = np.where(np.unpackbits(contents.lost, bitorder="little"), 0, NOT_LOST)
    for segment in range(contents.segments):
        contents.unpack_plies(segment, plies)
    return plies


def sides_by_bit(variant, sector):
    """The position of each bit that is no padding."""
    blocks = entries_of(variant).blocks(sector)
    bits = [block.bit(entry) for block in blocks for entry in range(block.entries)]
    return {bit: (*stones_at(blocks, bit), *sector[2:]) for bit in bits}


def images(variant, sides):
    def image(symmetry, stones):
        return sum(1 << to for point, to in enumerate(symmetry) if stones >> point & 1)

    return {(image(symmetry, sides[0]), image(symmetry, sides[1]), *sides[2:]) for symmetry in symmetries(variant)}


def named_sides(variant, problems):
    return [muehle.parse_position(variant, problem.position).sides for problem in problems if problem.position]


def encoded(plies):
    """The datasets for `stored_plies`."""
    lists, starts = {name: [] for name in LISTS}, []
    for first in range(0, len(plies), 8 * SEGMENT_BYTES):
        starts += map(len, lists.values())
        counts = plies[first : first + 8 * SEGMENT_BYTES]
        counts = counts[counts != NOT_LOST]
        for count, name in zip(COMMON_COUNTS, LISTS, strict=False):
            lists[name] += np.packbits(counts != count, bitorder="little").tolist()
            counts = counts[counts != count]
        lists["rest"] += counts.tolist()
    datasets = {name: np.array(items or [0], np.min_scalar_type(max([0, *items]))) for name, items in lists.items()}
    return datasets | {"lost": np.packbits(plies != NOT_LOST, bitorder="little"), "starts": np.array(starts, np.uint64)}


def rewrite_datasets(variant, db, sector, change=lambda datasets: None, **stats):
    """`change` alters the datasets in place."""
    folder, digest = CompactFolder(variant, db), Digest()
    with folder.open(sector) as table:
        old, datasets = table.stats, {name: table.whole(name) for name in dataset_names(variant, sector)}
    change(datasets)
    for data in datasets.values():
        digest.add(data)
    packed = [packed_array(name, data) for name, data in datasets.items()]
    write_table(folder.file(sector), PackedTable(replace(old, digest=str(digest), **stats), packed), folder._describe)


def rewrite_plies(variant, db, sector, changes):
    """Store other quiet plies, or NOT_LOST, for some bits."""
    plies = stored_plies(variant, db, sector)
    plies[list(changes)] = list(changes.values())
    new = encoded(plies)
    rewrite_datasets(variant, db, sector, lambda datasets: datasets.update({name: new[name] for name in datasets}))
