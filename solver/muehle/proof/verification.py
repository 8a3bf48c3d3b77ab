"""`verify`: checksums, the catalogue, missing tables, and entries against the rules."""

import logging
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from tqdm import tqdm

from muehle.game.position import Sides, from_sides, is_lost, turns
from muehle.game.value import LOST, Value
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.probing.advice import require_some
from muehle.probing.cache import Cache
from muehle.probing.full import FullReader
from muehle.probing.tables import Tables
from muehle.support import machine
from muehle.support.arguments import as_integer
from muehle.support.errors import DamagedTableError, InputError, MissingTableError
from muehle.support.workers import Workers
from muehle.tables.folder import PathLike
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, solving_order, successors, whole_game

_log = logging.getLogger("muehle")


@dataclass(frozen=True)
class Problem:
    sector: Sector
    message: str
    """It names the file."""
    position: str | None = None
    """A wrong entry."""


@dataclass
class Verification:
    """What was checked and what was found."""

    variant: Variant
    tables: int = 0
    catalogued: int = 0
    """Tables that the catalogue lists, and that agree with it."""
    checked_entries: int = 0
    """Entries that were held against their successors."""
    checking_seconds: float = 0.0
    problems: list[Problem] = field(default_factory=list)
    """In solving order. A wrong entry also makes those that rest on it look wrong, so begin with the first table."""
    missing: list[Sector] = field(default_factory=list)
    """Tables that the empty board, or one of those present, needs."""
    gaps: list[Sector] = field(default_factory=list)
    """Those of them that a present table needs, or with `complete` all. For a proof, a discarded table is a gap too."""
    discarded: list[Sector] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems and not self.gaps

    def to_json(self) -> dict[str, Any]:
        problems = [{"table": p.sector.name, "error": p.message, "position": p.position} for p in self.problems]
        counts = {name: getattr(self, name) for name in ("ok", "tables", "catalogued", "checked_entries")}
        lists = {name: [sector.name for sector in getattr(self, name)] for name in ("missing", "gaps", "discarded")}
        seconds = round(self.checking_seconds, 3)
        return {"variant": self.variant.name, **counts, "checking_seconds": seconds, "problems": problems, **lists}


def verify(
    variant: VariantLike,
    db: PathLike | None = None,
    *,
    full: bool = False,
    complete: bool = False,
    samples: int = 16,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> Verification:
    """Check the variant's tables: `samples` entries of each against the plain rules, or with `full` every entry.

    With `complete`, every table that the empty board needs has to be there.
    """
    samples, seed, threads = as_integer("samples", samples, 0), as_integer("seed", seed, 0), machine.as_threads(threads)
    folder = FullFolder(load_variant(variant), db)
    require_some(Tables(folder.variant, db))
    sectors = folder.sectors()
    result = Verification(folder.variant, tables=len(sectors))
    with Workers(threads or machine.usable_cores()) as workers:
        with _bar("checksums", folder, sectors, progress) as bar:
            readable = _check_files(folder, sectors, workers, result, bar)
        needed = {to for sector in sectors for to in successors(folder.variant, sector)}
        result.missing = sorted({*whole_game(folder.variant), *needed} - set(sectors), key=solving_order)
        result.gaps = [sector for sector in result.missing if complete or sector in needed] + (
            result.discarded if full else []
        )
        checkable = [s for s in sectors if readable.issuperset([s, *successors(folder.variant, s)])]
        started = time.perf_counter()
        with _bar("proof" if full else "samples", folder, checkable, progress) as bar:
            if full:
                _prove(folder, checkable, workers, result, bar)
            else:
                _sample(folder, checkable, np.random.default_rng(seed), samples, result, bar)
        result.checking_seconds = time.perf_counter() - started
    result.problems.sort(key=lambda problem: solving_order(problem.sector))
    return result


def _bar(what: str, folder: FullFolder, sectors: list[Sector], visible: bool) -> "tqdm[Any]":
    total, interval = sum(map(folder.layout.entries, sectors)), 0.2 if sys.stderr.isatty() else 10
    return tqdm(desc=what, total=total, unit=" entries", unit_scale=True, disable=not visible, mininterval=interval)


def _check_files(
    folder: FullFolder, sectors: list[Sector], workers: Workers, result: Verification, bar: "tqdm[Any]"
) -> set[Sector]:
    """Read every file in full. Return the tables whose values can be read, rightly or not."""
    readable, sound = set(), set()

    def check(index: int, _: int) -> None:
        sector = sectors[index]
        try:
            with folder.open(sector) as table:
                try:
                    table.check(workers.check_stopped)
                    sound.add(sector)
                finally:
                    if not table.has_values:
                        result.discarded.append(sector)
                    elif sector in sound or table.inflates():
                        readable.add(sector)
        except DamagedTableError as error:
            result.problems.append(Problem(sector, str(error)))
        bar.update(folder.layout.entries(sector))

    workers.map(check, len(sectors), 1)
    result.discarded.sort(key=solving_order)
    result.catalogued = len(sound & folder.catalogue.keys())
    return readable


def _wrong(folder: FullFolder, sides: Sides, stored: Value, right: Value) -> Problem:
    sector, position = Sector.of(sides), None
    with suppress(InputError):  # the mover holds a winning line: an entry, but no position
        position = str(from_sides(folder.variant, sides))
    message = f"{folder.file(sector)} is wrong: it has {position or 'an unused entry'} as a {stored}, not a {right}."
    return Problem(sector, message, position)


def _by_the_rules(variant: Variant, reader: FullReader, sides: Sides) -> Value:
    if is_lost(variant, sides) or (variant.rules.mill == "wins" and variant.board.in_mills(sides[0])):
        return LOST
    replies = (reader.value(after) for *_, after in turns(variant, sides))
    return (
        max((reply.one_ply_earlier() for reply in replies), default=None) or from_sides(variant, sides).result() or LOST
    )


def _sample(
    folder: FullFolder,
    sectors: list[Sector],
    rng: np.random.Generator,
    samples: int,
    result: Verification,
    bar: "tqdm[Any]",
) -> None:
    layout = folder.layout
    with closing(Cache(64 << 20)) as cache:
        reader = FullReader(folder, cache)
        for sector in sectors:
            entries = rng.choice(layout.entries(sector), min(samples, layout.entries(sector)), replace=False)
            with suppress(DamagedTableError, MissingTableError):  # reported with the files
                for entry in entries.tolist():
                    sides = (*layout.stones_at(sector, entry), sector.mover_in_hand, sector.other_in_hand)
                    stored, right = reader.value_at(sector, entry), _by_the_rules(folder.variant, reader, sides)
                    result.checked_entries += 1
                    if stored != right:
                        result.problems.append(_wrong(folder, sides, stored, right))
            bar.update(layout.entries(sector))


def _prove(folder: FullFolder, sectors: list[Sector], workers: Workers, result: Verification, bar: "tqdm[Any]") -> None:
    from muehle.native.jit import on_compiling
    from muehle.proof.full import Prover

    prover = Prover(folder, workers)
    with on_compiling(lambda: _log.info("Compiling the checker for this CPU; it is then kept.")):
        for sector in sectors:
            proof = prover.prove(sector, bar.update)
            result.checked_entries += folder.layout.entries(sector)
            result.problems += [_wrong(folder, *entry) for entry in proof.wrong]
            with suppress(DamagedTableError), folder.open(sector) as table:  # reported with the files
                if not proof.wrong and proof.counts != (*table.stats.depth_counts, table.stats.draws):
                    result.problems.append(
                        Problem(sector, f"{table.path} is wrong: its counts are not those of its values.")
                    )
