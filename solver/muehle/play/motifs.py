"""What a move does, in a player's words: it closes, blocks or threatens a mill, or leaves the other side no good move.

A *deed* is the predicate of a sentence whose subject is the move, such as "threatens a mill at a7". Each is found from
the rules alone, except that only the tables can tell a zugzwang.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from muehle.database.database import Database
from muehle.game.board import members
from muehle.game.position import SIDE_NAMES, Colour, Move, Position, is_lost, mills_through, opponent, raw_moves
from muehle.support.errors import MissingTableError
from muehle.support.formatting import listed
from muehle.support.messages import Message


class Deed(NamedTuple):
    text: Message
    is_decisive: bool = False
    """Whether the other side has no answer to it, so that it can be the point of a whole line."""


def threats(position: Position, colour: Colour) -> list[str]:
    """Name the points at which this side could close a mill, if it were its turn."""
    variant, (mover, other, in_hand, other_in_hand) = position.variant, position.sides
    sides = position.sides if colour == position.turn else (other, mover, other_in_hand, in_hand)
    moves = ((target, after[1]) for _, target, _, after in raw_moves(variant, sides) if target >= 0)
    return sorted({variant.board.points[target] for target, stones in moves if mills_through(variant, stones, target)})


def threat(position: Position, colour: Colour) -> Deed | None:
    """Say which mills this side threatens while the other is to move, and whether that one can stop them."""
    if not (points := threats(position, colour)):
        return None
    side, names = SIDE_NAMES[position.turn], listed(points)
    if not all(not after.result() and threats(after, colour) for _, after in position.successors()):
        if points[1:]:
            return Deed(Message("threatens mills at {points}", points=names))
        return Deed(Message("threatens a mill at {points}", points=names))
    if points[1:]:
        return Deed(Message("threatens mills at {points}, more than {side} can stop", points=names, side=side), True)
    return Deed(Message("threatens a mill at {points}, which {side} cannot stop", points=names, side=side), True)


def after_a_pass(position: Position) -> Position:
    """Return the position with the other side to move."""
    return replace(position, turn=opponent(position.turn))


def is_zugzwang(database: Database, position: Position) -> bool:
    """Tell whether the side to move loses only because it has to move.

    While stones are placed, a pass would also change who places last, which is not what players mean by a zugzwang.
    """
    if position.white_in_hand or position.black_in_hand:
        return False
    with suppress(MissingTableError):
        return database.probe(position).outcome == "loss" and database.probe(after_a_pass(position)).outcome != "win"
    return False


def deeds(database: Database, position: Position, move: Move) -> list[Deed]:
    """List what a legal move does. The list is empty if no motif applies."""
    after, other = position.play(move), SIDE_NAMES[opponent(position.turn)]
    found = list(_closing(position, move, after))
    if result := after.result():
        if is_lost(position.variant, after.sides):
            found.append(Deed(Message("wins the game")))
        elif result.outcome == "loss":
            found.append(Deed(Message("leaves {side} without a move", side=other), True))
        return found
    if stopped := sorted(set(threats(position, after.turn)) - set(threats(after, after.turn))):
        if stopped == [move.target]:
            found.append(Deed(Message("blocks {side}'s mill at {points}", side=other, points=move.target)))
        else:
            found.append(
                Deed(Message("stops {side} from closing a mill at {points}", side=other, points=listed(stopped)))
            )
    found += _threatening(position, move, after)
    if not any(deed.is_decisive for deed in found) and is_zugzwang(database, after):
        found.append(Deed(Message("leaves {side} no good move, where a pass would hold", side=other), True))
    elif not found and len(_steps(after)) == 1 < len(_steps(after_a_pass(position))):
        found.append(Deed(Message("leaves {side} only one move", side=other)))
    return found


def _steps(position: Position) -> set[tuple[str | None, str]]:
    """Return the legal moves, without their captures."""
    return {(each.source, each.target) for each in position.legal_moves()}


def _closing(position: Position, move: Move, after: Position) -> Iterator[Deed]:
    for line in _mills_at(after, position.turn, move.target):
        yield Deed(Message("closes the mill {line}", line=line))
    if move.captures:
        yield Deed(Message("takes {points}", points=listed(move.captures)))


def _threatening(position: Position, move: Move, after: Position) -> Iterator[Deed]:
    colour, points = position.turn, threats(after, position.turn)
    if built := _running_mills(after, colour) - _running_mills(position, colour):
        first, second = min(built)
        yield Deed(Message("builds a running mill between {first} and {second}", first=first, second=second), True)
        return
    opened = [] if move.source not in points else _mills_at(position, colour, move.source)
    yield from (Deed(Message("opens the mill {line}", line=line)) for line in opened[:1])
    is_new = bool(set(points) - set(threats(position, colour)))
    if (deed := threat(after, colour)) and (is_new or deed.is_decisive):
        yield deed


def _stones(position: Position, colour: Colour) -> int:
    return position.white if colour == "white" else position.black


def _mills_at(position: Position, colour: Colour, point: str | None) -> list[str]:
    """Spell out this side's mills that run through a point."""
    lines: Iterable[tuple[str, ...]] = (line for line in position.variant.board.lines if point in line)
    return ["-".join(line) for line in lines if not position.variant.board.bitboard(line) & ~_stones(position, colour)]


def _running_mills(position: Position, colour: Colour) -> set[tuple[str, ...]]:
    """Find the pairs of points between which a stone of this side can slide to and fro, closing a mill each time."""
    variant, stones = position.variant, _stones(position, colour)
    in_hand = position.white_in_hand if colour == "white" else position.black_in_hand
    may_run = variant.rules.mill == "captures" and variant.rules.may_slide(in_hand)
    return {
        tuple(variant.board.names(1 << source | 1 << target))
        for source in members(variant.board.in_mills(stones) if may_run else 0)
        for target in members(variant.board.neighbours[source] & ~position.white & ~position.black)
        if mills_through(variant, stones ^ 1 << source | 1 << target, target)
    }
