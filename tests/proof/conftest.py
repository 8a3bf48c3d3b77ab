import shutil

import pytest

import muehle
from helpers import save_variant


@pytest.fixture(scope="session")
def _solved(tmp_path_factory):
    """Five Men's Morris under another name, so that no catalogue gives a fault away, in tables of both kinds."""
    root = tmp_path_factory.mktemp("both")
    variant = save_variant(root, 'name = "mine"\nextends = "five"\n')
    muehle.solve(variant, root, compact=True, threads=1)
    muehle.solve(variant, root, up_to=4, threads=1)
    return variant, root


@pytest.fixture
def mine(_solved):
    return _solved[0]


@pytest.fixture
def mixed_db(_solved, tmp_path):
    """All compact tables of `mine`, and its full ones up to four stones. A test may change them."""
    shutil.copytree(_solved[1] / "mine", tmp_path / "mine")
    return tmp_path


@pytest.fixture
def endgame_db(mixed_db):
    """Only its compact tables up to four stones."""
    for path in (mixed_db / "mine").rglob("*.h5"):
        sector = muehle.Sector.parse(path.name)
        if path.parent.name != "compact" or sector.in_hand or max(sector) > 4:
            path.unlink()
    return mixed_db
