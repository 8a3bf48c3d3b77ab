"""The compact format is permanent. A failure here means that stored tables would no longer be read rightly."""

import hashlib
import random
from collections import Counter
from functools import cache
from itertools import product

import h5py
import pytest
import xxhash

import muehle
from helpers import save_variant
from muehle import Sector

DIGESTED = ("lost", "not_1", "not_3", "not_5", "rest", "starts")
SEGMENT = 32768
SOLVED = {"three": None, "seven": 4, "nine": 4}

PINNED_ATTRIBUTES = {
    "digest": "7863bbb999b505dca9dca916ec8242cb",
    "draws": 272,
    "encoding": (
        "lost: a bit for each position, set if the mover loses; not_1, not_3, not_5, rest: the losses' quiet plies"
    ),
    "format": "muehle-compact-table",
    "format_version": 1,
    "points": "a1 a2 a3 b1 b3 c1 c2 c3 b2",
    "rings": [8, 0, 1],
    "rules_fingerprint": "f06a6aaa2aecedde57b81ad7f64e8f96b9a30602d69c35d1f2f1b3d19c915f27",
    "sector": [3, 3, 0, 0],
    "turns": [
        [0, 1, 2, 3, 4, 5, 6, 7, 8],
        [0, 3, 5, 1, 6, 2, 4, 7, 8],
        [2, 1, 0, 4, 3, 7, 6, 5, 8],
        [2, 4, 7, 1, 6, 0, 3, 5, 8],
        [5, 3, 0, 6, 1, 7, 4, 2, 8],
        [5, 6, 7, 3, 4, 0, 1, 2, 8],
        [7, 4, 2, 6, 1, 5, 3, 0, 8],
        [7, 6, 5, 4, 3, 2, 1, 0, 8],
    ],
    "twin_wings": 0,
    "variant": "three",
}
PINNED_LOST = bytes.fromhex(
    "000000000000000000000101010001010101010100000000000000000000000000000000000000000000000000000000"
    "000000000001000000000000000000000101000000000000000000010000000000000001010101000000000000000000"
    "000101000000010001000000000000000001000100010100000100000101010100000000000000000000000000000000"
    "000000010000000000000000000000000101000000000000000000000000000000000101000000000000000100000000"
    "000000000000000000000000000000000000000000000000000000000000000000000000"
)
PINNED_DATASETS = {
    "lost": ("|u1", (228,), "gzip", False, list(PINNED_LOST)),
    "not_1": ("|u1", (5,), "gzip", False, [127, 140, 1, 128, 6]),
    "not_3": ("|u1", (2,), "gzip", False, [151, 57]),
    "not_5": ("|u1", (2,), "gzip", False, [207, 1]),
    "quiet_losses": ("<u8", (10,), "gzip", True, [0, 164, 0, 36, 0, 12, 0, 44, 0, 8]),
    "quiet_wins": ("<u8", (9,), "gzip", True, [528, 0, 212, 0, 60, 0, 20, 0, 16]),
    "rest": ("|u1", (7,), "gzip", False, [7, 7, 7, 7, 9, 7, 7]),
    "starts": ("<u8", (4,), "gzip", True, [0, 0, 0, 0]),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("compact")
    for name, up_to in SOLVED.items():
        muehle.solve(name, root, compact=True, up_to=up_to, threads=1)
    return root


def state_of(digits):
    return sum(digit * 3**place for place, digit in enumerate(digits))


@cache
def classes_of(size):
    """A ring's classes in their order: the two counts of stones, and the states as digits, ascending."""
    classes = {}
    for digits in sorted(product(range(3), repeat=size), key=state_of):
        classes.setdefault((digits.count(0), digits.count(2)), []).append(digits)
    return dict(sorted(classes.items(), key=lambda item: (-len(item[1]), item[0])))


def turned(turn, digits, first=0):
    """The digits of the points from `first` on, after a turn."""
    image = [1] * len(digits)
    for place, digit in enumerate(digits):
        image[turn[first + place] - first] = digit
    return tuple(image)


def attributes_of(file):
    return {key: value.decode() if isinstance(value, bytes) else value.tolist() for key, value in file.attrs.items()}


@cache
def read_file(path):
    """A file's attributes and datasets, and the byte of `lost` where each row starts."""
    with h5py.File(path) as file:
        table = attributes_of(file)
        table |= {key: data[:].tolist() for key, data in file.items()}
    hubs, firsts, seconds = map(classes_of, table["rings"])
    rows, byte = {}, 0
    for hub_class, first_class in product(hubs, firsts):
        second_class = tuple(table["sector"][side] - hub_class[side] - first_class[side] for side in (0, 1))
        if second_class not in seconds:
            continue
        if table["twin_wings"] and list(seconds).index(second_class) < list(firsts).index(first_class):
            continue
        for hub in hubs[hub_class]:
            if any(state_of(turned(turn, hub)) < state_of(hub) for turn in table["turns"]):
                continue
            keeping = [turn for turn in table["turns"] if turned(turn, hub) == hub]
            for first in firsts[first_class]:
                if not any(state_of(turned(turn, first, len(hub))) < state_of(first) for turn in keeping):
                    rows[hub, first] = byte
                    byte += (len(seconds[second_class]) + 7) // 8
    assert len(table["lost"]) == max(byte, 1)
    return table, rows


def bit_and_rank(data, start, n):
    """Bit n of the bytes from `start` on, and how many are set before it."""
    bits = int.from_bytes(bytes(data[start : start + n // 8 + 1]), "little")
    return bits >> n & 1, (bits & (1 << n) - 1).bit_count()


def read_by_the_manual(root, name, mover, other, hands):
    """A reader that knows only docs/compact-format.md. A loss's quiet plies, or None, and the position's segment."""
    table, rows = read_file(root / name / "compact" / f"{len(mover)}-{len(other)}-{hands[0]}-{hands[1]}.h5")
    hub_size, first_size, second_size = table["rings"]

    def rings(digits):
        return digits[:hub_size], digits[hub_size : hub_size + first_size], digits[hub_size + first_size :]

    def class_of(digits):
        return digits.count(0), digits.count(2)

    hub, first, second = rings(tuple(0 if p in mover else 2 if p in other else 1 for p in table["points"].split()))
    order = list(classes_of(second_size))
    if table["twin_wings"] and order.index(class_of(second)) < order.index(class_of(first)):
        first, second = second, first
    images = [rings(turned(turn, hub + first + second)) for turn in table["turns"]]
    hub, first, second = min(images, key=lambda image: (state_of(image[0]), state_of(image[1])))
    bit = 8 * rows[hub, first] + classes_of(second_size)[class_of(second)].index(second)

    segment, n = divmod(bit, 8 * SEGMENT)
    lost, n = bit_and_rank(table["lost"], segment * SEGMENT, n)
    if not lost or "starts" not in table:
        return (0 if lost else None), segment
    *starts, rest_start = table["starts"][4 * segment : 4 * segment + 4]
    for plies, start in zip((1, 3, 5), starts, strict=True):
        differs, n = bit_and_rank(table[f"not_{plies}"], start, n)
        if not differs:
            return plies, segment
    return table["rest"][rest_start + n], segment


def random_positions(variant, sector, count):
    """Positions of a sector in which no line has ended the game."""
    chance = random.Random(0)
    for _ in range(count):
        bits = chance.sample(list(variant.board.bit.values()), sector.on_board)
        mover, other = sum(bits[: sector.mover_on_board]), sum(bits[sector.mover_on_board :])
        if variant.rules.mill != "wins" or not (variant.board.in_mills(mover) or variant.board.in_mills(other)):
            yield muehle.Position(variant, mover, other, sector.mover_in_hand, sector.other_in_hand)


def compare_with_probe(root, name, sector, count):
    """How often each answer of the manual's reader came up, with its segment. All must be those of `probe`."""
    seen = Counter()
    with muehle.open_database(name, root, tables="compact") as database:
        names = database.variant.board.names
        for position in random_positions(database.variant, sector, count):
            mover, other, *hands = position.sides
            plies, segment = read_by_the_manual(root, name, names(mover), names(other), hands)
            value = database.probe(position)
            assert plies == (value.quiet_plies if value.outcome == "loss" else None), position
            seen[plies, segment] += 1
    return seen


def tables_of(root, name):
    return sorted((root / name / "compact").glob("*.h5"))


@pytest.mark.parametrize("name", SOLVED)
@pytest.mark.slow
def test_plain_h5py_reads_losses_and_their_quiet_plies(root, name):
    seen = Counter()
    for path in tables_of(root, name):
        seen += compare_with_probe(root, name, Sector.parse(path.name), 400)
    assert {plies for plies, _ in seen} >= {None, 1, 3, 5, 7}  # not lost, each list of bits, and `rest`


@pytest.mark.slow
def test_plain_h5py_reads_the_same_under_a_move_limit_and_the_house_rules(tmp_path):
    rules = 'double_mill = "two"\ncapture = "optional"\nblocked = "pass"\nmove_limit = 8'
    muehle.solve(save_variant(tmp_path, f'name = "house"\nextends = "five"\n[rules]\n{rules}'), tmp_path)
    seen = Counter()
    for path in tables_of(tmp_path, "house"):
        seen += compare_with_probe(tmp_path, "house", Sector.parse(path.name), 100)
    assert {plies for plies, _ in seen} >= {None, 0, 1, 3, 5, 7}


def test_a_table_of_several_segments_with_counts_in_every_list(root):
    seen = compare_with_probe(root, "nine", Sector(3, 3), 1000)
    assert set(seen) >= set(product((None, 1, 3, 5, 7), (0, 1)))


@pytest.mark.parametrize("name", SOLVED)
def test_the_digest_covers_the_first_six_datasets(root, name):
    assert tables_of(root, name)
    for path in tables_of(root, name):
        with h5py.File(path) as file:
            data = b"".join(file[key][:].tobytes() for key in DIGESTED if key in file)
            assert file.attrs["digest"].decode() == xxhash.xxh3_128_hexdigest(data)


def test_a_tiny_table(root):
    with h5py.File(root / "three" / "compact" / "3-3-0-0.h5") as file:
        attributes = attributes_of(file)
        datasets = {
            key: (data.dtype.str, data.chunks, data.compression, data.shuffle, data[:].tolist())
            for key, data in file.items()
        }
        assert file.id.get_create_plist().get_version()[0] == 3  # the superblock that has checksums
    assert hashlib.sha256(attributes.pop("rules").encode()).hexdigest() == PINNED_ATTRIBUTES["rules_fingerprint"]
    assert attributes == PINNED_ATTRIBUTES
    assert datasets == PINNED_DATASETS
