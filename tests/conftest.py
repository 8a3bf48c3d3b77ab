import shutil

import pytest
from hypothesis import HealthCheck, settings

import muehle

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def db(tmp_path_factory):
    """The games up to six stones, and the smallest endgames of nine. Tests only read it."""
    root = tmp_path_factory.mktemp("databases")
    for name in ("round", "three", "five", "six"):
        muehle.solve(name, root)
    muehle.solve("nine", root, up_to=4)
    return root


@pytest.fixture
def own_db(db, tmp_path):
    """A copy of three and five that a test may change."""
    for name in ("three", "five"):
        shutil.copytree(db / name, tmp_path / "db" / name)
    return tmp_path / "db"


@pytest.fixture(scope="session")
def six(db):
    with muehle.open_database("six", db) as database:
        yield database


@pytest.fixture(autouse=True)
def _no_ambient_database(monkeypatch):
    monkeypatch.delenv("MUEHLE_DB", raising=False)
