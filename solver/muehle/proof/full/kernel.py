"""The forward check of every entry: make each move, look up where it leads, and compare the best with what is stored.

The solver takes moves back, on patterns of slots. This makes them forwards, on public bitboards, straight from the
board's lines and neighbours, and finds entries with index tables of its own. So a mistake in the solver's kernels is
not repeated here. What the two do share is listed under "The proof" in docs/method.md.

A table's rows are the other side's stones, but the check walks it by the mover's, since after a move those are the row:

    the mover's stones    one move    the successor's row    the other side's stones
    fixed            ------------->   fixed                  every way to put them, each a column of that row

So a move is made, and its row and symmetry are looked up, once for all the ways to put the other side's stones, and
the row that they lead to stays in the cache.
"""

from typing import NamedTuple

from muehle.native.bits import at, compress, expand, lowest, signed
from muehle.native.jit import inline, kernel
from muehle.proof.sector_rules import Rules, capturable, in_mills, is_unused, mapped
from muehle.support.arrays import Array
from muehle.tables.full.array_index import SYMMETRY_BITS

WORST_SCORE = -(1 << 20)
"""Values are compared as scores, which are the same for tables of either width, and of which the greater is better.

A loss in n is WORST_SCORE + n, a draw 0, and a win in n is -WORST_SCORE - n.
"""


class Index(NamedTuple):
    """The tables that lead from public bitboards to an entry."""

    orbits: Array
    """For each set of stones, `its row << SYMMETRY_BITS | a symmetry that leads there`."""
    images: Array
    """For each symmetry, byte tables from a public bitboard to its image in the tables' point order."""
    ranks: Array
    """Each bit pattern's place among those with as many bits."""
    to_public: Array
    """Byte tables from the tables' point order to a public bitboard."""


class View(NamedTuple):
    """A table in memory, with its values as bytes. If `data` is empty, the sector is lost or no move leads there."""

    data: Array
    width: int
    columns: int
    rows: Array
    scores: Array
    """For each code, its score."""


class Views(NamedTuple):
    """The table that is checked, and those that placements and slides lead to, without a capture and with one."""

    own: View
    placed: View
    placed_taking: View
    slid: View
    slid_taking: View


class Scratch(NamedTuple):
    """The arrays that one thread works in, and in which it collects its findings.

    The first three have an item for each way to put the other side's stones.
    """

    others: Array
    """The other side's stones."""
    victims: Array
    """The stones of the other side that a mill may capture."""
    best: Array
    """The score of the best move so far."""
    counts: Array
    """The number of positions by depth. The last item counts the draws."""
    wrong: Array
    """The first wrong entries, each as the mover's stones, the other side's, the stored score and the right score."""


@inline
def _score(view: View, entry: int) -> int:
    """Return the score that a table stores for an entry."""
    data = at(view.data, 0)
    code = signed(data[entry]) if view.width == 1 else signed(data[2 * entry]) | signed(data[2 * entry + 1]) << 8
    return signed(at(view.scores, 0)[code])


@inline
def _entry(view: View, index: Index, row: int, mover_image: int) -> int:
    """Return the entry in `row` for the mover's stones `mover_image`, to which the row's symmetry has been applied."""
    return signed(row * view.columns + at(index.ranks, 0)[compress(mover_image, ~signed(at(view.rows, 0)[row]))])


@inline
def _earlier(score: int) -> int:
    """Return the score of a move to a position with this `score`: the sides change, and the end is a ply further."""
    return -score + (score > 0) - (score < 0)


@kernel
def _try_move(rules: Rules, index: Index, plain: View, taking: View, moved: int, target: int, scratch: Scratch) -> None:
    """Raise `scratch.best` by one move, in each position where it is legal.

    The move ends on the point `target`, and leaves the mover with the stones `moved`. It leads to the table `plain`,
    or to `taking` if it captures.
    """
    orbit = signed(index.orbits[moved])
    row, images = orbit >> SYMMETRY_BITS, index.images[orbit & (1 << SYMMETRY_BITS) - 1]
    closes = in_mills(rules, moved) & target != 0
    for column in range(len(scratch.others)):
        other = signed(scratch.others[column])
        victims = signed(scratch.victims[column]) if closes else 0
        legal = other & target == 0
        # `score` is for the other side, which moves next. So the best capture is the one with the least.
        if (closes and rules.mill_wins) or (victims and not len(taking.data)):
            score = WORST_SCORE
        elif victims and legal:
            score = -WORST_SCORE
            while victims:
                left = mapped(images, other ^ 1 << lowest(victims))
                score = min(score, _score(taking, _entry(taking, index, row, left)))
                victims &= victims - 1
        else:
            # An illegal move has no entry. It reads entry 0, which saves a branch, and its score is dropped below.
            score = _score(plain, _entry(plain, index, row, mapped(images, other)) * legal)
        scratch.best[column] = max(scratch.best[column], _earlier(score) if legal else WORST_SCORE)


@inline
def _find_best(rules: Rules, index: Index, views: Views, mover: int, scratch: Scratch) -> None:
    """Fill `scratch.best` by trying every placement and every slide of the stones `mover`."""
    scratch.best[:] = 0 if rules.stuck_draws else WORST_SCORE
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
        mover, free = mapped(index.to_public, movers[number]), rules.everywhere & ~signed(movers[number])
        for column in range(len(others)):
            other = scratch.others[column] = mapped(index.to_public, expand(others[column], free))
            scratch.victims[column] = capturable(rules, other)
        _find_best(rules, index, views, mover, scratch)
        for column in range(len(others)):
            other, best = signed(scratch.others[column]), signed(scratch.best[column])
            if is_unused(rules, mover, other):
                best = WORST_SCORE  # the game is over: such an entry is stored as 0, and not counted
            else:
                scratch.counts[-WORST_SCORE - abs(best) if best else -1] += weights[number]
            orbit = signed(index.orbits[other])
            row, first = orbit >> SYMMETRY_BITS, orbit & (1 << SYMMETRY_BITS) - 1
            # A `shared` row stores the position once for each symmetry that leads there, and each copy has to be right.
            for symmetry in range(len(index.images)) if shared[row] else range(first, first + 1):
                if mapped(index.images[symmetry], other) == own.rows[row]:
                    stored = _score(own, _entry(own, index, row, mapped(index.images[symmetry], mover)))
                    if stored != best:
                        if wrong < len(scratch.wrong):
                            scratch.wrong[wrong, 0], scratch.wrong[wrong, 1] = mover, other
                            scratch.wrong[wrong, 2], scratch.wrong[wrong, 3] = stored, best
                        wrong += 1
    return wrong
