"""What several test files need."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import h5py
import numpy as np
from click.testing import CliRunner

import muehle
from muehle.cli import cli
from muehle.game.position import is_quiet
from muehle.tables.chunks import packed_array
from muehle.tables.full.codes import code_of, depths, draw_code, dtype_of, width_for
from muehle.tables.full.folder import FullFolder
from muehle.tables.stats import Digest
from muehle.tables.writing import PackedTable, write_table
from reference import Reference, reference_for

MUEHLE = [sys.executable, "-m", "muehle"]
GRID = ["a1 b1 c1", "a2 b2 c2", "a3 b3 c3", "a1 a2 a3", "b1 b2 b3", "c1 c2 c3"]


def run(*arguments, stdin=None, status=0):
    """Run a command in this process, and return its output followed by its error message."""
    result = CliRunner().invoke(cli, [str(argument) for argument in arguments], input=stdin)
    error = result.exception if isinstance(result.exception, muehle.MuehleError) else None
    if result.exception and not error and not isinstance(result.exception, SystemExit):
        raise result.exception
    assert (error.status if error else result.exit_code) == status, (result.output, error)
    result.message = result.stderr + str(error or "")
    return result


def advised(message):
    """Return the arguments of the command that a message advises, as this system's shell would split them."""
    command = message.rpartition(": muehle ")[2]
    return shlex.split(command.replace("\\", "/") if os.name == "nt" else command)


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def run_process(*arguments, env=None, **options):
    command = [*MUEHLE, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | (env or {}), timeout=300, **options
    )


def variant_toml(lines=GRID, edges=(), name="custom", **rules):
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in rules.items())
    return f'name = "{name}"\n[rules]\n{keys}[board]\nlines = {json.dumps(lines)}\nedges = {json.dumps(edges)}\n'


def save_variant(folder, toml):
    (path := folder / "variant.toml").write_text(toml, encoding="utf-8")
    return muehle.load_variant(path)


def contents(path):
    """All that a table's file says, as plain h5py reads it. Its bytes may differ: ISA-L can pick other matches."""
    with h5py.File(path) as file:
        return {name: np.asarray(item).tobytes() for name, item in (*file.attrs.items(), *file.items())}


def flip(path, bit):
    data = bytearray(path.read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    path.write_bytes(data)


def assert_same_values(found, expected):
    for name in ("outcome", "plies", "quiet_plies"):
        assert np.array_equal(getattr(found, name), getattr(expected, name))


def in_short_chunks(path, change=lambda name, items: items):
    """Store a table's values as another writer might, in chunks that suit no word and no segment."""
    with h5py.File(path, "r+") as file:
        for name in {"values", "lost", "not_1", "not_3", "not_5", "rest", "starts"} & set(file):
            items = change(name, file[name][:])
            del file[name]
            packed_array(name, items, length=1001).write(file)


def stored_plies(database, states):
    """The tables' values of the reference solver's positions, in its terms."""
    bitboard = database.variant.board.bitboard
    sides = np.array([(bitboard(mover), bitboard(other), *hands) for mover, other, *hands in states]).T
    return [None if plies < 0 else plies for plies in database.probe_many(*sides).plies.tolist()]


def as_arrays(positions):
    """The five arrays of `probe_many`."""
    return np.array([(*position.sides, position.quiet_count) for position in positions], int).reshape(-1, 5).T


UNKNOWN = 10**6


def order_keys(database, position, entry):
    """Work out the first five keys of the order of moves from single probes. Each is greater for a better move."""
    sign, after = entry.value.sign, entry.position
    if not sign:
        return 0, 0, 0, 0, database.losing_share(after, partial=True)
    goes_on = is_quiet(position.variant, position.sides, after.sides)
    later = None if goes_on else database.query(after, line=False).value.quiet_plies
    distances = entry.ends_in or UNKNOWN, entry.value.quiet_plies or 0, later or 0
    return sign, *(-sign * distance for distance in distances), 0


def assert_valued_as_ranked(database, positions):
    """`value_moves` and `probe_many` give what `rank_moves` and `probe` do."""

    def numbers(value):
        return value.sign, *(-1 if plies is None else plies for plies in (value.plies, value.quiet_plies))

    moves, values = database.value_moves(*as_arrays(positions)), database.probe_many(*as_arrays(positions))
    for index, position in enumerate(positions):
        ranked, own = database.rank_moves(position), range(*moves.offsets[index : index + 2])
        found = {moves.move(n): (moves.outcome[n], moves.plies[n], moves.quiet_plies[n]) for n in own}
        assert found == {entry.move: numbers(entry.value) for entry in ranked}, position
        optimal, best = ({moves.move(n) for n in own if mask[n]} for mask in (moves.optimal, moves.best))
        assert optimal == {entry.move for entry in ranked if entry.value.sign == ranked[0].value.sign}
        assert best == {entry.move for entry in ranked if entry.value == max(each.value for each in ranked)}
        assert (values.outcome[index], values.plies[index]) == numbers(database.probe(position))[:2]


def assert_equals_reference(toml, variant, db, sectors=None, given=None):
    """Every position of every table has the reference solver's value, and every table its counts."""
    reference = Reference(toml)
    with muehle.open_database(variant, db) as database:
        tables = [table for table in database.stats() if sectors is None or table.sector in sectors]
        assert tables
        states = {table.sector: list(reference.states(table.sector)) for table in tables}
        values = reference.solve((state for group in states.values() for state in group), given)
        for table in tables:
            group = states[table.sector]
            assert not group or stored_plies(database, group) == [values[state] for state in group], table.sector
            counted = [values[state] for state in group if not (reference.line_wins and reference.milled(state[1]))]
            assert table.draws == counted.count(None)
            assert table.depth_counts == tuple(np.bincount([v for v in counted if v is not None], minlength=1))
    return values


def assert_compact_equals_reference(toml, variant, db):
    """Every position of every compact table has the reference solver's outcome and quiet plies."""
    reference = reference_for(toml)
    with muehle.open_database(variant, db, tables="compact") as database:
        tables, bitboard = database.stats(), database.variant.board.bitboard
        states = {table.sector: list(reference.states(table.sector)) for table in tables}
        values = reference.solve(state for group in states.values() for state in group)
        quiet = reference.quiet_plies(values)
        expected = {s: (0, -1) if plies is None else (plies % 2 * 2 - 1, quiet[s]) for s, plies in values.items()}
        for table in tables:
            group = states[table.sector]
            sides = [(bitboard(mover), bitboard(other), *hands) for mover, other, *hands in group]
            found = database.probe_many(*np.array(sides, int).T) if group else database.probe_many([], [])
            assert list(zip(found.outcome, found.quiet_plies, strict=True)) == [expected[s] for s in group], (
                table.sector
            )
            for state, each in list(zip(group, sides, strict=True))[:: len(group) // 20 + 1]:
                value = database.probe(muehle.Position(database.variant, *each[:4]))
                assert (value.sign, -1 if value.quiet_plies is None else value.quiet_plies) == expected[state]
            counted = [expected[s] for s in group if not (reference.line_wins and reference.milled(s[1]))]
            for sign, by_plies in ((1, table.quiet_wins), (-1, table.quiet_losses)):
                assert by_plies == tuple(np.bincount([q for s, q in counted if s == sign], minlength=1)), table.sector
            assert table.draws == counted.count((0, -1))
        if database.variant.rules.move_limit:  # and so has every position that comes after some quiet plies
            later = [state for state in values if state[4]]
            found = database.probe_many(*np.array([(bitboard(a), bitboard(b), *rest) for a, b, *rest in later]).T)
            assert list(zip(found.outcome, found.quiet_plies, strict=True)) == [expected[state] for state in later]
    return values


def rewrite_table(variant, db, sector, change, **stats):
    """Store other plies (-1 for a draw) in a table, under valid checksums and a matching digest."""
    folder = FullFolder(muehle.load_variant(variant), db)
    with folder.open(sector) as table:
        old, plies = table.stats, depths(table.values.width)[table.whole("values")]
    plies = change(plies.copy())
    width = width_for(max(int(plies.max()), len(stats.get("depth_counts", old.depth_counts)) - 1))
    codes = np.array([draw_code(width) if p < 0 else code_of(p, width) for p in plies.tolist()], dtype_of(width))
    new = PackedTable(replace(old, digest=str(Digest().add(codes)), **stats), [packed_array("values", codes)])
    write_table(folder.file(sector), new, folder._describe)


@contextmanager
def serving(*arguments):
    """The address of a `muehle serve` that runs for the length of the block."""
    with subprocess.Popen(
        [*MUEHLE, "serve", "--port", "0", *map(str, arguments)], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+/", server.stderr.readline())[0]
        finally:
            server.kill()
