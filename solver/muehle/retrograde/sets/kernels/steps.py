"""The one large operation: the *preimage*, all positions from which a step leads into a given set.

A step moves, adds or lifts one stone of one side. It has two targets: one counts where that stone stands in a mill,
and the other where it does not. (For a lift, where it stood.)

The result is found a matrix at a time, as the union of what each possible step contributes:

    the step is       it leads to                                     so the target's words are
    within the hub    another matrix                                  turned as the hub now is
    within the rows   another row of the matrix of the same hub       shuffled byte by byte
    along a spoke     another row of another matrix                   both, in the turns that put a point on the spoke

Steps of the columns' wing are steps of the rows in the transposed matrix, so they are found there and transposed back.

All of this is a few vector instructions for 256 positions, and the time goes into waiting for memory. That is why
each target matrix is first copied to scratch, from start to end: picking its rows straight from memory would stall.
"""

from typing import NamedTuple

import numpy as np

from muehle.native.arena import aligned
from muehle.native.bits import Pointer, at, lowest, prefetch, signed
from muehle.native.jit import inline, kernel
from muehle.native.words import WORDS, Words, load, look_up, repeat, shift_down, store
from muehle.retrograde.sets.kernels.geometry import (
    AFTER_STEP,
    COLUMNS,
    COUNT,
    DEFENDER,
    DROP,
    FIRST,
    FLY,
    HUB_BYTES,
    HUB_HIGH_BITS,
    HUB_LOW_BITS,
    LIFT,
    PADDED,
    PLACE,
    RING,
    ROWS,
    SLIDE,
    Geometry,
    Orbits,
    Steps,
)
from muehle.retrograde.sets.kernels.layout import (
    Bits,
    Matrix,
    is_nothing,
    listed,
    size_of,
    transpose,
    transposed,
    width_of,
    words_of,
)
from muehle.support.arrays import Array
from muehle.tables.compact.rings import RING_POINTS

IN_HUB, IN_ROWS, IN_COLUMNS = 1, 2, 4
"""Where the stone may step. A slide in a wing includes those along its spokes."""
ANYWHERE = IN_HUB | IN_ROWS | IN_COLUMNS
_AHEAD = 192
"""Words by which a prefetch runs ahead of a copy."""


class Step(NamedTuple):
    kind: int
    side: int
    where: int
    plain: Bits
    """The target if the stone stands in no mill."""
    mill: Bits


class StepScratch(NamedTuple):
    """One thread's matrices."""

    found: Array
    found_transposed: Array
    target: Array
    mill_target: Array
    masks: Array
    """For each point of a wing, a row."""


def new_step_scratch(orbits: Orbits) -> StepScratch:
    width = max(int(orbits.classes[:, PADDED].max()), RING_POINTS)
    return StepScratch(*(aligned(width * width, np.int64) for _ in StepScratch._fields))


@inline
def _shuffle(wing: Steps, use: int, turn: int) -> Words:
    return load(wing.shuffles, (use * 8 + turn) * 32)


@inline
def _holding(geometry: Geometry, axis: int, side: int, point: int, wing_class: int) -> Pointer:
    """For each orbit of the class, the turns in which the side holds a point of the board."""
    holding, first = geometry.wing.holding, geometry.orbits.classes[wing_class, FIRST]
    return at(holding, ((axis * 2 + side) * RING_POINTS + (point & 7)) * holding.shape[3] + first)


@inline
def copy_turned(wing: Steps, source: Pointer, size: int, turn: int, flip: int, out: Pointer) -> None:
    """Copy a matrix as a hub sees it that is turned by `turn`."""
    flipping = repeat(flip)
    if turn == 0:
        for index in range(0, size, WORDS):
            prefetch(source, index + _AHEAD)
            store(out, index, load(source, index) ^ flipping)
        return
    order, nibble = _shuffle(wing, HUB_BYTES, turn), repeat(0x0F0F0F0F0F0F0F0F)
    low, high = _shuffle(wing, HUB_LOW_BITS, turn), _shuffle(wing, HUB_HIGH_BITS, turn)
    for index in range(0, size, WORDS):
        prefetch(source, index + _AHEAD)
        words = look_up(load(source, index), order)
        store(out, index, (look_up(low, words & nibble) | look_up(high, shift_down(words, 4) & nibble)) ^ flipping)


@inline
def fill(out: Pointer, size: int, word: int) -> None:
    for index in range(0, size, WORDS):
        store(out, index, repeat(word))


@inline
def merge(out: Pointer, size: int, more: Pointer) -> None:
    for index in range(0, size, WORDS):
        store(out, index, load(out, index) | load(more, index))


@inline
def _fetch(geometry: Geometry, bits: Bits, matrix: Matrix, turn: int, out: Pointer) -> None:
    size = size_of(geometry.orbits, matrix)
    if len(bits.kept):
        copy_turned(geometry.wing, words_of(geometry.orbits, bits, matrix), size, turn, bits.flip, out)
    else:
        fill(out, size, bits.flip)


@inline
def _take_mills(geometry: Geometry, step: Step, matrix: Matrix, partners: int, scratch: StepScratch) -> None:
    """In the fetched target, take the mill's target wherever the wings hold their share of a line's `partners`."""
    classes, width = geometry.orbits.classes, width_of(geometry.orbits, matrix)
    row_ring = classes[matrix.row_class, RING]
    in_rows, in_columns = partners >> 8 * row_ring & 255, partners >> 8 * (3 - row_ring) & 255
    # A line has at most two partners in the rows' wing and one in the columns'. Where it has none, these go unused.
    first = _holding(geometry, ROWS, step.side, lowest(in_rows), matrix.row_class)
    second = _holding(geometry, ROWS, step.side, lowest(in_rows & in_rows - 1 or in_rows), matrix.row_class)
    columns = _holding(geometry, COLUMNS, step.side, lowest(in_columns), matrix.column_class)
    any_column, has_target = repeat(0 if in_columns else -1), repeat(0 if is_nothing(step.mill) else -1)
    for row in range(classes[matrix.row_class, COUNT]):
        turns = first[row] & second[row] if in_rows else -1
        if turns:
            plain, mill = at(scratch.target, row * width), at(scratch.mill_target, row * width)
            for column in range(0, width, WORDS):
                closes = repeat(turns) & (load(columns, column) | any_column)
                store(plain, column, load(plain, column) & ~closes | load(mill, column) & closes & has_target)


@kernel
def _fetch_after_hub_change(
    geometry: Geometry, step: Step, matrix: Matrix, hub: tuple[int, int], point: int, left: int, scratch: StepScratch
) -> bool:
    """Fetch to `scratch.target` what counts for a stone on `point` that has `left` a point (a bitboard, or 0).

    `hub` is the stepping side's stones on the hub afterwards, and the other side's. `matrix` has the wings' classes
    afterwards. It returns False, and fetches nothing, if no target has anything to give.
    """
    lookup, partners = geometry.lookup, at(geometry.board.partners, point * geometry.board.partners.shape[1])
    difference = lookup.digit_sums[hub[1]] - lookup.digit_sums[hub[0]]
    place = signed(lookup.places[lookup.empty[0] + (difference if step.side == DEFENDER else -difference)])
    after, turn = Matrix(place >> 16, place >> 3 & 0x1FFF, matrix.row_class, matrix.column_class), place & 7
    # The hub is known, so each line is broken, or complete, or depends on the wings.
    missing, complete, depending, line = left | 255 & ~hub[0], False, 0, 0
    while partners[line]:
        if not partners[line] & missing:
            complete |= partners[line] < 256
            depending |= 1 << line
        line += 1
    main = step.mill if complete else step.plain
    mixed = depending != 0 and not complete
    if is_nothing(main) and (not mixed or is_nothing(step.mill)):
        return False
    _fetch(geometry, main, after, turn, at(scratch.target, 0))
    if mixed and not is_nothing(step.mill):
        _fetch(geometry, step.mill, after, turn, at(scratch.mill_target, 0))
    while mixed and depending:
        _take_mills(geometry, step, after, partners[lowest(depending)], scratch)
        depending &= depending - 1
    return True


@inline
def _hub_stones(orbits: Orbits, side: int, matrix: Matrix) -> tuple[int, int]:
    orbit = orbits.classes[matrix.hub_class, FIRST] + matrix.hub
    return signed(orbits.stones[side, orbit, 0]), signed(orbits.stones[1 - side, orbit, 0])


@inline
def _steps_in_hub(geometry: Geometry, step: Step, matrix: Matrix, out: Pointer, scratch: StepScratch) -> None:
    board, (mine, theirs) = geometry.board, _hub_stones(geometry.orbits, step.side, matrix)
    empty = (board.placeable if step.kind == PLACE else board.everywhere) & 255 & ~mine & ~theirs
    points = mine if step.kind == LIFT else empty
    while points:
        point = lowest(points)
        # A stone that is placed, dropped or lifted has one source, which is off the board.
        sources = mine & board.neighbours[point] if step.kind == SLIDE else mine if step.kind == FLY else 1 << 24
        while sources:
            left = sources & -sources & 255
            if _fetch_after_hub_change(
                geometry, step, matrix, (mine ^ left ^ 1 << point, theirs), point, left, scratch
            ):
                merge(out, size_of(geometry.orbits, matrix), at(scratch.target, 0))
            sources &= sources - 1
        points &= points - 1


@inline
def _apply(
    wing: Steps, first: int, last: int, width: int, target: Pointer, mask: Pointer, flip: int, out: Pointer
) -> None:
    """Add to `out` what these steps of the rows find in the fetched `target`, within a row's `mask` or outside it."""
    for index in range(first, last):
        step = at(wing.steps, 3 * index)
        before, after = at(out, signed(step[0]) * width), at(target, signed(step[1]) * width)
        order = _shuffle(wing, AFTER_STEP, signed(step[2]))
        for column in range(0, width, WORDS):
            found = look_up(load(after, column), order) & (load(mask, column) ^ repeat(flip))
            store(before, column, load(before, column) | found)


@inline
def _find_crossing_mills(geometry: Geometry, step: Step, matrix: Matrix, masks: Pointer) -> int:
    """For each point of the rows' least states, mask where a stone there completes a line through other rings.

    Return the set of the points whose mask is not empty.
    """
    board, width = geometry.board, width_of(geometry.orbits, matrix)
    mine, ring = _hub_stones(geometry.orbits, step.side, matrix)[0], geometry.orbits.classes[matrix.row_class, RING]
    fill(masks, RING_POINTS * width, 0)
    used = 0
    for point in range(8 * ring, 8 * ring + RING_POINTS):
        for partners in board.partners[point]:
            if partners and not partners & (255 << 8 * ring | 255 & ~mine):
                in_columns = partners >> 8 * (3 - ring) & 255
                columns = _holding(geometry, COLUMNS, step.side, lowest(in_columns), matrix.column_class)
                for own in range(RING_POINTS):
                    turns = geometry.wing.facing[point, own]
                    used |= (turns != 0) << own
                    for column in range(0, width if turns else 0, WORDS):
                        closes = repeat(turns) & (load(columns, column) | repeat(0 if in_columns else -1))
                        store(masks, own * width + column, load(masks, own * width + column) | closes)
    return used


@inline
def _steps_in_rows(geometry: Geometry, step: Step, matrix: Matrix, out: Pointer, scratch: StepScratch) -> None:
    wing, width, target = geometry.wing, width_of(geometry.orbits, matrix), at(scratch.target, 0)
    after = Matrix(
        matrix.hub_class, matrix.hub, wing.next_class[step.kind, step.side, matrix.row_class], matrix.column_class
    )
    if after.row_class < 0:
        return
    groups, masks = wing.first[step.kind, step.side, matrix.row_class], at(scratch.masks, 0)
    crossing = _find_crossing_mills(geometry, step, matrix, masks)
    if not is_nothing(step.plain):
        _fetch(geometry, step.plain, after, 0, target)
        for point in range(RING_POINTS):
            _apply(wing, groups[2 * point], groups[2 * point + 1], width, target, at(masks, point * width), -1, out)
    if not is_nothing(step.mill):
        _fetch(geometry, step.mill, after, 0, target)
        for point in range(RING_POINTS):
            if crossing >> point & 1:
                _apply(wing, groups[2 * point], groups[2 * point + 1], width, target, at(masks, point * width), 0, out)
        fill(masks, width, -1)
        for point in range(RING_POINTS):  # the steps that close a mill within the ring
            _apply(wing, groups[2 * point + 1], groups[2 * point + 2], width, target, masks, 0, out)


@inline
def _steps_along_spokes(geometry: Geometry, step: Step, matrix: Matrix, out: Pointer, scratch: StepScratch) -> None:
    """A slide between the hub and the rows' wing lifts a stone in the one and drops it in the other."""
    wing, width, masks = geometry.wing, width_of(geometry.orbits, matrix), at(scratch.masks, 0)
    (mine, theirs), ring = (
        _hub_stones(geometry.orbits, step.side, matrix),
        geometry.orbits.classes[matrix.row_class, RING],
    )
    for inner in range(RING_POINTS):
        outwards = mine >> inner & 1
        kind = DROP if outwards else LIFT
        after = Matrix(0, 0, wing.next_class[kind, step.side, matrix.row_class], matrix.column_class)
        ends = geometry.board.neighbours[inner] & 255 << 8 * ring
        while ends and after.row_class >= 0 and not theirs >> inner & 1:
            outer = lowest(ends)
            point, left = (outer, 1 << inner) if outwards else (inner, 1 << outer)
            if _fetch_after_hub_change(geometry, step, after, (mine ^ 1 << inner, theirs), point, left, scratch):
                groups = wing.first[kind, step.side, matrix.row_class]
                for own in range(RING_POINTS):
                    if wing.facing[outer, own]:
                        fill(masks, width, wing.facing[outer, own])
                        _apply(wing, groups[2 * own], groups[2 * own + 2], width, at(scratch.target, 0), masks, 0, out)
            ends &= ends - 1


@kernel
def _steps_but_in_columns(
    geometry: Geometry, step: Step, matrix: Matrix, where: int, out: Array, scratch: StepScratch
) -> None:
    words = at(out, 0)
    fill(words, width_of(geometry.orbits, matrix) * width_of(geometry.orbits, transposed(matrix)), 0)
    if where & IN_ROWS:
        _steps_in_rows(geometry, step, matrix, words, scratch)
    if where & IN_HUB:
        _steps_in_hub(geometry, step, matrix, words, scratch)
    if where & IN_ROWS and step.kind == SLIDE:
        _steps_along_spokes(geometry, step, matrix, words, scratch)


@inline
def find_steps(geometry: Geometry, step: Step, matrix: Matrix, scratch: StepScratch) -> Pointer:
    """One matrix of the preimage, in scratch."""
    _steps_but_in_columns(geometry, step, matrix, step.where, scratch.found, scratch)
    if step.where & IN_COLUMNS:
        _steps_but_in_columns(geometry, step, transposed(matrix), signed(IN_ROWS), scratch.found_transposed, scratch)
        transpose(geometry.orbits, transposed(matrix), at(scratch.found_transposed, 0), at(scratch.found, 0), True)
    return at(scratch.found, 0)


@kernel
def preimage(geometry: Geometry, step: Step, matrices: Array, out: Bits, scratch: StepScratch) -> None:
    """Compute these matrices of `out`."""
    for index in range(len(matrices)):
        matrix = listed(matrices, index)
        found, words = find_steps(geometry, step, matrix, scratch), words_of(geometry.orbits, out, matrix)
        for place in range(0, size_of(geometry.orbits, matrix), WORDS):
            store(words, place, load(found, place))
