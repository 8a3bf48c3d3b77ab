"""The function `verify`: it checks files, the catalogue, gaps, entries, and one kind of table against the other."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike
from muehle.proof.checker import Advance, Checker, Problem
from muehle.proof.compact.checker import CompactChecker
from muehle.proof.full.checker import FullChecker
from muehle.proof.sampled import check_samples
from muehle.support import machine
from muehle.support.arguments import as_integer
from muehle.support.errors import DamagedTableError
from muehle.support.language import localised
from muehle.support.messages import Message, joined
from muehle.support.progress import progress_bar
from muehle.support.workers import Workers
from muehle.tables.advice import require_some
from muehle.tables.both_kinds import Folders
from muehle.tables.compact.folder import CompactFolder
from muehle.tables.folder import Folder, PathLike
from muehle.tables.full.folder import FullFolder
from muehle.tables.sector import Sector, solving_order, successors, whole_game
from muehle.tables.solved_variants import find_variant
from muehle.tables.stats import Kind
from muehle.tables.table import Table

__all__ = ["Holding", "Problem", "Verification", "verify"]

_log = logging.getLogger("muehle")


@dataclass
class Holding:
    """The tables, gaps and discarded tables of one kind. The fields mean the same as in `Verification`."""

    tables: int = 0
    gaps: list[Sector] = field(default_factory=list)
    discarded: list[Sector] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {"tables": self.tables, "gaps": _names(self.gaps), "discarded": _names(self.discarded)}


@dataclass
class Verification:
    """The result of `verify`: what was checked and what was found, over all kinds of table that were checked."""

    variant: Variant
    tables: int = 0
    catalogued: int = 0
    """The number of tables that the catalogue lists, and that agree with it."""
    checked_entries: int = 0
    """The number of entries that were checked against their successors."""
    checking_seconds: float = 0.0
    problems: list[Problem] = field(default_factory=list)
    """The problems, in solving order. A wrong entry makes those that rest on it look wrong, so start at the first."""
    missing: list[Sector] = field(default_factory=list)
    """The tables that the empty board needs and no kind has, or that a present table needs and its own kind lacks."""
    gaps: list[Sector] = field(default_factory=list)
    """The missing tables that make the check fail: those that a present table needs, or with `complete` all.

    For a proof, a discarded table is a gap too.
    """
    discarded: list[Sector] = field(default_factory=list)
    compared_entries: int = 0
    """The number of entries of full tables that were compared with the compact table of their sector."""
    kinds: dict[Kind, Holding] = field(default_factory=dict)
    """The kinds of table that were checked, each with its share of the results."""
    complete: bool = False
    """Whether there is a table, of some kind, for every sector that the empty board needs."""
    without_checksums: int = 0
    """The number of sound tables that come from an earlier release, and lack the checksums that `upgrade` adds."""

    @property
    def ok(self) -> bool:
        return not self.problems and not self.gaps

    def to_json(self) -> dict[str, Any]:
        counts = ("ok", "complete", "tables", "catalogued", "without_checksums", "checked_entries", "compared_entries")
        return {
            "variant": self.variant.name,
            **{name: getattr(self, name) for name in counts},
            "checking_seconds": round(self.checking_seconds, 3),
            "problems": [
                {"table": p.sector.name, "table_kind": p.kind, "error": str(p.message), "position": p.position}
                for p in self.problems
            ],
            **{name: _names(getattr(self, name)) for name in ("missing", "gaps", "discarded")},
            "kinds": {kind: holding.to_json() for kind, holding in self.kinds.items()},
        }


def _names(sectors: list[Sector]) -> list[str]:
    return [sector.name for sector in sectors]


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
    tables: Kind | None = None,
) -> Verification:
    """Check the variant's tables: `samples` entries of each against the plain rules, or with `full` every entry.

    With `complete`, every table that the empty board needs has to be there. All kinds of table that the folder holds
    are checked, and compared with each other, unless `tables` insists on "full" or "compact".
    """
    samples, seed, threads = as_integer("samples", samples, 0), as_integer("seed", seed, 0), machine.as_threads(threads)
    variant = find_variant(variant, db)
    require_some(Folders(variant, db, tables))
    full_folder, compact_folder = FullFolder(variant, db), CompactFolder(variant, db)
    checkers: list[Checker] = [FullChecker(full_folder), CompactChecker(compact_folder)]
    present = {
        c.folder.kind: found for c in checkers if tables in (None, c.folder.kind) and (found := c.folder.sectors())
    }
    with Workers(threads or machine.usable_cores()) as workers:
        run = _Run(Verification(variant), workers, progress)
        for checker in checkers:
            if sectors := present.get(checker.folder.kind):
                run.check_files(checker, sectors)
                run.check_entries(checker, sectors, None if full else samples, seed)
        run.compare(full_folder, compact_folder)
    _note_gaps(run.result, present, full, complete)
    run.result.problems.sort(key=lambda problem: solving_order(problem.sector))
    return run.result


def _note_gaps(result: Verification, present: dict[Kind, list[Sector]], proved: bool, complete: bool) -> None:
    """Note in `result` which tables are missing, which are gaps, and whether the game is complete.

    A table rests on successors of its own kind, but the empty board may be served by either kind. So full endgames
    beside all compact tables are complete, and a hole in one kind is a gap even if the other fills it.
    """
    variant = result.variant
    unsolved = set(whole_game(variant)).difference(*present.values())
    result.complete = not unsolved
    nearest_to_complete = max(present, key=lambda kind: len(present[kind]))
    lacking: set[Sector] = set()
    for kind, holding in result.kinds.items():
        gaps = {to for sector in present[kind] for to in successors(variant, sector)} - set(present[kind])
        if complete and kind == nearest_to_complete:
            gaps |= unsolved
        holding.gaps = sorted(gaps, key=solving_order) + (holding.discarded if proved else [])
        lacking |= gaps
    result.missing = sorted(unsolved | lacking, key=solving_order)
    result.discarded = sorted({s for holding in result.kinds.values() for s in holding.discarded}, key=solving_order)
    result.gaps = sorted(lacking, key=solving_order) + [s for s in result.discarded if proved and s not in lacking]


@contextmanager
def _telling_of_compiling() -> Iterator[None]:
    from muehle.native.jit import on_compiling  # a sample needs no Numba

    with on_compiling(lambda: _log.info(Message("Compiling the checker for this CPU; it is then kept."))):
        yield


class _Run:
    """One run of `verify`. Each public method is a step, which adds to the `result`."""

    def __init__(self, result: Verification, workers: Workers, progress: bool) -> None:
        self.result, self._workers, self._progress = result, workers, progress
        self._readable: dict[Kind, set[Sector]] = {"full": set(), "compact": set()}
        """The tables of each kind whose values can be read, whether or not those are right."""

    def check_files(self, checker: Checker, sectors: list[Sector]) -> None:
        """Read every file in full."""
        folder, result, sound, discarded, without_checksums = checker.folder, self.result, set(), [], []

        def check(index: int, _: int) -> None:
            sector = sectors[index]
            try:
                checker.check_file(sector)
                sound.add(sector)
            except DamagedTableError as error:
                result.problems.append(Problem(sector, joined("", [error]), kind=folder.kind))
            with suppress(DamagedTableError), folder.open(sector) as table:
                if not table.has_values:
                    discarded.append(sector)
                elif sector in sound or table.inflates():
                    self._readable[folder.kind].add(sector)
                if sector in sound and not table.has_checksums:
                    without_checksums.append(sector)
            advance(folder.entries(sector))

        with self._bar(localised("checksums"), folder, sectors) as advance:
            self._workers.map(check, len(sectors), 1)
        result.kinds[folder.kind] = Holding(len(sectors), discarded=sorted(discarded, key=solving_order))
        result.tables += len(sectors)
        result.without_checksums += len(without_checksums)
        result.catalogued += len(sound & folder.catalogue.keys())

    def check_entries(self, checker: Checker, sectors: list[Sector], samples: int | None, seed: int) -> None:
        """Check so many `samples` of each table against their successors, or every entry if `samples` is None."""
        checkable = [sector for sector in sectors if checker.needs(sector) <= self._readable[checker.folder.kind]]
        if not checkable:
            return
        started = time.perf_counter()
        with self._bar(
            localised("proof") if samples is None else localised("samples"), checker.folder, checkable
        ) as advance:
            if samples is None:
                with _telling_of_compiling():
                    found = list(checker.prove(checkable, self._workers, advance))
            else:
                found = list(check_samples(checker, checkable, samples, np.random.default_rng(seed), advance))
        self.result.checking_seconds += time.perf_counter() - started
        for findings in found:
            self.result.checked_entries += findings.checked_entries
            self.result.problems += findings.problems

    def compare(self, full_folder: FullFolder, compact_folder: CompactFolder) -> None:
        """Compare the two tables of each sector that has both."""
        if not (sectors := sorted(self._readable["full"] & self._readable["compact"], key=solving_order)):
            return
        from muehle.proof.agreement import disagreements  # it needs Numba

        faulty = {(problem.kind, problem.sector) for problem in self.result.problems}
        with self._bar(localised("comparison"), full_folder, sectors) as advance, _telling_of_compiling():
            for sector in sectors:
                # A disagreement does not tell which table is wrong, but the earlier steps may have.
                suspect: Kind = "full" if ("full", sector) in faulty else "compact"
                with (
                    suppress(DamagedTableError),  # reported with the files
                    full_folder.open_values(sector) as full,
                    compact_folder.open_values(sector) as compact,
                ):
                    self.result.problems += disagreements(full, compact, suspect, self._workers, advance)
                    self.result.compared_entries += full.entries

    @contextmanager
    def _bar(self, what: str, folder: Folder[Table], sectors: list[Sector]) -> Iterator[Advance]:
        title = what if folder.kind == "full" else localised("{what} (compact)", what=what)
        total = sum(map(folder.entries, sectors))
        with progress_bar(title, total, self._progress, unit=localised(" entries"), unit_scale=True) as bar:
            yield bar.update
