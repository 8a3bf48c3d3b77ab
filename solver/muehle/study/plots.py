"""Pictures of a database and of a game's course. They need the extra `plot`."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from muehle.game.variant import Variant
from muehle.study.annotation import Analysis
from muehle.support.errors import InputError, needs_extra, quoted
from muehle.support.output import write_file
from muehle.tables.stats import TableStats

with needs_extra("plot", "--plot"):
    from matplotlib.axes import Axes
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

MAX_GAMES = 12
_COLOURS = {"wins": "#0072b2", "draws": "#707070", "losses": "#d55e00"}
_MEASURES = {"full": "plies to the end of the game", "compact": "quiet plies before the next capture or placement"}


def check_format(path: Path) -> str:
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise InputError(f"{quoted(path.name)} must end in .png, .svg or .pdf.")
    return kind


def _save(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=check_format(path), dpi=110)
    write_file(path, picture.getvalue())


def plot_stats(variant: Variant, tables: Sequence[TableStats], path: Path) -> None:
    """The shares of wins, draws and losses by each side's stones, and the positions by depth."""
    figure = Figure(figsize=(13, 8), layout="constrained")
    figure.suptitle(f"{variant.title}: {len(tables):,} tables, for the side to move", parse_math=False, size="x-large")
    kinds = sorted({table.kind for table in tables}, reverse=True)
    below: list[Any] = [kinds[column * len(kinds) // 6] for column in range(6)]
    axes = figure.subplot_mosaic([[outcome for outcome in _COLOURS for _ in range(2)], below], height_ratios=[3, 2])
    for outcome in _COLOURS:
        _outcome_map(axes[outcome], tables, outcome)
    for kind in kinds:
        _distances(axes[kind], [table for table in tables if table.kind == kind])
    _save(figure, path)


def _distances(axes: Axes, tables: Sequence[TableStats]) -> None:
    """For tables of one kind."""
    counts = np.zeros((2, max(table.deepest for table in tables) + 1))
    for table in tables:
        for row, found in zip(counts, (table.by_distance("win"), table.by_distance("loss")), strict=True):
            row[: len(found)] += found
    # Wins and losses can have the same number of quiet plies, so there they stand side by side.
    width, shift = (1.0, 0.0) if tables[0].kind == "full" else (0.5, 0.25)
    for label, row, offset in zip(("wins", "losses"), counts, (-shift, shift), strict=True):
        axes.bar(np.arange(len(row)) + offset, row, width, color=_COLOURS[label], label=label)
    axes.set(xlabel=_MEASURES[tables[0].kind], ylabel="positions", xmargin=0.01)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if counts.any():
        axes.set(yscale="log", ylim=(0.5, None))
    axes.legend()


def _outcome_map(axes: Axes, tables: Sequence[TableStats], outcome: str) -> None:
    stones = np.array([np.add(table.sector[:2], table.sector[2:]) for table in tables])
    low, high = int(stones.min()), int(stones.max())
    part, whole = np.zeros((2, high - low + 1, high - low + 1))
    for (mover, other), table in zip(stones - low, tables, strict=True):
        part[other, mover] += getattr(table, outcome)
        whole[other, mover] += table.wins + table.draws + table.losses
    share = np.divide(100 * part, whole, out=np.full_like(part, np.nan), where=whole > 0)
    colours = LinearSegmentedColormap.from_list(outcome, ["#f4f4f4", _COLOURS[outcome]])
    axes.imshow(share, colours, vmin=0, vmax=100, origin="lower", extent=(low - 0.5, high + 0.5) * 2)
    for other, mover in np.argwhere(whole > 0):
        percent = share[other, mover]
        text = "<1" if 0 < percent < 0.5 else ">99" if 99.5 <= percent < 100 else f"{percent:.0f}"
        axes.text(mover + low, other + low, text, ha="center", va="center", size=9, c="w" if percent > 60 else "k")
    axes.set(title=f"{outcome.title()}, %", xticks=range(low, high + 1), yticks=range(low, high + 1))
    axes.set(xlabel="mover's stones, board and hand", ylabel="other side's stones")


def plot_games(analyses: Sequence[Analysis], path: Path) -> None:
    """Who wins, and how soon, after each move. It draws the first MAX_GAMES games."""
    shown = analyses[:MAX_GAMES]
    figure = Figure(figsize=(11, 0.4 + 3.4 * len(shown)), layout="constrained")
    for number, analysis in enumerate(shown, 1):
        axes, tags = figure.add_subplot(len(shown), 1, number), analysis.game.tags
        players = f": {tags['White'][:40]} v {tags['Black'][:40]}" if {"White", "Black"} <= tags.keys() else ""
        axes.set_title(f"Game {number}, {analysis.game.start.variant.title}{players}", parse_math=False)
        _course(axes, analysis)
    _save(figure, path)


def _course(axes: Axes, analysis: Analysis) -> None:
    """A win stands the farther from the middle the sooner it comes. Without plies to the end, all stand alike."""
    longest = max([10] + [move.value.plies or 0 for move in analysis.moves if move.value])
    heights = np.full(len(analysis.moves), np.nan)
    for index, move in enumerate(analysis.moves):
        if move.value:
            sign = move.value.sign * (1 if move.position.turn == "white" else -1)
            heights[index] = sign * (0.8 if move.value.plies is None else 1.3 - (move.value.plies - 1) / longest)
        else:
            axes.axvspan(move.ply - 0.5, move.ply + 0.5, color="0.9", lw=0, label="no table")
    plies = np.arange(1, len(heights) + 1)
    axes.bar(plies, heights, 1, color=[_COLOURS["wins" if height > 0 else "losses"] for height in heights], alpha=0.55)
    axes.step(plies, heights, "k", where="mid", lw=1)
    for move in (move for move in analysis.moves if move.verdict == "mistake"):
        axes.plot(move.ply, heights[move.ply - 1], "kX", ms=8, label="mistake")
    if first := analysis.first_mistake:
        place = first.ply, heights[first.ply - 1]
        axes.annotate(f"{first.move}?", place, (-7, 6), textcoords="offset points", ha="right", weight="bold")
    labels = ["Black has won", f"Black wins in {longest}", "draw", f"White wins in {longest}", "White has won"]
    axes.set_yticks([-1.3, -0.3, 0, 0.3, 1.3], labels)
    if all(move.value.plies is None for move in analysis.moves if move.value):
        axes.set_yticks([-0.8, 0, 0.8], ["Black wins", "draw", "White wins"])
    axes.set(xlabel="after ply", xlim=(0.5, max(1, len(heights)) + 0.5), ylim=(-1.4, 1.4))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if legend := dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True)):
        axes.legend(legend.values(), legend.keys(), loc="upper left")
