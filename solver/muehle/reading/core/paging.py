"""Reading the datasets of tables from a cache, in any number of threads and without a lock.

To the core, a dataset is a list of bytes in *pages* of 32 KiB, whatever chunks its file has. The cache is a
number of *frames*, each of which holds one page:

    directory[sector, dataset]  ->  page table:  | size | width | index | slot | slot | 0 | slot | ...
                                                                            |
                                    frames:      | page | page | page | ... v ... |

Where the core meets a 0, in the directory or in a slot, it calls Python, which opens the file or inflates the page.
For an array it first gathers several pages, as waiting.py explains.

Another thread may put a new page into a frame while it is being read. So a reader looks at the slot again after it has
read the frame, and starts over if the slot has changed. A slot holds the frame's number and a serial number, so it
never comes back to an earlier value. The frames are never freed while a reader has the cache, so such a read is safe.
"""

import numpy as np

from muehle.native.bits import (
    at,
    call,
    items_at,
    load_after_reads,
    load_before_reads,
    popcount,
    record_at,
    signed,
    store_after_writes,
    store_before_writes,
    words_at,
)
from muehle.native.jit import helper, inline
from muehle.native.structs import Record
from muehle.reading.core.interface import (
    ABSENT,
    BEYOND_THE_END,
    BYTES,
    CACHE,
    CELL_SHIFT,
    FIRST_SLOT,
    FRAME_BYTES,
    HAS_TO_WAIT,
    IN_PYTHON,
    MISSING,
    PAGE_BITS,
    PAGE_BYTES,
    SEGMENT_BITS,
    TOTALS,
    WANTED_PAGES,
    WIDTH,
    Reader,
)

_PAGE_WORDS = PAGE_BYTES // 8
_WORDS_PER_TOTAL = _PAGE_WORDS // TOTALS
_FRAME_MASK = (1 << 28) - 1
"""The low bits of a slot are the frame's number, and the bits above them the serial number."""

cache_at = record_at(CACHE)


@inline
def _frame_address(cache: Record, frame: int) -> int:
    return signed(words_at(cache.segments)[frame >> SEGMENT_BITS]) + (frame & (1 << SEGMENT_BITS) - 1) * FRAME_BYTES


@inline
def fail(reader: Reader, failure: int, cell: int) -> None:
    """Note a `failure` that concerns this `cell` of the directory, unless the reader has failed already."""
    if not reader.failure:
        reader.failure, reader.failed_cell = failure, cell


@helper
def ask_python(reader: Reader, request: int) -> bool:
    """Let Python meet a `request`, unless the reader has failed. Return whether all has gone well."""
    if not reader.failure:
        reader.request, reader.failure = request, IN_PYTHON  # Python clears this once it has succeeded
        call(reader.serve)
    return not reader.failure


@helper
def _fetch(reader: Reader, cell: int, page: int) -> bool:
    """Note a page as wanted, and have it fetched at once unless the position may wait. Return whether it has been."""
    if reader.failure:
        return False
    wanted, place = at(reader.wanted, 0), 0
    wanted[reader.wanted_count] = key = cell << CELL_SHIFT | page
    while wanted[place] != key:
        place += 1
    reader.wanted_count = max(reader.wanted_count, place + 1)
    if reader.may_wait:
        reader.failure = HAS_TO_WAIT
    else:
        ask_python(reader, signed(WANTED_PAGES))
        reader.wanted_count = 0
    return not reader.failure


@inline
def directory_cell(reader: Reader, cell: int) -> int:
    """Return the content of a cell of the directory, or 0 after a failure."""
    address = cache_at(reader.cache).directory + 8 * cell
    found = load_before_reads(address)
    return found if found or not ask_python(reader, cell) else load_before_reads(address)


@inline
def page_table(reader: Reader, cell: int) -> int:
    """Return the address of the page table that this cell of the directory stands for, or 0 after a failure."""
    table = directory_cell(reader, cell)
    if table == ABSENT:
        fail(reader, MISSING, cell)
        return 0
    return table


@inline
def _read(reader: Reader, cell: int, table: int, bit: int, counts: bool) -> int:
    """Return the aligned 64 bits around a `bit` of a dataset, or 0 after a failure.

    With `counts`, return instead how many bits are set in its page, up to and including that bit.
    """
    if not 0 <= bit >> 3 < words_at(table)[BYTES]:
        fail(reader, BEYOND_THE_END, cell)
        return 0
    cache, page, place = cache_at(reader.cache), bit >> PAGE_BITS + 3, bit >> 6 & _PAGE_WORDS - 1
    slot = table + 8 * (FIRST_SLOT + page)
    found, content = 0, load_before_reads(slot)
    while content or _fetch(reader, cell, page):
        frame = content & _FRAME_MASK
        address = _frame_address(cache, frame)
        words = words_at(address)
        found = signed(words[place])
        if counts:
            total = items_at(address + PAGE_BYTES, np.int32)[place // _WORDS_PER_TOTAL]
            found = total + popcount(found << 63 - (bit & 63))
            for earlier in range(place & -_WORDS_PER_TOTAL, place):
                found += popcount(words[earlier])
        if content and load_after_reads(slot) == content:
            used = items_at(cache.used, np.uint8)
            if not used[frame]:  # threads that all wrote here would take the cache line from each other
                used[frame] = 1
            return found
        content = load_before_reads(slot)
    return 0


@inline
def is_set(reader: Reader, cell: int, table: int, bit: int) -> bool:
    """Read a bit of the dataset that has this `cell` of the directory and this page `table`."""
    return _read(reader, cell, table, bit, False) >> (bit & 63) & 1 == 1


@inline
def item(reader: Reader, cell: int, table: int, index: int) -> int:
    """Read an item of a dataset. An item of eight bytes is cut to its low five, which are enough for any size."""
    bits = 8 * signed(words_at(table)[WIDTH])
    return _read(reader, cell, table, index * bits, False) >> (index * bits & 63) & (1 << min(bits, 40)) - 1


@helper
def _ones_through(reader: Reader, cell: int, table: int, bit: int) -> int:
    return _read(reader, cell, table, bit, True)


@inline
def count_ones(reader: Reader, cell: int, table: int, start: int, stop: int) -> int:
    """Count the bits of a dataset that are set from the bit `start` up to the bit `stop`."""
    count, page_bits = 0, 8 * PAGE_BYTES
    while start < stop and not reader.failure:
        last = min(stop - 1, start | page_bits - 1)
        count += _ones_through(reader, cell, table, last)
        if start & page_bits - 1:
            count -= _ones_through(reader, cell, table, start - 1)
        start = last + 1
    return count


@inline
def _free_frame(cache: Record) -> int:
    """Choose the frame for a new page: an empty one, or else one by the clock algorithm.

    A hand goes round, and stops at the first frame that has not been read since the hand last passed it.
    """
    if cache.frames_filled < cache.frame_count:
        cache.frames_filled += 1
        return signed(cache.frames_filled - 1)
    used, frame = items_at(cache.used, np.uint8), signed(cache.hand)
    for _ in range(cache.frame_count):
        if not used[frame]:
            break
        used[frame], frame = 0, (frame + 1) % cache.frame_count
    cache.hand = (frame + 1) % cache.frame_count
    return frame


@inline
def keep_page(cache_address: int, slot: int, source: int, size: int) -> None:
    """Copy a page of `size` bytes into a frame, and point its `slot` there. Only one thread at a time may do this."""
    cache = cache_at(cache_address)
    owners, frame = words_at(cache.owners), _free_frame(cache)
    cache.pages_kept += 1
    if owners[frame]:
        store_before_writes(owners[frame], 0)
    page, given = _frame_address(cache, frame), items_at(source, np.uint8)
    target = items_at(page, np.uint8)
    for byte in range(size):
        target[byte] = given[byte]
    totals, total = items_at(page + PAGE_BYTES, np.int32), 0
    for part in range(-(-size // (8 * _WORDS_PER_TOTAL))):
        totals[part], words = total, at(words_at(page), part * _WORDS_PER_TOTAL)
        for place in range(_WORDS_PER_TOTAL):
            total += popcount(words[place])
    owners[frame] = slot
    store_after_writes(slot, cache.pages_kept * (_FRAME_MASK + 1) | frame)
