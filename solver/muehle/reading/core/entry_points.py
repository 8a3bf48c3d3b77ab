"""The core's C functions. They take and return 64-bit integers, and `handle` is the address of a reader's record.

A position is one packed integer, as arrays/packed.py has it, and an array is its address. After each call, the caller
has to look at the reader's `failure`. Only the two functions for users' own code check what they are given.
"""

import numpy as np

from muehle.arrays import search
from muehle.arrays.generator import is_lost, is_position, pack, unpack
from muehle.arrays.style import BEYOND_ALL, WON
from muehle.native.bits import at, items_at, popcount, prefetch, record_at, signed, store_after_writes, words_at
from muehle.native.jit import inline
from muehle.reading.core import move_order, paging, valuing
from muehle.reading.core.ends import search_at
from muehle.reading.core.interface import (
    CURRENT_CACHE,
    DISTANCE,
    FULL,
    IMPOSSIBLE,
    IN_PYTHON,
    KIND_FOR_MOVES,
    KIND_FOR_VALUES,
    ORDER_BITS,
    OUTCOME,
    OUTDATED,
    READER,
    Reader,
)
from muehle.reading.core.main_line import follow
from muehle.reading.core.scores import compact_bit, full_entry, moves_of, plies_left_at, rules_at, table_cell
from muehle.reading.core.waiting import next_place

__all__ = [
    "foresee",
    "foresee_many",
    "keep_page",
    "losing_moves",
    "main_line",
    "native_outcome",
    "native_successors",
    "order_keys",
    "publish",
    "rank_moves",
    "value",
    "value_in_both_measures",
    "value_many",
    "value_many_moves",
]

_CALLS_BETWEEN_LOOKS = 1 << 18
"""The number of calls from a user's code after which Python gets to see a Ctrl-C: about a tenth of a second's worth."""
_AHEAD = 8
"""The number of items by which the prefetches run ahead."""
_FAILED = -2
_PLACE_BITS = 17

_reader_at = record_at(READER)


def keep_page(cache: int, slot: int, offset: int, size: int, data: int) -> int:
    """Copy the page that lies at this `offset` in `data` into the cache. Only one thread at a time may do this."""
    paging.keep_page(cache, slot, data + offset, size)
    return 0


def publish(address: int, content: int) -> int:
    """Write a cell of the directory, such that other threads see it only after all that it points to."""
    store_after_writes(address, content)
    return 0


def value(handle: int, sides: int, quiet_count: int) -> int:
    """Return the code of a position's value."""
    reader = _reader_at(handle)
    return valuing.value(reader, sides, plies_left_at(reader, quiet_count), signed(DISTANCE))


def value_in_both_measures(handle: int, sides: int, quiet_count: int) -> int:
    """Return the code of a position's value, with the distance from each kind of table that has it."""
    reader = _reader_at(handle)
    return valuing.value_in_both_measures(reader, sides, plies_left_at(reader, quiet_count))


def rank_moves(handle: int, sides: int, quiet_count: int, owed: int, keys: int) -> int:
    """Fill the reader's `moves`, `codes`, `ends`, `ranks` and `first`, and return the number of moves."""
    reader = _reader_at(handle)
    return move_order.rank_moves(reader, sides, plies_left_at(reader, quiet_count), owed, keys)


def losing_moves(handle: int, sides: int, quiet_count: int, partial: int) -> int:
    """Return `the number of moves that lose << 32 | the number of all moves`."""
    reader = _reader_at(handle)
    losing, count = valuing.losing_moves(reader, sides, plies_left_at(reader, quiet_count), partial != 0)
    return losing << 32 | count


def main_line(handle: int, sides: int, quiet_count: int) -> int:
    """Fill the reader's `line`, and return its length. After a failure, the line is right as far as it goes."""
    reader = _reader_at(handle)
    return follow(reader, sides, plies_left_at(reader, quiet_count))


def foresee(rules: int, record: int, after: int, quiet_count: int, floor: int) -> int:
    """Score one move without the tables, as arrays/search.py does."""
    return search.foresee(rules_at(rules), search_at(record), after, quiet_count, floor, signed(BEYOND_ALL))


def foresee_many(rules: int, record: int, moves: int, offsets: int, start: int, stop: int, margin: int) -> int:
    """Replace each move of the positions from `start` to `stop` by its score without the tables.

    A move that is more than the `margin` worse than an earlier move of its position is scored as just that much worse.
    """
    for index in range(start, stop):
        floor = -WON - margin
        for move in range(words_at(offsets)[index], words_at(offsets)[index + 1]):
            after, ceiling = words_at(moves)[move], signed(BEYOND_ALL)
            found = search.foresee(rules_at(rules), search_at(record), after, signed(-1), floor, ceiling)
            words_at(moves)[move], floor = found, max(floor, found - margin)
    return 0


def order_keys(handle: int, sides: int, keys: int, start: int, stop: int) -> int:
    """Give each position a key, by which to sort an array so that reading it needs few pages at a time.

    The tables come in the order of play, each right after the one that leads to it without a capture, and the
    positions of one table in the order of its file. The low ORDER_BITS of a key are the position's index.
    """
    reader = _reader_at(handle)
    for index in range(start, stop):
        position, place = words_at(sides)[index], 0
        mover, other, in_hand, other_in_hand = unpack(position)
        ours, theirs = popcount(mover) + in_hand, popcount(other) + other_in_hand
        whites_lead = theirs > ours if in_hand > other_in_hand else ours > theirs
        stage = (max(ours, theirs) << 6 | min(ours, theirs)) << 2 | 2 * (in_hand + other_in_hand > 0) | whites_lead
        if not is_lost(rules_at(reader.rules), position):
            kind = valuing.kind_for(reader, position, KIND_FOR_VALUES)
            table, is_full = paging.directory_cell(reader, table_cell(reader, kind, position)), kind == FULL
            if table > 1:  # a missing table is no fault yet, since the game may be over
                place = full_entry(reader, table, position) if is_full else compact_bit(reader, table, position) >> 3
        table_key = (1 << 21) - 1 - (stage << 7 | in_hand + other_in_hand)
        words_at(keys)[index] = (table_key << _PLACE_BITS | place >> 15 & (1 << _PLACE_BITS) - 1) << ORDER_BITS | index
    return 0


def value_many(
    handle: int, order: int, count: int, sides: int, quiet_counts: int, codes: int, detail: int, in_both_measures: int
) -> int:
    """Write the codes of the positions whose indices stand in `order`. Some of them may change places there."""
    reader, place = _reader_at(handle), 0
    while place < count:
        index = words_at(order)[place]
        plies_left = plies_left_at(reader, signed(items_at(quiet_counts, np.uint8)[index]))
        if in_both_measures:
            words_at(codes)[index] = valuing.value_in_both_measures(reader, words_at(sides)[index], plies_left)
        else:
            words_at(codes)[index] = valuing.value(reader, words_at(sides)[index], plies_left, detail)
        place = next_place(reader, words_at(order), place, count)
    return 0


def value_many_moves(
    handle: int, order: int, count: int, afters: int, quiet_counts: int, codes: int, befores: int
) -> int:
    """Write the codes of the moves whose indices stand in `order`. Each has the quiet count of the position before."""
    reader, place = _reader_at(handle), 0
    while place < count:
        index, later = words_at(order)[place], words_at(order)[min(place + _AHEAD, count - 1)]
        for array in (afters, befores, codes):
            prefetch(words_at(array), later)
        plies_left = plies_left_at(reader, signed(items_at(quiet_counts, np.uint8)[index]))
        sides, after = words_at(befores)[index], words_at(afters)[index]
        kind = valuing.kind_for(reader, sides, KIND_FOR_MOVES)
        # As for a single position, its own table has to be there, since that decides the kind.
        if kind and paging.page_table(reader, table_cell(reader, kind, sides)):
            words_at(codes)[index] = valuing.value_move(reader, kind, sides, after, plies_left, False)[1]
        place = next_place(reader, words_at(order), place, count)
    return 0


@inline
def _failed(reader: Reader, mover: int, other: int, in_hand: int, other_in_hand: int) -> int:
    """Keep the first failure of a user's code for `Native.check`, and make the reader ready for the next call."""
    if not reader.first_failure:
        reader.first_failure, reader.first_failed_cell, numbers = (
            reader.failure,
            reader.failed_cell,
            at(reader.failed_numbers, 0),
        )
        numbers[0], numbers[1], numbers[2], numbers[3] = mover, other, in_hand, other_in_hand
    reader.failure, reader.calls = 0, -1  # the next call looks whether the tables have changed
    return _FAILED


@inline
def _may_answer(reader: Reader, mover: int, other: int, in_hand: int, other_in_hand: int) -> bool:
    reader.calls += 1
    if reader.is_stopped:
        reader.failure = IN_PYTHON
    elif not is_position(rules_at(reader.rules), mover, other, in_hand, other_in_hand):
        reader.failure = IMPOSSIBLE
    elif not reader.calls & _CALLS_BETWEEN_LOOKS - 1:
        paging.ask_python(reader, signed(CURRENT_CACHE))
    return not reader.failure


def native_outcome(handle: int, mover: int, other: int, in_hand: int, other_in_hand: int) -> int:
    """Return 1, 0 or -1 for the side to move, or -2 after a failure. Users call this as `Native.outcome`."""
    reader = _reader_at(handle)
    while _may_answer(reader, mover, other, in_hand, other_in_hand):
        sides = pack(mover, other, in_hand, other_in_hand)
        code = valuing.value(reader, sides, plies_left_at(reader, 0), signed(OUTCOME))
        if not reader.failure:
            return (code & 3) - 1
        if reader.failure != OUTDATED:
            break
        reader.failure = 0
        paging.ask_python(reader, signed(CURRENT_CACHE))
    return _failed(reader, mover, other, in_hand, other_in_hand)


def native_successors(
    handle: int, mover: int, other: int, in_hand: int, other_in_hand: int, out: int, room: int
) -> int:
    """Write up to `room` successors to `out`, and return the number of moves. Users call it as `Native.successors`."""
    reader = _reader_at(handle)
    if not _may_answer(reader, mover, other, in_hand, other_in_hand):
        return _failed(reader, mover, other, in_hand, other_in_hand)
    moves = at(reader.moves, 0)
    count = moves_of(reader, pack(mover, other, in_hand, other_in_hand), moves)
    for move in range(min(count, room)):
        row = at(words_at(out), 4 * move)
        row[0], row[1], row[2], row[3] = unpack(moves[move])
    return count
