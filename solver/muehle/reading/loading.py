"""Inflating whole tables into the cache ahead of their use."""

from contextlib import closing

from muehle.reading.core.interface import PAGE_BYTES
from muehle.reading.frames import BYTES_PER_FRAME
from muehle.reading.pages import Pages, Run
from muehle.reading.reader import Readers
from muehle.support.errors import ResourceError
from muehle.support.formatting import memory_size
from muehle.support.progress import progress_bar
from muehle.support.workers import spread
from muehle.tables.sector import Sector
from muehle.tables.stored_file import KeptFiles, ReplacedError

_STEP = 8
"""How many runs of pages a thread takes at a time."""


def load(readers: Readers, sectors: list[Sector], progress: bool) -> None:
    """Put the tables of these sectors into the cache, of each kind that has them. Raise at once if they cannot fit."""
    try:
        pages, runs = _making_room(readers, sectors)
        size = PAGE_BYTES * sum(len(run.pages) for run in runs)
        with progress_bar(readers.folders.variant.name, size, progress, unit="B", unit_scale=True, delay=1) as bar:

            def task(start: int, stop: int) -> None:
                with closing(KeptFiles()) as files:
                    for run in runs[start:stop]:
                        pages.inflate(*run, files)
                        bar.update(PAGE_BYTES * len(run.pages))

            spread(task, len(runs), _STEP, readers.threads)
    except ReplacedError as error:
        readers.give_up()
        raise ResourceError("{path} has changed while the tables were loaded. Load them again.", path=error) from None


def _making_room(readers: Readers, sectors: list[Sector]) -> tuple[Pages, list[Run]]:
    """Return the cache and the pages that it lacks. It is a fresh one if only that has room for them."""
    pages = readers.pages()
    while True:
        runs = [
            run for folder in readers.folders.possible for sector in sectors for run in pages.lacking(folder, sector)
        ]
        needed, room = sum(len(run.pages) for run in runs), pages.frames.room()
        if needed <= room:
            pages.promise(needed)
            return pages, runs
        if needed > room + pages.frames.filled:
            raise ResourceError(
                "loading these tables needs {needed} of memory, and the cache can have {room}. Load fewer, or one "
                "kind.",
                needed=memory_size(needed * BYTES_PER_FRAME),
                room=memory_size((room + pages.frames.filled) * BYTES_PER_FRAME),
            )
        readers.give_up(pages)
        pages = readers.pages()
