"""The headline figures of a report from `muehle bench`, and the reports to compare them with."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple

from muehle.bench.solving import GAMES
from muehle.support.errors import InputError
from muehle.support.text import read_file

REFERENCE = Path(__file__).with_name("reference.json")
"""The report of the reference machine, which `make reference` writes."""
_MOST_BYTES = 1 << 20

Report = dict[str, Any]


class Figure(NamedTuple):
    label: str
    path: tuple[str | int, ...]
    """The keys that lead to the figure in a report."""
    unit: str
    """Its unit. "M/s" and "/s" are rates, of which more is better, and all others are times."""

    def within(self, report: Report) -> float | None:
        """Return the figure, or None if the report lacks it."""
        try:
            found: object = reduce(getitem, self.path, report)  # type: ignore[arg-type]
        except (LookupError, TypeError):
            return None
        return found if isinstance(found, int | float) and 0 < found < 1e30 else None

    def times_as_fast(self, ours: float, theirs: float) -> float:
        return ours / theirs if self.unit.endswith("/s") else theirs / ours


SECTIONS = {
    "Solving, in entries": [
        Figure(f"{kind} tables, {threads}", (key, run, "stages", "all"), "M/s")
        for kind, key in (("compact", "compact_solving"), ("full", "solving"))
        for run, threads in ((0, "one thread"), (-1, "all threads"))
    ],
    "Reading": [
        Figure("one position from Python", ("probing", "warm_probe_us"), "us"),
        Figure("arrays of positions", ("probing", "array_positions_per_second"), "M/s"),
        Figure("lines of a batch", ("probing", "batch_lines_per_second"), "/s"),
    ],
    "Whole games, predicted": [
        Figure(f"{game}, {kind} tables", ("predicted_seconds", kind, game), "s")
        for kind in ("compact", "full")
        for game in GAMES
    ],
}


def read_report(path: Path) -> Report:
    """Read what `muehle bench --json` has written."""
    try:
        report = json.loads(read_file(path, _MOST_BYTES))
    except (ValueError, RecursionError):
        report = None
    if not isinstance(report, dict) or "probing" not in report:
        raise InputError("{path} is not the output of muehle bench --json.", path=path)
    return report


def comparable(theirs: Report, ours: Report) -> Report:
    """Return a report without its rates of solving, if those are for other tables than ours."""
    is_alike = all(theirs.get(key) == ours[key] for key in ("entries", "compact_entries"))
    return theirs if is_alike else theirs | {"solving": [], "compact_solving": []}
