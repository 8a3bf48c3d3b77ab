"""Pictures of a database and of a game's course. They need the extra `plot`."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from muehle.game.position import SIDE_NAMES
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.study.analysis import Analysis
from muehle.support.errors import InputError, needs_extra, quoted
from muehle.support.formatting import counted
from muehle.support.language import localised, translate
from muehle.support.messages import Message
from muehle.support.result_files import FileKind, result_file
from muehle.support.text import without_controls
from muehle.tables.stats import TableStats

with needs_extra("plot", "--plot"):
    from matplotlib.axes import Axes
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

_COLOURS = {"wins": "#0072b2", "draws": "#707070", "losses": "#d55e00"}
_ABOVE: dict[str, Any] = {"ncols": 3, "loc": "lower center", "bbox_to_anchor": (0.5, 1), "frameon": False}
"""The options that put a legend above the axes, where it hides no bar."""
_MEASURES = {
    "full": Message("plies to the end of the game"),
    "compact": Message("quiet plies before the next capture or placement"),
}
_NAMES = {"wins": Message("wins"), "draws": Message("draws"), "losses": Message("losses")}


def check_format(path: Path) -> str:
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise InputError("{name} must end in .png, .svg or .pdf.", name=quoted(path.name))
    return kind


def _save(figure: Figure, path: Path) -> None:
    figure.savefig(picture := io.BytesIO(), format=(form := check_format(path)), dpi=110)
    with result_file(path, FileKind((f".{form}",))) as file:
        file.write(picture.getvalue())


def plot_stats(variant: Variant, tables: Sequence[TableStats], path: Path) -> None:
    """Plot the shares of wins, draws and losses by each side's stones, and the numbers of positions by distance."""
    figure = Figure(figsize=(13, 8), layout="constrained")
    title = localised(
        "{title}: {tables}, for the side to move", title=title_of(variant), tables=counted(len(tables), "table")
    )
    figure.suptitle(without_controls(title), parse_math=False, size="x-large")
    kinds = sorted({table.kind for table in tables}, reverse=True)
    below: list[Any] = [kinds[column * len(kinds) // 6] for column in range(6)]
    # A map needs several stone counts. Where nothing is ever captured, the tables differ only in what is in hand.
    has_maps = len({_stones(table) for table in tables}) > 1
    above: list[Any] = [outcome if has_maps else "bars" for outcome in _COLOURS for _ in range(2)]
    axes = figure.subplot_mosaic([above, below], height_ratios=[3, 2])
    if has_maps:
        for outcome in _COLOURS:
            _outcome_map(axes[outcome], tables, outcome)
    else:
        _outcome_bars(axes["bars"], tables)
    for kind in kinds:
        _distances(axes[kind], [table for table in tables if table.kind == kind])
    _save(figure, path)


def _distances(axes: Axes, tables: Sequence[TableStats]) -> None:
    """Draw how many wins and losses there are at each distance. The tables must all be of one kind."""
    counts = np.zeros((2, max(table.deepest for table in tables) + 1))
    for table in tables:
        for row, found in zip(counts, (table.by_distance("win"), table.by_distance("loss")), strict=True):
            row[: len(found)] += found
    # Wins and losses can have the same number of quiet plies, so there they stand side by side.
    width, shift = (1.0, 0.0) if tables[0].kind == "full" else (0.5, 0.25)
    for label, row, offset in zip(("wins", "losses"), counts, (-shift, shift), strict=True):
        axes.bar(np.arange(len(row)) + offset, row, width, color=_COLOURS[label], label=translate(_NAMES[label]))
    axes.set(xlabel=translate(_MEASURES[tables[0].kind]), ylabel=localised("positions"), xmargin=0.01)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if counts.any():
        axes.set(yscale="log", ylim=(0.5, None))
    axes.legend(**_ABOVE)


def _stones(table: TableStats) -> tuple[int, int]:
    """Count the stones of the mover and of the other side, each on the board and in hand together."""
    mover, other, in_hand, other_in_hand = table.sector
    return mover + in_hand, other + other_in_hand


def _rounded(percent: float) -> str:
    """Round a percentage for a label, but show 0 and 100 only where they are exact."""
    return "<1" if 0 < percent <= 0.5 else ">99" if 99.5 <= percent < 100 else f"{percent:.0f}"


def _outcome_bars(axes: Axes, tables: Sequence[TableStats]) -> None:
    """Draw a bar of outcomes for each table, in the order in which a game reaches them."""
    tables = sorted(tables, key=lambda table: table.sector.on_board)
    counts = np.array([[getattr(table, outcome) for table in tables] for outcome in _COLOURS])
    shares = 100 * counts / np.maximum(counts.sum(axis=0), 1)
    rows = range(len(tables))
    for outcome, share, end in zip(_COLOURS, shares, shares.cumsum(axis=0), strict=True):
        bars = axes.barh(rows, share, 0.7, end - share, color=_COLOURS[outcome], label=translate(_NAMES[outcome]))
        axes.bar_label(bars, [_rounded(part) if part >= 2 else "" for part in share], label_type="center", c="w")
    axes.set_yticks(
        rows, [localised("{first} v {second}", first=table.sector[0], second=table.sector[1]) for table in tables]
    )
    axes.set(
        xlabel=localised("share of the positions, %"),
        xlim=(0, 100),
        ylabel=localised("stones on the board, the mover's first"),
    )
    margin = max(0, 5 - len(tables)) / 2  # a lone bar must not fill the picture
    axes.set_ylim(len(tables) - 0.5 + margin, -0.5 - margin)
    axes.legend(**_ABOVE)


def _outcome_map(axes: Axes, tables: Sequence[TableStats], outcome: str) -> None:
    stones = np.array([_stones(table) for table in tables])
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
        ink = "w" if percent > 60 else "k"
        axes.text(mover + low, other + low, _rounded(percent), ha="center", va="center", size=9, c=ink)
    axes.set(title=f"{translate(_NAMES[outcome]).title()}, %", xticks=range(low, high + 1), yticks=range(low, high + 1))
    axes.set(xlabel=localised("mover's stones, board and hand"), ylabel=localised("other side's stones"))


def plot_games(analyses: Sequence[Analysis], path: Path) -> None:
    """Plot the course of each game: who wins after each move, and how soon."""
    figure = Figure(figsize=(11, 0.4 + 3.4 * len(analyses)), layout="constrained")
    for number, analysis in enumerate(analyses, 1):
        axes, tags = figure.add_subplot(len(analyses), 1, number), analysis.game.tags
        title = f"{localised('Game {number}', number=number)}, {translate(title_of(analysis.game.start.variant))}"
        if {"White", "Black"} <= tags.keys():
            title += ": " + localised("{first} v {second}", first=tags["White"][:40], second=tags["Black"][:40])
        axes.set_title(without_controls(title), parse_math=False)
        _course(axes, analysis)
    _save(figure, path)


def _course(axes: Axes, analysis: Analysis) -> None:
    """Draw one game's course. The sooner a win comes, the longer its bar. Without plies to the end, all are alike."""
    longest = max([10] + [move.value.plies or 0 for move in analysis.moves if move.value])
    heights = np.full(len(analysis.moves), np.nan)
    for index, move in enumerate(analysis.moves):
        if move.value:
            sign = move.value.sign * (1 if move.position.turn == "white" else -1)
            heights[index] = sign * (0.8 if move.value.plies is None else 1.3 - (move.value.plies - 1) / longest)
        else:
            axes.axvspan(move.ply - 0.5, move.ply + 0.5, color="0.9", lw=0, label=localised("no table"))
    plies = np.arange(1, len(heights) + 1)
    axes.bar(plies, heights, 1, color=[_COLOURS["wins" if height > 0 else "losses"] for height in heights], alpha=0.55)
    axes.step(plies, heights, "k", where="mid", lw=1)
    for move in analysis.mistakes:
        axes.plot(move.ply, heights[move.ply - 1], "kX", ms=8, label=localised("mistake"))
    for named in filter(None, {analysis.first_mistake, analysis.decisive_mistake}):
        place = named.ply, heights[named.ply - 1]
        offset = -7, (6 if place[1] >= 0 else -14)  # on the side that has no bars
        axes.annotate(f"{named.move}?", place, offset, textcoords="offset points", ha="right", weight="bold")
    marks = {0.0: localised("draw")}
    for sign, winner in zip((1, -1), SIDE_NAMES.values(), strict=True):
        if all(move.value.plies is None for move in analysis.moves if move.value):
            marks[0.8 * sign] = localised("{winner} wins", winner=winner)
        else:
            marks[0.3 * sign] = localised("{winner} wins in {plies}", winner=winner, plies=longest)
            marks[1.3 * sign] = localised("{winner} has won", winner=winner)
    axes.set_yticks(list(marks), list(marks.values()))
    axes.set(xlabel=localised("after ply"), xlim=(0.5, max(1, len(heights)) + 0.5), ylim=(-1.4, 1.4))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if legend := dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True)):
        axes.legend(legend.values(), legend.keys(), loc="upper left")
