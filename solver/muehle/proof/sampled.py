"""The sampled check, which holds some entries of each table against the plain rules and their successors' values."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from muehle.arrays.packed import pack, with_no_quiet_plies
from muehle.database.database import Database
from muehle.game.position import Sides, raw_moves
from muehle.game.variant import Variant
from muehle.proof.checker import MOST_NAMED, Advance, Checker, Findings
from muehle.reading.values import each_value
from muehle.support.errors import DamagedTableError, MissingTableError
from muehle.tables.sector import Sector

_CACHE = 64 << 20


def check_samples(
    checker: Checker, sectors: list[Sector], samples: int, rng: np.random.Generator, advance: Advance
) -> Iterator[Findings]:
    """Check so many `samples` of each of these tables, all of whose `needs` can be read."""
    folder = checker.folder
    with Database(folder.variant, folder.root, tables=folder.kind, cache=_CACHE) as database:
        for sector in sectors:
            findings = Findings(0, [])
            with suppress(DamagedTableError, MissingTableError):  # reported with the files
                findings = _check(checker, database, checker.draw(sector, samples, rng) if samples else [])
            advance(folder.entries(sector))
            yield findings


def _check(checker: Checker, database: Database, entries: list[tuple[Sides, int]]) -> Findings:
    variant = database.variant
    moves = {
        sides: [after for *_, after in raw_moves(variant, sides)] for sides, _ in entries if _is_used(variant, sides)
    }
    afters = list({after for each in moves.values() for after in each})
    found = database.probe_packed(with_no_quiet_plies(np.array([pack(*after) for after in afters], np.int64)))
    values = dict(zip(afters, each_value(found), strict=True))
    problems = []
    for sides, stored in entries:
        right = (
            checker.by_the_rules(sides, {to: values[to] for to in moves[sides]}) if sides in moves else checker.unused
        )
        if stored != right:
            problems.append(checker.wrong(sides, stored, right))
    return Findings(len(entries), problems[:MOST_NAMED])


def _is_used(variant: Variant, sides: Sides) -> bool:
    """Tell whether an entry stands for a position. Where a line wins, one that has a line on the board does not."""
    return variant.rules.mill != "wins" or not any(map(variant.board.in_mills, sides[:2]))
