"""The file format is permanent. A failure here means that stored tables would no longer be read rightly."""

import json
from math import comb

import h5py
import numpy as np
import pytest
import xxhash
from hypothesis import given

import muehle
from muehle import Sector
from muehle.tables.full import codes
from muehle.tables.full.array_index import SYMMETRY_BITS, array_index_of
from muehle.tables.full.layout import layout_of
from strategies import positions

POINT_ORDERS = {
    "round": "a1 a2 a3 b1 b3 c1 c2 c3 b2",
    "three": "a1 a3 c1 c3 a2 b1 b3 c2 b2",
    "six": "a1 a5 b2 b4 d2 d4 e1 e5 a3 b3 c1 c2 c4 c5 d3 e3",
    "seven": "a1 a5 e1 e5 b2 b4 d2 d4 a3 c1 c5 e3 b3 c2 c4 d3 c3",
    "nine": "a1 a7 c3 c5 e3 e5 g1 g7 a4 c4 d1 d3 d5 d7 e4 g4 b2 b6 f2 f6 b4 d2 d6 f4",
    "morabaraba": "a1 a7 c3 c5 e3 e5 g1 g7 a4 c4 d1 d3 d5 d7 e4 g4 b2 b6 f2 f6 b4 d2 d6 f4",
}
PINNED_ATTRIBUTES = {
    "digest": "1c737bb86da39f3f400c46246b213e5e",
    "draws": 4,
    "encoding": "loss in 2k plies: k; draw: half the range; win in 2k+1 plies: the top of the range less k",
    "format": "muehle-table",
    "format_version": 1,
    "points": "a1 a3 c1 c3 a2 b1 b3 c2 b2",
    "rules": (
        '{"capture_from_mills":"when-all","edges":[["a1","a2"],["a1","b1"],["a1","b2"],["a2","a3"],["a2","b2"'
        '],["a3","b2"],["a3","b3"],["b1","b2"],["b1","c1"],["b2","b3"],["b2","c1"],["b2","c2"],["b2","c3"],["'
        'b3","c3"],["c1","c2"],["c2","c3"]],"flying":false,"full_board":"loss","lines":[["a1","a2","a3"],["a1'
        '","b1","c1"],["a1","b2","c3"],["a2","b2","c2"],["a3","b2","c1"],["a3","b3","c3"],["b1","b2","b3"],["'
        'c1","c2","c3"]],"mill":"wins","no_placing_on":["b2"],"slide_while_placing":false,"stones":3}'
    ),
    "rules_fingerprint": "f06a6aaa2aecedde57b81ad7f64e8f96b9a30602d69c35d1f2f1b3d19c915f27",
    "sector": [1, 1, 2, 2],
    "shape": [3, 8],
    "symmetries": [
        [0, 1, 2, 3, 4, 5, 6, 7, 8],
        [0, 2, 1, 3, 5, 4, 7, 6, 8],
        [1, 0, 3, 2, 4, 6, 5, 7, 8],
        [1, 3, 0, 2, 6, 4, 7, 5, 8],
        [2, 0, 3, 1, 5, 7, 4, 6, 8],
        [2, 3, 0, 1, 7, 5, 6, 4, 8],
        [3, 1, 2, 0, 6, 7, 4, 5, 8],
        [3, 2, 1, 0, 7, 6, 5, 4, 8],
    ],
    "variant": "three",
}
PINNED_DATASETS = {
    "depth_counts": ("<u8", (8,), "gzip", [0, 0, 0, 0, 0, 56, 4, 8]),
    "rows": ("<u4", (3,), "gzip", [1, 16, 256]),
    "values": (
        "|u1",
        (24,),
        "gzip",
        [
            253,
            253,
            253,
            253,
            253,
            253,
            253,
            252,
            253,
            253,
            253,
            253,
            253,
            253,
            253,
            252,
            128,
            128,
            128,
            128,
            3,
            3,
            3,
            3,
        ],
    ),
}


@pytest.mark.parametrize(("name", "order"), POINT_ORDERS.items())
def test_point_order(name, order):
    assert " ".join(layout_of(muehle.load_variant(name)).points) == order


def test_a_tiny_table(tmp_path):
    muehle.solve("three", tmp_path)
    with h5py.File(tmp_path / "three" / "1-1-2-2.h5") as file:
        attributes = {
            key: value.decode() if isinstance(value, bytes) else value.tolist() for key, value in file.attrs.items()
        }
        datasets = {
            key: (data.dtype.str, data.chunks, data.compression, data[:].tolist()) for key, data in file.items()
        }
        assert file.id.get_create_plist().get_version()[0] == 3  # the superblock that has checksums
    assert attributes == PINNED_ATTRIBUTES
    assert datasets == PINNED_DATASETS
    assert attributes["digest"] == xxhash.xxh3_128_hexdigest(bytes(datasets["values"][3]))


def read_by_the_manual(root, name, mover, other, hands):
    """A reader that knows only docs/format.md."""
    with h5py.File(root / name / f"{len(mover)}-{len(other)}-{hands[0]}-{hands[1]}.h5") as file:
        points = file.attrs["points"].decode().split()
        images = [
            [sum(1 << int(symmetry[points.index(point)]) for point in side) for side in (other, mover)]
            for symmetry in file.attrs["symmetries"]
        ]
        row, ours = min(images)
        free = [bit for bit in range(len(points)) if not row >> bit & 1]
        slots = [slot for slot, bit in enumerate(free) if ours >> bit & 1]
        column = sum(comb(slot, number) for number, slot in enumerate(slots, 1))
        code = int(file["values"][file["rows"][:].searchsorted(row) * file.attrs["shape"][1] + column])
        top = np.iinfo(file["values"].dtype).max
        assert json.loads(file.attrs["rules"])["stones"] >= len(mover)
    return 2 * code if code <= top // 2 else None if code == top // 2 + 1 else 2 * (top - code) + 1


def test_plain_h5py_reads_the_values(db, six):
    for position in muehle.sample(six, 60, seed=0).positions():
        mover, other, *hands = position.sides
        names = six.variant.board.names
        assert read_by_the_manual(db, "six", names(mover), names(other), hands) == six.probe(position).plies


def test_further_datasets_and_attributes_are_ignored(own_db):
    with h5py.File(own_db / "three" / "0-0-3-3.h5", "r+") as file:
        file["draw_ranks"], file.attrs["note"] = np.arange(5), 1
    assert muehle.open_database("three", own_db).probe("W:W:B:H3,3").plies == 7
    assert muehle.verify("three", own_db).ok


def value_of(code, width):
    plies = codes.depth_of(code, width)
    return muehle.Value("draw") if plies < 0 else muehle.Value("win" if plies % 2 else "loss", plies)


def test_codes_are_ordered_and_survive_a_change_of_width():
    narrow = np.arange(256, dtype=np.uint8)
    values = [value_of(code, 1) for code in range(256)]
    assert values == sorted(values)
    assert [str(values[code]) for code in (0, 1, 128, 129, 255)] == [
        "loss in 0",
        "loss in 2",
        "draw",
        "win in 253",
        "win in 1",
    ]
    assert [value_of(code, 2) for code in codes.recode(narrow, 2).tolist()] == values
    assert np.array_equal(codes.recode(codes.recode(narrow, 2), 1), narrow)


@given(positions())
def test_a_table_has_an_entry_for_an_image_of_each_position(position):
    layout, sector = layout_of(position.variant), Sector.of(position.sides)
    index, columns = array_index_of(layout), layout.columns(sector)
    assert len(layout.rows(sector.other_on_board)) == layout.row_count(sector.other_on_board)
    row = int(index.orbits(sector.other_on_board)[position.sides[1]]) >> SYMMETRY_BITS
    stored = np.column_stack(index.stones(sector, row * columns + np.arange(columns)))
    images = muehle.symmetric_images(position.variant, position.sides[:2])
    assert (stored[:, None] == images).all(axis=2).any()
