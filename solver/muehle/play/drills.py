"""Random positions of a given kind, to practise on."""

from typing import Literal

from muehle.database.database import Database, as_database
from muehle.game.position import Colour, Position, from_sides
from muehle.game.variant import Variant
from muehle.game.variant_file import title_of
from muehle.support.arguments import as_choice
from muehle.support.errors import InputError, quoted
from muehle.tables.sector import Sector, is_table

Goal = Literal["win", "draw"]
GOALS: tuple[Goal, ...] = ("win", "draw")
_CANDIDATES = 40


def drill_position(
    database: Database,
    stones: Sector | str,
    goal: Goal = "win",
    *,
    colour: Colour | None = None,
    seed: int | None = None,
) -> Position:
    """Draw a position in which the side to move can reach the `goal`, and preferably can go wrong too.

    `stones` gives the numbers of stones of both sides, like "6v6".
    """
    from muehle.sampling.sample import sample  # it needs Numba, which a server should load only when asked

    if isinstance(stones, str):
        _check(as_database(database).variant, stones)
    drawn = sample(database, _CANDIDATES, seed=seed, tables=[stones], value=as_choice("goal", goal, GOALS))
    if not (positions := [position for position in drawn.positions() if not position.result()]):
        if goal == "win":
            raise InputError(
                "the side to move never wins with the stones {stones}. Try to hold a draw instead.", stones=stones
            )
        raise InputError("no position with the stones {stones} is a draw that is still to be played.", stones=stones)
    best = max(positions, key=lambda position: _worth(database, position))
    return best if colour is None else from_sides(best.variant, best.sides, colour)


def _check(variant: Variant, stones: str) -> None:
    """Refuse impossible `stones` in a player's words. The errors of `sample` would speak of tables."""
    try:
        sector = Sector.parse(stones)
    except InputError:
        raise InputError(
            "{text} gives no numbers of stones. Write yours and the opponent's, like 4v3.", text=quoted(stones)
        ) from None
    if not is_table(variant, sector):
        raise InputError(
            "there is no drill with the stones {stones}: in {title}, a side has 3 to {most}.",
            stones=stones,
            title=title_of(variant),
            most=variant.rules.stones,
        )


def _worth(database: Database, position: Position) -> tuple[bool, bool, float]:
    """Rate a position as a drill: it is better if no right move is obvious, and if many moves are wrong.

    Most random wins begin by closing a mill that stands ready, which teaches nothing.
    """
    moves = database.moves_by_outcome(position)
    right = [entry for entry in moves if entry.value.sign == moves[0].value.sign]
    is_obvious = any(entry.move.capture or entry.position.result() for entry in right)
    wrong_share = 1 - len(right) / len(moves)
    return not is_obvious, wrong_share > 0, min(wrong_share, 0.5)
