"""Letting the positions of an array wait for their pages, so that Python fetches many pages in one go.

A position that meets a missing page notes it as wanted, and the loop carries on with the next one. The positions that
wait are kept together, right behind the loop. Once enough pages are wanted, Python fetches them and the loop goes back:

    order:  | done | done | done | waits | waits | waits | next | later | ...
                                   ^-------------------------'

A position may have to wait several times, because one page leads to the next. Other threads may even push its pages
out again meanwhile. So the first position after each fetch never waits, and the loop is sure to come to an end.
"""

from muehle.native.bits import Pointer, signed
from muehle.native.jit import inline
from muehle.reading.core.interface import HAS_TO_WAIT, MOST_WANTED, WANTED_PAGES, Reader
from muehle.reading.core.paging import ask_python, cache_at

_FRAMES_PER_PAGE = 32
"""A small cache takes fewer pages at a time, or they would push each other out before they are read."""
_WAITING_PER_PAGE = 4
"""Pages are fetched early if more positions than this wait for each, because a position that waits is valued twice."""


@inline
def _is_time_to_fetch(reader: Reader) -> bool:
    most = min(MOST_WANTED, cache_at(reader.cache).frame_count // _FRAMES_PER_PAGE)
    return bool(reader.wanted_count >= most or reader.waiting > _WAITING_PER_PAGE * reader.wanted_count)


@inline
def next_place(reader: Reader, order: Pointer, place: int, count: int) -> int:
    """Return the place in the `order` to go on with after this one. That is `count` at the end, and after a failure."""
    if reader.failure == HAS_TO_WAIT:
        reader.failure, reader.waiting = 0, reader.waiting + 1
    elif reader.waiting:
        order[place], order[place - reader.waiting] = order[place - reader.waiting], order[place]
    place += 1
    reader.may_wait = place < count and not reader.failure and not _is_time_to_fetch(reader)
    if reader.waiting and not reader.may_wait:
        ask_python(reader, signed(WANTED_PAGES))
        place -= reader.waiting
        reader.waiting = reader.wanted_count = 0
    return count if reader.failure else place
