"""Small random variants that compact tables can hold."""

import random
from itertools import combinations, pairwise

from helpers import variant_toml

CORNERS = [(1, 1), (1, -1), (-1, -1), (-1, 1)]
MIDPOINTS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def ring(distance, offsets=CORNERS):
    return [(x * distance, y * distance) for x, y in offsets]


# Each is a hub and two wings.
SHAPES = [
    (ring(1), ring(2), []),
    (ring(1), ring(2, MIDPOINTS), [(0, 0)]),
    (ring(1) + ring(1, MIDPOINTS), [], [(0, 0)]),
    (ring(2), ring(1), ring(3)),
]


def random_variant(seed, **further_rules):
    """A small board with the symmetries of a square, random lines and edges, and a random combination of rules."""
    rng = random.Random(seed)
    hub, first, second = SHAPES[seed % len(SHAPES)]
    points = hub + first + second

    def images(path):
        turned = [[(x * a, y * b)[::order] for x, y in path] for a in (1, -1) for b in (1, -1) for order in (1, -1)]
        # Half of the boards with three rings have twin wings.
        swap = dict(zip(first + second, second + first, strict=True)) if len(points) == 12 and seed % 8 == 3 else {}
        return turned + [[swap.get(point, point) for point in each] for each in turned]

    def allowed(path):
        wings_touch = any({a, b} & {*first} and {a, b} & {*second} for a, b in pairwise(path))
        return not wings_touch and (len(path) == 2 or all(len({*path} & {*wing}) != 2 for wing in (first, second)))

    def name(point):
        return f"{'abcdefg'[point[0] + 3]}{point[1] + 4}"

    def paths(length, count, given=()):
        candidates = [path for each in combinations(points, length) if allowed(path := rng.sample(each, length))]
        return [image for path in [*rng.sample(candidates, count), *given] for image in images(path)]

    def written(paths):
        return list({frozenset(path): " ".join(map(name, path)) for path in paths}.values())

    spokes = [[rng.choice(hub[:4]), wing[0]] for wing in (first, second, hub[4:]) if wing]
    lines = paths(3, 1 if len(points) == 12 else 2)
    edges = [*paths(2, 1, [hub[:2], first[:2] or hub[:2], *spokes]), *(e for line in lines for e in pairwise(line))]
    rules = {
        "stones": 3 if len(points) == 12 else rng.choice([3, 4, 4, 5] if len(points) == 8 else [3, 4, 4]),
        "flying": rng.random() < 0.5,
        "slide_while_placing": rng.random() < 0.4 and len(points) < 12,
        "mill": rng.choice(["captures"] * 4 + ["wins"]),
        "capture_from_mills": rng.choice(["when-all", "never", "always"]),
        "full_board": rng.choice(["loss", "draw"]),
        "no_placing_on": [name(point) for point in second] * (len(second) == 1 and rng.random() < 0.5),
    }
    return variant_toml(written(lines), written(edges), **rules | further_rules)
