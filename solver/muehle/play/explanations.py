"""Why a position has its value, in a few sentences. Each is computed from the position, and is true."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from muehle.arrays.style import STONE
from muehle.database.answer import RankedMove, alike_moves
from muehle.database.database import Database, as_database
from muehle.game.match import Match
from muehle.game.owed_capture import OwedCapture
from muehle.game.position import SIDE_NAMES, Colour, Move, Position, opponent
from muehle.notation.games import Game, as_game
from muehle.notation.pgn import numbered
from muehle.play.lines import continuation, lead
from muehle.play.motifs import Deed, after_a_pass, deeds, is_zugzwang, threat, threats
from muehle.play.repetitions import Repetitions, as_draws, drawn_by_repetition
from muehle.search.foresight import foresee
from muehle.support.errors import MissingTableError
from muehle.support.formatting import listed
from muehle.support.messages import Message, Plural

_DEFENCES = 3
_LONGEST_LINE, _BEGINNING = 31, 7
"""A line that gains no stone within so many plies is too long to follow, so only its beginning is shown."""
_PLIES_OF_A_POINT = 7
"""Only a move among so many last plies of a line can be its point. A player would not see what an earlier one gains."""
_FEW_MOVES = 6


def explain(database: Database, start: Game | Position | str | None = None) -> list[str]:
    """Explain the value of a position, the end of a game, or the empty board. `translate` takes each sentence."""
    game = as_game(as_database(database).variant, start, owed=True)
    return reasons(database, game, database.rank_moves(game.end))


def reasons(database: Database, game: Game, ranked: list[RankedMove]) -> list[str]:
    """Explain the value at the end of a game, where the tables give these moves. A third repetition draws."""
    if (match := Match(game.start, game.moves)).is_repeated:
        return [Message("This position has occurred for the third time, so the game is drawn.")]
    drawn = {} if match.has_played_on else drawn_by_repetition(match.positions, ranked)
    return list(Explainer(database, match.position, len(match.positions), drawn).on_the_value(ranked, lines=True))


class Explainer:
    """A maker of sentences about one position, whose move is the `ply` of its game that has this number.

    `drawn` has the moves that draw by repetition in that game. `way_here` has the moves to this position from the one
    that was asked about.
    """

    def __init__(
        self,
        database: Database,
        position: Position,
        ply: int = 1,
        drawn: Repetitions | None = None,
        way_here: tuple[Move, ...] = (),
    ) -> None:
        self._database, self._position, self._ply = database, position, ply
        self._drawn, self._way_here = drawn or {}, way_here
        self._mover, self._other = SIDE_NAMES[position.turn], SIDE_NAMES[opponent(position.turn)]

    def on_the_value(self, by_the_tables: list[RankedMove], lines: bool) -> Iterator[Message]:
        """Explain the value of the position, which has these moves. Without `lines`, no attempt is refuted."""
        if not by_the_tables:
            return
        ranked, outcome = as_draws(by_the_tables, self._drawn), by_the_tables[0].value.outcome
        best = ranked[0]
        for entry in by_the_tables:
            if entry.move in self._drawn and entry.value.outcome == outcome != "draw":
                yield from self.on_a_move(entry.move)
        if best.value.outcome != outcome:
            if outcome == "win":
                yield Message("No other move wins, so the game is drawn.")
            else:
                yield Message("Without a repetition, {side} would lose.", side=self._mover)
        elif outcome == "draw":
            yield from self._on_a_draw(ranked)
            if lines:
                yield from self._on_attempts([entry for entry in ranked if entry.value.outcome == "loss"], 1, "?")
        elif outcome == "win":
            yield from self.on_a_move(best.move)
            winning = [entry.move for entry in ranked if entry.value.outcome == "win"]
            if len(winning) <= _FEW_MOVES // 2 and len(winning) < len(ranked):
                yield Plural("Only {moves} wins.", "Only {moves} win.", len(winning), moves=listed(winning))
            if lines:
                after = Explainer(self._database, best.position, self._ply + 1, way_here=(best.move,))
                with suppress(MissingTableError):
                    yield from after._on_attempts(self._database.rank_moves(best.position), _DEFENCES)
        else:
            yield from self._on_the_threat() or self._on_zugzwang()
            if lines:
                yield from self._on_attempts(ranked, _DEFENCES)

    def on_a_move(self, move: Move) -> list[Message]:
        """Say what a move does, if any motif applies."""
        done = self._deeds(move)
        return [Message("{subject} {deeds}.", subject=move, deeds=_joined(done))] if done else []

    def on_a_mistake(self, played: RankedMove, refutation: Sequence[Move], right: Move) -> Iterator[Message]:
        """Say how a mistake is punished, and what the `right` move would have done."""
        line = (played.move, *refutation)
        if played.move in self._drawn:
            yield from self.on_a_move(played.move)
        elif refutation and refutation[0].captures:
            point = refutation[0].target
            yield Message("{move} allows {side} a mill at {point}.", move=played.move, side=self._other, point=point)
        elif refutation and not played.value.sign and (done := deeds(self._database, played.position, refutation[0])):
            yield Message("{subject} {deeds}.", subject=self._numbered(refutation[:1], 1), deeds=_joined(done))
        if played.value.outcome == "loss":
            yield from self.on_the_point(line, played.position.turn)
        if done := self._deeds(right):
            yield Message("Better is {move}: it {deeds}.", move=right, deeds=_joined(done))

    def on_the_point(self, line: Sequence[Move], winner: Colour) -> list[Message]:
        """Name the move to which there is no answer, in a line that ends with the `winner`'s gain."""
        *positions, end = self._along(line)
        if lead(end, winner) <= lead(self._position, winner) and not end.result():
            return []
        for ply in range(max(1, len(line) - _PLIES_OF_A_POINT), len(line) - 1):
            done = deeds(self._database, positions[ply], line[ply]) if positions[ply].turn == winner else []
            if any(deed.is_decisive for deed in done):
                name = self._numbered([line[ply]], ply)
                return [Message("The point is {move}: it {deeds}.", move=name, deeds=_joined(done))]
        return []

    def _deeds(self, move: Move) -> list[Deed]:
        if move not in self._drawn:
            return deeds(self._database, self._position, move)
        if answer := self._drawn[move]:
            return [
                Deed(Message("lets {side} draw by a third repetition, with {move}", side=self._other, move=answer[0]))
            ]
        return [Deed(Message("draws by repeating a position for the third time"))]

    def _on_the_threat(self) -> list[Message]:
        deed = threat(self._position, opponent(self._position.turn))
        return [Message("{subject} {deeds}.", subject=self._other, deeds=deed.text)] if deed else []

    def _on_zugzwang(self) -> list[Message]:
        if isinstance(self._position, OwedCapture) or not is_zugzwang(self._database, self._position):
            return []
        return [Message("{side} has no good move, and loses only because there is no passing.", side=self._mover)]

    def _on_a_draw(self, ranked: list[RankedMove]) -> Iterator[Message]:
        holding = [entry for entry in ranked if entry.value.outcome == "draw"]
        if not (losing := [entry for entry in ranked if entry.value.outcome == "loss"]):
            yield Message("Every move holds the draw.")
            yield from self.on_a_move(ranked[0].move)
            return
        direct = self._on_the_threat()
        yield from direct or self._on_a_deeper_threat()
        meeting = [entry.move for entry in holding if direct and not threats(entry.position, entry.position.turn)]
        others = [entry.move for entry in holding if entry.move not in meeting]
        if meeting and not others:
            yield Message("That has to be stopped, and the draw is held by {moves}.", moves=listed(meeting))
        elif meeting:
            yield Message("It is stopped by {moves}.", moves=listed(meeting))
            yield Message("The draw is also held by {moves}.", moves=listed(others))
        elif len(holding) <= max(len(losing), _FEW_MOVES):
            yield Message("The draw is held only by {moves}.", moves=listed(others))
        else:
            yield Message("Every move holds the draw except {moves}.", moves=listed(each.move for each in losing))
        if not meeting:
            yield from self.on_a_move(holding[0].move)

    def _on_a_deeper_threat(self) -> list[Message]:
        """Say how the other side would win if it were its turn, where the tables have that position."""
        if isinstance(self._position, OwedCapture):
            return []
        with suppress(MissingTableError):
            moves = self._database.moves_by_distance(passed := after_a_pass(self._position))
            if moves and (best := moves[0]).value.outcome == "win":
                said = Message("{side} threatens to win by {move}.", side=self._other, move=best.move)
                return [said, *Explainer(self._database, passed).on_a_move(best.move)]
        return []

    def _on_attempts(self, losing: list[RankedMove], most: int, mark: str = "") -> Iterator[Message]:
        """Refute those of some losing moves that look best to a player without tables."""
        looks = {group[0]: foresee(group[0].position, 4) for group in alike_moves(losing)}
        plausible = [entry for entry in looks if looks[entry] > max(looks.values()) - STONE // 2]
        for number, entry in enumerate(sorted(plausible, key=looks.__getitem__, reverse=True)[:most]):
            answer = continuation(self._database, self._position, entry, _LONGEST_LINE)
            # An attempt that fails at once is worth showing only if there is no better one.
            if len(answer) > bool(number):
                yield from self._on_an_attempt(entry, answer, mark)

    def _on_an_attempt(self, attempt: RankedMove, answer: Sequence[Move], mark: str) -> Iterator[Message]:
        *_, end = self._along((attempt.move, *answer))
        winner, move = attempt.position.turn, self._numbered([f"{attempt.move}{mark}"], 0)
        has_gained = lead(end, winner) > lead(self._position, winner) and len(answer) < _LONGEST_LINE
        answer = answer if has_gained or end.result() else answer[:_BEGINNING]
        values: dict[str, object] = {"move": move, "line": self._numbered(answer, 1), "side": self._other}
        values["whole_line"] = (*self._way_here, attempt.move, *answer)  # it lets the explorer play the line
        if end.result():
            yield Message("If {move}, then {line}, and {side} has won.", **values)
        elif has_gained:
            yield Message("If {move}, then {line}, and {side} has gained a stone.", **values)
        else:
            yield Message("If {move}, then {line}, and {side} wins in the long run.", **values)
        yield from self.on_the_point((attempt.move, *answer), winner)

    def _along(self, line: Sequence[Move]) -> Iterator[Position]:
        return accumulate(line, lambda position, move: position.play(move), initial=self._position)

    def _numbered(self, moves: Sequence[object], later: int) -> str:
        """Number some moves as in the game, the first of which comes `later` plies after this position's own."""
        moves_before = (self._ply - (self._position.turn == "black")) // 2
        return numbered(self._position, map(str, moves), after=2 * moves_before + later)


def _joined(done: list[Deed]) -> Message:
    return listed(deed.text for deed in done)
