"""The reader in C, built with warnings as errors and with the sanitizers, and held against `Database`."""

import json
import random
import shutil
import struct
import subprocess
import zlib
from dataclasses import replace
from pathlib import Path

import pytest

import muehle
from helpers import UNKNOWN, in_short_chunks, order_keys, save_variant
from muehle.game.position import from_sides
from muehle.tables.compact.table import CompactTable
from rule_changes import CHANGES, changed_game

pytestmark = pytest.mark.slow
HERE = Path(__file__).parent
READER = HERE.parents[1] / "reader"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
GAME_OVER, BAD_POSITION, MISSING_TABLE, _, CANNOT_READ, NOT_AN_EXPORT, TOO_NEW, DAMAGED = (
    f"error-{code}" for code in range(1, 9)
)
HEADER_BYTES = 144


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    folder, compiler = tmp_path_factory.mktemp("reader"), ["cc", "-std=c99", "-O1", *WARNINGS, *SANITIZERS]
    subprocess.run([*compiler, "-c", READER / "muehle.c"], cwd=folder, check=True)
    for main in (READER / "probe.c", HERE / "driver.c"):
        subprocess.run([*compiler, "-I", READER, main, "muehle.o", "-lz", "-o", main.stem], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def five(compact_db, tmp_path_factory):
    muehle.export("five", path := tmp_path_factory.mktemp("export") / "five.muehle", compact_db)
    return path


def ask(programs, file, positions, cache=1 << 24, *options):
    """Return the driver's lines as lists of words. The first is the description, or the error of opening."""
    rows = (each if isinstance(each, tuple) else (*each.sides, each.quiet_count) for each in positions)
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    done = subprocess.run([programs / "driver", file, str(cache), *options], input=text.encode(), capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return [line.decode("latin-1").split() for line in done.stdout.split(b"\n") if line]


def some_positions(database, count=400):
    """Draw positions of all tables, the deepest of each, and those that follow, which include finished games."""
    rng, limit = random.Random(1), database.variant.rules.move_limit or 0
    drawn = [*muehle.sample(database, count, seed=1).positions()]
    drawn += muehle.sample(database, 1, seed=1, deepest=True).positions()
    drawn += muehle.sample(database, 1, seed=1, deepest=True, value="loss", max_plies=0).positions()
    drawn += [replace(position, quiet_count=rng.randint(0, limit)) for position in drawn if limit]
    return drawn + [rng.choice(moves)[1] for position in drawn if (moves := position.successors())]


def assert_equals_database(programs, file, database, positions, *, cache=1 << 24, has_quiet_plies=True):
    def spelt(value):
        return f"{value.sign},{value.quiet_plies if has_quiet_plies and value.sign else -1}"

    def spelt_move(ranked):
        after = *ranked.position.sides, ranked.position.quiet_count
        return ",".join(map(str, (ranked.move, spelt(ranked.value), *after)))

    for position, words in zip(positions, ask(programs, file, positions, cache)[1:], strict=True):
        value, ranked = database.probe(position), database.rank_moves(position)
        assert words[:2] == [str(value.sign), spelt(value)], position
        assert sorted(words[3:]) == sorted(map(spelt_move, ranked)), position
        best = map(spelt_move, first_without_a_long_search(database, position, ranked, has_quiet_plies))
        assert words[2] in (list(best) or [GAME_OVER]), position


def first_without_a_long_search(database, position, ranked, has_quiet_plies):
    """Return the moves that come first if only the ends within three plies are known, and no search breaks ties."""

    def key(entry):
        end, *quiet_plies, share = order_keys(database, position, entry)[1:]
        seen = end if abs(end) <= 3 else -entry.value.sign * UNKNOWN
        return entry.value.sign, seen, quiet_plies if has_quiet_plies else [], share

    keys = {entry: key(entry) for entry in ranked if entry.value.outcome == ranked[0].value.outcome}
    return [entry for entry in keys if keys[entry] == max(keys.values())]


@pytest.mark.parametrize("name", ["round", "three", "five", "six", "nine"])
def test_it_answers_as_the_database_does(programs, compact_db, tmp_path, name):
    muehle.export(name, file := tmp_path / "file", compact_db)
    with muehle.open_database(name, compact_db) as database:
        assert_equals_database(programs, file, database, some_positions(database))


CROWDED = 'extends = "three"\n[rules]\nstones = 5\nmill = "captures"\nno_placing_on = []\n'


@pytest.mark.parametrize(
    "toml",
    [
        'extends = "five"\n[rules]\nmove_limit = 7',
        'extends = "five"\n[rules]\ncapture = "optional"\nflying = true',
        'extends = "five"\n[rules]\nblocked = "pass"\nmove_limit = 20',
        'extends = "five"\n[rules]\nblocked = "draw"\ncapture_from_mills = "never"',
        'extends = "five"\n[rules]\nstones = 4\nslide_while_placing = true\nflying = true',
        'extends = "seven"\n[rules]\nstones = 5\ndouble_mill = "two"',
        CROWDED + 'double_mill = "two"\nfull_board = "draw"',
        CROWDED + 'double_mill = "two"\ncapture = "optional"\ncapture_from_mills = "always"',
        CROWDED + 'double_mill = "two"\ncapture_from_mills = "never"\nblocked = "pass"',
        'extends = "three"\n[rules]\nmove_limit = 3',
    ],
)
def test_it_knows_each_rule(programs, tmp_path, toml):
    muehle.solve(variant := save_variant(tmp_path, toml), tmp_path, compact=True)
    muehle.export(variant, file := tmp_path / "file", tmp_path)
    with muehle.open_database(variant, tmp_path) as database:
        assert_equals_database(programs, file, database, some_positions(database))


@pytest.mark.parametrize(("key", "value"), CHANGES)
def test_it_agrees_where_a_key_matters(programs, tmp_path, key, value):
    _, variant, positions = changed_game(tmp_path, key, value)
    muehle.export(variant, file := tmp_path / "file", tmp_path)
    with muehle.open_database(variant, tmp_path) as database:
        assert_equals_database(programs, file, database, positions)


def test_a_cache_of_one_chunk_is_enough(programs, compact_db, tmp_path):
    muehle.export("nine", file := tmp_path / "file", compact_db)
    with muehle.open_database("nine", compact_db) as database:
        assert_equals_database(programs, file, database, some_positions(database, 10), cache=0)


def test_a_read_that_fails_can_be_tried_again(programs, compact_db, five):
    with muehle.open_database("five", compact_db) as database:
        positions = some_positions(database, 20)
    assert ask(programs, five, positions, 1 << 24, "slow") == ask(programs, five, positions)


def test_outcomes_alone(programs, compact_db, compact_six, tmp_path):
    muehle.export("six", file := tmp_path / "file", compact_db, outcomes_only=True)
    assert_equals_database(programs, file, compact_six, some_positions(compact_six), has_quiet_plies=False)
    description = json.loads(" ".join(ask(programs, file, [])[0]))
    assert (description["variant"], description["rules"]["stones"], description["quiet_plies"]) == ("six", 6, False)


def test_chunks_of_another_length_are_cut_anew_and_wide_items_are_read(programs, compact_db, tmp_path, monkeypatch):
    shutil.copytree(compact_db / "five", tmp_path / "five")
    for path in (tmp_path / "five/compact").glob("*.h5"):
        in_short_chunks(path, lambda name, items: items.astype("u2") if name == "rest" else items)
    monkeypatch.setattr(CompactTable, "check", lambda *_: None)  # wider items have another digest
    muehle.export("five", file := tmp_path / "file", tmp_path)
    with muehle.open_database("five", compact_db) as database:
        assert_equals_database(programs, file, database, some_positions(database))


def test_the_released_file_still_opens(programs, tmp_path):
    """The second promise. This file has format version 1, and must never be written anew."""
    folder = HERE.parent / "promises/export-1"
    muehle.solve(folder / "corners.toml", tmp_path)
    with muehle.open_database("corners", tmp_path) as database:
        assert_equals_database(programs, folder / "corners.muehle", database, some_positions(database))


def test_impossible_positions_and_missing_tables_are_errors(programs, compact_db, tmp_path):
    muehle.export("five", file := tmp_path / "file", compact_db, up_to=3)
    rng, extremes = random.Random(1), [-(2**31), -1, 0, 0, 0, 1, 2, 5, 6, 33, 2**31 - 1]
    masks = [0, 7, 0xFFFF, 0xFFFFFFFF]
    rows = [
        (*(rng.getrandbits(32) & rng.getrandbits(32) & rng.choice(masks) for _ in "ab"), *rng.choices(extremes, k=3))
        for _ in range(5000)
    ]
    seen = set()
    with muehle.open_database("five", compact_db) as database:
        for row, words in zip(rows, ask(programs, file, rows)[1:], strict=True):
            try:
                position = from_sides(database.variant, row[:4], "white", row[4])
            except muehle.InputError:
                assert words == [BAD_POSITION] * 4, row
            else:
                has_table = position.result() or muehle.Sector.of(position.sides) == (3, 3, 0, 0)
                assert words[0] == (str(database.probe(position).sign) if has_table else MISSING_TABLE), row
            seen.add(words[0])
    assert seen >= {BAD_POSITION, MISSING_TABLE, "-1"}


def test_damage_never_gives_a_wrong_value(programs, compact_db, five, tmp_path):
    with muehle.open_database("five", compact_db) as database:
        positions = some_positions(database, 20)
    sound, expected, rng, noticed = five.read_bytes(), ask(programs, five, positions), random.Random(1), 0
    for trial in range(90):
        data, place = bytearray(sound), rng.randrange(rng.choice([HEADER_BYTES, 4000, len(sound), len(sound)]))
        if trial % 9 == 0:
            del data[place:]
        elif trial % 9 == 1:  # bytes that belong elsewhere, such as the reference to another chunk
            data[place & -16 : (place & -16) + 16] = sound[HEADER_BYTES + 16 * trial :][:16]
        else:
            data[place] ^= 1 << rng.randrange(8)
        (file := tmp_path / "damaged").write_bytes(data)
        lines = ask(programs, file, positions)
        for words, right in zip(lines, expected, strict=False):
            errors = {CANNOT_READ, NOT_AN_EXPORT, TOO_NEW, DAMAGED}
            assert all(word == wanted or word in errors for word, wanted in zip(words, right, strict=False)), trial
            assert len(words) == len(right) or words[-1] in errors, trial
        noticed += lines != expected
    assert noticed > 70


def test_nonsense_under_valid_checksums_does_not_crash_it(programs, compact_db, five, tmp_path):
    with muehle.open_database("five", compact_db) as database:
        positions = some_positions(database, 10)
    sound, rng, answers = five.read_bytes(), random.Random(1), set()
    for trial in range(42):
        data, reference = bytearray(sound), 12 + 16 * (1 + trial % 7)
        offset, size, _ = struct.unpack_from("<QII", data, reference)
        for _ in range(1 + size // 400):
            data[offset + rng.randrange(size)] = rng.choice([0, 1, 7, 255])
        struct.pack_into("<I", data, reference + 12, zlib.crc32(data[offset : offset + size]))
        struct.pack_into("<I", data, HEADER_BYTES - 4, zlib.crc32(data[: HEADER_BYTES - 4]))
        (file := tmp_path / "nonsense").write_bytes(data)
        answers |= {words[0] for words in ask(programs, file, positions)}
    assert answers >= {DAMAGED, "1"}


def test_other_files_are_named_as_such(programs, five, tmp_path):
    sound = five.read_bytes()
    for data, error in ((b"", CANNOT_READ), (b"\x89HDF" * 99, NOT_AN_EXPORT), (sound[:8] + b"\2" + sound[9:], TOO_NEW)):
        (file := tmp_path / "other").write_bytes(data)
        assert ask(programs, file, []) == [[error]]


def test_the_example_answers_each_line(programs, five, tmp_path):
    def probe(text, file=five):
        done = subprocess.run([programs / "probe", file], input=text, capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines() + done.stderr.splitlines()

    won = muehle.parse_position("five", "W:Wa1,a3,c5:Bb2,b3,c2")
    status, lines = probe("{} {} {} {}\r\n  3\t28 0 0 0".format(*won.sides))
    assert (status, lines[0][:10], lines[1:]) == (0, "1 0 c5-a5x", ["-1 0 none"])
    faults = ["", "0 0 5", "0 0 5 5 0 0", "0 0 5 -5", "a b c d", "4294967296 0 5 5", "1 1 4 4", "9" * 5000]
    status, lines = probe("\n".join([*faults, "0 0 5 5"]))
    assert (status, [line[:5] for line in lines]) == (1, ["error"] * len(faults) + ["0 -1 "])
    assert probe("", tmp_path / "absent")[0] == 1
