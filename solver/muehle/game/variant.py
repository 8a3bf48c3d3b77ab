"""A variant: a board and the rules played on it."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal

from muehle.game.board import Board
from muehle.support.messages import Message

_FIRST_KEYS = ("stones", "flying", "slide_while_placing", "mill", "capture_from_mills", "full_board", "no_placing_on")


@dataclass(frozen=True)
class Rules:
    """The rules of a variant, with a field for each key under `[rules]` in its file.

    A new field must default to the way that the game is played without it.
    """

    stones: int
    flying: bool = False
    slide_while_placing: bool = False
    mill: Literal["captures", "wins"] = "captures"
    capture_from_mills: Literal["when-all", "never", "always"] = "when-all"
    full_board: Literal["loss", "draw"] = "loss"
    no_placing_on: tuple[str, ...] = ()
    move_limit: int | None = None
    double_mill: Literal["one", "two"] = "one"
    capture: Literal["compulsory", "optional"] = "compulsory"
    blocked: Literal["loss", "pass", "draw"] = "loss"

    def may_slide(self, in_hand: int) -> bool:
        return in_hand == 0 or self.slide_while_placing

    def flies(self, on_board: int, in_hand: int) -> bool:
        return self.flying and on_board + in_hand == 3


def recorded_keys(rules: Rules) -> dict[str, Any]:
    """Return the rules that a table records: the first seven keys, and any other that differs from its default.

    So a new key leaves every stored table valid.
    """
    values = ((key, getattr(rules, key.name)) for key in fields(rules))
    return {key.name: value for key, value in values if key.name in _FIRST_KEYS or value != key.default}


def needs_compact_tables(rules: Rules) -> bool:
    """Tell whether the rules have a move limit or a house rule. Full tables support neither."""
    return len(recorded_keys(rules)) > len(_FIRST_KEYS)


@dataclass(frozen=True, repr=False)
class Variant:
    """A board and the rules that are played on it. `load_variant` gives one by its name or its file."""

    name: str
    board: Board
    rules: Rules
    title: str = field(default="", compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)
    source: str = field(default="", compare=False)
    """The text that names this variant on the command line: a built-in name, or the path of its file."""

    def __repr__(self) -> str:
        return f"<Variant {self.name}>"

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def placeable(self) -> int:
        """The bitboard of the points that are open to placing."""
        return self.board.everywhere & ~self.board.bitboard(self.rules.no_placing_on)

    def describe(self) -> list[str]:
        """Describe the rules in words, with a sentence or two for each."""
        rules = self.rules
        said: list[str] = [Message("Each side has {stones} stones. White starts.", stones=rules.stones)]
        if rules.slide_while_placing:
            said.append(Message("Each turn, place a stone from the hand or slide one along an edge."))
        else:
            said.append(Message("Place all stones first, then slide them along the edges."))
        if rules.no_placing_on:
            said.append(Message("No stone may be placed on {points}.", points=", ".join(rules.no_placing_on)))
        if rules.flying:
            said.append(Message("A side with three stones left flies to any empty point."))
        if rules.mill == "wins":
            said.append(Message("Three in a line win at once."))
        else:
            said.append(_ONE_MILL[rules.capture])
            if rules.double_mill == "two":
                said.append(_TWO_MILLS[rules.capture])
            said.append(_CAPTURES[rules.capture_from_mills])
        said.append(_ENDINGS[rules.blocked])
        if rules.full_board == "draw":
            said.append(Message("A full board is a draw."))
        elif rules.blocked != "loss" and 2 * rules.stones >= len(self.board.points):
            said.append(Message("On a full board, the side to move loses."))
        if rules.move_limit:
            said.append(
                Message(
                    "After {move_limit} plies in a row without a capture or a placement, it is a draw.",
                    move_limit=rules.move_limit,
                )
            )
        return said


_ONE_MILL = {
    "compulsory": Message("Three in a line (a mill) capture one enemy stone."),
    "optional": Message("Three in a line (a mill) may capture one enemy stone."),
}
_TWO_MILLS = {
    "compulsory": Message("Two mills at once capture two stones, one after the other."),
    "optional": Message("Two mills at once may capture two stones, one after the other."),
}
_CAPTURES = {
    "when-all": Message("Stones in a mill are safe, unless all enemy stones stand in mills."),
    "never": Message("Stones in a mill are always safe."),
    "always": Message("Stones in a mill may be taken too."),
}
_ENDINGS = {
    "loss": Message("A side with fewer than three stones, or with no move, loses."),
    "pass": Message("A side with fewer than three stones loses. One with no move passes."),
    "draw": Message("A side with fewer than three stones loses. If one has no move, it is a draw."),
}
