"""Positions and legal moves: the rules of play, written to be read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from typing import ClassVar, Literal, Self

from muehle.game.board import members
from muehle.game.value import DRAW, LOST, Value
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant
from muehle.support.arguments import as_integer
from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message

Colour = Literal["white", "black"]
COLOURS: tuple[Colour, ...] = ("white", "black")
SIDE_NAMES: dict[str, Message] = {"white": Message("White"), "black": Message("Black")}
Sides = tuple[int, int, int, int]
"""A position without colours: the mover's stones, the other side's, and their stones in hand."""
RawMove = tuple[int, int, int, Sides]
"""A move: its source and its target (-1 for none), the bitboard of the stones that it takes, and the sides after it."""


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Move:
    """One side's whole turn. A placement has no `source`, and a pass has the `target` "pass".

    Two captures are sorted by name, whichever stone is taken first.
    """

    source: str | None = None
    target: str
    capture: str | None = None
    second_capture: str | None = None

    def __str__(self) -> str:
        captures = "".join(f"x{point}" for point in self.captures)
        return (f"{self.source}-" if self.source else "") + self.target + captures

    def __repr__(self) -> str:
        second = f", second_capture={self.second_capture!r}" if self.second_capture else ""
        return f"Move(source={self.source!r}, target={self.target!r}, capture={self.capture!r}{second})"

    @property
    def captures(self) -> tuple[str, ...]:
        return tuple(point for point in (self.capture, self.second_capture) if point)


PASS = Move(target="pass")


def opponent(colour: Colour) -> Colour:
    return "black" if colour == "white" else "white"


def taking(move: Move, points: Iterable[str]) -> Move:
    """Return a copy of `move` that captures the stones on `points`, in place of its own captures."""
    first, second, *_ = *sorted(points), None, None
    return Move(source=move.source, target=move.target, capture=first, second_capture=second)


@dataclass(frozen=True, slots=True, repr=False)
class Position:
    """An immutable position, in which `white` and `black` are bitboards. An impossible one raises InputError."""

    variant: Variant
    white: int
    black: int
    white_in_hand: int = 0
    black_in_hand: int = 0
    turn: Colour = "white"
    quiet_count: int = 0
    """The number of plies since the last capture or placement. It is always 0 in a variant without a move limit."""

    _FEWEST_OF_THE_OTHER_SIDE: ClassVar[int] = 3

    @classmethod
    def start(cls, variant: VariantLike) -> Self:
        """Return the position in which a game begins: the empty board, with White to move."""
        variant = load_variant(variant)
        return cls(variant, 0, 0, variant.rules.stones, variant.rules.stones)

    def __post_init__(self) -> None:
        if type(self.variant) is not Variant:
            object.__setattr__(self, "variant", load_variant(self.variant))
        if not (type(self.white) is type(self.black) is type(self.white_in_hand) is type(self.black_in_hand) is int):
            for name in ("white", "black", "white_in_hand", "black_in_hand"):
                if not isinstance(number := getattr(self, name), Integral):  # NumPy's integers pass
                    raise InputError("{name} must be an integer, not {number}.", name=name, number=quoted(number))
                object.__setattr__(self, name, int(number))
        board, rules = self.variant.board, self.variant.rules
        if type(self.quiet_count) is not int or self.quiet_count:
            self._check_quiet_count()
        if self.turn not in ("white", "black"):
            raise InputError("the turn must be 'white' or 'black', not {turn!r}.", turn=self.turn)
        if (self.white | self.black) & ~board.everywhere:
            raise InputError(
                "a bitboard has a bit beyond the {count} points of {variant}.",
                count=len(board.points),
                variant=self.variant.name,
            )
        if both := self.white & self.black:
            raise InputError("{point} is used by both sides.", point=board.names(both)[0])
        for colour, stones, in_hand in (
            ("white", self.white, self.white_in_hand),
            ("black", self.black, self.black_in_hand),
        ):
            total = stones.bit_count() + in_hand
            if in_hand < 0:
                raise InputError(
                    "{side} cannot have {in_hand} stones in hand.", side=SIDE_NAMES[colour], in_hand=in_hand
                )
            if total > rules.stones:
                raise InputError(
                    "{side} has {total} stones, but {variant} has {stones}.",
                    side=SIDE_NAMES[colour],
                    total=total,
                    variant=self.variant.name,
                    stones=rules.stones,
                )
            if colour != self.turn and total < self._FEWEST_OF_THE_OTHER_SIDE:
                raise InputError(
                    "{side} is not to move and has fewer than three stones, hand included.", side=SIDE_NAMES[colour]
                )
            if colour == self.turn and rules.mill == "wins" and board.in_mills(stones):
                raise InputError(
                    "{side} is to move but already holds a line, which ended the game.", side=SIDE_NAMES[colour]
                )

    def _check_quiet_count(self) -> None:
        count, limit = as_integer("quiet_count", self.quiet_count, 0), self.variant.rules.move_limit
        if limit and count > limit:
            raise InputError(
                "there cannot have been {count} quiet plies: {limit} draw a game of {variant}.",
                count=count,
                limit=limit,
                variant=self.variant.name,
            )
        object.__setattr__(self, "quiet_count", count if limit else 0)

    def __str__(self) -> str:
        names = self.variant.board.names
        white, black = ",".join(names(self.white)), ",".join(names(self.black))
        count = f":Q{self.quiet_count}" if self.variant.rules.move_limit else ""
        return f"{self.turn[0].upper()}:W{white}:B{black}:H{self.white_in_hand},{self.black_in_hand}{count}"

    def __repr__(self) -> str:
        return f"<Position {self.variant.name} {self}>"

    @property
    def sides(self) -> Sides:
        if self.turn == "white":
            return self.white, self.black, self.white_in_hand, self.black_in_hand
        return self.black, self.white, self.black_in_hand, self.white_in_hand

    @property
    def plies_left(self) -> int | None:
        """The number of further quiet plies after which the move limit draws the game, or None without a limit."""
        limit = self.variant.rules.move_limit
        return limit and limit - self.quiet_count

    def legal_moves(self) -> list[Move]:
        """List every legal move, one for each choice of capture. The list is empty once the game is over."""
        return [move for move, _ in self.successors()]

    def successors(self) -> list[tuple[Move, "Position"]]:
        """List every legal move, with the position that it leads to."""
        return [successor(self, after) for *_, after in self._raw_moves()]

    def play(self, move: Move | str) -> "Position":
        """Return the position after `move`, which must be legal. A move as text must be spelt as moves are printed."""
        text, names = str(move), self.variant.board.points
        for _, target, _, sides in self._raw_moves():
            if (target < 0 or names[target] in text) and str((found := successor(self, sides))[0]) == text:
                return found[1]
        raise InputError("{move} is not legal in {position}.", move=quoted(move), position=self)

    def result(self) -> Value | None:
        """Return the value for the side to move if the game is over, and else None."""
        if self.plies_left == 0:
            return DRAW
        if is_lost(self.variant, self.sides):
            return LOST
        if any(self._raw_moves()):
            return None
        rules, is_full = self.variant.rules, self.white | self.black == self.variant.board.everywhere
        return DRAW if (rules.full_board if is_full else rules.blocked) == "draw" else LOST

    def _raw_moves(self) -> Iterator[RawMove]:
        return iter(()) if self.plies_left == 0 else raw_moves(self.variant, self.sides)

    def _after(self, sides: Sides) -> "Position":
        """Make the position that a legal move leads to, skipping the constructor's checks, which are slow."""
        variant, is_white = self.variant, self.turn == "black"
        counts = variant.rules.move_limit and is_quiet(variant, self.sides, sides)
        white, black, white_in_hand, black_in_hand = sides if is_white else (sides[1], sides[0], sides[3], sides[2])
        after, assign = object.__new__(Position), object.__setattr__
        assign(after, "variant", variant)
        assign(after, "white", white)
        assign(after, "black", black)
        assign(after, "white_in_hand", white_in_hand)
        assign(after, "black_in_hand", black_in_hand)
        assign(after, "turn", "white" if is_white else "black")
        assign(after, "quiet_count", self.quiet_count + 1 if counts else 0)
        return after


def successor(position: Position, after: Sides) -> tuple[Move, Position]:
    """Return the legal move that turns `position` into the sides `after`, and the position that it leads to."""
    mover, other, _, _ = position.sides
    move = _move_by_change(position.variant, mover & ~after[1], after[1] & ~mover, other ^ after[0])
    return move, position._after(after)


@lru_cache(maxsize=1 << 14)
def _move_by_change(variant: Variant, lifted: int, put: int, taken: int) -> Move:
    """Make the `Move` that lifts, puts down and takes the stones of these bitboards. An owed capture has no target."""
    names = variant.board.names
    if not put and not taken:
        return PASS
    return taking(Move(source="".join(names(lifted)) or None, target="".join(names(put))), names(taken))


def from_sides(variant: Variant, sides: Sides, turn: Colour = "white", quiet_count: int = 0) -> Position:
    mover, other, mover_in_hand, other_in_hand = sides
    if turn == "white":
        return Position(variant, mover, other, mover_in_hand, other_in_hand, turn, quiet_count)
    return Position(variant, other, mover, other_in_hand, mover_in_hand, turn, quiet_count)


def for_repetition(position: Position) -> tuple[Sides, Colour]:
    """Return what must be the same for a position to count as repeated. The count of quiet plies is no part of it."""
    return position.sides, position.turn


def is_lost(variant: Variant, sides: Sides) -> bool:
    """Tell whether the mover has too few stones, or faces a winning line. Neither case needs a table."""
    mover, other, in_hand, _ = sides
    return mover.bit_count() + in_hand < 3 or (variant.rules.mill == "wins" and variant.board.in_mills(other) != 0)


def is_quiet(variant: Variant, before: Sides, after: Sides) -> bool:
    """Tell whether the move from `before` to `after` is quiet.

    A quiet move is a pass, or a slide or flight that neither takes a stone nor wins.
    """
    return after[0] == before[1] and after[3] == before[2] and not is_lost(variant, after)


def capturable(variant: Variant, stones: int) -> int:
    """Return the bitboard of the `stones` that the opponent may take after closing a mill."""
    rules = variant.rules
    if rules.mill == "wins":
        return 0
    if rules.capture_from_mills == "always":
        return stones
    exposed = stones & ~variant.board.in_mills(stones)
    return exposed if exposed or rules.capture_from_mills == "never" else stones


def takings(variant: Variant, stones: int, mills: int) -> list[int]:
    """List the sets of `stones` that a move may take if it closes `mills` mills. The list is empty if all are safe."""
    rules = variant.rules
    singles = [1 << victim for victim in members(capturable(variant, stones))]
    if mills < 2 or rules.double_mill == "one":
        return singles
    # Taking the first stone can break a mill, and so change which are safe from the second capture.
    found = singles.copy() if rules.capture == "optional" else []
    for first in singles:
        found += [first | 1 << second for second in members(capturable(variant, stones ^ first))] or [first]
    return list(dict.fromkeys(found))


def mills_through(variant: Variant, stones: int, point: int) -> int:
    return len([line for line in variant.board.lines_through[point] if stones & line == line])


def raw_moves(variant: Variant, sides: Sides) -> Iterator[RawMove]:
    """Yield each legal move, taking no notice of the move limit."""
    if is_lost(variant, sides):
        return
    board, rules = variant.board, variant.rules
    mover, other, in_hand, other_in_hand = sides
    empty = board.everywhere & ~mover & ~other
    # List each way to pick up a stone: from where, what stays on the board and in hand, and where it may go.
    lifts = [(-1, mover, in_hand - 1, empty & variant.placeable)] if in_hand else []
    if rules.may_slide(in_hand):
        flies = rules.flies(mover.bit_count(), in_hand)
        lifts += [(p, mover ^ 1 << p, in_hand, empty if flies else empty & board.neighbours[p]) for p in members(mover)]
    for source, staying, hand, targets in lifts:
        for target in members(targets):
            moved = staying | 1 << target
            mills = mills_through(variant, moved, target)
            choices = takings(variant, other, mills) if mills else []
            for taken in choices:
                yield source, target, taken, (other ^ taken, moved, other_in_hand, hand)
            if not choices or rules.capture == "optional":
                yield source, target, 0, (other, moved, other_in_hand, hand)
    if rules.blocked == "pass" and empty and not any(targets for *_, targets in lifts):
        yield -1, -1, 0, (other, mover, other_in_hand, in_hand)
