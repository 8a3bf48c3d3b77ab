"""The score of a position or a move, from one kind of table. It follows docs/format.md and docs/compact-format.md.

A *score* is a value as one number that is greater for a better one. A draw is 0, a win at the distance d is FAR - d,
and a loss is d - FAR. The distance is in plies to the end for full tables, and in quiet plies for compact ones.

The move limit is applied here and nowhere else. `plies_left` says how many more quiet plies draw the game.
"""

import numpy as np

from muehle.arrays.generator import is_lost, is_quiet, list_moves, pack, unpack
from muehle.arrays.move_rules import MOVE_RULES
from muehle.native.bits import Pointer, at, items_at, popcount, record_at, signed, words_at
from muehle.native.jit import helper, inline
from muehle.reading.core.interface import (
    BYTES,
    DISTANCE,
    ENTRY_CELLS,
    FIRST_LIST,
    FULL,
    FULL_INDEX,
    INDEX,
    LOST,
    ONLY_LOSSES,
    OUTCOME,
    ROW_GROUP_BITS,
    ROW_GROUPS,
    STARTS,
    SYMMETRY_BITS,
    VALUES,
    WIDTH,
    Reader,
)
from muehle.reading.core.paging import cache_at, count_ones, is_set, item, page_table
from muehle.tables.compact.locating import digit_sum, locate, states_of
from muehle.tables.compact.locator import LOCATOR
from muehle.tables.compact.quiet import COMMON_COUNTS, LISTS, SEGMENT_BYTES

FAR = 1 << 17
"""A number that is greater than any distance. As `plies_left`, it means that there is no move limit."""
_LISTS, _COMMON = len(LISTS), len(COMMON_COUNTS)

rules_at, _locator_at, _full_index_at = record_at(MOVE_RULES), record_at(LOCATOR), record_at(FULL_INDEX)


@helper
def moves_of(reader: Reader, sides: int, out: Pointer) -> int:
    """Write the position after each legal move to `out`, and return how many there are."""
    return list_moves(rules_at(reader.rules), sides, out)


@inline
def entry_of(reader: Reader, sides: int) -> int:
    """Return the first cell of the directory's entry for a position's sector."""
    mover, other, in_hand, other_in_hand = unpack(sides)
    base = signed(rules_at(reader.rules).stones) + 1
    sector = ((popcount(mover) * base + popcount(other)) * base + in_hand) * base + other_in_hand
    return signed(sector * ENTRY_CELLS)


@inline
def table_cell(reader: Reader, kind: int, sides: int) -> int:
    """Return the cell of the directory that stands for a position's table of this kind."""
    return entry_of(reader, sides) + (VALUES if kind == FULL else LOST)


@inline
def plies_left_at(reader: Reader, quiet_count: int) -> int:
    limit = signed(rules_at(reader.rules).move_limit)
    return limit - quiet_count if limit else FAR


@inline
def plies_left_after(reader: Reader, plies_left: int, quiet: bool) -> int:
    return plies_left - 1 if quiet and plies_left < FAR else plies_left_at(reader, 0)


@helper
def full_entry(reader: Reader, table: int, sides: int) -> int:
    """Find a position's entry in the full table that has this page table. Return -1 if the table lacks its row."""
    index = _full_index_at(cache_at(reader.cache).full_index)
    mover, other, _, _ = unpack(sides)
    count, images, binomials = signed(index.symmetries), at(index.images, 0), at(index.binomials, 0)
    low, middle = at(images, (other & 255) * count), at(images, (256 + (other >> 8 & 255)) * count)
    high, least = at(images, (512 + (other >> 16)) * count), 1 << 30
    for symmetry in range(count):
        least = min(least, signed(low[symmetry] | middle[symmetry] | high[symmetry]))
    images, other = at(images, least & (1 << SYMMETRY_BITS) - 1), least >> SYMMETRY_BITS
    mover = (
        images[(mover & 255) * count]
        | images[(256 + (mover >> 8 & 255)) * count]
        | images[(512 + (mover >> 16)) * count]
    )
    mover >>= SYMMETRY_BITS

    groups = items_at(words_at(table)[INDEX], np.int32)
    rows, row = at(groups, ROW_GROUPS), signed(groups[other >> ROW_GROUP_BITS])
    candidates = groups[(other >> ROW_GROUP_BITS) + 1] - row
    while candidates > 1:
        half = candidates >> 1
        row, candidates = row + half * (rows[row + half] <= other), candidates - half
    if candidates < 1 or rows[row] != other:
        return -1

    entry = row * binomials[32 * (index.points - popcount(other)) + popcount(mover)]
    for stone in range(1, popcount(mover) + 1):
        entry += binomials[32 * popcount((mover & -mover) - 1 & ~other) + stone]
        mover &= mover - 1
    return signed(entry)


@inline
def _full_score(reader: Reader, sides: int) -> int:
    """Read a position's score from its full table. tables/full/codes.py says how an entry holds a value."""
    cell = entry_of(reader, sides) + VALUES
    table = page_table(reader, cell)
    if not table:
        return 0
    code, draw = item(reader, cell, table, full_entry(reader, table, sides)), 1 << 8 * words_at(table)[WIDTH] - 1
    return 2 * code - FAR if code < draw else 0 if code == draw else signed(FAR - 2 * (2 * draw - 1 - code) - 1)


@inline
def compact_bit(reader: Reader, table: int, sides: int) -> int:
    """Find a position's bit in the compact table whose dataset `lost` has this page table."""
    locator = _locator_at(cache_at(reader.cache).locator)
    mover, other, _, _ = unpack(sides)
    return locate(locator, words_at(words_at(table)[INDEX]), states_of(locator, mover, other))


@helper
def _quiet_plies(reader: Reader, sides: int, bit: int) -> int:
    """Look up the quiet plies of the lost position that has this bit. tables/compact/quiet.py explains the lists."""
    entry = entry_of(reader, sides)
    cell, starts = entry + LOST, page_table(reader, entry + STARTS)
    if not starts or not words_at(starts)[BYTES]:  # a mover who cannot slide has no quiet plies
        return 0
    table = page_table(reader, cell)
    segment, place = divmod(bit, 8 * SEGMENT_BYTES)
    start = segment * SEGMENT_BYTES
    for number in range(_LISTS):
        place = count_ones(reader, cell, table, 8 * start, 8 * start + place)
        cell, start = entry + FIRST_LIST + number, item(reader, entry + STARTS, starts, segment * _LISTS + number)
        table = page_table(reader, cell)
        if not table:
            return 0
        if number < _COMMON and not is_set(reader, cell, table, 8 * start + place):
            return COMMON_COUNTS[number]
    return item(reader, cell, table, start + place)


@inline
def _soonest_win(reader: Reader, sides: int, counts: bool) -> int:
    """Return the least quiet plies among the moves that lead to a lost position, or FAR if there is no such move.

    Without `counts`, return 0 at the first such move. Most of the time of reading is spent in this loop.
    """
    rules, locator = rules_at(reader.rules), _locator_at(cache_at(reader.cache).locator)
    moves, bits, quiet_wins = at(reader.look_ahead, 0), at(reader.bits, 0), 0
    unchanged, cell, table, states = -1, 0, 0, 0
    for move in range(moves_of(reader, sides, moves)):
        after = signed(moves[move])
        if is_lost(rules, after):
            return 0
        # Most moves differ from the one before only in the stones of the side that has moved.
        mover, other, in_hand, other_in_hand = unpack(after)
        if pack(mover, 0, in_hand, other_in_hand) != unchanged:
            unchanged, cell = pack(mover, 0, in_hand, other_in_hand), entry_of(reader, after) + LOST
            table, states = page_table(reader, cell), states_of(locator, mover, 0)
            if not table:
                return FAR
        bit = locate(locator, words_at(words_at(table)[INDEX]), states + digit_sum(locator, other))
        if is_set(reader, cell, table, bit):
            if not counts or not is_quiet(rules, sides, after):
                return 0
            moves[quiet_wins], bits[quiet_wins] = after, bit
            quiet_wins += 1
        elif reader.failure:
            return FAR
    soonest = FAR
    for move in range(quiet_wins):
        soonest = min(soonest, 1 + _quiet_plies(reader, moves[move], bits[move]))
    return soonest


@inline
def _compact_score(reader: Reader, sides: int, plies_left: int, detail: int) -> int:
    """Return a position's score from compact tables.

    The position is lost if its bit is set, and otherwise won if a move leads to a lost one. Either is only a draw if
    the move limit comes first.
    """
    counts, cell = detail >= DISTANCE or plies_left < FAR, entry_of(reader, sides) + LOST
    table = page_table(reader, cell)
    if not table:
        return 0
    bit = compact_bit(reader, table, sides)
    if is_set(reader, cell, table, bit):
        quiet_plies = _quiet_plies(reader, sides, bit) if counts else 0
        return quiet_plies - FAR if quiet_plies < plies_left else 0
    soonest = FAR if detail == ONLY_LOSSES or reader.failure else _soonest_win(reader, sides, counts)
    return FAR - soonest if soonest < plies_left else 0


@helper
def score(reader: Reader, kind: int, sides: int, plies_left: int, detail: int) -> int:
    """Return a position's score for the side to move. Below the `detail` DISTANCE, only its sign is to be used."""
    if not plies_left:
        return 0
    if is_lost(rules_at(reader.rules), sides):
        return -FAR
    return _full_score(reader, sides) if kind == FULL else _compact_score(reader, sides, plies_left, detail)


@helper
def move_score(reader: Reader, kind: int, sides: int, after: int, plies_left: int, looks_on: bool) -> tuple[int, int]:
    """Return the score of the move from `sides` to `after` for the side that makes it, and the later quiet plies.

    Those are the quiet plies of the position after a capture or a placement. They are 0 unless the caller `looks_on`.
    """
    quiet = is_quiet(rules_at(reader.rules), sides, after)
    goes_on = quiet or kind == FULL  # any other move starts the count of quiet plies afresh
    left = plies_left_after(reader, plies_left, quiet)
    reply = score(reader, kind, after, left, signed(DISTANCE if goes_on or looks_on else OUTCOME))
    sign = signed(reply < 0) - signed(reply > 0)
    if goes_on:
        return -reply - sign, 0
    return sign * FAR, FAR - abs(reply) if sign and looks_on else 0
