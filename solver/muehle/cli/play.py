"""`muehle play`."""

import io
import os
import sys
from pathlib import Path

import click

from muehle.cli.common import OUTPUT_FILE, db_option, print_position, seed_option, tables_option, variant_argument
from muehle.game.match import Match
from muehle.game.owed_capture import completions, in_the_middle_of
from muehle.game.position import PASS, Move, Position, capturable, taking
from muehle.game.variant import Variant
from muehle.notation.games import Game
from muehle.notation.moves import MissingCaptureError, parse_move
from muehle.notation.pgn import write_pgn
from muehle.notation.positions import parse_position
from muehle.probing.answer import verdict
from muehle.probing.database import Database
from muehle.study.player import PerfectPlayer
from muehle.support.errors import InputError, ResourceError
from muehle.support.text import plain
from muehle.tables.stats import Kind

_HELP = "Type a move (d6, d6-d5, d6xa1), or: hint, moves, undo, board, save FILE, help, quit."


@click.command()
@variant_argument
@click.option(
    "--colour",
    "--color",
    "colour",
    type=click.Choice(["white", "black"], case_sensitive=False),
    help="Your side.  [default: the side to move]",
)
@click.option("--position", "start", metavar="POS", help="Start from this position, not from the empty board.")
@click.option("--save", type=OUTPUT_FILE, metavar="FILE", help="Add the game to this PGN file when it ends.")
@seed_option
@tables_option
@db_option
def command(
    variant: Variant,
    colour: str | None,
    start: str | None,
    save: Path | None,
    seed: int | None,
    kind: Kind | None,
    db: Path | None,
) -> None:
    """Play VARIANT against the tables. The third repetition of a position is a draw."""
    position = Position.start(variant) if start is None else parse_position(variant, start)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    with Database(variant, db, tables=kind) as database:
        database.rank_moves(position)  # a missing table is said before the game, not in it
        if save:
            _append(save, "")
        match = Match(position)
        game = _TerminalGame(database, match, colour or position.turn, PerfectPlayer(database, seed))
        try:
            game.run()
        finally:
            if save and match.moves:
                game.save(save)


def _append(path: Path, text: str) -> None:
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" + text if text and file.tell() else text)
    except (OSError, ValueError) as error:
        raise ResourceError(f"cannot write {path}: {getattr(error, 'strerror', error)}.") from None


def _ask(prompt: str) -> str:
    answer = plain(input(prompt)).strip()
    if not sys.stdin.isatty():
        print()
    return answer


class _TerminalGame:
    """A person and the perfect player at one board."""

    def __init__(self, database: Database, match: Match, colour: str, opponent: PerfectPlayer) -> None:
        self._database, self._match, self._colour, self._opponent = database, match, colour, opponent

    def run(self) -> None:
        print(f"{self._database.variant.title}. You are {self._colour.title()}.\n{_HELP}")
        self._reply()
        while True:
            try:
                over = self._match.result() is not None
                if not self._obey(_ask("undo, save FILE or quit> " if over else f"{self._colour.title()}> ")):
                    return
            except (InputError, ResourceError) as error:
                print(f"Not possible: {error}")
            except EOFError:
                print()
                return

    def save(self, path: Path) -> None:
        tags = {side.title(): "You" if side == self._colour else "muehle" for side in ("white", "black")}
        tags |= {"Result": "1/2-1/2"} if self._match.is_repeated else {}
        _append(path, write_pgn(Game(self._match.positions[0], tuple(self._match.moves), tags)))
        print(f"Added the game to {path}.")

    def _obey(self, line: str) -> bool:
        """Carry out one line of input, and return whether to go on."""
        word, _, rest = line.partition(" ")
        position = self._match.position
        match word.lower():
            case "quit" | "exit" | "q":
                return False
            case "help" | "?" | "":
                print(_HELP)
            case "board":
                self._show()
            case "undo":
                self._undo()
            case "save":
                if not (name := rest.strip(" \"'") or _ask("File name> ")):
                    raise InputError("give a file name, like: save game.pgn")
                self.save(Path(os.path.expanduser(name)))  # noqa: PTH111 - Path.expanduser raises for an unknown user
            case _ if self._match.result():
                raise InputError("the game is over.")
            case "moves":
                print(" ".join(map(str, position.legal_moves())))
            case "hint":
                ranked = self._database.rank_moves(position)
                best = " ".join(str(entry.move) for entry in ranked if entry.value == ranked[0].value)
                print(f"{verdict(position, self._database.probe(position))}. Best: {best}")
            case _:
                if move := self._read_move(line):
                    self._match.play(move)
                    self._reply()
        return True

    def _read_move(self, text: str) -> Move | None:
        """The move, once it has been asked which stones it takes. None if it is taken back."""
        position = self._match.position
        try:
            move = parse_move(position, text)
        except MissingCaptureError as error:
            move = error.begun
        while choices := completions(position, move):
            victims = position.variant.board.names(
                capturable(position.variant, in_the_middle_of(position, move).sides[1])
            )
            declining = "; none takes nothing" if move in position.legal_moves() else ""
            answer = _ask(f"A mill! Take which stone ({' '.join(victims)}{declining}; Enter takes the move back)> ")
            if not (answer := answer.lower().replace(" ", "").strip("\"'")):
                return None
            if declining and answer == "none":
                break
            named = (choice for choice in choices if answer in (str(choice), str(choice).removeprefix(str(move))))
            if (victim := answer.removeprefix("x")) in victims:
                move = taking(move, [*move.captures, victim])
            elif whole := next(named, None):
                return whole
            else:
                print("That is not one of the stones that you may take.")
        return move

    def _reply(self) -> None:
        match = self._match
        if match.position.turn != self._colour and not match.result():
            move = self._opponent.choose(match.position, match.positions)
            print(f"{match.position.turn.title()} plays {move}.")
            match.play(move)
        self._show()

    def _undo(self) -> None:
        if not any(position.turn == self._colour for position in self._match.positions[:-1]):
            raise InputError("you have made no move to take back.")
        self._match.undo()
        while self._match.position.turn != self._colour:
            self._match.undo()
        self._show()

    def _show(self) -> None:
        print()
        print_position(self._match.position)
        if result := self._match.result():
            reason = (
                " by the third repetition" if self._match.is_repeated and self._match.position.plies_left != 0 else ""
            )
            print(f"Game over: {verdict(self._match.position, result)}{reason}.")
        elif self._match.position.legal_moves() == [PASS]:
            print("You have no move. Type: pass")
