"""For each rule key, a small game with and without it, and the positions in which that makes a difference."""

import random
from dataclasses import replace
from itertools import islice

import muehle
from helpers import GRID, save_variant, variant_toml

SQUARES = (
    ["a1 a4 d4", "a4 d4 d1", "d4 d1 a1", "d1 a1 a4"],
    ["b2 b3", "b3 c3", "c3 c2", "c2 b2", "a1 b2", "a4 b3", "d4 c3", "d1 c2"],
)
"""Two small squares, joined at their corners. Its lines overlap, so four stones close two, and sides get blocked."""
CHANGES = [
    ("stones", 3),
    ("flying", True),
    ("slide_while_placing", True),
    ("mill", "wins"),
    ("capture_from_mills", "never"),
    ("capture_from_mills", "always"),
    ("full_board", "draw"),
    ("no_placing_on", ["b2", "b3", "c2", "c3"]),
    ("move_limit", 2),
    ("double_mill", "two"),
    ("capture", "optional"),
    ("blocked", "pass"),
    ("blocked", "draw"),
]


def changed_game(folder, key, value):
    """Solve the game with a key changed.

    Return its file's text, its variant, and seeded positions that the key changes.
    """
    board = (GRID, ()) if key == "capture_from_mills" else SQUARES  # that key needs room for two mills
    rules = {"stones": 5 if key == "double_mill" else 4}
    plain = save_variant(folder, variant_toml(*board, **rules))
    variant = save_variant(folder, toml := variant_toml(*board, **rules | {key: value}))
    muehle.solve(variant, folder, compact=True, threads=1)

    def what_follows(position):
        return position.result(), [(str(move), after.result()) for move, after in position.successors()]

    with muehle.open_database(variant, folder) as database:
        rng, drawn = random.Random(0), muehle.sample(database, 4000, seed=0).positions()
    positions = [replace(each, quiet_count=rng.randrange(2)) for each in drawn]
    if key == "stones":  # it changes where the game starts, and no move
        return toml, variant, [muehle.Position.start(variant), *positions[:50]]
    differing = (each for each in positions if what_follows(each) != what_follows(replace(each, variant=plain)))
    changed = list(islice(differing, 100))
    assert len(changed) > 5
    return toml, variant, changed
