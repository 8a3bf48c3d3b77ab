"""Progress, which goes to standard error: as a bar on a terminal, and elsewhere as a plain line now and then."""

import sys
from typing import Any

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 15


class _Lines(tqdm):  # type: ignore[type-arg]
    """Progress for a log, which cannot redraw a line."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:  # any other message is meant to wipe the bar
            print(self, file=sys.stderr, flush=True)

    def clear(self, nolock: bool = False) -> None:
        pass


def progress_bar(title: str, total: int, visible: bool, **options: Any) -> "tqdm[Any]":
    options |= {"desc": title, "total": total, "disable": not visible, "miniters": 1, "smoothing": 0}
    if sys.stderr.isatty():
        return tqdm(mininterval=0.2, dynamic_ncols=True, **options)
    layout = options.get("bar_format", "{l_bar}{bar}| {n_fmt}/{total_fmt}, {elapsed}")
    options["bar_format"] = layout.replace("{l_bar}", "{desc}: {percentage:3.0f}%|").replace("|{bar}|", ",")
    options.update(mininterval=SECONDS_BETWEEN_LINES, delay=SECONDS_BETWEEN_LINES, leave=False)
    return _Lines(**options)
