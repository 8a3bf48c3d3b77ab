import pytest

import muehle
from helpers import save_variant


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
