"""`Database.native`: probing from a user's own compiled code."""

import os
import signal
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import muehle
from muehle import Sector

POSITION = muehle.parse_position("five", "W:Wa1,a3,c2:Bb2,b3,c4")


@numba.njit
def outcomes(outcome, handle, positions):
    return [outcome(handle, each[0], each[1], each[2], each[3]) for each in positions]


@pytest.mark.parametrize("name", ["three", "six", "nine"])
@pytest.mark.slow
def test_compiled_code_gets_the_outcomes_of_the_tables(kind, db, name):
    drawn = muehle.sample(muehle.open_database(name, db), 500, seed=0)
    positions = np.array([drawn.mover, drawn.other, drawn.mover_in_hand, drawn.other_in_hand], np.int64).T.copy()
    with muehle.open_database(name, kind.db) as database, database.native() as native:
        assert outcomes(native.outcome, native.handle, positions) == drawn.outcome.tolist()


def test_successors_are_those_of_the_rules_and_keep_to_their_room(six):
    with six.native() as native:
        for position in muehle.sample(six, 50, seed=0).positions():
            expected, out = [list(after.sides) for _, after in position.successors()], np.full((40, 4), -1)
            assert native.successors(native.handle, *position.sides, out.ctypes.data, 5) == len(expected)
            assert out.tolist() == (expected[:5] + [[-1] * 4] * 40)[:40]


NUMBERS = (
    st.integers(-(2**63), 2**63 - 1) | st.integers(-1, 7) | st.integers(0, 2**16) | st.sampled_from([11, 112, 2**24])
)


@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS), min_size=10, max_size=30))
def test_any_numbers_give_a_value_or_an_error(six, questions):
    with six.native() as native:
        for numbers in [*questions, *((a, b, 1, 1) for a, b, _, _ in questions)]:
            found = native.outcome(native.handle, *numbers)
            try:
                expected = six.probe(muehle.Position(six.variant, *numbers)).sign
            except muehle.MuehleError as error:
                assert found < -1
                with pytest.raises(type(error)):
                    native.check()
            else:
                assert found == expected


def test_the_first_failure_is_raised_once_and_later_calls_go_on(kind):
    with muehle.open_database("nine", kind.db) as database, database.native() as native:
        assert native.outcome(native.handle, 0, 0, 9, 9) < -1
        assert native.outcome(native.handle, 7, 7, 0, 0) < -1
        assert native.outcome(native.handle, 3, 0b111000, 0, 0) == -1
        with pytest.raises(muehle.MissingTableError, match=r"9 and 9 in hand.*\(about .*\): muehle solve nine"):
            native.check()
        native.check()


def test_a_handle_finds_a_table_that_is_solved_after_it_was_missed(tmp_path):
    with muehle.open_database("three", tmp_path) as database, database.native() as native:
        assert native.outcome(native.handle, 0, 0, 3, 3) < -1
        with pytest.raises(muehle.MissingTableError):
            native.check()
        muehle.solve("three", tmp_path, compact=True)
        assert native.outcome(native.handle, 0, 0, 3, 3) == 1


def test_leaving_the_block_raises_for_a_damaged_table_and_ends_the_handle(kind):
    kind.folder(kind.own_db, "five").file(Sector(3, 3)).write_bytes(b"")
    native = muehle.open_database("five", kind.own_db).native()
    with pytest.raises(muehle.DamagedTableError, match=r"3-3-0-0\.h5 is damaged"), native:
        assert native.outcome(native.handle, *POSITION.sides) < -1
    assert native.outcome(native.handle, 0, 0, 5, 5) < -1
    with pytest.raises(muehle.InputError, match="after the end of its block"):
        native.check()


ENDLESS = f"""
import signal, sys, muehle, numba
signal.signal(signal.SIGINT, signal.default_int_handler)

@numba.njit
def until_failure(outcome, handle, calls):
    while calls and outcome(handle, *{POSITION.sides}) >= -1:
        calls -= 1
        if calls == -1000:
            print("running")

with muehle.open_database("five", sys.argv[1]) as database, database.native() as native:
    until_failure(native.outcome, native.handle, 1)
    until_failure(native.outcome, native.handle, -1)
"""


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.slow
def test_ctrl_c_ends_a_search_that_reads_only_cached_pages(db):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-u", "-c", ENDLESS, db], **pipes) as process:
        try:
            assert process.stdout.readline() == "running\n"
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert errors.endswith("\nKeyboardInterrupt\n")
    assert "Exception ignored" not in errors
