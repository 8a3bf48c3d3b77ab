import gc
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import muehle
from helpers import contents, save_variant
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.full.folder import FullFolder

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # the reference solver makes millions of objects, which the collector would go over and over


@pytest.fixture(scope="session")
def db(tmp_path_factory):
    """The games up to six stones, and the smallest endgames of nine. Tests only read it."""
    root = tmp_path_factory.mktemp("databases")
    for name in ("round", "three", "five", "six"):
        muehle.solve(name, root)
    muehle.solve("nine", root, up_to=4)
    return root


@pytest.fixture(scope="session")
def compact_db(tmp_path_factory):
    """The same, as compact tables alone."""
    root = tmp_path_factory.mktemp("compact")
    for name in ("round", "three", "five", "six"):
        muehle.solve(name, root, compact=True)
    muehle.solve("nine", root, up_to=4, compact=True)
    return root


class Kind(NamedTuple):
    """One kind of table, for tests that hold for both."""

    options: list[str]
    """For `muehle solve`."""
    db: Path
    own_db: Path
    """A copy of three and five that the test may change."""

    @property
    def compact(self):
        return self.options == ["--compact"]

    def folder(self, root, name):
        return (CompactFolder if self.compact else FullFolder)(muehle.load_variant(name), root)

    def files(self, root, name):
        return {path.name: contents(path) for path in self.folder(root, name).path.glob("*.h5")}


@pytest.fixture(params=["full", "compact"])
def kind(request, tmp_path):
    root = request.getfixturevalue("compact_db" if request.param == "compact" else "db")
    for name in ("three", "five"):
        shutil.copytree(root / name, tmp_path / "own" / name)
    return Kind([f"--{request.param}"], root, tmp_path / "own")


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
def _no_ambient_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("MUEHLE_DB", str(tmp_path / "databases"))
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.delenv("MUEHLE_LANG", raising=False)
    muehle.set_language("en")


@pytest.fixture(scope="session")
def house(tmp_path_factory):
    """Five Men's Morris under a move limit and every house rule."""
    root = tmp_path_factory.mktemp("house")
    rules = 'move_limit = 12\ndouble_mill = "two"\ncapture = "optional"\nblocked = "pass"'
    variant = save_variant(root, f'name = "house"\ntitle = "<i>House</i>"\nextends = "five"\n[rules]\n{rules}')
    muehle.solve(variant, root)
    with muehle.open_database(variant, root) as database:
        yield database


@pytest.fixture(scope="session")
def compact_six(compact_db):
    with muehle.open_database("six", compact_db) as database:
        yield database


@pytest.fixture(params=["six", "compact_six", "house"])
def database(request):
    return request.getfixturevalue(request.param)
