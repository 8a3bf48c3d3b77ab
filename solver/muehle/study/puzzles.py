"""Puzzles: positions from plausible games in which exactly one move wins, or exactly one holds the draw."""

import logging
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, Literal

from muehle.arrays.style import STONE
from muehle.database.answer import RankedMove, alike_moves, position_json
from muehle.database.database import Database, as_database
from muehle.game.match import Match
from muehle.game.position import Move, Position, Sides
from muehle.game.symmetry import normal_form
from muehle.game.value import Value
from muehle.play.explanations import Explainer
from muehle.play.levels import player_at
from muehle.play.lines import continuation
from muehle.play.player import seeded
from muehle.search.foresight import foresee
from muehle.support.arguments import as_choice, as_integer
from muehle.support.errors import as_notice
from muehle.support.language import localised
from muehle.support.messages import Message
from muehle.support.progress import progress_bar

_log = logging.getLogger("muehle")
Difficulty = Literal["easy", "medium", "hard"]
DIFFICULTIES: tuple[Difficulty, ...] = ("easy", "medium", "hard")
MAX_PUZZLES = 1000

_FEWEST_CHOICES = 3
_LINE_PLIES: dict[Difficulty, range] = {"easy": range(7), "medium": range(5, 11), "hard": range(11, 21)}
"""The lengths that a puzzle's line may have at each difficulty, in plies.

A longer line cannot be worked out at the board. A shorter one that is not easy to see does not show why the other moves
fail.
"""
_PLAYING_LEVELS = (2, 3)
"""The levels whose games are searched. They play sensibly, and err often enough to give each other chances."""
_LONGEST_GAME = 80
_PLIES_APART = 8
"""The fewest plies between two puzzles from one game. Closer ones would share their idea."""
_PATIENCE = 60
"""The number of games in a row without a find after which the search ends."""


@dataclass(frozen=True)
class Puzzle:
    """A position in which the side to move has to find the one move that keeps its `value`, a win or a draw."""

    position: Position
    value: Value
    difficulty: Difficulty
    solution: Move
    symmetric: tuple[Move, ...]
    """The images of the solution in a symmetric position. They are right too."""
    line: tuple[Move, ...]
    """The line that explains the puzzle.

    For a win, it is the solution and best play until that has paid. For a draw, it is the most tempting mistake and its
    refutation.
    """
    why: tuple[str, ...] = ()
    """Some sentences on what the solution does and on the point of the line, as far as a motif applies."""

    def to_json(self) -> dict[str, Any]:
        return position_json(self.position, self.value) | {
            "difficulty": self.difficulty,
            "solution": str(self.solution),
            "symmetric": [str(move) for move in self.symmetric],
            "line": [str(move) for move in self.line],
            "why": list(map(str, self.why)),
        }


def find_puzzles(
    database: Database,
    count: int = 12,
    *,
    difficulty: Difficulty | None = None,
    seed: int | None = None,
    progress: bool = False,
) -> list[Puzzle]:
    """Find up to `count` puzzles, no two of them images of each other. By default they rise from easy to hard."""
    as_database(database).moves_by_outcome(Position.start(database.variant))  # a missing table is named at once
    count = as_integer("count", count, 1, MAX_PUZZLES)
    wanted = DIFFICULTIES if difficulty is None else (as_choice("difficulty", difficulty, DIFFICULTIES),)
    shares = {grade: len(range(place, count, len(wanted))) for place, grade in enumerate(wanted)}
    found: dict[Difficulty, list[Puzzle]] = {grade: [] for grade in wanted}
    search, filled, fruitless = _Search(database, seeded(seed)), 0, 0
    with progress_bar(localised("Puzzles"), count, progress, leave=False, delay=1, unit="") as bar:
        while filled < count and fruitless < _PATIENCE:
            for puzzle in search.in_a_new_game(wanted):
                found[puzzle.difficulty].append(puzzle)
            before, filled = filled, sum(min(len(found[grade]), shares[grade]) for grade in wanted)
            fruitless = 0 if filled > before else fruitless + 1
            bar.update(filled - before)
    # Taking them in turns lets the other difficulties make up for one that a small game lacks.
    puzzles = [puzzle for puzzle in chain(*zip_longest(*found.values())) if puzzle][:count]
    if len(puzzles) < count:
        _log.warning(as_notice(Message("only {found} of {count} puzzles were found.", found=len(puzzles), count=count)))
    return sorted(puzzles, key=lambda puzzle: DIFFICULTIES.index(puzzle.difficulty))


class _Search:
    """A search for puzzles in games between weaker levels. It looks at each position only once."""

    def __init__(self, database: Database, chance: random.Random) -> None:
        self._database, self._random = database, chance
        self._players = [player_at(database, level, chance.getrandbits(64)) for level in _PLAYING_LEVELS]
        self._tried: set[Sides] = set()

    def in_a_new_game(self, wanted: tuple[Difficulty, ...]) -> Iterator[Puzzle]:
        """Play a game, and yield at most one puzzle of each difficulty, so that neighbours on a sheet differ."""
        positions, taken, lacking = list(enumerate(self._play())), list[int](), set(wanted)
        self._random.shuffle(positions)
        for ply, position in positions:
            if (form := normal_form(position)) in self._tried or any(abs(ply - p) < _PLIES_APART for p in taken):
                continue
            self._tried.add(form)
            puzzle = _puzzle_in(self._database, position)
            if puzzle and puzzle.difficulty in lacking:
                lacking.remove(puzzle.difficulty)
                taken.append(ply)
                yield puzzle

    def _play(self) -> list[Position]:
        match = Match(Position.start(self._database.variant))
        while not match.result() and len(match.moves) < _LONGEST_GAME:
            match.play(self._random.choice(self._players).choose(match.position, match.positions))
        return match.positions[:-1]


def _puzzle_in(database: Database, position: Position) -> Puzzle | None:
    """Turn a position into a puzzle, or return None if it makes no good one. Each choice of capture is its own move."""
    groups = alike_moves(database.moves_by_outcome(position))
    if len(groups) < _FEWEST_CHOICES:
        return None
    right, *wrong = (group[0] for group in groups)
    if wrong[0].value.sign == right.value.sign or _stands_out(right, wrong, plies=2):
        return None  # to close a mill or to block one is no puzzle
    shown = right if right.value.outcome == "win" else max(wrong, key=lambda entry: foresee(entry.position, 4))
    line = (shown.move, *continuation(database, position, shown, _LINE_PLIES["hard"].stop))
    grades = DIFFICULTIES if _stands_out(right, wrong, plies=4) else DIFFICULTIES[1:]
    if not (difficulty := next((grade for grade in grades if len(line) in _LINE_PLIES[grade]), None)):
        return None
    explainer, winner = Explainer(database, position), position.turn if shown is right else shown.position.turn
    why = *explainer.on_a_move(right.move), *explainer.on_the_point(line, winner)
    symmetric = tuple(entry.move for entry in groups[0][1:])
    return Puzzle(position, right.value, difficulty, right.move, symmetric, line, why)


def _stands_out(right: RankedMove, wrong: list[RankedMove], plies: int) -> bool:
    """Tell whether a player who looks `plies` ahead sees that every wrong move is worse by at least half a stone."""
    bar = foresee(right.position, plies) - STONE // 2
    return all(foresee(entry.position, plies, bar) <= bar for entry in wrong)
