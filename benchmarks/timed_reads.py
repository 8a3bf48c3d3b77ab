"""One measurement inside a process: `python timed_reads.py NAME FILE` prints its seconds, for the positions in FILE.

It uses only the public API of the first release that has the work, so `reading.py` can run it with an earlier one.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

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


def _engine(texts: list[str]) -> float:
    """Take the mean time of a `go`, for the positions of some games in their order."""
    with muehle.Engine("nine", seed=0) as engine:
        engine.answer("isready")
        lines = [line for text in texts[:400] for line in (f"position {text}", "go")]
        return _cpu_seconds(lambda: list(map(engine.answer, lines))) / 400


def _minibatches(texts: list[str], count: int = 300) -> Iterator[float]:
    """Time `value_moves` on shuffled minibatches of 1,024, with the default cache: from a cold start, and once more.

    Each round stops after half a minute, and the time for all is then worked out from the minibatches so far.
    """
    sides = np.load(texts[0])[:, : 1024 * count].reshape(4, count, 1024)
    with muehle.open_database("nine", tables="compact") as database:
        database.value_moves(0, 0, 9, 9)  # which loads the kernels
        for _ in range(2):
            started, done = time.process_time(), 0
            while done < count and time.process_time() < started + 30:
                database.value_moves(*sides[:, done])
                done += 1
            yield (time.process_time() - started) * count / done


def _miss(texts: list[str]) -> float:
    """Time a page that is not cached, on minibatches for which the cache is far too small.

    A first pass opens the tables and fills the cache, so that the system's time to provide memory is left out.
    """
    batches = np.load(texts[0])[:, : 15 * 1024].reshape(4, 15, 1024).swapaxes(0, 1)
    with muehle.open_database("nine", tables="compact", cache="256M", threads=1) as database:

        def value_all() -> None:
            for batch in batches:
                database.value_moves(*batch)

        value_all()
        record = database._readers.pages()._record
        before = int(record["pages_kept"])
        return _cpu_seconds(value_all) / (int(record["pages_kept"]) - before)


MEASUREMENTS = {
    "probe": lambda texts: _cached("probe", "nine", texts[::10]),
    "rank_moves": lambda texts: _cached("rank_moves", "nine", texts[::10]),
    "query": lambda texts: _cached("query", "six", texts[:1000]),
    "traps": _traps,
    "engine": _engine,
    "miss": _miss,
    "minibatches": lambda texts: " ".join(map(str, _minibatches(texts))),
}

if __name__ == "__main__":
    print(MEASUREMENTS[sys.argv[1]](Path(sys.argv[2]).read_text().split()))
