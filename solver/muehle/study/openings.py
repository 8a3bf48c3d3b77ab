"""The tree of sound moves from a position, with the mistakes, the only moves and the traps on the way.

A *repertoire* is such a tree for one colour. It has one move for that side, and only the other's tempting mistakes.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from muehle.database.answer import RankedMove, alike_moves, notices_json, position_json
from muehle.database.database import Database, as_database
from muehle.game.position import COLOURS, Colour, Move, Position
from muehle.game.symmetry import normal_form
from muehle.game.value import Value
from muehle.notation.games import Game, as_game
from muehle.notation.pgn import numbered, write_pgn
from muehle.notation.wording import worth
from muehle.play.explanations import Explainer
from muehle.play.lines import continuation
from muehle.study.repertoire import own_choice, tempting_mistakes
from muehle.support.arguments import as_choice, as_integer
from muehle.support.language import localised, translate
from muehle.support.progress import progress_bar

MAX_DEPTH = 32
_BEST_TRAPS = 10
_LONGEST_REFUTATION = 22
"""A refutation is cut after so many plies. A whole one ends with the winner's move, and so has an odd number."""
Line = tuple[Move, ...]


@dataclass(frozen=True)
class OpeningMove:
    """A move of the opening tree. Its value is for the side that makes it."""

    line: Line
    """The moves from the root of the tree, up to and including this one."""
    symmetric: Line
    """The other moves that lead to a symmetric image of the same position."""
    value: Value
    position: Position
    """The position after the move."""
    mistake: bool
    """Whether the move worsens the outcome. The tree does not follow a mistake further."""
    only_move: bool
    """Whether all other moves are mistakes."""
    trap: float | None
    """The chance, from 0 to 1, that a plausible opponent goes wrong at once. Only a sound move that draws has one."""
    transposes_to: Line | None
    """The line under which the tree already has this position or an image of it, or None if the position is new."""
    replies: list["OpeningMove"] = field(default_factory=list, repr=False)
    refutation: Line = ()
    """The line that punishes a mistake. Only a repertoire has it."""
    why: tuple[str, ...] = ()
    """Some sentences on what a repertoire's own move does, or on the point of a refutation."""
    ends_in: int | None = None

    @property
    def move(self) -> Move:
        return self.line[-1]

    def to_json(self) -> dict[str, Any]:
        return RankedMove(self.move, self.value, self.position, None, self.ends_in).to_json() | {
            "symmetric": _texts(self.symmetric),
            "mistake": self.mistake,
            "only_move": self.only_move,
            "trap": self.trap and round(self.trap, 4),
            "transposes_to": None if self.transposes_to is None else _texts(self.transposes_to),
            "refutation": _texts(self.refutation),
            "why": list(map(str, self.why)),
            "replies": [reply.to_json() for reply in self.replies],
        }


@dataclass(frozen=True)
class Trap:
    line: Line
    trap: float
    losing_replies: Line

    def to_json(self) -> dict[str, Any]:
        return {"line": _texts(self.line), "trap": round(self.trap, 4), "losing_replies": _texts(self.losing_replies)}


@dataclass(frozen=True)
class OpeningTree:
    game: Game
    """The game that leads to the root of the tree."""
    depth: int
    value: Value
    moves: list[OpeningMove]
    """The moves at the root, best first. Their replies are in that order too."""
    best_traps: list[Trap]
    colour: Colour | None = None
    """The side whose repertoire this is, or None for the whole tree."""

    @property
    def only_moves(self) -> list[OpeningMove]:
        return [move for move in walk(self.moves) if move.only_move]

    def to_json(self) -> dict[str, Any]:
        """Return the object that `muehle openings --json` prints."""
        return position_json(self.game.end, self.value) | {
            "depth": self.depth,
            "colour": self.colour,
            "moves": [move.to_json() for move in self.moves],
            "only_moves": [_texts(move.line) for move in self.only_moves],
            "best_traps": [trap.to_json() for trap in self.best_traps],
            **notices_json(self.game.notices),
        }

    def to_pgn(self) -> str:
        """Return the tree as one PGN game with variations, with ? after a mistake and ! after an only move."""
        main = list(self._main_line(self.moves))
        moves = (*self.game.moves, *(move for move, _ in main))
        return write_pgn(Game(self.game.start, moves), [""] * len(self.game.moves) + [note for _, note in main])

    def _main_line(self, moves: list[OpeningMove]) -> Iterator[tuple[Move, str]]:
        """Yield the first move at each depth, with a note that holds its comment and the other moves as variations."""
        while moves:
            first, *others = moves
            yield first.move, self._comment(first) + "".join(f" ({self._variation(other)})" for other in others)
            yield from ((move, "") for move in first.refutation)
            moves = first.replies

    def _variation(self, first: OpeningMove) -> str:
        moves = (f"{move}{note}" for move, note in self._main_line([first]))
        return numbered_from(self.game, first, moves)

    def _comment(self, move: OpeningMove) -> str:
        remarks = [translate(worth(move.position, move.value, move.ends_in))]
        if move.trap and round(move.trap, 2):
            remarks.append(localised("trap {trap:.0%}", trap=move.trap))
        if move.symmetric:
            remarks.append(localised("same as {moves}", moves=" ".join(_texts(move.symmetric))))
        if move.transposes_to is not None:
            remarks.append(transposition(self.game, move.transposes_to))
        remarks += map(translate, move.why)
        return f"{'?' if move.mistake else '!' if move.only_move else ''} {{{'; '.join(remarks)}}}"


def punishment(game: Game, mistake: OpeningMove) -> str:
    """Write out a repertoire's mistake with its refutation, and the point of that."""
    line = numbered_from(game, mistake, [f"{mistake.move}?", *_texts(mistake.refutation)])
    ending = " …" if len(mistake.refutation) == _LONGEST_REFUTATION else "."
    return " ".join([line + ending, *map(translate, mistake.why)])


def numbered_from(game: Game, first: OpeningMove, texts: Iterable[str]) -> str:
    """Number the `texts` of a line that begins with the move `first` of a tree, whose root is the end of `game`."""
    return numbered(game.start, texts, after=len(game.moves) + len(first.line) - 1)


def numbered_on(game: Game, line: Line) -> str:
    """Write out a line that starts at the end of `game`, with move numbers that go on from the game's."""
    return numbered(game.start, _texts(line), after=len(game.moves))


def transposition(game: Game, line: Line) -> str:
    return (
        localised("transposes to {line}", line=numbered_on(game, line)) if line else localised("returns to the start")
    )


def opening_tree(
    database: Database,
    start: Game | Position | str | None = None,
    depth: int = 2,
    *,
    progress: bool = False,
    colour: Colour | None = None,
) -> OpeningTree:
    """Build the tree of sound moves for `depth` plies from a position, the end of a game, or the empty board.

    Mistakes are listed too, but not followed. With a `colour`, the tree is that side's repertoire. It then goes a ply
    deeper if that is needed to end with this side's move, and adds the tempting mistakes in answer to that.
    """
    database, depth = as_database(database), as_integer("depth", depth, 1, MAX_DEPTH)
    game, colour = as_game(database.variant, start), colour if colour is None else as_choice("colour", colour, COLOURS)
    if colour and (game.end.turn == colour) == (depth % 2 == 0):
        depth += 1
    value, grower = database.value_in_both_measures(game.end), _Grower(database, game, colour, depth)
    ends = moves = grower.moves_in(game.end, ())
    # The tree grows a ply at a time, so that each position is followed from the shortest line that reaches it.
    for ply in range(2, depth + 1 + bool(colour)):
        growing = [move for move in ends if _is_followed(move)]
        title = localised("Ply {ply} of {depth}", ply=min(ply, depth), depth=depth)
        for move in progress_bar(title, len(growing), progress, iterable=growing, leave=False, delay=1, unit=""):
            move.replies.extend(grower.moves_in(move.position, move.line))
        ends = [reply for move in growing for reply in move.replies]
    return OpeningTree(game, depth, value, moves, _best_traps(database, moves), colour)


class _Grower:
    """The builder of a tree. It remembers each position that a sound move has reached, so a transposition is free."""

    def __init__(self, database: Database, game: Game, colour: Colour | None, depth: int) -> None:
        self._database, self._plies_before, self._colour, self._depth = database, len(game.moves), colour, depth
        self._reached: dict[object, Line] = {_key(game.end): ()}

    def moves_in(self, position: Position, line: Line) -> list[OpeningMove]:
        if not (groups := alike_moves(self._database.rank_moves(position))):
            return []
        sound = [group[0] for group in groups if group[0].value.sign == groups[0][0].value.sign]
        has_only_move = len(sound) == 1 < len(groups)
        mistakes = [group[0] for group in groups[len(sound) :]]
        if position.turn == self._colour:
            sound, mistakes = [own_choice(self._database, sound, lambda after: _key(after) in self._reached)], []
        elif self._colour:
            sound, mistakes = sound if len(line) < self._depth else [], tempting_mistakes(position, groups)
        images = {first.move: tuple(image.move for image in others) for first, *others in groups}
        moves = []
        for entry in (*self._database.with_traps(sound, at_once=True), *mistakes):
            own_line, mistake = (*line, entry.move), entry in mistakes
            first_line = own_line if mistake else self._reached.setdefault(_key(entry.position), own_line)
            move = OpeningMove(
                own_line,
                images[entry.move],
                entry.value,
                entry.position,
                mistake,
                only_move=has_only_move and not mistake,
                trap=entry.trap,
                transposes_to=None if first_line == own_line else first_line,
                ends_in=entry.ends_in,
            )
            moves.append(self._explained(position, entry, move) if self._colour else move)
        return moves

    def _explained(self, position: Position, entry: RankedMove, move: OpeningMove) -> OpeningMove:
        explainer = Explainer(self._database, position, self._plies_before + len(move.line))
        if not move.mistake:
            return replace(move, why=tuple(explainer.on_a_move(move.move))) if position.turn == self._colour else move
        refutation = continuation(self._database, position, entry, _LONGEST_REFUTATION)
        point = explainer.on_the_point((move.move, *refutation), entry.position.turn)
        return replace(move, refutation=refutation, why=tuple(point))


def _key(position: Position) -> object:
    """Return what must be the same for one line to transpose to another."""
    return normal_form(position), position.turn, position.quiet_count


def _best_traps(database: Database, moves: list[OpeningMove]) -> list[Trap]:
    def losing(position: Position) -> Line:
        return tuple(entry.move for entry in database.moves_by_outcome(position) if entry.value.outcome == "loss")

    traps = [(move, move.trap) for move in walk(moves) if move.trap and _is_followed(move)]
    traps.sort(key=lambda found: (-found[1], len(found[0].line)))
    return [Trap(move.line, trap, losing(move.position)) for move, trap in traps[:_BEST_TRAPS]]


def _is_followed(move: OpeningMove) -> bool:
    return not move.mistake and move.transposes_to is None


def walk(moves: list[OpeningMove]) -> Iterator[OpeningMove]:
    for move in moves:
        yield move
        yield from walk(move.replies)


def _texts(moves: Sequence[Move]) -> list[str]:
    return [str(move) for move in moves]
