"""The first promise: a program written against a release keeps working. The surface may only grow.

`surface.txt` is the surface of version 1.2.0, which includes those of the earlier releases.
"""

import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASED = set((HERE / "surface.txt").read_text(encoding="utf-8").splitlines())


@pytest.fixture(scope="module")
def current():
    return runpy.run_path(str(HERE / "surface.py"))["surface"]()


def is_demand(fact):
    return fact.endswith(" is required")


def test_nothing_that_was_released_is_gone(current):
    assert sorted(fact for fact in RELEASED - current if not is_demand(fact)) == []


def test_nothing_that_was_released_demands_a_new_argument(current):
    def caller(fact):
        return fact.split("(")[0]

    known = set(map(caller, RELEASED)) | {fact.split(" has ")[-1] for fact in RELEASED if fact.startswith("muehle has")}
    assert sorted(fact for fact in current - RELEASED if is_demand(fact) and caller(fact) in known) == []
