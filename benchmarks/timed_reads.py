"""One measurement inside a process: `python timed_reads.py NAME FILE` prints its seconds, for the positions in FILE.

It uses only the public API of the first release that has the work, so `reading.py` can run it with an earlier one.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import muehle


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _cached(method: str, variant: str, texts: list[str]) -> float:
    """Take the median time of a method of `Database`, each time for a position that it has just been asked about."""
    with muehle.open_database(variant) as database:
        calls = [partial(getattr(database, method), muehle.parse_position(variant, text)) for text in texts]
        times = []
        for call in calls:
            call()
            started = time.perf_counter()  # the clock of CPU time takes too long to read for these
            call()
            times.append(time.perf_counter() - started)
    return statistics.median(times)


def _traps(texts: list[str]) -> float:
    with muehle.open_database("nine") as database:
        database.rank_moves(muehle.Position.start("nine"), traps=True)  # which loads the kernels
        return _cpu_seconds(lambda: [database.rank_moves(text, traps=True) for text in texts[::30]])


MEASUREMENTS = {
    "probe": lambda texts: _cached("probe", "nine", texts[::10]),
    "rank_moves": lambda texts: _cached("rank_moves", "nine", texts[::10]),
    "query": lambda texts: _cached("query", "six", texts[:1000]),
    "traps": _traps,
}

if __name__ == "__main__":
    print(MEASUREMENTS[sys.argv[1]](Path(sys.argv[2]).read_text().split()))
