"""Progress bars, which go to standard error."""

import sys
from typing import Any, NoReturn

from tqdm import tqdm


def progress_bar(title: str, total: int, visible: bool, **options: Any) -> "tqdm[NoReturn]":
    """Make a progress bar on standard error. Where that is not a terminal, the bar is redrawn only every 10 s."""
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc=title,
        total=total,
        disable=not visible,
        mininterval=interval,
        miniters=1,
        smoothing=0,
        dynamic_ncols=True,
        **options,
    )
