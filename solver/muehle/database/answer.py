"""The answer to a query, and how it is put into JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from muehle.game.position import Move, Position, Sides, is_quiet
from muehle.game.symmetry import normal_form
from muehle.game.value import Value


@dataclass(frozen=True, slots=True)
class RankedMove:
    """A legal move, its value for the side that makes it (counting the move itself), and the position after it."""

    move: Move
    value: Value
    position: Position
    trap: float | None = None
    """The trap figure of a drawing move, if it was asked for: the chance that a plausible opponent soon goes wrong."""
    ends_in: int | None = None
    """The plies to the end of the game with the move counted, if full tables or a short search know them."""
    rank: int = field(default=0, compare=False)
    """A number that is greater for a better move of its position. Only the tie search tells equal ones apart."""

    def is_as_good_as(self, best: "RankedMove") -> bool:
        """Tell whether nothing is given away by playing this move in place of the `best` one of its position."""
        if self.value.outcome != best.value.outcome:
            return False
        return self.value.outcome == "draw" or (
            self.ends_in == best.ends_in if best.ends_in else self.rank == best.rank
        )

    @property
    def wins_in(self) -> int | None:
        """The plies of the fastest win that begins with this move, if they are known."""
        return self.ends_in if self.value.outcome == "win" else None

    def to_json(self) -> dict[str, Any]:
        trap = {} if self.trap is None else {"trap": round(self.trap, 4)}
        return {
            "move": str(self.move),
            **value_json(self.value),
            **_end_json(self),
            "position": str(self.position),
            **trap,
        }


@dataclass(frozen=True, slots=True)
class Answer:
    position: Position
    value: Value
    moves: list[RankedMove]
    """The legal moves, best first."""
    line: list[Move]
    """The main line: perfect play to the end of the game. A draw has none."""
    line_complete: bool
    """Whether the main line is complete. It is not if a missing table cut it short, or if it was not asked for."""

    @property
    def best(self) -> Move | None:
        return self.moves[0].move if self.moves else None

    @property
    def ends_in(self) -> int | None:
        """The plies to the end if the winner hurries and the loser delays, if full tables or a search know them."""
        return self.moves[0].ends_in if self.moves else self.value.plies

    @property
    def wins_in(self) -> int | None:
        """The plies of the fastest win of the side to move, if they are known. They always are up to 7."""
        return self.ends_in if self.value.outcome == "win" else None

    @property
    def longest_quiet_run(self) -> int:
        """The most quiet plies in a row that the win takes, by its value or along the main line. A draw has 0."""
        longest, run, position = self.value.quiet_plies or 0, 0, self.position
        for move in self.line:
            before, position = position, position.play(move)
            run = run + 1 if is_quiet(position.variant, before.sides, position.sides) else 0
            longest = max(longest, run)
        return longest

    def to_json(self) -> dict[str, Any]:
        """Return the object that `muehle query --json` prints."""
        return position_json(self.position, self.value) | {
            **_end_json(self),
            "best": self.best and str(self.best),
            "moves": [move.to_json() for move in self.moves],
            "line": [str(move) for move in self.line],
            "line_complete": self.line_complete,
        }


def _end_json(item: RankedMove | Answer) -> dict[str, int | None]:
    return {"wins_in": item.wins_in, "ends_in": item.ends_in}


def best_moves(ranked: Sequence[RankedMove]) -> list[RankedMove]:
    """Return those of a position's ranked moves that are as good as the first."""
    return [entry for entry in ranked if entry.is_as_good_as(ranked[0])]


def are_level(ranked: Sequence[RankedMove]) -> bool:
    """Tell whether none of a position's ranked moves is known to be worse than the first."""
    return len(best_moves(ranked)) == len(ranked)


def alike_moves(moves: Iterable[RankedMove]) -> list[list[RankedMove]]:
    """Group the moves of one position that lead to symmetric images of each other. The order is kept."""
    groups: dict[Sides, list[RankedMove]] = {}
    for entry in moves:
        groups.setdefault(normal_form(entry.position), []).append(entry)
    return list(groups.values())


def value_json(value: Value | None) -> dict[str, Any]:
    """Return the JSON fields of a value. They are all null if the value is not known."""
    if value is None:
        return {"value": None, "plies": None, "quiet_plies": None}
    return {"value": value.outcome, "plies": value.plies, "quiet_plies": value.quiet_plies}


def position_json(position: Position, value: Value) -> dict[str, Any]:
    return {"variant": position.variant.name, "position": str(position), "turn": position.turn, **value_json(value)}


def notices_json(notices: Sequence[str]) -> dict[str, Any]:
    """Return the JSON field for the notices that came up in reading the input, or no field if there are none."""
    return {"notices": list(map(str, notices))} if notices else {}
