"""The forward check of every entry. It shares no move logic and no index table with the solver.

It walks a table by the mover's stones, which are the rows of every successor: the few rows that their moves lead to
stay in the cache. Moves are made on public bitboards, straight from the board's lines and neighbours.
"""

from typing import NamedTuple

from muehle.native.bits import at, compress, expand, lowest, signed
from muehle.native.jit import inline, kernel
from muehle.support.arrays import Array
from muehle.tables.full.array_index import SYMMETRY_BITS

WORST_SCORE = -(1 << 20)
"""Scores: a loss in n is WORST_SCORE + n, a draw 0, and a win in n is -WORST_SCORE - n."""


class Rules(NamedTuple):
    everywhere: int
    lines: Array
    reach: Array
    """For each point, where the mover's stone may go from there."""
    placeable: int
    mill_wins: bool
    mills_safe: bool
    mills_always_safe: bool
    stuck: int
    """The score of a position without a move."""


class Index(NamedTuple):
    orbits: Array
    images: Array
    ranks: Array
    """Each bit pattern's place among those with as many bits."""
    to_public: Array


class View(NamedTuple):
    """A table. Without `data`, the sector is lost."""

    data: Array
    width: int
    columns: int
    rows: Array
    scores: Array
    """By code."""


class Views(NamedTuple):
    own: View
    placed: View
    placed_taking: View
    slid: View
    slid_taking: View


class Scratch(NamedTuple):
    """One thread's scratch and findings."""

    others: Array
    victims: Array
    best: Array
    counts: Array
    """Positions by plies, with the draws last."""
    wrong: Array
    """Mover, other, stored score and right score of the first wrong entries."""


@inline
def _mapped(tables: Array, bits: int) -> int:
    return signed(tables[0, bits & 255] | tables[1, bits >> 8 & 255] | tables[2, bits >> 16 & 255])


@inline
def _in_mills(rules: Rules, stones: int) -> int:
    found = 0
    for line in rules.lines:
        found |= line if stones & line == line else 0
    return found


@inline
def _score(view: View, entry: int) -> int:
    data = at(view.data, 0)
    code = signed(data[entry]) if view.width == 1 else signed(data[2 * entry]) | signed(data[2 * entry + 1]) << 8
    return signed(at(view.scores, 0)[code])


@inline
def _entry(view: View, index: Index, row: int, mover_image: int) -> int:
    return signed(row * view.columns + at(index.ranks, 0)[compress(mover_image, ~signed(at(view.rows, 0)[row]))])


@inline
def _earlier(score: int) -> int:
    return -score + (score > 0) - (score < 0)


@kernel
def _try_move(rules: Rules, index: Index, plain: View, taking: View, moved: int, target: int, scratch: Scratch) -> None:
    """Raise `scratch.best` by the move to `target` that leaves the mover with the stones `moved`."""
    orbit = signed(index.orbits[moved])
    row, images = orbit >> SYMMETRY_BITS, index.images[orbit & (1 << SYMMETRY_BITS) - 1]
    closes = _in_mills(rules, moved) & target != 0
    for column in range(len(scratch.others)):
        other = signed(scratch.others[column])
        victims, legal = signed(scratch.victims[column]) if closes else 0, other & target == 0
        if (closes and rules.mill_wins) or (victims and not len(taking.data)):
            score = WORST_SCORE
        elif victims and legal:
            score = -WORST_SCORE
            while victims:
                left = _mapped(images, other ^ 1 << lowest(victims))
                score = min(score, _score(taking, _entry(taking, index, row, left)))
                victims &= victims - 1
        else:
            score = _score(plain, _entry(plain, index, row, _mapped(images, other)) * legal)
        scratch.best[column] = max(scratch.best[column], _earlier(score) if legal else WORST_SCORE)


@inline
def _find_best(rules: Rules, index: Index, views: Views, mover: int, scratch: Scratch) -> None:
    scratch.best[:] = rules.stuck
    targets = rules.placeable & ~mover
    while targets:
        target = targets & -targets
        _try_move(rules, index, views.placed, views.placed_taking, mover | target, target, scratch)
        targets ^= target
    for source in range(len(rules.reach)):
        targets = rules.reach[source] & ~mover if mover >> source & 1 else 0
        while targets:
            target = targets & -targets
            _try_move(rules, index, views.slid, views.slid_taking, mover ^ 1 << source | target, target, scratch)
            targets ^= target


@kernel
def check_rows(
    rules: Rules,
    index: Index,
    views: Views,
    movers: Array,
    weights: Array,
    others: Array,
    shared: Array,
    scratch: Scratch,
) -> int:
    """Check every position in which the mover has one of the sets `movers`, and return how many entries are wrong.

    `others` are the other side's patterns on the free points. `shared` marks the rows with a symmetry of their own.
    """
    own, wrong = views.own, 0
    for number in range(len(movers)):
        mover, free = _mapped(index.to_public, movers[number]), rules.everywhere & ~signed(movers[number])
        for column in range(len(others)):
            other = scratch.others[column] = _mapped(index.to_public, expand(others[column], free))
            exposed = other & ~_in_mills(rules, other) if rules.mills_safe else other
            scratch.victims[column] = exposed if exposed or rules.mills_always_safe else other
        _find_best(rules, index, views, mover, scratch)
        for column in range(len(others)):
            other, best = signed(scratch.others[column]), signed(scratch.best[column])
            if rules.mill_wins and _in_mills(rules, mover) | _in_mills(rules, other):
                best = WORST_SCORE
            else:
                scratch.counts[-WORST_SCORE - abs(best) if best else -1] += weights[number]
            orbit = signed(index.orbits[other])
            row, first = orbit >> SYMMETRY_BITS, orbit & (1 << SYMMETRY_BITS) - 1
            # Such a row stores the position once for each symmetry that leads there, and each has to be right.
            for symmetry in range(len(index.images)) if shared[row] else range(first, first + 1):
                if _mapped(index.images[symmetry], other) == own.rows[row]:
                    stored = _score(own, _entry(own, index, row, _mapped(index.images[symmetry], mover)))
                    if stored != best:
                        if wrong < len(scratch.wrong):
                            scratch.wrong[wrong, 0], scratch.wrong[wrong, 1] = mover, other
                            scratch.wrong[wrong, 2], scratch.wrong[wrong, 3] = stored, best
                        wrong += 1
    return wrong
