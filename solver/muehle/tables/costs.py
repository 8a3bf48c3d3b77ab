"""The one estimate of what tables cost: their disk, and the time to solve them.

The message about a missing table, the dry run and the progress bar all come here. *Work* is counted in nanoseconds of
one core of the machine on which the rates below were measured.
"""

import math
import time
from collections.abc import Iterable
from functools import cache

import numpy as np

from muehle.support import machine
from muehle.tables.chunks import deflate
from muehle.tables.folder import Folder
from muehle.tables.sector import Sector, after_placing, after_sliding, has_cycles
from muehle.tables.table import Table

STAGE_WORK = {"placements": 12.0, "slides": 7.5, "depths": 52.0, "packing": 3.0}
"""The work of each stage for one entry of a full table. The depth loop's counts only for won and lost entries."""
_USUAL_DECIDED = 0.7
"""The share of wins and losses in a table that the catalogue does not list."""
_COMPACT_WORK = 1.6
"""The work for any entry of a compact table."""
_SWEEPING_WORK = 0.75
"""The further work where the mover slides, for each unit of the square root of the table's most quiet plies.

The root fits the measured times, since the later plies decide fewer positions and cost less.
"""
_USUAL_QUIET_PLIES = 60
_TABLE_WORK = 15e6
"""The work that any table takes, however small."""
_COPY_WORK = 15.0
"""The work for each byte of a table that is checked and copied."""
_USUAL_BYTES = {"full": 0.35, "compact": 0.05}
"""The bytes of disk for each entry of a table that the catalogue does not list."""
_YARDSTICK = 4.5
"""The result of `_yardstick` on the machine on which the rates were measured."""
_START_SECONDS = 1.5


def disk(folder: Folder[Table], sectors: Iterable[Sector]) -> int:
    """Estimate the bytes that the files of these tables have, or will have."""

    def size(sector: Sector) -> int:
        listing = folder.catalogue.get(sector)
        return listing.file_size if listing else int(6000 + _USUAL_BYTES[folder.kind] * folder.entries(sector))

    return sum(map(size, sectors))


def work(folder: Folder[Table], solved: Iterable[Sector], copied: Iterable[Sector] = ()) -> float:
    """Estimate the work of solving some of a folder's tables, and of copying others from a related variant."""
    solving = sum(_TABLE_WORK + _work_per_entry(folder, sector) * folder.entries(sector) for sector in solved)
    return solving + _COPY_WORK * disk(folder, copied)


def _work_per_entry(folder: Folder[Table], sector: Sector) -> float:
    variant = folder.variant
    listing = folder.catalogue.get(sector)
    if folder.kind == "compact":
        plies = listing.deepest if listing else min(variant.rules.move_limit or math.inf, _USUAL_QUIET_PLIES)
        return _COMPACT_WORK + _SWEEPING_WORK * math.sqrt(plies) * bool(after_sliding(variant, sector))
    decided = 1 - listing.counts[1] / max(1, sum(listing.counts)) if listing else _USUAL_DECIDED
    shares = {
        "placements": bool(after_placing(variant, sector)),
        "slides": bool(after_sliding(variant, sector)),
        "depths": decided * has_cycles(variant, sector),
        "packing": 1,
    }
    return sum(STAGE_WORK[stage] * share for stage, share in shares.items())


def seconds(work: float, threads: int | None = None) -> float:
    """Estimate how long a solve with so much work takes on this machine, once its kernels are compiled."""
    cores = min(threads or machine.usable_cores(), machine.usable_cores())
    return work and _START_SECONDS + work * _yardstick() / _YARDSTICK / machine.gain(cores) / 1e9


@cache
def _yardstick() -> float:
    """Measure the nanoseconds that this machine takes to compress a byte of noise like a table's."""
    noise, times = np.random.default_rng(0).geometric(0.2, 1 << 20).astype(np.uint8), []
    for _ in range(7):
        started = time.perf_counter_ns()
        deflate(noise)
        times.append((time.perf_counter_ns() - started) / len(noise))
    return float(np.median(times))
