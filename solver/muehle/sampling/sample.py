"""`sample`: seeded positions for training data and puzzles, from the tables or from play."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real

import numpy as np

from muehle.database.database import Database, as_database
from muehle.database.samples import Sample, joined, packed
from muehle.game.value import Outcome
from muehle.notation.records import MAX_PLIES
from muehle.sampling import uniform
from muehle.sampling.from_play import Play, played
from muehle.sampling.selection import MAX_COUNT, PART, Choice, Selection
from muehle.support.arguments import as_integer, wrong_type
from muehle.support.arrays import Array
from muehle.support.errors import InputError
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.support.progress import progress_bar
from muehle.tables.advice import advising, require_some
from muehle.tables.both_kinds import Stored
from muehle.tables.sector import Sector, as_sectors, successors

_log = logging.getLogger("muehle")
RANDOM_SHARE, GAME_PLIES = 0.2, 200
_LABELLED = 8 * PART
"""How many positions have their moves valued at a time. Each such batch takes a pass over its tables."""


def sample(
    database: Database,
    count: int,
    *,
    seed: int | None = None,
    tables: Iterable[Sector | str] = (),
    value: Outcome | None = None,
    min_plies: int | None = None,
    max_plies: int | None = None,
    only_move: bool = False,
    with_mistake: bool = False,
    deepest: bool = False,
    moves: bool = False,
    from_play: bool = False,
    random_share: float | None = None,
    game_plies: int | None = None,
    unique: bool = False,
    progress: bool = False,
) -> Sample:
    """Draw up to `count` distinct positions from `tables` or from all tables, each matching one as likely as any other.

    `only_move` keeps those in which one move of several keeps the outcome, and `with_mistake` those in which some move
    worsens it. `deepest` draws up to `count` from each table, among its deepest matching positions. `moves` adds every
    legal move with its value.

    `from_play` takes the matching positions of games from the empty board instead, game by game. A `random_share` of
    their moves are random (by default 0.2), and they are cut off after `game_plies` (by default 200). `unique` leaves
    out a position if it or a symmetric image has come before.
    """
    filters = seed, tables, value, min_plies, max_plies, only_move, with_mistake, deepest
    request = Request(count, *filters, moves, from_play, random_share, game_plies, unique)
    return joined(as_database(database).variant, list(sample_in_parts(database, request, progress)))


@dataclass(frozen=True)
class Request:
    """The arguments of `sample`, as yet unchecked."""

    count: int
    seed: int | None
    tables: Iterable[Sector | str]
    value: Outcome | None
    min_plies: int | None
    max_plies: int | None
    only_move: bool
    with_mistake: bool
    deepest: bool
    moves: bool
    from_play: bool
    random_share: float | None
    game_plies: int | None
    unique: bool

    @property
    def choice(self) -> Choice:
        return Choice(self.only_move, self.with_mistake)


def sample_in_parts(database: Database, request: Request, progress: bool) -> Iterator[Sample]:
    """Draw a sample as `sample` does, but yield it in parts. There is at least one part, which may be empty."""
    variant, count = as_database(database).variant, as_integer("count", request.count, 0, MAX_COUNT)
    try:
        rng = np.random.default_rng(request.seed)
    except (TypeError, ValueError):
        raise wrong_type("seed", request.seed, "an integer from 0 up") from None
    selection = Selection.of(request.value, request.min_plies, request.max_plies)
    sectors = as_sectors(variant, request.tables)
    counting = partial(progress_bar, variant.name, unit=localised(" positions"), unit_scale=True, delay=1)
    if request.from_play:
        play = _play(request, partial(_is_wanted, selection, sectors, request.choice), rng)
        with counting(count, progress) as bar:
            yield from played(database, play, count, (lambda so_far: bar.update(so_far - bar.n)) if progress else None)
        return
    if request.unique or request.random_share is not None or request.game_plies is not None:
        raise InputError("a share of random moves, a length of games and unique positions need --from-play.")
    drawn = _from_tables(database, replace(request, count=count), selection, sectors, rng)
    with counting(len(drawn), progress) as bar:
        for labelled in _in_parts(drawn, _LABELLED):
            if request.moves:
                labelled = replace(labelled, moves=database.value_packed_moves(packed(labelled)))
            for part in _in_parts(labelled, PART):
                yield part
                bar.update(len(part))


def _in_parts(drawn: Sample, size: int) -> Iterator[Sample]:
    for start in range(0, max(1, len(drawn)), size):
        yield drawn[start : start + size]


def _from_tables(
    database: Database, request: Request, selection: Selection, sectors: list[Sector], rng: np.random.Generator
) -> Sample:
    chosen, by_depth = _chosen(database, sectors), (request.min_plies, request.max_plies) != (None, None)
    if (request.deepest or by_depth) and any(table.stats.kind == "compact" for table in chosen):
        _log.info(Message("Compact tables know no plies to the end, so there the depth is that in quiet plies."))
    groups = [([each], selection.deepest(each.stats)) for each in chosen] if request.deepest else [(chosen, selection)]
    draw = partial(uniform.draw_with_a_choice, choice=request.choice) if any(request.choice) else uniform.draw
    return joined(database.variant, [draw(database, group, wanted, request.count, rng) for group, wanted in groups])


def _play(request: Request, wanted: Callable[[Sample], Array], rng: np.random.Generator) -> Play:
    if request.deepest:
        raise InputError("the deepest positions come from the tables, so they cannot be drawn from play.")
    share = RANDOM_SHARE if request.random_share is None else request.random_share
    if not isinstance(share, Real) or not 0 <= float(share) <= 1:
        raise wrong_type("random_share", share, "a number from 0 to 1")
    plies = as_integer("game_plies", GAME_PLIES if request.game_plies is None else request.game_plies, 1, MAX_PLIES)
    return Play(int(rng.integers(1 << 63)), float(share), plies, request.unique, request.moves, wanted)


def _is_wanted(selection: Selection, sectors: list[Sector], choice: Choice, drawn: Sample) -> Array:
    wanted = selection.matches_values(drawn)
    if sectors:
        on_board = np.bitwise_count(drawn.mover), np.bitwise_count(drawn.other)
        counts = np.column_stack([*on_board, drawn.mover_in_hand, drawn.other_in_hand])
        wanted &= (counts[:, None] == sectors).all(axis=2).any(axis=1)
    if any(choice) and drawn.moves is not None:
        wanted &= choice.matches(drawn.moves, drawn.moves.optimal)
    return wanted


def _chosen(database: Database, sectors: list[Sector]) -> list[Stored]:
    """Return the tables of these `sectors`, or if none are given, all tables that can give their values."""
    folders = database.folders
    if not sectors:
        require_some(folders)
        if found := _able_to_answer([table for table in folders.stored() if table.has_values]):
            return found
    chosen = []
    for sector in dict.fromkeys(sectors or folders.sectors()):
        folder = database.folder_for(sector)
        with advising(folders, sector), folder.open_values(sector) as table:
            chosen.append(Stored(folder, table.stats, True, table.full_size))
    return chosen


def _able_to_answer(tables: list[Stored]) -> list[Stored]:
    """Leave out each compact table whose successors lack their values. It needs them to tell wins from draws."""
    compact = {table.stats.sector for table in tables if table.stats.kind == "compact"}

    def can_answer(table: Stored) -> bool:
        needed = successors(table.folder.variant, table.stats.sector) if table.stats.sector in compact else ()
        return all(sector in compact or table.folder.has_values(sector) for sector in needed)

    return list(filter(can_answer, tables))
