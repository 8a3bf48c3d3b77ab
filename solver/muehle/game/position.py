"""Positions and legal moves: the rules of play, written to be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, Self

from muehle.game.board import members
from muehle.game.value import DRAW, LOST, Value
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.support.errors import InputError, quoted

Colour = Literal["white", "black"]
Sides = tuple[int, int, int, int]
"""A position without colours: the mover's stones, the other side's, and their stones in hand."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Move:
    """One side's whole turn. A placement has no `source`. In an `OwedCapture`, `target` is empty."""

    source: str | None = None
    target: str
    capture: str | None = None

    def __str__(self) -> str:
        return (f"{self.source}-" if self.source else "") + self.target + (f"x{self.capture}" if self.capture else "")


@dataclass(frozen=True, slots=True, repr=False)
class Position:
    """An immutable position. `white` and `black` are bitboards; making an impossible one raises InputError."""

    variant: Variant
    white: int
    black: int
    white_in_hand: int = 0
    black_in_hand: int = 0
    turn: Colour = "white"

    @classmethod
    def start(cls, variant: VariantLike) -> Self:
        """The empty board."""
        variant = load_variant(variant)
        return cls(variant, 0, 0, variant.rules.stones, variant.rules.stones)

    def __post_init__(self) -> None:
        if type(self.variant) is not Variant:
            object.__setattr__(self, "variant", load_variant(self.variant))
        if not (type(self.white) is type(self.black) is type(self.white_in_hand) is type(self.black_in_hand) is int):
            for name in ("white", "black", "white_in_hand", "black_in_hand"):
                if not isinstance(number := getattr(self, name), Integral):  # NumPy's integers are
                    raise InputError(f"{name} must be an integer, not {quoted(number)}.")
                object.__setattr__(self, name, int(number))
        board, rules = self.variant.board, self.variant.rules
        if self.turn not in ("white", "black"):
            raise InputError(f"the turn must be 'white' or 'black', not {self.turn!r}.")
        if (self.white | self.black) & ~board.everywhere:
            raise InputError(f"a bitboard has a bit beyond the {len(board.points)} points of {self.variant.name}.")
        if both := self.white & self.black:
            raise InputError(f"{board.names(both)[0]} is used by both sides.")
        for colour, stones, in_hand in (
            ("white", self.white, self.white_in_hand),
            ("black", self.black, self.black_in_hand),
        ):
            total = stones.bit_count() + in_hand
            if in_hand < 0:
                raise InputError(f"{colour.title()} cannot have {in_hand} stones in hand.")
            if total > rules.stones:
                raise InputError(f"{colour.title()} has {total} stones, but {self.variant.name} has {rules.stones}.")
            if colour != self.turn and total < 3:
                raise InputError(f"{colour.title()} is not to move and has fewer than three stones, hand included.")
            if colour == self.turn and rules.mill == "wins" and board.in_mills(stones):
                raise InputError(f"{colour.title()} is to move but already holds a line, which ended the game.")

    def __str__(self) -> str:
        names = self.variant.board.names
        white, black = ",".join(names(self.white)), ",".join(names(self.black))
        return f"{self.turn[0].upper()}:W{white}:B{black}:H{self.white_in_hand},{self.black_in_hand}"

    def __repr__(self) -> str:
        return f"<Position {self.variant.name} {self}>"

    @property
    def sides(self) -> Sides:
        if self.turn == "white":
            return self.white, self.black, self.white_in_hand, self.black_in_hand
        return self.black, self.white, self.black_in_hand, self.white_in_hand

    def legal_moves(self) -> list[Move]:
        """Every legal move, one for each choice of capture. There is none once the game is over."""
        return [self._name(*points) for *points, _ in turns(self.variant, self.sides)]

    def successors(self) -> list[tuple[Move, "Position"]]:
        """Every legal move, with the position that it leads to."""
        return [(self._name(*points), self._after(sides)) for *points, sides in turns(self.variant, self.sides)]

    def play(self, move: Move | str) -> "Position":
        """The position after `move`, which must be legal. As text, it must be spelt the way that moves are printed."""
        text = str(move)
        for *points, sides in turns(self.variant, self.sides):
            if self.variant.board.points[points[1]] in text and str(self._name(*points)) == text:
                return self._after(sides)
        raise InputError(f"{quoted(move)} is not legal in {self}.")

    def result(self) -> Value | None:
        """The value for the side to move if the game is over, else None."""
        if is_lost(self.variant, self.sides):
            return LOST
        if self.white | self.black == self.variant.board.everywhere and self.variant.rules.full_board == "draw":
            return DRAW
        return None if any(turns(self.variant, self.sides)) else LOST

    def _name(self, source: int, target: int, capture: int) -> Move:
        points = self.variant.board.points
        return Move(
            source=points[source] if source >= 0 else None,
            target=points[target],
            capture=points[capture] if capture >= 0 else None,
        )

    def _after(self, sides: Sides) -> "Position":
        return from_sides(self.variant, sides, "black" if self.turn == "white" else "white")


def from_sides(variant: Variant, sides: Sides, turn: Colour = "white") -> Position:
    mover, other, mover_in_hand, other_in_hand = sides
    if turn == "white":
        return Position(variant, mover, other, mover_in_hand, other_in_hand, turn)
    return Position(variant, other, mover, other_in_hand, mover_in_hand, turn)


def is_lost(variant: Variant, sides: Sides) -> bool:
    """Whether the mover has too few stones, or faces a winning line. Neither needs a table."""
    mover, other, in_hand, _ = sides
    return mover.bit_count() + in_hand < 3 or (variant.rules.mill == "wins" and variant.board.in_mills(other) != 0)


def is_quiet(variant: Variant, before: Sides, after: Sides) -> bool:
    """Whether the move between these is a slide or flight that takes nothing. A mill that wins counts as taking."""
    return after[0] == before[1] and after[3] == before[2] and not is_lost(variant, after)


def capturable(variant: Variant, stones: int) -> int:
    """Those of `stones` that a mill may take."""
    rules = variant.rules
    if rules.mill == "wins":
        return 0
    if rules.capture_from_mills == "always":
        return stones
    exposed = stones & ~variant.board.in_mills(stones)
    return exposed if exposed or rules.capture_from_mills == "never" else stones


def turns(variant: Variant, sides: Sides) -> Iterator[tuple[int, int, int, Sides]]:
    """Each legal move as (source, target, capture, the sides after it), with -1 for no source or no capture."""
    if is_lost(variant, sides):
        return
    board, rules = variant.board, variant.rules
    mover, other, in_hand, other_in_hand = sides
    empty = board.everywhere & ~mover & ~other
    # Each way to pick up a stone: from where, what stays on the board and in hand, and where it may go.
    lifts = [(-1, mover, in_hand - 1, empty & variant.placeable)] if in_hand else []
    if rules.may_slide(in_hand):
        flies = rules.flies(mover.bit_count(), in_hand)
        lifts += [(p, mover ^ 1 << p, in_hand, empty if flies else empty & board.neighbours[p]) for p in members(mover)]
    victims = capturable(variant, other)
    for source, staying, hand, targets in lifts:
        for target in members(targets):
            moved = staying | 1 << target
            if victims and any(moved & line == line for line in board.lines_through[target]):
                for victim in members(victims):
                    yield source, target, victim, (other ^ 1 << victim, moved, other_in_hand, hand)
            else:
                yield source, target, -1, (other, moved, other_in_hand, hand)
