"""Text for a person to read: as wide as the window, and on a terminal in colour."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import click

from muehle.game.position import Position
from muehle.game.value import Value
from muehle.notation.diagram import diagram
from muehle.notation.wording import facts_of, verdict
from muehle.support.formatting import figure
from muehle.support.language import translate

_STYLES: dict[str, dict[str, Any]] = {
    "win": {"fg": "green"},
    "draw": {"fg": "yellow"},
    "loss": {"fg": "red"},
    "mistake": {"fg": "red", "bold": True},
    # A stone has a background, so that it shows in a light window and in a dark one.
    "W": {"fg": "black", "bg": "bright_yellow"},
    "B": {"fg": "bright_white", "bg": "blue"},
}
_USUAL_SIZE = 100, 24
"""The columns and lines of output that goes to no terminal."""


def coloured(text: object, meaning: str | None) -> str:
    """Translate a text, and on a terminal colour it by its `meaning`: an outcome, "mistake", or a stone's letter."""
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return click.style(translate(text), **_STYLES[meaning]) if has_colour and meaning in _STYLES else translate(text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """Print aligned columns: the first `text_columns` flush left, and the figures after them flush right."""
    cells = [[_cell(item) for item in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        aligned = (
            cell + gap if n < text_columns else gap + cell for n, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        click.echo("  ".join(aligned).rstrip())


def _width(cell: str) -> int:
    return len(click.unstyle(cell))


def _cell(item: object) -> str:
    return "" if item is None else translate(figure(item) if isinstance(item, int) else item)


def print_wrapped(text: str, lead: str = "", meaning: str | None = None) -> None:
    """Print wrapped text after a `lead`, without breaking moves at their hyphens. Later lines are indented."""
    width = shutil.get_terminal_size(_USUAL_SIZE).columns
    indent = " " * min(len(lead), width // 2) + ("" if lead.strip() else "  ")
    wrapper = textwrap.TextWrapper(width, lead, indent, break_on_hyphens=False, break_long_words=False)
    click.echo(coloured(wrapper.fill(text), meaning))


def print_position(position: Position) -> None:
    click.echo(re.sub(r"\b[WB]\b", lambda stone: coloured(stone[0], stone[0]), diagram(position)) + "\n")
    print(position, translate(facts_of(position)), sep="\n")


def print_verdict(position: Position, value: Value, ends_in: int | None = None, more: str = "") -> None:
    click.echo(f"\n{coloured(verdict(position, value, ends_in), value.outcome)}.{more}")
